"""A whole text on its way through one pipeline, or two for a pivot."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, count, pairwise
from math import ceil

from .errors import InputError
from .interleave import interleave
from .languages import Pair
from .pipeline import Draft, News, Pieces, Pipeline, Steps
from .records import Segment, Sentence, Translation, joint_alignment, shifted
from .runtime.session import workers
from .text.prepare import plain_quotes
from .text.rewrite import Rewrite, Span
from .text.sentences import sentence_spans

MOST_CHARACTERS = 5_000_000
PART = 256  # about how many sentences are sorted into batches together


class Job:
    """Iterate to do the work, one decoding step at a time. Stop iterating to cancel.

    `translation()` gives the result so far at any point. `known` holds sentences that need no
    translating again, such as an earlier job's `results`. Where nobody reads along, it is
    faster not to finish the sentences `in_order`.
    """

    def __init__(
        self,
        text: str,
        pair: Pair,
        *,
        lines: bool = False,
        in_order: bool = True,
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
        self.text, self.pair, self._in_order = text, pair, in_order
        self.legs: Sequence[Pipeline] = ()
        self._spans = list(sentence_spans(text, pair.source, lines=lines))
        self._sentences = dict.fromkeys(text[start:end] for start, end in self._spans)
        self.results = {s: known[s] for s in self._sentences if s in known} if known else {}
        self.total = len(self._sentences)
        self._ahead: dict[int, int] = {}  # how many each unfinished part has decoded
        self._draft: tuple[str, Draft | None] = "", None

    @property
    def pending(self) -> list[str]:
        return [sentence for sentence in self._sentences if sentence not in self.results]

    @property
    def done(self) -> int:
        """Of `total`. It runs ahead of `results`, which grow by many batches at a time."""
        return len(self.results) + sum(self._ahead.values())

    def __iter__(self) -> Iterator[None]:
        if not (pending := self.pending):
            return
        first = self.legs[0]
        crew = workers(first.model.threads) if first.bulk else 1
        if first.alone:
            parts = [[text] for text in pending]
        else:
            parts = list((_in_order if self._in_order else _by_length)(pending, crew))
        if not first.bulk:
            yield from self._work(parts, crew)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as loader:  # meanwhile, the first sentences are prepared
            for graph in first.model.architecture.folders:
                loader.submit(first.model.session, graph, "bulk")
            yield from self._work(parts, crew)

    def _work(self, parts: list[list[str]], crew: int) -> Iterator[None]:
        self._ahead = {}
        for n, news in interleave(map(self._report, count(), parts), crew):
            texts = parts[n]
            if isinstance(news, list):
                self.results |= zip(texts, news, strict=True)
                self._draft = "", None
                self._ahead.pop(n, None)
            elif isinstance(news, int):
                self._ahead[n] = max(self._ahead.get(n, 0), min(news, len(texts) - 1))
            elif news and len(texts) == len(self.legs) == crew == 1:
                self._draft = texts[0], news
            yield

    def _report(self, n: int, texts: list[str]) -> Iterator[tuple[int, News | list[Pieces]]]:
        """A part's news, and last its results."""
        steps = self._translate(texts)
        while True:
            try:
                yield n, next(steps)
            except StopIteration as stop:
                yield n, stop.value
                return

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


def _in_order(texts: list[str], crew: int) -> Iterator[list[str]]:
    """A few sentences, so that something shows soon; then more at a time, which batch better."""
    yield texts[:4]
    done, size = 4, 32
    while left := max(len(texts) - done, 0):
        share = ceil(left / crew) if left < 1.5 * crew * size else size  # so that all end together
        cuts = range(done, done + crew * share + 1, share)
        yield from filter(None, (texts[a:b] for a, b in pairwise(cuts)))
        done, size = cuts[-1], min(3 * size, PART)


def _by_length(texts: list[str], crew: int) -> Iterator[list[str]]:
    """Equal shares for the workers, each of sentences of like length, which batch best."""
    size = ceil(len(texts) / ceil(len(texts) / (2 * crew * PART)))
    for start in range(0, len(texts), size):
        window = sorted(texts[start : start + size], key=len, reverse=True)
        ends = list(accumulate(len(text) ** 1.1 for text in window))  # long ones need more repair
        cuts = [0, *(bisect(ends, ends[-1] * n / crew) for n in range(1, crew)), len(window)]
        yield from filter(None, (window[a:b] for a, b in pairwise(cuts)))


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
