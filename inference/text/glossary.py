"""The user's own terms: how to translate them, or that they are to be left alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

import regex

from ..alignment.words import UNSPACED
from ..languages import Pair
from .rewrite import Edit

_UNIT = regex.compile(rf"[\w--[{UNSPACED}]]+|\S", regex.V1)


class Term(NamedTuple):
    source: str
    target: str = ""  # empty: do not translate
    pair: str = ""  # such as "en-de"; empty: every pair


def _key(text: str) -> tuple[str, ...]:
    return tuple(
        _UNIT.findall(normalize("NFC", text).replace("’", "'").replace("\xad", "").lower())
    )


@dataclass(frozen=True)
class Glossary:
    terms: tuple[Term, ...] = ()

    @classmethod
    def of(cls, terms: Iterable[Term | tuple[str, ...]]) -> "Glossary":
        return cls(tuple(Term(*term) for term in terms))

    def for_pair(self, pair: Pair) -> "Glossary":
        """Those for the pair come last, and so overrule those for every pair."""
        return Glossary(tuple(t for p in ("", str(pair)) for t in self.terms if t.pair == p))

    def targets(self) -> "Glossary":
        """What a pivot's second leg must leave alone."""
        return Glossary(tuple(Term(term.target or term.source) for term in self.terms))

    @cached_property
    def _index(self) -> tuple[dict[tuple[str, ...], list[Term]], int]:
        index: dict[tuple[str, ...], list[Term]] = {}
        for term in reversed(self.terms):
            index.setdefault(_key(term.source), []).append(term)
        return index, max(map(len, index), default=0)

    def find(self, text: str) -> Iterator[Edit]:
        """Each term in `text`, as whole words and longest first, with what it must become.

        A term in lower case matches in any case. One with capitals matches only as written or
        in all capitals, so that "Apple" leaves apples alone.
        """
        index, longest = self._index
        units = list(_UNIT.finditer(text)) if index else []
        keys, at = [unit[0].lower().replace("’", "'") for unit in units], 0
        while at < len(units):
            for size in range(min(longest, len(units) - at), 0, -1):
                start, end = units[at].start(), units[at + size - 1].end()
                found = text[start:end]
                terms = index.get(tuple(keys[at : at + size]), [])
                if term := next((t for t in terms if _fits(t.source, found)), None):
                    raised = term.source.islower() and found[0].isupper()
                    target = term.target[:1].upper() + term.target[1:] if raised else term.target
                    yield start, end, target or found
                    at += size - 1
                    break
            at += 1


def _fits(term: str, found: str) -> bool:
    same_capitals = [c for c in term if c.isupper()] == [c for c in found if c.isupper()]
    return term == term.lower() or found.isupper() or same_capitals
