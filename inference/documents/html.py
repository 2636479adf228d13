"""HTML. Everything outside the sentences stays byte for byte."""

import re
from collections.abc import Iterator
from html import escape
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple

from .document import Paragraph, Piece, has_words
from .markup import Marked, Stretch, Tag
from .styles import Style

_INLINE = "a abbr b bdi bdo big c cite del dfn em font i ins lang mark q s small span strike strong time u v"
_THINGS = (
    "code kbd samp var tt sub sup svg math ruby img wbr input"  # kept whole, within a sentence
)
_CLOSED = "pre script style textarea"
_VOID = "img wbr input br hr meta link area base col embed source track"
INLINE, THINGS, CLOSED, VOID = (frozenset(n.split()) for n in (_INLINE, _THINGS, _CLOSED, _VOID))
DEEPEST = 50  # inline tags within each other


class Event(NamedTuple):
    kind: str  # "text", "open", "close", "thing" or "break"
    value: str  # the text, or the tag's name
    start: int
    end: int = 0


class _Scanner(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self._lines = [0, *(found.end() for found in re.finditer("\n", source))]
        self._events: list[Event] = []
        self._inside, self._depth = "", 0  # an element that is being passed over whole
        self.feed(source)
        self.close()
        ends = [*(event.start for event in self._events[1:]), len(source)]
        self.events = [e._replace(end=end) for e, end in zip(self._events, ends, strict=False)]

    def _add(self, kind: str, value: str = "") -> None:
        if not self._depth:
            line, column = self.getpos()
            self._events.append(Event(kind, value, self._lines[line - 1] + column))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        own, tag = dict(attrs), tag.partition(".")[0]  # WebVTT writes classes after a dot
        barred = own.get("translate") == "no" or "notranslate" in (own.get("class") or "").split()
        barred = barred and tag not in ("html", "body")
        if self._depth:
            self._depth += tag == self._inside
        elif barred or tag in THINGS or tag in CLOSED:
            self._add("thing" if tag in THINGS | INLINE else "break")
            self._inside, self._depth = tag, int(tag not in VOID)
        else:
            self._add("open" if tag in INLINE else "break", tag)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add("thing" if tag in THINGS | INLINE else "break")

    def handle_endtag(self, tag: str) -> None:
        if self._depth:
            self._depth -= tag == self._inside
        else:
            self._add("close" if tag in INLINE else "break", tag)

    def handle_data(self, data: str) -> None:
        self._add("text", data)

    def handle_comment(self, data: str) -> None:
        self._add("thing")

    def handle_decl(self, decl: str) -> None:
        self._add("break")

    handle_pi = unknown_decl = handle_decl  # type: ignore[assignment]


def scan(source: str) -> list[Event]:
    return _Scanner(source).events


def pieces(source: str, events: list[Event]) -> Paragraph:
    """Tags that open and close around words become styles. Any other is a thing."""
    closers = {}
    opened: list[int] = []
    for n, event in enumerate(events):
        if event.kind == "open" and len(opened) < DEEPEST:
            opened.append(n)
        elif event.kind == "close" and opened and events[opened[-1]].value == event.value:
            closers[opened.pop()] = n

    def walk(n: int, stop: int, style: Style) -> Iterator[Piece]:
        while n < stop:
            kind, value, start, end = events[n]
            if n in closers:
                last = events[closers[n]]
                tag = Tag(source[start:end], source[last.start : last.end], start)
                inside = list(walk(n + 1, closers[n], (*style, tag)))
                yield from (
                    inside if has_words(inside) else [Piece("", style, source[start : last.end])]
                )
                n = closers[n]
            elif kind == "text":
                yield Piece(re.sub(r"[ \t\r\n\f]+", " ", value), style)
            else:
                yield Piece("", style, source[start:end], parts=kind != "thing")
            n += 1

    return list(walk(0, len(events), ()))


def stretches(source: str, offset: int = 0) -> Iterator[Stretch]:
    run: list[Event] = []
    for event in [*scan(source), Event("break", "", 0)]:
        if event.kind != "break":
            run.append(event)
            continue
        for events in _apart(run):
            if has_words(paragraph := pieces(source, events)):
                start, end = events[0].start, events[-1].end
                raw = source[start:end]  # the author's line breaks around the text stay too
                start, end = end - len(raw.lstrip(" \t\r\n")), start + len(raw.rstrip(" \t\r\n"))
                yield Stretch(offset + start, offset + end, _stripped(paragraph), escaped)
        run = []


def _stripped(paragraph: Paragraph) -> Paragraph:
    for n, strip in (0, str.lstrip), (-1, str.rstrip):
        if not paragraph[n].style:
            paragraph[n] = paragraph[n]._replace(text=strip(paragraph[n].text, " "))
    return paragraph


def _apart(run: list[Event]) -> list[list[Event]]:
    """A row of links with no words between them is a menu, not a sentence."""
    links: list[list[Event]] = []
    inside = False
    for event in run:
        if event.value == "a" and event.kind in ("open", "close"):
            inside = event.kind == "open"
            links += [[]] * inside
        elif inside:
            links[-1].append(event)
        elif event.kind == "text" and any(character.isalpha() for character in event.value):
            return [run]
    return links


def escaped(text: str) -> str:
    return escape(text, quote=False).replace("\xa0", "&nbsp;")


class Reader(Marked):
    def __init__(self, source: str, path: Path) -> None:
        super().__init__(source, stretches(source), path)

    def rebuild(self, paragraphs: list[Paragraph]) -> bytes:
        """The result is UTF-8, and must say so."""
        declared = (
            r"""(<(?:meta\b[^<>]*?charset|\?xml[^<>]*?encoding)\s*=\s*["']?)(?!utf-8)[\w-]+"""
        )
        text = re.sub(declared, r"\1utf-8", self.spliced(paragraphs), flags=re.I)
        says_so = re.search(r"""(?:charset|encoding)\s*=\s*["']?utf-8""", text, re.I)
        return text.encode("utf-8" if says_so or text.isascii() else "utf-8-sig")
