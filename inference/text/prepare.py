"""A sentence on its way to the model, and the model's answer on its way back.

What the model must not touch is swapped for a stand-in: a short name that it copies to the
right place. Both rewrites keep an offset map, so tokens point into the user's own text.
"""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
import regex

from ..languages import Language, Pair
from .glossary import Glossary
from .numbers import NUMBER, in_digits, localise
from .protect import fixed_spans, foreign_spans, whole_word
from .rewrite import Edit, Rewrite, Span

Unreadable = Callable[[str], list[Span]]

_UNTIDY = regex.compile(
    r"(?P<wrap>\xad?[ \t]*[\r\n]+[ \t>]*)|[\xad\u200b\u2060\ufeff\u200e\u200f]+"
    r"|(?P<space>\s{2,}|[^\S ])|(?P<composed>\p{L}\p{M}+)|[ﬀ-ﬆ０-９Ａ-Ｚａ-ｚ]"
)
_PLAIN = {"“": '"', "”": '"', "„": '"', "«": '"', "»": '"', "‘": "'", "’": "'", "‚": "'", "ʼ": "'"}
_PLAIN |= {"‹": "'", "›": "'", "´": "'", "‐": "-", "‑": "-", "–": "-", "—": "-", "…": "..."}
_FULL_WIDTH = dict(zip("，。！？：；（）、", ",.!?:;(),", strict=True))
_AMOUNT = regex.compile(
    r"%(?:\d\$)?\d*[di]|\$?\{+\s*(?:n|num\w*|\w*count|total|amount)\s*\}+", regex.I
)
_HAN = r"\p{Han}\p{Hiragana}\p{Katakana}"
_MONTH = regex.compile(" ?月")  # 3月 is a word: March
_LATIN_EDGE = regex.compile(rf"(?<=[{_HAN}，。：；、])(?=[A-Za-z])|(?<=[A-Za-z]\d*)(?=[{_HAN}])")


class StandIn(NamedTuple):
    name: str
    text: str  # what it becomes in the translation
    span: Span  # in the user's sentence
    attached: bool  # to the word before it, as a footnote mark is


@dataclass(frozen=True, slots=True)
class Prepared:
    source: str
    text: str  # what the model reads
    edits: tuple[tuple[Edit, ...], ...]  # each pass from `source` to `text`
    stand_ins: tuple[StandIn, ...]
    capitals: bool  # the source is all in capitals, and so the translation will be
    numbers_fixed: bool

    @property
    def needs_model(self) -> bool:
        rest = self.text
        for stand_in in self.stand_ins:
            rest = rest.replace(stand_in.name, "")
        return any(character.isalpha() for character in rest)

    def without_model(self) -> str:
        return Rewrite(self.source, [(*s.span, s.text) for s in self.stand_ins]).text

    def to_source(self, spans: np.ndarray) -> np.ndarray:
        return _back(self.source, self.edits, spans)


def _back(text: str, passes: Iterable[tuple[Edit, ...]], spans: np.ndarray) -> np.ndarray:
    rewrites = []
    for edits in filter(None, passes):
        rewrites.append(Rewrite(text, edits))
        text = rewrites[-1].text
    for rewrite in reversed(rewrites):
        spans = rewrite.back(spans)
    return spans


def prepare(
    source: str,
    language: Language,
    unreadable: Unreadable,
    glossary: Glossary,
    *,
    ascii_punctuation: bool = False,
    space_latin: bool = False,
    fix_numbers: bool = False,
    fix_names: Collection[str] = (),
) -> Prepared:
    """`space_latin` sets Latin words apart in an unspaced script, so that they can be copied."""
    tidying = tuple(_tidy(source, language))
    text = Rewrite(source, tidying).text if tidying else source
    taken = bytearray(len(text))

    def claim(start: int, end: int) -> bool:
        free = not any(taken[start:end])
        if free:
            taken[start:end] = b"\1" * (end - start)
        return free

    kept: list[tuple[int, int, str | None]] = [(*s, None) for s in fixed_spans(text) if claim(*s)]
    kept += [term for term in glossary.find(text) if claim(*term[:2])]
    edits: list[Edit] = []
    if ascii_punctuation:
        marks = ((n, n + 1, _FULL_WIDTH[c]) for n, c in enumerate(text) if c in _FULL_WIDTH)
        edits += [edit for edit in marks if claim(*edit[:2])]
    strange = [*foreign_spans(text, language), *unreadable(text)]
    for n in sorted({n for start, end in strange for n in range(start, end)}):
        if taken[n] or text[n].isspace():
            continue
        if plain := _plainer(text[n], language, unreadable):
            claim(n, n + 1)
            edits.append((n, n + 1, plain))
        else:
            word = whole_word(text, (n, n + 1))
            kept.append((*next(span for span in (word, (n, n + 1)) if claim(*span)), None))
    if fix_names:
        named = regex.finditer(r"(?<![A-Za-z])\L<names>(?![A-Za-z])", text, names=fix_names)
        kept += [(*m.span(), None) for m in named if claim(*m.span())]
    if fix_numbers:
        kept += [amount for amount in in_digits(text, language) if claim(*amount[:2])]
        numbers = (m.span() for m in NUMBER.finditer(text) if not _MONTH.match(text, m.end()))
        kept += [(*span, None) for span in numbers if claim(*span)]

    free = "".join(" " if used else character for character, used in zip(text, taken, strict=True))
    capitals = free.isupper() and len(max(regex.findall(r"\p{Lu}+", free), key=len, default="")) > 3
    capitals = capitals and (len(free.split()) > 1 or len(free) > 5)
    if capitals:
        first = next(n for n, character in enumerate(free) if character.isupper())
        words = regex.finditer(r"\p{Lu}", free, pos=first + 1)
        edits += [(*m.span(), m[0].lower()) for m in words]

    stand_ins = []
    names = (name for n in count(1) if (name := f"X{n}") not in text.upper())
    amounts = (str(n) for n in count(37, 6) if str(n) not in text)  # these bring the plural
    for start, end, fixed in _merged(text, kept):
        name = next(amounts if _AMOUNT.fullmatch(text, start, end) else names)
        span = _back(source, [tidying], np.array([[start, end]]))[0].tolist()
        before = " " * (start > 0 and text[start - 1].isalnum() and language.spaced)
        after = " " * (text[end : end + 1].isalnum() and language.spaced)
        stand_ins.append(StandIn(name, fixed or source[slice(*span)], tuple(span), bool(before)))
        edits.append((start, end, before + name + after))
    text = Rewrite(text, edits).text if edits else text
    gaps = tuple((*m.span(), " ") for m in _LATIN_EDGE.finditer(text)) if space_latin else ()
    text = Rewrite(text, gaps).text if gaps else text
    return Prepared(
        source, text, (tidying, tuple(edits), gaps), tuple(stand_ins), capitals, fix_numbers
    )


def _tidy(text: str, language: Language) -> Iterator[Edit]:
    for found in _UNTIDY.finditer(text):
        if found["wrap"]:
            hyphenated = regex.match(r"\p{L}-$", text[max(found.start() - 2, 0) : found.start()])
            joined = hyphenated or found[0][0] == "\xad" or not language.spaced
            tidied = "" if joined else " "
        elif found["space"]:
            tidied = " "
        elif found["composed"]:
            tidied = unicodedata.normalize("NFC", found[0])
        else:
            tidied = unicodedata.normalize("NFKC", found[0]) if found[0].isalnum() else ""
        if tidied != found[0]:
            yield found.start(), found.end(), tidied


def _plainer(character: str, language: Language, unreadable: Unreadable) -> str | None:
    """A form that the model can read, for punctuation and for the language's own letters."""
    forms = [_PLAIN[character]] if character in _PLAIN else []
    if character.lower() in language.letters:
        bare = unicodedata.normalize("NFD", character.replace("œ", "oe").replace("Œ", "Oe"))
        forms = [character.lower(), regex.sub(r"\p{M}", "", bare)]
    return next((form for form in forms if not unreadable(form)), None)


def _merged(
    text: str, kept: list[tuple[int, int, str | None]]
) -> list[tuple[int, int, str | None]]:
    """Neighbours with only spaces between them share a stand-in: fewer are easier to copy."""
    merged: list[tuple[int, int, str | None]] = []
    for start, end, fixed in sorted(kept, key=lambda each: each[0]):
        if merged and fixed is merged[-1][2] is None and not text[merged[-1][1] : start].strip():
            start = merged.pop()[0]
        merged.append((start, end, fixed))
    return merged


def restore(prepared: Prepared, output: str, pair: Pair) -> tuple[list[Edit], list[StandIn]]:
    """The edits that turn the model's output into the translation, and the stand-ins it lost."""
    waiting = {stand_in.name: stand_in for stand_in in prepared.stand_ins}
    names, edits = set(waiting), []
    for found in regex.finditer(r"(?P<space> ?)(?P<name>(?:X ?|x)?\d+)", output) if names else ():
        name = found["name"].upper().replace(" ", "")
        if name in waiting:
            _, text, _, attached = waiting.pop(name)
            if prepared.numbers_fixed:
                text = Rewrite(text, localise(text, text, pair)).text
            edits.append((*found.span(0 if attached else "name"), text))
        elif name in names:  # said twice
            edits.append((*found.span(), ""))
    more = list(localise(prepared.text, output, pair))
    if not regex.search(r"[\"'\p{Pi}\p{Pf}„「]", prepared.source) and regex.fullmatch(
        r'"[^"]+"', output
    ):
        more += [(0, 1, ""), (len(output) - 1, len(output), "")]  # a GPT likes to quote its answer
    more += plain_quotes(output, pair.target)
    if not pair.target.spaced:
        more += _full_width(output)
    if prepared.capitals:
        more += [(*m.span(), m[0].upper()) for m in regex.finditer(r"\p{Ll}", output)]
    clear = [e for e in more if not any(e[0] < end and start < e[1] for start, end, _ in edits)]
    return edits + clear, list(waiting.values())


def plain_quotes(text: str, language: Language) -> list[Edit]:
    """Models mix curly and straight marks in English, often within one quotation."""
    marks = regex.finditer("[“”„‘’]", text) if language.code == "en" else ()
    return [(*mark.span(), _PLAIN[mark[0]]) for mark in marks]


def _full_width(output: str) -> Iterator[Edit]:
    wide = {narrow: full for full, narrow in reversed(_FULL_WIDTH.items())}
    for found in regex.finditer(
        rf"(?<=[{_HAN}”）]) ?([,!?:;]|\.(?![.\w])) ?|(?<!\d)([,;]) ?(?=[{_HAN}])", output
    ):
        yield found.start(), found.end(), wide[found[1] or found[2]]
