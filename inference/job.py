"""A whole text on its way through one pipeline, or two for a pivot."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from .errors import InputError
from .languages import Pair
from .pipeline import Draft, Pieces, Pipeline, Steps
from .records import Segment, Sentence, Translation, joint_alignment, shifted
from .text.prepare import plain_quotes
from .text.rewrite import Rewrite, Span
from .text.sentences import sentence_spans

MOST_CHARACTERS = 5_000_000
WINDOW = 192  # sentences that are sorted into batches together


class Job:
    """Iterate to do the work, one decoding step at a time. Stop iterating to cancel.

    `translation()` gives the result so far at any point. `known` holds sentences that need no
    translating again, such as an earlier job's `results`.
    """

    def __init__(
        self,
        text: str,
        pair: Pair,
        *,
        lines: bool = False,
        known: Mapping[str, Pieces] | None = None,
    ) -> None:
        if len(text) > MOST_CHARACTERS:
            raise InputError(
                "The text has {size} characters; the limit is {most}.",
                size=f"{len(text):,}",
                most=f"{MOST_CHARACTERS:,}",
            )
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise InputError(
                "The text is not valid Unicode at character {place}.", place=error.start + 1
            ) from None
        self.text, self.pair = text, pair
        self.legs: Sequence[Pipeline] = ()
        self._spans = list(sentence_spans(text, pair.source, lines=lines))
        sentences = dict.fromkeys(text[start:end] for start, end in self._spans)
        self.results = {s: known[s] for s in sentences if s in known} if known else {}
        self.pending = [sentence for sentence in sentences if sentence not in self.results]
        self.total, self._ahead = len(sentences), 0
        self._draft: tuple[str, Draft | None] = "", None

    @property
    def done(self) -> int:
        """Of `total`. It runs ahead of `results`, which grow by many batches at a time."""
        return len(self.results) + self._ahead

    def __iter__(self) -> Iterator[None]:
        size = 1 if self.legs and self.legs[0].alone else 4  # so that something shows soon
        while self.pending:
            texts = self.pending[:size]
            steps = self._translate(texts)
            while True:
                try:
                    news = next(steps)
                except StopIteration as stop:
                    self.results |= zip(texts, stop.value, strict=True)
                    break
                if isinstance(news, int):
                    self._ahead = max(self._ahead, min(news, len(texts) - 1))
                elif news and len(texts) == len(self.legs) == 1:
                    self._draft = texts[0], news
                yield
            self._draft, self._ahead = ("", None), 0
            del self.pending[: len(texts)]
            size = 1 if size == 1 else min(size * 8, WINDOW)
            yield

    def _translate(self, texts: list[str]) -> Steps:
        results = yield from self.legs[0].translate(texts)
        if len(self.legs) == 1:
            return results
        firsts = [r for pieces in results for _, r in pieces if isinstance(r, Sentence)]
        seconds = yield from self.legs[1].translate([first.text for first in firsts])
        joined = {
            first: self._joined(first, second)
            for first, second in zip(firsts, seconds, strict=True)
        }
        return [
            tuple((span, r if isinstance(r, str) else joined[r]) for span, r in pieces)
            for pieces in results
        ]

    def _joined(self, first: Sentence, pieces: Pieces) -> Sentence:
        """The second leg, which remembers the first. If it was parted, its first part stands for it."""
        if all(isinstance(result, str) for _, result in pieces):
            return first
        whole = _assemble(first.text, pieces, self.legs[1].pair)
        (source, _), (target, _), lead = next(s for s in whole.segments if s.sentence)
        assert lead
        return replace(
            lead,
            source=first.text,
            text=whole.text,
            given=lead.given.moved(lambda spans: spans + source),
            target=lead.target.at(lead.target.spans + target),
            alignment=joint_alignment(whole.segments),
            flags=tuple(whole.flags),
            via=first,
        )

    def amended(self, span: Span, result: Sentence | str) -> dict[str, Pieces]:
        """What to pass as `known` so that the finished segment at `span` has another result."""
        start, end = self._spans[bisect(self._spans, span[0], key=lambda own: own[0]) - 1]
        sentence = self.text[start:end]
        pieces = self.results[sentence]
        return {
            sentence: tuple((s, result if shifted(s, start) == span else old) for s, old in pieces)
        }

    def recalled(self, text: str, spans: Sequence[Sequence[int]]) -> dict[str, Pieces]:
        """What to pass as `known` to get `text` again, given its segments' two spans each."""
        known, left = {}, list(reversed(spans))
        for start, end in self._spans:
            pieces = []
            while left and left[-1][0] < end:
                a, b, c, d = left.pop()
                pieces.append(((a - start, b - start), text[c:d]))
            if pieces and (pieces[0][0][0], pieces[-1][0][1]) == (0, end - start):
                known[self.text[start:end]] = tuple(pieces)
        return dict(known)

    def finish(self) -> Translation:
        for _ in self:
            pass
        return self.translation()

    def translation(self) -> Translation:
        """Sentences that are still waiting are empty, and the one being decoded is a draft."""
        drafting, draft = self._draft
        results = self.results
        if draft:  # one that has ended is still tentative: it is being checked, or repaired
            shown = draft()
            shown = replace(shown, committed=shown.committed or 0, flags=())
            results = results | {drafting: (((0, len(drafting)), shown),)}
        pieces = [
            (shifted(span, start), result)
            for start, end in self._spans
            for span, result in results.get(self.text[start:end], [((0, end - start), "")])
        ]
        return _assemble(self.text, pieces, self.pair)


def _assemble(
    source: str, pieces: Iterable[tuple[Span, Sentence | str]], pair: Pair
) -> Translation:
    """Put each translation in its sentence's place, and keep everything between them."""
    parts, at, length = [], 0, 0
    segments: list[Segment] = []

    def between(gap: str, following: Sentence | None) -> str:
        """A quotation mark that stands outside its sentence takes the sentence's style."""
        translated = following or (segments and segments[-1].sentence)
        edits = plain_quotes(gap, pair.target) if translated and gap.strip() else []
        return Rewrite(gap, edits).text if edits else gap

    for (start, end), result in pieces:
        text = result if isinstance(result, str) else result.text
        gap = source[at:start]
        if segments and pair.source.spaced != pair.target.spaced and gap in ("", " "):
            gap = " " * pair.target.spaced
        sentence = None if isinstance(result, str) else result
        gap = between(gap, sentence)
        length += len(gap)
        segments.append(Segment((start, end), (length, length + len(text)), sentence))
        parts += [gap, text]
        at, length = end, length + len(text)
    return Translation(source, "".join(parts) + between(source[at:], None), tuple(segments))
