"""What a translation is made of. Panels and exports draw these, and know no architecture."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from .alignment.aligner import Alignment
from .decoding.settings import Decoding
from .languages import Pair
from .runtime.model import Architecture, Input, Source
from .runtime.vocabulary import Tokens
from .text.checks import Flag
from .text.prepare import Prepared
from .text.rewrite import Span


class Timings(NamedTuple):
    """In seconds. A batch's sentences share each step, and tokens of one step split its time."""

    tokenise: float
    encode: float
    tokens: np.ndarray  # for each; the first includes a GPT's prefill
    total: float
    batch: int

    @property
    def first_token(self) -> float:
        return self.tokenise + self.encode + float(self.tokens[:1].sum())

    @property
    def tokens_per_second(self) -> float:
        return len(self.tokens) / self.total


class Choices(NamedTuple):
    """For each of T target tokens, the N candidates that it was chosen from."""

    logprobs: np.ndarray  # [T]: of the token taken
    ids: np.ndarray  # [T, N]
    candidate_logprobs: np.ndarray  # [T, N]
    inputs: tuple[Input, ...]  # what each fed to the next step: itself, or a weighted mix
    cache_bytes: np.ndarray  # [T]: what the tokens before each take up in the KV cache
    unbridged_ids: np.ndarray | None = None  # [T]: what a hybrid's GPT would have chosen alone
    unbridged_logprobs: np.ndarray | None = None  # [T]: what that GPT gave the token taken


class Branch(NamedTuple):
    """A hypothesis that the search tried."""

    tokens: tuple[int, ...]
    logprob: float  # of its last token


class Alternative(NamedTuple):
    text: str
    tokens: tuple[int, ...]
    logprob: float  # mean, for a token


@dataclass(frozen=True, eq=False)
class Sentence:
    """One sentence and its translation. Spans count code points within `source` and `text`."""

    source: str
    text: str
    model: str
    architecture: Architecture = field(repr=False)
    pair: Pair = field(repr=False)
    decoding: Decoding = field(repr=False)
    prepared: Prepared = field(repr=False)
    given: Source = field(repr=False)
    target: Tokens = field(repr=False)
    choices: Choices = field(repr=False)
    aligned: np.ndarray = field(repr=False)  # [target tokens, tokens read], by the aligning heads
    alignment: Alignment = field(repr=False)  # between words
    timings: Timings = field(repr=False)
    flags: tuple[Flag, ...] = ()
    committed: int | None = None  # while decoding: how many tokens can no longer change
    repaired: bool = False  # the first attempt had a fault, and this is another
    supplied: bool = False  # the model did not write this; it was made to read it
    # Kept only on request, as they are large. `Translator.inspect` recomputes the attention.
    attention: dict[str, np.ndarray] = field(default_factory=dict, repr=False)  # [L, H, Q, K]
    branches: tuple[Branch, ...] = field(default=(), repr=False)
    alternatives: tuple[Alternative, ...] = field(default=(), repr=False)
    via: "Sentence | None" = None  # the first leg, when `source` is the English of a pivot

    @property
    def settled(self) -> int:
        """How much of `text` is final."""
        if self.committed is None:
            return len(self.text)
        return int(self.target.spans[: self.committed, 1].max(initial=0))

    def without_attention(self) -> "Sentence":
        return replace(self, attention={}, via=self.via and self.via.without_attention())

    def end_to_end(self) -> Alignment:
        """The alignment with the user's own words: through the English, if this is a pivot."""
        return self.via.alignment.then(self.alignment) if self.via else self.alignment

    def all_flags(self) -> list[Flag]:
        """The flags of both legs, with spans in the user's text and in `text`."""
        if self.via is None:
            return list(self.flags)
        first = [Flag(f.kind, f.source or (0, len(self.via.source))) for f in self.via.flags]
        return first + [Flag(f.kind, None, f.target or (0, len(self.text))) for f in self.flags]


class Segment(NamedTuple):
    """A sentence's place in the whole source, and its translation's place in the whole text."""

    source_span: Span
    target_span: Span
    sentence: Sentence | None  # None if no model ran: nothing to translate, or the user's wording


@dataclass(frozen=True)
class Translation:
    source: str
    text: str
    segments: tuple[Segment, ...] = field(repr=False)

    @property
    def flags(self) -> list[Flag]:
        """Faults that could not be repaired, with spans in `source` and `text`."""
        return [flag for segment in self.segments for flag in placed_flags(segment)]


def shifted(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by


def placed_flags(segment: Segment) -> list[Flag]:
    (source, _), (target, _), sentence = segment
    return [
        Flag(f.kind, f.source and shifted(f.source, source), f.target and shifted(f.target, target))
        for f in (sentence.all_flags() if sentence else ())
    ]


def joint_alignment(segments: Sequence[Segment]) -> Alignment:
    """The segments' alignments as one, with spans in the whole texts."""
    parts = [(a, b, sentence.end_to_end()) for (a, _), (b, _), sentence in segments if sentence]
    none = np.zeros((0, 2), np.int32)
    source = np.concatenate([none, *(own.source + a for a, _, own in parts)])
    target = np.concatenate([none, *(own.target + b for _, b, own in parts)])
    strength, row, column = np.zeros((len(target), len(source)), np.float16), 0, 0
    for *_, own in parts:
        strength[row : row + len(own.target), column : column + len(own.source)] = own.strength
        row, column = row + len(own.target), column + len(own.source)
    return Alignment(source, target, strength)
