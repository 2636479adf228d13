"""Finding the sentences of a text. Whatever lies between them is kept exactly as it is."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex
import sentencex

from ..languages import Language
from .protect import EMOJI, fixed_spans
from .rewrite import Span

LONGEST = 380  # characters of English; a longer sentence is translated clause by clause
_LINE = regex.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_MARGIN = regex.compile(
    r"""[\s\ufeff]*(?P<quotes>(?:>\s*)*)
    (?P<mark>(?:[-*+–—]|\#{1,6}|\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{2,4})[.)])\s+(?:\[[ xX]\]\s+)?
        |[•◦▪‣·]\s*|(?:\d{1,3}、|（\d{1,3}）)\s*)?""",
    regex.X,
)
_CLOSED = regex.compile(r"[.!?…。！？:：][\"'”“’»«)\]）」』]*$")
_QUOTES = '"“”„«»「」『』()（）'
_BLANK_QUOTES = str.maketrans(dict.fromkeys(_QUOTES + "'‘’[]\n\r", " "))
_ORDINAL = regex.compile(
    r"\b(?:d(?:er|ie|as|en|em|es)|[ai]m|[zv][uo][mr]|beim|[ai]ns|bis|und|oder|ab|seit"
    r"|(?:[mdsk]?ein|ihr|unser|jed|dies)(?:e[mnrs]?)?)\s+\d{1,3}\.\s*$",
    regex.I,
)
_MONTH = regex.compile(r"(?:Jan|Feb|Mär|Apr|Mai\b|Ju[nl]i|Aug|Sep|Okt|Nov|Dez|Jahrhundert)")
_INITIAL = regex.compile(
    r"(?:^|[\s.(])(?:\p{Lu}|z\.\s?B|d\.\s?h|u\.\s?a|v\.\s?a|i\.\s?d\.\s?R)\.\s*$"
)
_EDGE = rf"(?:[\s\ufeff\u200b]|{EMOJI}|(?<=[.!?。”\"⟧])⟦\d+⟧)*"  # the last: a footnote's mark
_LEADING, _TRAILING = regex.compile(_EDGE), regex.compile(_EDGE, regex.REVERSE)
# A number or a Latin word, which in unspaced text has nothing else to keep it whole.
_UNCUT = regex.compile(r"\d(?:[.,:]?\d){0,28}[年月日万萬亿億]?|[A-Za-z]{2,30}")
_CLAUSES = [  # where to part a sentence, best first
    regex.compile(pattern)
    for pattern in (
        r"[.!?][\"”“»]?\s+(?=\p{Lu})|[;；]\s*|:\s+|：|\s[–—-]\s+",
        r",\s+(?=(?:and|but|or|which|while|so|und|aber|oder|denn|doch|et|mais|car)\b)",
        r",\s+|[，、]",
        r"\s+(?=(?:and|but|then|because|while|when|und|aber|dann|weil|et|mais|puis)\b)",
        r"\s+",
        r"\X",
    )
]


class _Line(NamedTuple):
    start: int  # after the indent and any list mark
    end: int
    width: int
    quotes: int
    marked: bool
    follows: bool  # whether it stands directly under the line before


def sentence_spans(text: str, language: Language, *, lines: bool = False) -> Iterator[Span]:
    """With `lines`, no sentence crosses a line end. Otherwise hard-wrapped prose is joined."""
    longest = int(LONGEST * language.length)
    for start, end in _paragraphs(text, language, lines):
        for a, b in _sentences(text[start:end], language):
            for c, d in clauses(text[start + a : start + b], longest):
                yield start + a + c, start + a + d


def _paragraphs(text: str, language: Language, lines: bool) -> Iterator[Span]:
    block: list[_Line] = []
    at = -9
    for found in _LINE.finditer(text):
        margin = _MARGIN.match(found[0])
        assert margin
        start, end = found.start() + margin.end(), found.start() + len(found[0].rstrip())
        dated = language.code == "de" and margin["mark"] and _MONTH.match(text, start)
        if dated and margin["mark"][0].isdigit():  # "3. Mai" is a date, not an item
            start = found.start() + margin.start("mark")
        follows = not lines and text[at : found.start()] in ("\n", "\r\n", "\r")
        marked = bool(margin["mark"] and not dated)
        line = _Line(start, end, end - found.start(), margin["quotes"].count(">"), marked, follows)
        if block and (not follows or marked or start >= end or line.quotes != block[-1].quotes):
            yield from _unwrap(text, block, language)
            block = []
        if start < end:
            block.append(line)
        at = found.end()
    yield from _unwrap(text, block, language)


def _unwrap(text: str, block: list[_Line], language: Language) -> Iterator[Span]:
    """A line was wrapped if it stops in mid-sentence where the next word would not have fitted."""
    width = max((line.width for line in block), default=0)
    narrowest = 30 if language.spaced else 14
    closes = False
    joined: list[bool] = []
    for line, following in reversed(list(pairwise(block))):
        this, next_ = text[line.start : line.end], text[following.start : following.end]
        closes = bool(_CLOSED.search(next_[-6:])) or (closes and joined[-1])
        word = len(next_.split(None, 1)[0]) if language.spaced else 1
        full = line.width >= narrowest and line.width + 1 + word > width * 0.85
        continues = next_[0].islower() and (closes or not this[0].islower() or width >= 55)
        stops = _CLOSED.search(this[-6:]) and not _goes_on(this[-40:], next_, language)
        table = "\t" in this or "\t" in next_ or this[0] == "|"
        wrapped = full and (closes or continues)
        joined.append(bool(wrapped and not stops and not table))
    first = 0
    for n, line in enumerate(block):
        if not (joined and joined.pop()):
            yield block[first].start, line.end
            first = n + 1


def _goes_on(before: str, after: str, language: Language) -> bool:
    """Whether a full stop that looks like a sentence's end is not one."""
    if _INITIAL.search(before) and not regex.search(r"\bI\.\s*$", before):
        return True
    if regex.search(r"\b[ap]\.m\.\s*$", before) and regex.match(r"\(|\p{Lu}{2,4}\b", after):
        return True  # a time zone follows
    if language.code == "de" and regex.search(r"\d\.\s*$", before):
        return bool(_ORDINAL.search(before) or _MONTH.match(after) or after[:1].islower())
    quoted = regex.search(r"[.!?][\"'”“’»«)]+\s*$", before)
    return after[:1] in tuple(",;:，") or bool(quoted and after[:1].islower())


def _sentences(paragraph: str, language: Language) -> Iterator[Span]:
    # Quotes are hidden from the splitter, or it would leave a long quotation in one piece, and
    # small models drop sentences from those. URLs and the like are hidden so as to stay whole.
    masked = list(paragraph.translate(_BLANK_QUOTES))
    for start, end in fixed_spans(paragraph):
        masked[start:end] = ("X" if paragraph[start].isascii() else " ") * (end - start)
    cuts = {0, len(paragraph)}
    for found in sentencex.get_sentence_boundaries(language.code[:2], "".join(masked))[:-1]:
        cut = found["start_index"] + len(found["text"].rstrip())
        while cut < len(paragraph) and paragraph[cut] in "\"'”’»«)]）」』" + "“" * language.spaced:
            cut += 1
        before, after = paragraph[max(cut - 40, 0) : cut], paragraph[cut : cut + 40].lstrip()
        if not _goes_on(before, after, language):
            cuts.add(cut)
    cuts |= {tab.end() for tab in regex.finditer(r"\t+| {4,}(?<!\n *)", paragraph)}  # columns
    for start, end in pairwise(sorted(cuts)):
        yield _trim(paragraph, start, end)


def _trim(text: str, start: int, end: int) -> Span:
    """Leave out spaces, emoji at either end, and a quotation mark whose twin is elsewhere."""
    leading, trailing = _LEADING.match(text, start, end), _TRAILING.match(text, start, end)
    assert leading and trailing
    start, end = leading.end(), max(trailing.start(), leading.end())
    if sum(text.count(mark, start, end) for mark in _QUOTES) == 1:
        if text[start] in _QUOTES:
            return _trim(text, start + 1, end)
        if text[end - 1] in _QUOTES:
            return _trim(text, start, end - 1)
    return start, end


def clauses(sentence: str, longest: int) -> list[Span]:
    """The sentence in pieces of at most `longest` characters, parted at the best places."""
    if len(sentence) <= longest:
        return [(0, len(sentence))] if sentence else []
    whole = bytearray(len(sentence) + 1)  # places inside a URL, say, where no cut may fall
    for start, end in *fixed_spans(sentence), *(m.span() for m in _UNCUT.finditer(sentence)):
        whole[start + 1 : end] = b"\1" * (end - start - 1)
    pieces, start = [], 0
    while len(sentence) - start > longest:
        aim = start + min(longest, (len(sentence) - start) // 2)
        low, high = start + longest // 4, min(start + longest, len(sentence) - longest // 4)
        for pattern in _CLAUSES:
            cuts = [m.end() for m in pattern.finditer(sentence, low, high) if not whole[m.end()]]
            if cuts:
                break
        cut = min(cuts, key=lambda at: abs(at - aim)) if cuts else whole.index(0, high)
        pieces.append((start, cut))
        start = cut
    trimmed = (_trim(sentence, a, b) for a, b in [*pieces, (start, len(sentence))])
    return [(a, b) for a, b in trimmed if a < b]
