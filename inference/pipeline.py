"""Sentences through one model: prepared, batched, checked, and decoded again where they fail."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import ceil

from .attempt import Attempt
from .checkpoints.library import Loaded
from .decoding.driver import Search, decode
from .decoding.settings import DEFAULT_BEAM, Decoding
from .languages import Pair
from .records import Sentence
from .runtime.model import MOST_BULK
from .runtime.session import workers
from .runtime.vocabulary import MarianFiles
from .text.checks import WEIGHTS, Flag
from .text.glossary import Glossary
from .text.prepare import Prepared, prepare
from .text.rewrite import Span
from .text.sentences import clauses

MOST_TOKENS = 200  # in one sentence; a longer one is parted
MOST_STAND_INS = 8
BATCH_TOKENS = 256  # in one step
BULK_SHARE = 4  # the working memory of all a long text's batches, in sizes of the model

# A sentence's translation, in pieces if it had to be parted. Each piece has its span in the
# sentence, and a plain string where no model ran.
Pieces = tuple[tuple[Span, Sentence | str], ...]
Draft = Callable[[], Sentence]
# After each step: a way to see a sentence that is decoded alone, or how many a batch has finished.
News = Draft | int | None
Steps = Generator[News, None, list[Pieces]]


@dataclass(frozen=True)
class Pipeline:
    model: Loaded
    pair: Pair
    decoding: Decoding
    glossary: Glossary
    attention: bool = False
    repair: bool = True
    alone: bool = False  # one sentence at a time, to be watched or timed
    bulk: bool = False  # with the graphs for long texts

    def prepare(self, text: str, flags: Sequence[Flag] = ()) -> Prepared:
        """What `flags` found changed in an earlier try goes behind stand-ins."""
        vocabulary = self.model.source_vocabulary

        def unreadable(text: str) -> list[Span]:
            also = self.model.vocabulary.unreadable(text) if self.model.entry.parents else []
            return vocabulary.unreadable(text) + also

        return prepare(
            text,
            self.pair.source,
            unreadable,
            self.glossary,
            ascii_punctuation=isinstance(vocabulary, MarianFiles),
            space_latin=bool(self.model.entry.parents),
            fix_numbers=any(flag.kind == "number" for flag in flags),
            fix_names=_lost_names(text, flags),
        )

    def attempt(self, prepared: Prepared) -> Attempt:
        return Attempt(self.model, self.pair, self.decoding, prepared)

    def translate(self, texts: Sequence[str], depth: int = 0) -> Steps:
        results: dict[int, Pieces] = {}
        attempts: dict[int, Attempt] = {}
        too_long = []
        for n, text in enumerate(texts):
            prepared = self.prepare(text)
            if not prepared.needs_model:
                results[n] = (((0, len(text)), prepared.without_model()),)
                continue
            attempt = self.attempt(prepared)
            size = max(int((t.spans[:, 1] > 0).sum()) for t in attempt.task.source if t)
            if (size > MOST_TOKENS or len(prepared.stand_ins) > MOST_STAND_INS) and _halves(text):
                too_long.append(n)
            else:
                attempts[n] = attempt
        best = yield from self._decode(attempts, self.decoding, show=depth == 0)
        repairing = self.repair and not self.decoding.experimental
        if repairing:
            yield from self._decode_again(best)
        results |= {n: (((0, len(texts[n])), sentence),) for n, sentence in best.items()}

        # The last resort: a model that loses its way in a sentence rarely does in half of it.
        failed = [n for n, s in best.items() if repairing and depth < 3 and _worth_parting(s)]
        halves = {n: spans for n in too_long + failed if (spans := _halves(texts[n]))}
        if halves:
            parts = [texts[n][a:b] for n, spans in halves.items() for a, b in spans]
            translated = iter((yield from self.translate(parts, depth + 1)))
            for n, spans in halves.items():
                pieces = tuple(
                    ((start + a, start + b), _repaired(result) if n in best else result)
                    for (start, _), each in zip(spans, islice(translated, len(spans)), strict=True)
                    for (a, b), result in each
                )
                if n not in best or _mends(best[n], *(result for _, result in pieces)):
                    results[n] = pieces
        return [results[n] for n in range(len(texts))]

    def _decode_again(self, best: dict[int, Sentence]) -> Iterator[News]:
        """With a beam, with changed numbers and names behind stand-ins, and with loops barred."""
        wider = max(self.decoding.beam or 0, DEFAULT_BEAM)
        settings = Decoding(beam=wider, cache=self.decoding.cache)
        attempts = {}
        for n, sentence in best.items():
            kinds = {flag.kind for flag in sentence.flags}
            prepared = self.prepare(sentence.source, sentence.flags) if kinds else None
            looped = bool(kinds & {"loop", "unfinished"})
            if prepared and (
                looped or prepared.text != sentence.prepared.text or self.decoding.width < wider
            ):
                attempts[n] = Attempt(
                    self.model, self.pair, settings, prepared, no_repeat=3 * looped
                )
        for n, sentence in (yield from self._decode(attempts, settings, show=False)).items():
            if _mends(best[n], sentence):
                best[n] = replace(sentence, repaired=True)

    def _decode(
        self, attempts: dict[int, Attempt], settings: Decoding, *, show: bool
    ) -> Generator[News, None, dict[int, Sentence]]:
        sentences = {}
        watch = self.model.aligner.heads
        for batch in self._batches(attempts, settings):
            own = [attempts[n] for n in batch]
            tasks = [attempt.task for attempt in own]
            for searches in decode(
                self.model, tasks, settings, watch, attention=self.attention, bulk=self.bulk
            ):
                alone = show and len(attempts) == 1 and not searches[0].finished
                yield (
                    partial(own[0].sentence, searches[0])
                    if alone and searches[0].best.tokens
                    else None
                )
            for n, attempt, search in zip(batch, own, searches, strict=True):
                sentences[n] = self._soundest(attempt, search)
            yield len(sentences) if show else None
        return sentences

    def _soundest(self, attempt: Attempt, search: Search) -> Sentence:
        """The best hypothesis, unless it has a fault that a runner-up lacks."""
        best = attempt.sentence(search)
        for step in search.finished[1:4] if self.repair and not self.decoding.experimental else ():
            if best.flags and _mends(best, other := attempt.sentence(search, step)):
                best = replace(other, repaired=True)
        return best

    def _batches(self, attempts: dict[int, Attempt], settings: Decoding) -> Iterator[list[int]]:
        """Sentences of like length go together, in batches of like size that fit the budget."""
        waiting = sorted(attempts, key=lambda n: len(attempts[n].task.source.read), reverse=True)
        model, architecture = self.model, self.model.architecture
        budget = architecture.weight_bytes // 2
        if self.bulk:
            budget = min(architecture.weight_bytes * BULK_SHARE, MOST_BULK) // workers(
                model.threads
            )
        slots = model.slots("bulk" if self.bulk else "")
        copies = 8 if architecture.style == "hybrid" else 1 if self.bulk else 2  # of the logits
        scores = 4 * copies * architecture.tokens * settings.width
        while waiting:
            encoder, prompt = source = attempts[waiting[0]].task.source
            written = int((source.read.spans[:, 1] > 0).sum()) * settings.width
            cached = len(prompt) + written + len(encoder or ())
            needs = scores + cached * sum(slot.bytes(len(source.read)) for slot in slots)
            most = min(BATCH_TOKENS // settings.width, budget // needs)
            size = 1 if self.alone else ceil(len(waiting) / ceil(len(waiting) / max(most, 1)))
            yield waiting[:size]
            del waiting[:size]


def _mends(old: Sentence, *new: Sentence | str) -> bool:
    """Whether these have fewer faults. A name that was missed must be there, not just unflagged."""
    flags = [flag for part in new if isinstance(part, Sentence) for flag in part.flags]
    text = " ".join(part if isinstance(part, str) else part.text for part in new)
    named = all(name in text for name in _lost_names(old.source, old.flags))
    before, after = (sum(WEIGHTS[flag.kind] for flag in each) for each in (old.flags, flags))
    return after < before and (named or after + WEIGHTS["name"] < before)


def _lost_names(text: str, flags: Sequence[Flag]) -> list[str]:
    return [text[slice(*flag.source)] for flag in flags if flag.kind == "name" and flag.source]


def _repaired(result: Sentence | str) -> Sentence | str:
    return result if isinstance(result, str) else replace(result, repaired=True)


def _worth_parting(sentence: Sentence) -> bool:
    """A short sentence suffers from being parted, so only a loop is reason enough."""
    kinds = {flag.kind for flag in sentence.flags}
    return (
        bool(kinds)
        and len(sentence.source) > (15 if "loop" in kinds else 40) * sentence.pair.source.length
    )


def _halves(text: str) -> list[Span]:
    spans = clauses(text, len(text) * 5 // 6)
    return spans if len(spans) > 1 else []
