"""CSV and TSV: reading glossaries as spreadsheets save them, and writing cells that stay text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import InputError
from ..languages import Language, Pair, language
from ..text.encoding import decode
from ..text.glossary import Glossary, Term

MOST_BYTES = 20 << 20
_FORMULA = re.compile(r"'*\s*[=+\-@]|[\t\r]")
_HEADINGS = {
    "source": r"source( ?(term|text))?|terms?|original|from|begriff|quelle|ausgangstext|原文|术语|源语言?",
    "target": r"target( ?(term|text))?|translations?|to|übersetzung|ziel(text)?|译文|翻译|目标语言?",
    "pair": r"(language )?pair|语言对",
}
_OWN_NAMES = {
    "deutsch": "de",
    "englisch": "en",
    "français": "fr",
    "中文": "zh",
    "英文": "en",
    "英语": "en",
}


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """With a byte order mark, for Excel. Text that looks like a formula gets an apostrophe."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return out.getvalue().encode("utf-8-sig")


def glossary_csv(glossary: Glossary) -> bytes:
    return to_csv([Term._fields, *glossary.terms])


def read_glossary(path: Path, pair: Pair | None = None, encoding: str | None = None) -> Glossary:
    """A term and its translation on each row. A term alone is left untranslated."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(
            "{name} is over the limit of {most} MB.", name=path.name, most=MOST_BYTES >> 20
        )
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError("{name} is a workbook. Save it as CSV first.", name=path.name)
    rows = _rows(decode(path.read_bytes(), path.name, encoding, *pair or ())[0], path.name)
    header = next(
        ((n, found) for n, (_, row) in enumerate(rows[:10]) if (found := _header(row, pair))), None
    )
    if header:
        rows, (columns, own_pair) = (
            [r for r in rows[header[0] + 1 :] if r[1] != rows[header[0]][1]],
            header[1],
        )
    else:
        first = min((next(n for n, cell in enumerate(row) if cell) for _, row in rows), default=0)
        columns, own_pair = {"source": first, "target": first + 1}, ""
    terms: dict[tuple[str, str], Term] = {}
    for line, row in rows:
        cells = {name: row[n] if n < len(row) else "" for name, n in columns.items()}
        if not cells["source"]:
            raise InputError("Line {line} of {name} has no term.", line=line, name=path.name)
        named = str(Pair.parse(cells["pair"])) if cells.get("pair") else own_pair
        term = Term(cells["source"], cells.get("target", ""), named)
        if terms.setdefault((term.source, term.pair), term) != term:
            raise InputError(
                "Line {line} of {name} gives {term!r} a second translation.",
                line=line,
                name=path.name,
                term=term.source,
            )
    return Glossary(tuple(terms.values()))


def _rows(text: str, name: str) -> list[tuple[int, list[str]]]:
    """Rows that hold something, with their line numbers, by the delimiter that parts the most."""

    def parse(delimiter: str) -> list[tuple[int, list[str]]]:
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        rows = [(reader.line_num, [_cell(cell) for cell in row]) for row in reader]
        return [(n, row) for n, row in rows if any(row) and not row[0].startswith(("sep=", "# "))]

    try:
        rows = max(map(parse, "\t;,"), key=lambda rows: sum(len(row) > 1 for _, row in rows))
    except csv.Error as error:
        raise InputError("{name} cannot be read as CSV: {cause}", name=name, cause=error) from None
    return rows


def _cell(text: str) -> str:
    text = " ".join(text.split())
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _header(row: list[str], pair: Pair | None) -> tuple[dict[str, int], str] | None:
    """Which column is which, if this row names them; and the pair, if it names languages."""
    names = [re.sub(r"[_:*]+", " ", cell.lower()).strip() for cell in row]
    columns = {
        role: n
        for n, name in reversed(list(enumerate(names)))
        for role, pattern in _HEADINGS.items()
        if re.fullmatch(pattern, name)
    }
    if "source" in columns and ("target" in columns or sum(map(bool, row)) == 1):
        return columns, ""
    languages = {found: n for n, name in enumerate(names) if (found := _language(name))}
    if len(languages) < 2:
        return None
    if pair is None or not set(pair) <= set(languages):
        pair = Pair(*list(languages)[:2])
    return {"source": languages[pair.source], "target": languages[pair.target]}, str(pair)


def _language(name: str) -> Language | None:
    try:
        return language(_OWN_NAMES.get(name, name))
    except InputError:
        return None
