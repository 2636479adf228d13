"""The faults that small models are known for, found in a finished sentence."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
import regex

from ..alignment.aligner import LINKED, Alignment
from ..alignment.words import UNSPACED, overlaps
from ..languages import Pair
from .numbers import changed_numbers
from .rewrite import Span

REASONS = {
    "loop": "The model repeats itself here.",
    "unfinished": "The model did not come to an end, and was stopped.",
    "uncovered": "These words seem to be missing from the translation.",
    "untranslated": "This seems to have been left untranslated.",
    "number": "This number is not the same in source and translation.",
    "name": "This name seems to be missing from the translation.",
    "character": "The model could not write a character here.",
    "placed": "The model dropped this, so it was put back. Check its place.",
}
WEIGHTS = {
    "loop": 8,
    "unfinished": 8,
    "untranslated": 4,
    "uncovered": 3,
    "number": 2,
    "name": 2,
    "character": 1,
    "placed": 1,
}
_WORD = regex.compile(rf"[{UNSPACED}]|[\w--[{UNSPACED}]]+", regex.V1)
_TWO_NAMES = regex.compile(r"\b(\p{Lu}\p{Ll}{2,}) (\p{Lu}\p{Ll}{2,})\b")


class Flag(NamedTuple):
    kind: str  # a key of REASONS
    source: Span | None = None
    target: Span | None = None

    @property
    def reason(self) -> str:
        return REASONS[self.kind]


def check(
    source: str, target: str, pair: Pair, alignment: Alignment, tokens: np.ndarray, kept: list[str]
) -> list[Flag]:
    """`tokens` are the source's, as spans. `kept` is what was put into the translation as it
    is, and so proves nothing."""
    ours, theirs = _without(source, kept), _without(target, kept)
    lost, invented = changed_numbers(ours, theirs, pair)
    return [
        *_loops(ours, theirs, pair),
        *_untranslated(ours, theirs, pair),
        *_uncovered(ours, theirs, pair, alignment),
        *_lost_names(ours, theirs, pair, alignment, tokens),
        *(Flag("number", source=span) for span in lost),
        *(Flag("number", target=span) for span in invented),
    ]


def _without(text: str, kept: list[str]) -> str:
    for part in sorted(kept, key=len, reverse=True):
        if not part[:1].isdigit():
            text = text.replace(part, " " * len(part))
    return text


def _most_said(words: list[str], size: int) -> tuple[int, int]:
    """How often the commonest run of `size` words comes, and where it last starts."""
    runs = [tuple(words[n : n + size]) for n in range(len(words) - size + 1)]
    counts = Counter(runs)
    return max(((counts[run], n) for n, run in enumerate(runs)), default=(0, 0))


def _stutter(words: list[str], least: int) -> tuple[int, int, int]:
    """The most times that a run of `least` or more words comes in a row; where that starts and ends."""
    best = 1, 0, 0
    for size in range(least, min(len(words) // 2, 12) + 1):
        start = 0
        for same, group in groupby(a == b for a, b in zip(words, words[size:], strict=False)):
            length = len(list(group))
            if same:
                best = max(best, (length // size + 1, start, start + length + size))
            start += length
    return best


def _loops(source: str, target: str, pair: Pair) -> Iterator[Flag]:
    """Repetition that the source does not have."""
    given, found = _WORD.findall(source.lower()), list(_WORD.finditer(target))
    words, unit = [word[0].lower() for word in found], 1 if pair.target.spaced else 2
    allowed = _stutter(given, 1)[0]
    for least, most in (1, allowed + 1), (2 * unit, allowed):
        times, start, end = _stutter(words, least)
        if times > most:
            yield Flag("loop", target=(found[start].start(), found[end - 1].end()))
            return
    times, start = _most_said(words, 5 * unit)
    if times > max(_most_said(given, 2)[0], 1):
        yield Flag("loop", target=(found[start].start(), found[start + 5 * unit - 1].end()))
    elif inner := regex.search(r"(\S{1,12}?)\1{4,}", target):
        drawn_out = inner[1] * 3 in source or regex.search(r"(\S)\1{3}", source)
        if not drawn_out and not inner[0].isdigit():
            yield Flag("loop", target=inner.span())


def _untranslated(source: str, target: str, pair: Pair) -> Iterator[Flag]:
    if not set(pair.source.script.split()) & {"Latin", *pair.target.script.split()}:
        letters = "".join(rf"\p{{{script}}}" for script in pair.source.script.split())
        yield from (
            Flag("untranslated", target=m.span()) for m in regex.finditer(f"[{letters}]+", target)
        )
        return
    common = set(regex.findall(r"\b\p{Ll}{3,}\b", source))  # names rightly stay as they are
    copied = common & set(regex.findall(r"\b\p{Ll}{3,}\b", target))
    same = _WORD.findall(source) == _WORD.findall(target) and len(common) >= 2
    if same or (len(copied) >= 3 and len(copied) >= 0.6 * len(common)):
        yield Flag("untranslated", target=(0, len(target)))


def _lost_names(
    source: str, target: str, pair: Pair, alignment: Alignment, tokens: np.ndarray
) -> Iterator[Flag]:
    """A Latin name amid another script; or a surname, where the first name came through alone."""
    if "Latin" not in pair.target.script:
        return
    written = target.casefold()
    if "Latin" not in pair.source.script:
        for found in regex.finditer(r"[A-Za-z]{2,}", source):
            if not found[0].islower() and found[0].casefold() not in written:
                yield Flag("name", source=found.span())
        return
    for found in _TWO_NAMES.finditer(source, overlapped=True):
        first, second = found.groups()
        pieces = overlaps(np.array([found.span(2)]), tokens) > 0
        if first not in target or second[:4].casefold() in written or pieces.sum() < 3:
            continue  # a word of few tokens is a common one, and may well have been translated
        links = alignment.strength >= LINKED
        own = links[:, alignment.source[:, 0] == found.start(2)].any(1) & (links.sum(1) == 1)
        if not own.any() and regex.search(rf"\b{first}\b(?![ -]\p{{Lu}})", target):
            yield Flag("name", source=found.span(2))


def _uncovered(source: str, target: str, pair: Pair, alignment: Alignment) -> Iterator[Flag]:
    """A translation that is too short, and a stretch of source that nothing in it goes with."""
    given, written = (len("".join(text.split())) for text in (source, target))
    share = written / pair.target.length / (given / pair.source.length + 1e-9)
    if not any(character.isalnum() for character in target):
        yield Flag("uncovered", source=(0, len(source)))
        return
    spans = alignment.source.tolist()
    words = [n for n, (a, b) in enumerate(spans) if source[a:b][:1].isalnum()]
    if share > 0.85 or len(words) < 5:
        return
    unlinked = alignment.strength.max(0, initial=0)[words] < LINKED
    # The stretch in which unlinked words most outnumber linked ones.
    totals = np.concatenate([[0], np.where(unlinked, 1.0, -1.5).cumsum()])
    end = int((totals - np.minimum.accumulate(totals)).argmax())
    start = int(totals[: end + 1].argmin())
    gap = totals[end] - totals[start]
    if gap >= (5 if share > 0.7 else 3):
        span = spans[words[start]][0], spans[words[end - 1]][1]
        yield Flag("uncovered", source=span)
    elif share < 0.45:
        yield Flag("uncovered", source=(0, len(source)))
