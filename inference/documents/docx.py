"""Word documents: body, tables, text boxes, headers, footers, notes and comments."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.opc.constants import CONTENT_TYPE
from docx.opc.part import PartFactory, XmlPart
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from lxml import etree

from ..errors import InputError
from .document import Paragraph, Piece, Structured, has_words, nested
from .styles import Style

MOST_UNPACKED = 1000 << 20
MOST_XML = 150 << 20
Element = Any
_WRAPPERS = {
    qn(f"w:{name}") for name in ("hyperlink", "ins", "moveTo", "smartTag", "sdt", "dir", "bdo")
}
_HINTS = {qn("w:proofErr"), qn("w:lastRenderedPageBreak"), qn("w:softHyphen")}  # Word remakes these
_BREAKS = {
    qn(f"w:{name}")
    for name in (
        "tab",
        "br",
        "cr",
        "ptab",
        "fldChar",
        "instrText",
        "footnoteRef",
        "endnoteRef",
        "annotationRef",
    )
}
_OPENERS = {qn(f"w:{name}") for name in ("bookmarkStart", "commentRangeStart", "permStart")}
_UNSEEN = {
    qn(f"w:{name}") for name in ("bookmarkEnd", "commentRangeEnd", "permEnd", "del", "moveFrom")
}

for kind in CONTENT_TYPE.WML_FOOTNOTES, CONTENT_TYPE.WML_ENDNOTES:  # python-docx skips these
    PartFactory.part_type_for[kind] = XmlPart


class _Field(NamedTuple):
    """A link written as a field: the runs before its text, and those after."""

    before: tuple[Element, ...]
    after: tuple[Element, ...]


def _pieces(children: list[Element], style: Style) -> Iterator[Piece]:
    n = 0
    while n < len(children):
        child = children[n]
        if (field := _field(children, n)) is not None:
            separate, end = field
            runs = children[n : end + 1]
            code = "".join(text.text or "" for run in runs for text in run.iter(qn("w:instrText")))
            mark = _Field(tuple(children[n : separate + 1]), (children[end],))
            inside = list(_pieces(children[separate + 1 : end], (*style, mark)))
            linked = "HYPERLINK" in code and has_words(inside)
            yield from inside if linked else [Piece("", style, runs)]
            n = end
        elif child.tag == qn("w:r"):
            yield from _run_pieces(child, style)
        elif child.tag in _WRAPPERS and has_words(
            inside := list(_pieces(list(_holder(child)), (*style, child)))
        ):
            yield from inside
        elif child.tag not in _HINTS and child.tag != qn("w:pPr"):
            yield Piece("", style, [child])
        n += 1


def _holder(wrapper: Element) -> Element:
    content = wrapper.find(qn("w:sdtContent"))
    return wrapper if content is None else content


def _field(children: list[Element], start: int) -> tuple[int, int] | None:
    """If a field begins at `start` and ends among these: where its code ends, and where it does."""
    depth, separate = 0, None
    for n in range(start, len(children)):
        for mark in children[n].findall(qn("w:fldChar")):
            kind = mark.get(qn("w:fldCharType"))
            depth += (kind == "begin") - (kind == "end")
            separate = n if kind == "separate" and depth == 1 else separate
            if kind == "end" and depth == 0:
                return separate or n, n
        if depth <= 0:
            break
    return None


def _run_pieces(run: Element, style: Style) -> Iterator[Piece]:
    look = run.find(qn("w:rPr"))
    raised = look is not None and look.find(qn("w:vertAlign")) is not None
    if raised and 0 < len(run.text) < 4:  # as in m² or a reference
        yield Piece("", style, [run])
        return
    own = style
    if look is not None:
        look = deepcopy(look)
        for hint in look.findall(qn("w:lang")):  # the text is no longer in that language
            look.remove(hint)
        own = (*style, etree.tostring(look)) if len(look) else style
    for child in run:
        if child.tag == qn("w:t"):
            yield Piece(child.text or "", own)
        elif child.tag == qn("w:noBreakHyphen"):
            yield Piece("\u2011", own)
        elif child.tag not in _HINTS and child.tag != qn("w:rPr"):
            yield Piece("", own, child, parts=child.tag in _BREAKS)


def _read(paragraph: Element) -> tuple[list[Element], Paragraph, list[Element]]:
    """Invisible marks, such as bookmarks, move to the paragraph's edges and out of its sentences."""
    before, after, pieces = [], [], []
    for piece in _pieces(list(paragraph), ()):
        tag = piece.thing[0].tag if isinstance(piece.thing, list) else None
        if tag in _OPENERS:
            before += piece.thing
        elif tag in _UNSEEN:
            after += piece.thing
        else:
            pieces.append(piece)
    return before, pieces, after


def _elements(items: Iterable[Any], look: bytes | None = None) -> Iterator[Element]:
    for item in items:
        if isinstance(item, Piece) and isinstance(item.thing, list):
            yield from item.thing
        elif isinstance(item, Piece):
            run = OxmlElement("w:r")
            if look:
                run.append(etree.fromstring(look))
            if item.thing is None:
                run.add_t(item.text)
            else:
                run.append(item.thing)
            yield run
        elif isinstance(item[0], bytes):
            yield from _elements(item[1], item[0])
        elif isinstance(item[0], _Field):
            yield from map(deepcopy, item[0].before)
            yield from _elements(item[1])
            yield from map(deepcopy, item[0].after)
        else:
            wrapper = deepcopy(item[0])
            _holder(wrapper)[:] = list(_elements(item[1]))
            yield wrapper


class Reader(Structured):
    def __init__(self, data: bytes, path: Path) -> None:
        self._file = _open(data, path.name)
        parts = [part for part in self._file.part.package.iter_parts() if isinstance(part, XmlPart)]
        parts.sort(key=lambda part: part is not self._file.part)
        found = ((p, *_read(p)) for part in parts for p in part.element.iter(qn("w:p")))
        self._found = [each for each in found if has_words(each[2])]
        super().__init__([pieces for _, _, pieces, _ in self._found], path)

    def rebuild(self, paragraphs: list[Paragraph]) -> bytes:
        for (element, before, _, after), pieces in zip(self._found, paragraphs, strict=True):
            element[:] = [
                *element.findall(qn("w:pPr")),
                *before,
                *_elements(nested(pieces)),
                *after,
            ]
        out = io.BytesIO()
        self._file.save(out)
        return out.getvalue()


def _open(data: bytes, name: str) -> Any:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("{name} is protected by a password, or is an old .doc file.", name=name)
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        xml = sum(member.file_size for member in members if member.filename.endswith(".xml"))
        if xml <= MOST_XML and sum(member.file_size for member in members) <= MOST_UNPACKED:
            return docx.Document(io.BytesIO(data))
    except Exception as error:  # the zip, XML and package layers each have errors of their own
        raise InputError(
            "{name} is not an intact Word document: {cause}", name=name, cause=error
        ) from error
    raise InputError(
        "{name} unpacks to more than the limit of {most} MB, or {xml} MB of XML.",
        name=name,
        most=MOST_UNPACKED >> 20,
        xml=MOST_XML >> 20,
    )
