"""Files in, translated files out. One module a format."""

from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..languages import Language
from ..text.encoding import decode
from .document import Document

MOST_BYTES = 200 << 20
MOST_TEXT_BYTES = 30 << 20
FORMATS = {
    ".txt": "",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".srt": "subtitles",
    ".vtt": "subtitles",
    ".docx": "docx",
}
# These are text, or begin like it, but translating them as prose would wreck them.
_UNSUPPORTED = ".pdf .doc .rtf .odt .epub .xlsx .xls .pptx .json .xml .csv .tsv .tex .ass .po"


def open_document(path: Path, encoding: str | None = None, *languages: Language) -> Document:
    """By the file's suffix. One that is not known is read as plain text."""
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED.split():
        raise InputError(
            "{name} is in a format that is not supported. These are: {formats}.",
            name=path.name,
            formats=" ".join(FORMATS),
        )
    most = MOST_BYTES if suffix == ".docx" else MOST_TEXT_BYTES
    with path.open("rb") as file:
        data = file.read(most + 1) if path.stat().st_size <= most else None
    if data is None or len(data) > most:
        raise InputError("{name} is over the limit of {most} MB.", name=path.name, most=most >> 20)
    content: bytes | str = data
    if suffix != ".docx":
        content, encoding = decode(data, path.name, encoding, *languages)
    module = FORMATS.get(suffix)
    reader: Any = import_module(f".{module}", __name__).Reader if module else Document
    document: Document = reader(content, path)
    document.encoding = None if suffix == ".docx" else encoding
    return document
