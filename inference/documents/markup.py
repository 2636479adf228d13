"""Formats that are text with tags in it. Only the stretches that hold words are rewritten."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ..text.rewrite import Rewrite
from .document import Paragraph, Piece, Structured, nested

Escape = Callable[[str], str]


class Tag(NamedTuple):
    opening: str
    closing: str
    place: int  # tells apart two links that are written alike


class Stretch(NamedTuple):
    start: int
    end: int
    paragraph: Paragraph
    escape: Escape


class Marked(Structured):
    def __init__(self, source: str, stretches: Iterable[Stretch], path: Path) -> None:
        self._source, self._stretches = source, list(stretches)
        super().__init__([stretch.paragraph for stretch in self._stretches], path)

    def spliced(self, paragraphs: list[Paragraph]) -> str:
        edits = [
            (start, end, written(new, escape))
            for (start, end, old, escape), new in zip(self._stretches, paragraphs, strict=True)
            if new is not old
        ]
        return Rewrite(self._source, edits).text

    def rebuild(self, paragraphs: list[Paragraph]) -> bytes:
        return self.spliced(paragraphs).encode()


def written(paragraph: Paragraph, escape: Escape) -> str:
    def spell(items: Iterable[Any]) -> str:
        return "".join(
            (escape(item.text) if item.thing is None else item.thing)
            if isinstance(item, Piece)
            else item[0].opening + spell(item[1]) + item[0].closing
            for item in items
        )

    return spell(nested(paragraph))
