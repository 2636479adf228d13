"""What is drawn on the two texts: the selection, faults, doubts, and what is still tentative."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtGui import QTextCharFormat

from crossglass.inference import Segment, Sentence
from crossglass.inference.alignment.words import overlaps
from crossglass.inference.records import placed_flags, shifted
from crossglass.inference.text.rewrite import Span

from ..panels.theme import theme
from ..state.focus import SOURCE, TARGET, Glow, glow
from ..state.inspection import Inspection
from ..state.language import tr
from .text_pane import Mark

DOUBT = 0.15  # a word with a token less likely than this is marked
Line = QTextCharFormat.UnderlineStyle


def span_of(segment: Segment, side: str) -> Span:
    return segment.source_span if side == SOURCE else segment.target_span


def glow_marks(lit: Glow, side: str, offset: int) -> Iterator[Mark]:
    for (start, end), strength in zip(*lit.get(side, ((), ())), strict=True):
        if strength > 0.1:
            yield Mark(
                (int(start) + offset, int(end) + offset),
                theme().colour("glow", 0.5 * min(float(strength), 1)),
            )


def flag_marks(segment: Segment, side: str) -> Iterator[Mark]:
    for flag in placed_flags(segment):
        if span := flag.source if side == SOURCE else flag.target:
            yield Mark(
                span, line=(Line.WaveUnderline, theme().colour("warning")), why=tr(flag.reason)
            )


def doubt_marks(sentence: Sentence, offset: int) -> Iterator[Mark]:
    choices, words = sentence.choices, sentence.alignment.target
    doubted = np.flatnonzero(choices.logprobs < np.log(DOUBT))
    for word, members in zip(
        words.tolist(), overlaps(words, sentence.target.spans[doubted]) > 0, strict=True
    ):
        if members.any() and sentence.text[word[0]].isalnum():
            t = min(doubted[members], key=lambda t: choices.logprobs[t])
            name, rival = (
                sentence.target.vocabulary.label,
                int(choices.ids[t, 0] == sentence.target.ids[t]),
            )
            why = tr(
                "The model was unsure: it gave “{token}” {chance:.0%}, and “{rival}” {other:.0%}.",
                token=name(int(sentence.target.ids[t])).strip(),
                chance=np.exp(choices.logprobs[t]),
                rival=name(int(choices.ids[t, rival])).strip(),
                other=np.exp(choices.candidate_logprobs[t, rival]),
            )
            yield Mark(shifted(word, offset), line=(Line.DotLine, theme().colour("muted")), why=why)


def marks(inspection: Inspection, side: str, seen: Span) -> Iterator[Mark]:
    """Only for the part in view, so that a long document costs no more than a short one."""
    workspace, colours = inspection.workspace, theme()
    segments = workspace.translation.segments
    if workspace.stale:
        if side == TARGET:
            yield Mark((0, len(workspace.translation.text)), ink=colours.colour("muted", 0.6))
        return
    first, last = (inspection.index_at(side, place) for place in seen)
    for index, segment in enumerate(segments[first : last + 1], first):
        (start, end), sentence = span_of(segment, side), segment.sentence
        if index == inspection.index and len(segments) > 1:
            yield Mark((start, end), colours.colour("accent", 0.08))
        if sentence is None:
            continue
        if side == TARGET:
            yield from doubt_marks(sentence, start)
            settled = sentence.settled
            if (
                index == inspection.index
                and inspection.step
                and inspection.sentence is inspection.whole
            ):
                settled = int(sentence.target.spans[: inspection.step, 1].max())
            if start + settled < end:
                yield Mark((start + settled, end), ink=colours.colour("muted", 0.6))
        yield from flag_marks(segment, side)
        if inspection.focus and inspection.focus[0] == index:
            yield from glow_marks(glow(sentence, inspection.focus[1]), side, start)
