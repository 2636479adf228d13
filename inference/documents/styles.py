"""Bold, italics and links follow their words into the translation."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from ..alignment.aligner import LINKED, Alignment
from ..alignment.words import word_spans
from ..records import Segment

Style = tuple[Hashable, ...]  # marks, outermost first


def carry_styles(
    line: str, styles: list[Style], offset: int, segments: Sequence[Segment], translated: str
) -> tuple[str, list[Style]]:
    """The translation of a line that starts at `offset`, and each of its characters' style."""
    text, carried, at, previous = "", [], 0, None
    for (start, end), (a, b), sentence in segments:
        start, end = start - offset, end - offset
        gap = line[at:start] if previous is None else translated[previous:a]
        text += gap + translated[a:b]
        carried += styles[at:start] if len(gap) == start - at else [styles[start - 1]] * len(gap)
        own, target = styles[start:end], translated[a:b]
        if len(set(own)) == 1:
            carried += own[:1] * len(target)
        elif target == line[start:end]:
            carried += own
        else:
            alignment = sentence.end_to_end() if sentence else _in_order(line[start:end], target)
            carried += _by_alignment(own, alignment, len(target))
        at, previous = end, b
    return text + line[at:], carried + styles[at:]


def _in_order(source: str, target: str) -> Alignment:
    """For a translation that no model has seen."""
    given, made = word_spans(source), word_spans(target)
    distance = np.abs(made.mean(1)[:, None] / max(len(target), 1) - given.mean(1) / len(source))
    return Alignment(given, made, 1 - distance)


def _by_alignment(styles: list[Style], alignment: Alignment, length: int) -> list[Style]:
    counts = Counter(styles)
    plain = min(counts, key=lambda style: (len(style), -counts[style]))
    strength = alignment.strength
    if not strength.size:
        return [plain] * length
    given = [
        next((s for s in styles[a:b] if s != plain), plain) for a, b in alignment.source.tolist()
    ]
    made = [given[n] for n in strength.argmax(1)]
    for n in np.flatnonzero(strength.max(1) < LINKED):  # a word of no one's joins what surrounds it
        made[n] = made[n - 1] if 0 < n < len(made) - 1 and made[n - 1] == made[n + 1] else plain
    for style in dict.fromkeys(given):  # no link may vanish, so each takes its likeliest free word
        if style != plain and style not in made:
            pull = strength[:, [own == style for own in given]].max(1)
            free = [own == plain or made.count(own) > 1 for own in made]
            made[int(np.where(free, pull, -1).argmax())] = style
    result = [plain] * length
    words = list(zip(alignment.target.tolist(), made, strict=True))
    for (start, end), style in words:
        result[start:end] = [style] * (end - start)
    for ((_, start), before), ((end, _), after) in pairwise(words):
        outer, inner = sorted([before, after], key=len)
        result[start:end] = [outer if inner[: len(outer)] == outer else plain] * (end - start)
    return result
