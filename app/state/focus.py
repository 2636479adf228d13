"""The word that is pointed at, and how strongly every other word goes with it."""

from typing import NamedTuple

import numpy as np

from crossglass.inference import Sentence
from crossglass.inference.alignment.words import overlaps
from crossglass.inference.text.rewrite import Span

SOURCE, MIDDLE, TARGET = "source", "middle", "target"  # the middle is a pivot's English


class Word(NamedTuple):
    side: str
    span: Span  # within its sentence


class Glow(dict[str, tuple[np.ndarray, np.ndarray]]):
    """For each side: its words' spans, and their strengths from 0 to 1."""

    def over(self, side: str, spans: np.ndarray) -> np.ndarray:
        if side not in self:
            return np.zeros(len(spans))
        words, strengths = self[side]
        return ((overlaps(spans, words) > 0) * strengths).max(1, initial=0)


def legs(sentence: Sentence) -> list[tuple[str, str, Sentence]]:
    """Each leg, after the sides that it reads and writes."""
    if sentence.via is None:
        return [(SOURCE, TARGET, sentence)]
    return [(SOURCE, MIDDLE, sentence.via), (MIDDLE, TARGET, sentence)]


def glow(sentence: Sentence | None, word: Word | None) -> Glow:
    if sentence is None or word is None:
        return Glow()
    lit = Glow({word.side: (np.array([word.span]), np.ones(1))})
    chain = legs(sentence)
    for reads, writes, leg in chain + chain[::-1]:
        source, target, strength = leg.alignment
        if reads in lit and writes not in lit:
            lit[writes] = target, (strength * lit.over(reads, source)).max(1, initial=0)
        elif writes in lit and reads not in lit:
            lit[reads] = source, (strength.T * lit.over(writes, target)).max(1, initial=0)
    return lit


def words_of(sentence: Sentence, side: str) -> np.ndarray:
    first = sentence.via or sentence
    return {
        SOURCE: first.alignment.source,
        MIDDLE: first.alignment.target,
        TARGET: sentence.alignment.target,
    }[side]


def word_at(sentence: Sentence, side: str, place: int) -> Word | None:
    spans = words_of(sentence, side).tolist()
    return next((Word(side, (a, b)) for a, b in spans if a <= place < b), None)


def moved(
    sentence: Sentence, word: Word | None, along: int, *, across: bool = False
) -> Word | None:
    """The word `along` places on; or, `across`, its strongest partner on the other side."""
    if word is None:
        word, along, across = Word(TARGET, (0, 1)), 0, False
    side = (TARGET if word.side == SOURCE else SOURCE) if across else word.side
    spans = words_of(sentence, side)
    if not len(spans):
        return None
    here = int(glow(sentence, word).over(side, spans).argmax())
    return Word(side, tuple(spans[np.clip(here + along, 0, len(spans) - 1)].tolist()))
