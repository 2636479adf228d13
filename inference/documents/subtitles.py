"""SRT and WebVTT. A sentence is translated whole, then dealt back over the lines it came from.

Only those lines are rewritten. A round trip through a subtitle library would lose cue settings,
names and notes, so pysubs2 only finds the cues and reads their times.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from pysubs2.formats.subrip import SubripFormat
from pysubs2.formats.webvtt import WebVTTFormat

from ..alignment.words import word_spans
from ..errors import InputError
from ..text.rewrite import Rewrite
from . import html
from .document import Paragraph, Piece, Structured, has_words
from .markup import written

PAUSE = 2000  # milliseconds of silence that no sentence runs across
MOST_LINES = 8
# A dash, a speaker or a position belongs to its line, and is not translated.
_LEAD = re.compile(r"\s*(?:\{\\[^}]*\}|<v[ .][^>]*>|[-–—]\s*|>>\s*)*")
_KARAOKE = re.compile(r"(<\d[\d:.]+>|\{\\[^}]*\})")


class _Line(NamedTuple):
    start: int
    end: int
    cue: int
    opens: bool  # something shows that a new utterance begins here
    paragraph: Paragraph


def _lines(source: str, name: str) -> Iterator[_Line]:
    rows = list(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", source))
    cue, inside, ended, pause = 0, False, 0, False
    for number, row in enumerate(rows):
        text = row[1].rstrip()
        if "-->" in text and re.match(r"\s*\d", text):
            kind = SubripFormat if len(SubripFormat.TIMESTAMP.findall(text)) > 1 else WebVTTFormat
            stamps = kind.TIMESTAMP.findall(text)
            if len(stamps) < 2:
                raise InputError(
                    "Line {line} of {name} is not a valid timing.", line=number + 1, name=name
                )
            begins, ends = (kind.timestamp_to_ms(stamp) for stamp in stamps[:2])
            cue, inside, pause, ended = cue + 1, True, begins - ended > PAUSE, ends
        elif not text:
            inside = False
        elif inside or (cue and name.lower().endswith(".srt") and not text.strip().isdigit()):
            lead = _LEAD.match(text)
            assert lead
            body = text[lead.end() :].removesuffix("</v>")
            paragraph = _pieces(body)
            start = row.start() + lead.end()
            if has_words(paragraph):
                yield _Line(
                    start, start + len(body), cue, pause or bool(lead[0].strip()), paragraph
                )
            pause = False
    if not cue and source.strip() not in ("", "WEBVTT"):
        raise InputError("{name} holds no subtitles: it has no timing lines.", name=name)


def _pieces(text: str) -> Paragraph:
    paragraph = []
    for piece in html.pieces(text, html.scan(text)):
        for n, part in enumerate(_KARAOKE.split(piece.text) if piece.thing is None else []):
            paragraph.append(Piece("", piece.style, part) if n % 2 else Piece(part, piece.style))
        if piece.thing is not None:  # a tag that closes on another line does not end the sentence
            paragraph.append(piece._replace(parts=False))
    return paragraph


def _text(paragraph: Paragraph) -> str:
    return "".join(piece.text for piece in paragraph)


def _utterances(lines: Iterator[_Line]) -> Iterator[list[_Line]]:
    group: list[_Line] = []
    for line in lines:
        closed = group and re.search(
            r"(?<!\.\.)[.!?。！？♪\])][\"”’]?\s*$", _text(group[-1].paragraph)
        )
        if group and (
            closed or line.opens or (len(group) >= MOST_LINES and line.cue != group[-1].cue)
        ):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _deal(paragraph: Paragraph, shares: list[int]) -> list[Paragraph]:
    """Part a translation in the given proportions: between words, after a comma if one is near."""
    cells = [p._replace(text=c) for p in paragraph for c in (p.text if p.thing is None else [""])]
    text = "".join(cell.text or "\ufffc" for cell in cells)
    starts = [start for start, _ in word_spans(text).tolist()[1:]]
    places = [n for n in starts if text[n - 1] == " "] or [n for n in starts if text[n].isalpha()]
    cuts = [0]
    for n, share in enumerate(accumulate(shares[:-1])):
        later = [place for place in places if place > cuts[-1]]
        later = later[: max(len(later) - (len(shares) - n - 2), 1)]  # leave a word for each line
        aim = len(text) * share / sum(shares)
        cuts.append(
            min(
                later,
                key=lambda at: abs(at - aim) - 8 * (text[:at].rstrip()[-1] in ",;:，"),
                default=len(text),
            )
        )
    dealt = []
    for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True):
        own = cells[start : start + len(text[start:end].rstrip())]
        runs = (
            list(run) for _, run in groupby(own, lambda cell: (cell.style, cell.thing and id(cell)))
        )
        dealt.append([run[0]._replace(text=_text(run)) for run in runs])
    return dealt


class Reader(Structured):
    def __init__(self, source: str, path: Path) -> None:
        self._source, self._groups = source, list(_utterances(_lines(source, path.name)))
        # SRT has no entities, so its text is written as it stands.
        self._escape = html.escaped if path.suffix.lower() == ".vtt" else str
        super().__init__([self._joined(group) for group in self._groups], path)

    @staticmethod
    def _joined(group: list[_Line]) -> Paragraph:
        paragraph: Paragraph = []
        for line in group:
            if paragraph and not re.search(r"[\u3000-\u9fff\uff00-\uffef]$", _text(paragraph)):
                paragraph.append(Piece(" ", paragraph[-1].style))
            paragraph += line.paragraph
        return paragraph

    def rebuild(self, paragraphs: list[Paragraph]) -> bytes:
        edits = []
        for group, paragraph in zip(self._groups, paragraphs, strict=True):
            dealt = _deal(paragraph, [len(_text(line.paragraph)) for line in group])
            shown = ""
            for n, (line, own) in enumerate(zip(group, dealt, strict=True)):
                if (
                    not own and n and group[n - 1].cue == line.cue
                ):  # an empty line would end the cue
                    edits.append((group[n - 1].end, line.end, ""))
                else:  # a cue that is left without words keeps the last ones on screen
                    shown = written(own, self._escape) or shown
                    edits.append((line.start, line.end, shown))
        return Rewrite(self._source, edits).text.encode()
