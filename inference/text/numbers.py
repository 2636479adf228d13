"""Whether a translation still says the numbers of its source."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import regex

from ..languages import Language, Pair
from .rewrite import Edit, Span

NUMBER = regex.compile(r"\d+(?:[.,:/]\d+|[ '’\xa0\u202f]\d{3}(?!\d))*")
_GROUPED = regex.compile(r"[1-9]\d{0,2}([., '’\xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_AMBIGUOUS = regex.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_CLOCK = regex.compile(r"\d\s*[ap]\.?m\b|o'clock|[上下]午|晚上", regex.I)
# One number and its scale: not the end of a range, nor a sum such as 3万5千.
_MYRIADS = regex.compile(
    r"(?<![\d.,万萬亿億]|\d[-~至到])(\d+(?:[.,]\d+)*) ?([多余餘]?)([十百千]?[万萬亿億]++)(?!\d)"
)
_SCALED = regex.compile(
    r"\d\s*(?:[多余餘]?[十百]?[万萬亿億千]|(?:[mb]|tr)illion|thousand|tausend|mill|mio|mrd|bn|[mk]\b)",
    regex.I,
)


class _Part(NamedTuple):
    digits: str
    span: Span


def _parts(text: str) -> Iterator[_Part]:
    """1,500 and 1.500 are one part. A decimal, time or date is several, in whatever order."""
    for found in NUMBER.finditer(text):
        number = "".join(str(unicodedata.decimal(c, c)) for c in found[0])
        if grouped := _GROUPED.fullmatch(number):
            number = number.replace(grouped[1], "")
        if decimal := regex.fullmatch(r"(\d+)[.,](0\d*?)0*", number):  # 2.05 is not 2.5
            parts = [decimal[1].lstrip("0") or "0", decimal[2] if int(decimal[2][-9:]) else ""]
        else:
            whole, *rest = regex.findall(r"\d+", number)
            parts = [whole.lstrip("0") or "0", *(part.lstrip("0") for part in rest)]
        yield from (_Part(digits, found.span()) for digits in parts if digits)


def _unmatched(ours: list[_Part], theirs: list[_Part]) -> list[_Part]:
    left = Counter(part.digits for part in theirs)
    missing = []
    for part in ours:
        left[part.digits] -= 1
        if left[part.digits] < 0:
            missing.append(part)
    return missing


def _in_words(digits: str, text: str, language: Language, *, any_large: bool) -> bool:
    counting, large = language.number_words
    if not counting:
        return any_large  # the language's number words are not listed
    edge = r"\b" if language.spaced else ""
    if len(digits) < 3 and int(digits) < len(counting):
        return bool(regex.search(rf"{edge}(?:{counting[int(digits)]}){edge}", text, regex.I))
    return any_large and bool(regex.search(large, text, regex.I))


def _misread(
    text: str, parts: list[_Part], own: dict[Span, float], other: dict[Span, float]
) -> list[_Part]:
    spans = {found.span(1) for found in _MYRIADS.finditer(text)} & own.keys()
    return [part for part in parts if part.span in spans and own[part.span] not in other.values()]


def in_digits(text: str, language: Language) -> Iterator[Edit]:
    """3.5万 as 35,000, which no model can misread."""
    amounts = _amounts(text, language)
    for found in _MYRIADS.finditer(text):
        if found.span(1) in amounts and amounts[found.span(1)].is_integer() and not found[2]:
            yield *found.span(), f"{amounts[found.span(1)]:,.0f}"


def changed_numbers(source: str, target: str, pair: Pair) -> tuple[list[Span], list[Span]]:
    """The source's numbers that are lost, and the target's that come from nowhere."""
    given, written = list(_parts(source)), list(_parts(target))
    lost, new = _unmatched(given, written), _unmatched(written, given)
    clock = _CLOCK.search(source) or _CLOCK.search(target)
    for a in list(lost):
        for b in new:
            hours = len(a.digits) < 3 > len(b.digits) and abs(int(a.digits) - int(b.digits)) == 12
            if clock and hours:
                lost.remove(a)
                new.remove(b)
                break
    if _SCALED.search(source) or _SCALED.search(target):  # 3.5万 is 35,000
        same = _amounts(source, pair.source), _amounts(target, pair.target)
        lost = [part for part in lost if same[0].get(part.span) not in same[1].values()]
        new = [part for part in new if same[1].get(part.span) not in same[0].values()]
        # Chinese counts in ten thousands, so there the same digits can be the wrong amount.
        lost += _misread(source, given, *same)
        new += _misread(target, written, *same[::-1])

    def alone(part: _Part, text: str) -> bool:  # only a whole number or a month can be spelt out
        return not regex.fullmatch(r"\d+[.,]\d+", text[slice(*part.span)])

    lost = [
        part
        for part in lost
        if not (
            alone(part, source) and _in_words(part.digits, target, pair.target, any_large=False)
        )
    ]
    new = [part for part in new if not _in_words(part.digits, source, pair.source, any_large=True)]
    return list(dict.fromkeys(p.span for p in lost)), list(dict.fromkeys(p.span for p in new))


_POWERS = {"thousand": 3, "tausend": 3, "k": 3, "billion": 9, "milliard": 9, "mrd": 9, "bn": 9}
_POWERS |= {"million": 6, "mio": 6, "m": 6, "trillion": 12}
_HAN_POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}


def _amounts(text: str, language: Language) -> dict[Span, float]:
    amounts = {}
    for found in NUMBER.finditer(text):
        plain = regex.sub(rf"[^\d:/{language.decimal}]", "", found[0]).replace(
            language.decimal, "."
        )
        unit = text[found.end() : found.end() + 10].lstrip().lower()
        named = (
            p
            for name, p in _POWERS.items()
            if regex.match(name + r"\b" * (len(name) == 1 and name.isascii()), unit)
        )
        signs = regex.match(r"[多余餘]?([十百千]?[万萬亿億]{1,2}|千)", unit)
        power = sum(map(_HAN_POWERS.__getitem__, signs[1])) if signs else next(named, 0)
        if regex.fullmatch(r"\d{1,30}(?:\.\d+)?", plain):
            amounts[found.span()] = round(float(plain) * 10**power, 3)
    return amounts


def localise(source: str, target: str, pair: Pair) -> Iterator[Edit]:
    """English 1,500 copied into German would read as one and a half, so its mark is swapped."""
    if pair.source.decimal != pair.target.decimal:
        given = set(NUMBER.findall(source))
        for found in NUMBER.finditer(target):
            swapped = found[0].translate(str.maketrans(".,", ",."))
            if found[0] in given and swapped not in given and _AMBIGUOUS.fullmatch(found[0]):
                yield found.start(), found.end(), swapped
