"""One text through several models, in turn, so that their timings are fair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from .alignment.words import word_spans
from .checkpoints.catalog import STYLES, Entry
from .checkpoints.library import Library
from .checkpoints.routes import capable
from .decoding.settings import Decoding
from .errors import InputError
from .job import Job
from .languages import Pair
from .meaning import similarity
from .records import Sentence, Translation
from .runtime.model import Model
from .text.rewrite import Span
from .translator import Translator

MOST_CHARACTERS = 5000


@dataclass(frozen=True)
class Column:
    entry: Entry
    translation: Translation
    parameters: int
    weight_bytes: int

    @property
    def sentences(self) -> list[Sentence]:
        return [segment.sentence for segment in self.translation.segments if segment.sentence]

    @property
    def first_token(self) -> float:
        return self.sentences[0].timings.first_token if self.sentences else 0.0

    @property
    def tokens_per_second(self) -> float:
        seconds = sum(sentence.timings.total for sentence in self.sentences)
        return (
            sum(len(sentence.target) for sentence in self.sentences) / seconds if seconds else 0.0
        )

    @property
    def cache_bytes(self) -> int:
        return max((int(s.choices.cache_bytes.max()) for s in self.sentences), default=0)

    def meaning(self, encoder: Model | None) -> float | None:
        if encoder is None:
            return None
        scores = [similarity(encoder, (s.via or s).source, s.text) for s in self.sentences]
        return sum(scores) / len(scores) if scores else None


def contenders(
    library: Library, pair: Pair, avoid: frozenset[str] = frozenset()
) -> dict[str, Entry | None]:
    """The best model of each style. With a hybrid, its own parents where they can do the pair
    and nothing else is installed: they come with it, and make the cleanest comparison."""
    best = {style: next(iter(capable(library, pair, style, avoid)), None) for style in STYLES}
    hybrid, installed = best["hybrid"], library.installed()
    for parent in hybrid.checkpoints if hybrid else ():
        if str(pair) in parent.pairs and best[parent.style] not in installed:
            best[parent.style] = parent
    return best


def run_column(
    translator: Translator, text: str, pair: Pair, decoding: Decoding
) -> Iterator[Column | None]:
    """None after each step, and then the column. Faults are flagged and not repaired, as the
    point is to see what each model does."""
    if len(text) > MOST_CHARACTERS:
        raise InputError("Compare takes at most {most} characters.", most=MOST_CHARACTERS)
    model = translator.legs(pair)[0][0]
    # A first sentence pays for warming up, and for a GPT's fixed prompt. It is not the one timed.
    yield from translator.start(Job(pair.source.known, pair), Decoding(beam=1), repair=False)
    job = translator.start(Job(text, pair), decoding, repair=False, alone=True)
    yield from job
    yield Column(
        model.entry, job.translation(), model.architecture.size, model.architecture.weight_bytes
    )


def differences(text: str, others: Sequence[str]) -> list[Span]:
    """The words of `text` that none of the others has in that place."""

    def words(of: str) -> list[str]:
        return [of[start:end].casefold() for start, end in word_spans(of).tolist()]

    shared: set[int] = set()
    for other in others:
        for start, _, size in SequenceMatcher(
            None, words(text), words(other), False
        ).get_matching_blocks():
            shared.update(range(start, start + size))
    spans = word_spans(text).tolist() if others else []
    return [(start, end) for n, (start, end) in enumerate(spans) if n not in shared]
