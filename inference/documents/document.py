"""What every format has in common: text to translate, and a way to put the translation back."""

import re
from collections.abc import Hashable, Iterator
from itertools import count, groupby
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..records import Segment, Translation
from ..store.files import write_atomically
from .styles import Style, carry_styles


class Document:
    """Plain text, which is its own structure."""

    lines = False  # whether each line of `text` must be translated by itself
    encoding: str | None = None

    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path

    def render(self, translation: Translation) -> bytes:
        return translation.text.encode()

    def check_destination(self, path: Path, *, same_format: bool = True) -> None:
        if path.exists() and self.path.exists() and path.samefile(self.path):
            raise InputError("{name} is the source. Choose another name.", name=path.name)
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise InputError("{path} is not a place where a file can be written.", path=path)
        if same_format and (path.suffix.lower() == ".docx") != (
            self.path.suffix.lower() == ".docx"
        ):
            raise InputError("The translation keeps the format of {name}.", name=self.path.name)

    def save(self, translation: Translation, path: Path) -> None:
        self.check_destination(path)
        write_atomically(path, self.render(translation))


class Piece(NamedTuple):
    """Text in one style; or a `thing` that is kept whole, such as code or a picture."""

    text: str
    style: Style = ()
    thing: Any = None
    parts: bool = False  # no sentence runs across this thing, as with a line break


Paragraph = list[Piece]
_MARKER = re.compile(r"\t⟦(\d+)⟧\t|⟦(\d+)⟧")


class Structured(Document):
    """Paragraphs of styled pieces. In `text` each is a line, and each thing a marker like ⟦1⟧."""

    lines = True

    def __init__(self, paragraphs: list[Paragraph], path: Path) -> None:
        self._paragraphs = paragraphs
        super().__init__("\n".join(_flatten(paragraph)[0] for paragraph in paragraphs), path)

    def rebuild(self, paragraphs: list[Paragraph]) -> bytes:
        """The file, with these in place of the paragraphs that were read."""
        raise NotImplementedError

    def render(self, translation: Translation) -> bytes:
        segments, start, translated = list(reversed(translation.segments)), 0, []
        for paragraph in self._paragraphs:
            line, styles, things = _flatten(paragraph)
            own: list[Segment] = []
            while segments and segments[-1].source_span[0] < start + len(line):
                own.append(segments.pop())
            text, styles = carry_styles(line, styles, start, own, translation.text)
            translated.append(paragraph if text == line else list(_pieces(text, styles, things)))
            start += len(line) + 1
        return self.rebuild(translated)


def has_words(paragraph: Paragraph) -> bool:
    return any(character.isalpha() for piece in paragraph for character in piece.text)


def _flatten(paragraph: Paragraph) -> tuple[str, list[Style], dict[str, Piece]]:
    written = "".join(piece.text for piece in paragraph)
    numbers = (str(n) for n in count(1) if f"⟦{n}⟧" not in written)
    parts, styles, things = [], [], {}
    for piece in paragraph:
        if piece.thing is None:
            text = re.sub(r"\s*[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]\s*", " ", piece.text)
        else:
            things[number := next(numbers)] = piece
            text = f"\t⟦{number}⟧\t" if piece.parts else f"⟦{number}⟧"
        parts.append(text)
        styles += [piece.style] * len(text)
    return "".join(parts), styles, things


def _pieces(text: str, styles: list[Style], things: dict[str, Piece]) -> Iterator[Piece]:
    def runs(start: int, end: int) -> Iterator[Piece]:
        for style, places in groupby(range(start, end), styles.__getitem__):
            yield Piece("".join(text[n] for n in places), style)

    at, left = 0, dict(things)
    for marker in _MARKER.finditer(text):
        if thing := left.pop(marker[1] or marker[2], None):
            start, end = marker.span()
            inset = bool(marker[1]) and not thing.parts  # those tabs are the author's own
            yield from runs(at, start + inset)
            yield thing
            at = end - inset
    yield from runs(at, len(text))
    yield from left.values()  # a marker that the user's correction left out is still not lost


def nested(paragraph: Paragraph, depth: int = 0) -> Iterator[tuple[Hashable, Any] | Piece]:
    """The pieces as a tree: each item is a piece, or a mark with the items inside it."""
    for mark, group in groupby(paragraph, lambda piece: piece.style[depth : depth + 1]):
        if mark:
            yield mark[0], nested(list(group), depth + 1)
        else:
            yield from group
