"""History, glossary, settings and the unfinished text, in one SQLite file.

SQLite's locking is what lets two running copies share it. Deleted text is overwritten, and the
journal is removed after each change, so that erasing leaves nothing in the folder.
"""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import CrossglassError
from ..text.glossary import Glossary, Term
from .files import home

# Entry n takes format n to n + 1. Released entries never change; a new format appends one.
MIGRATIONS = [
    (
        "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE glossary (source TEXT NOT NULL, target TEXT NOT NULL, pair TEXT NOT NULL,"
        " PRIMARY KEY (source, pair))",
        "CREATE TABLE history (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL,"
        " pair TEXT NOT NULL, model TEXT NOT NULL, folded TEXT NOT NULL, source TEXT NOT NULL,"
        " text TEXT NOT NULL, spans TEXT NOT NULL)",
        "CREATE INDEX history_by_time ON history (time)",
    )
]
_KEEPING = "NOT EXISTS (SELECT 1 FROM settings WHERE key = 'history' AND value = 'false')"


class Past(NamedTuple):
    """A translation in the history."""

    pair: str
    model: str
    source: str
    text: str
    spans: list[list[int]]  # for each sentence: its start and end in `source`, then in `text`
    time: float = 0.0
    id: int | None = None


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or home()) / "crossglass.db"

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on a connection of its own, so that any thread may call."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(0o600)
            with closing(sqlite3.connect(self.path, timeout=10, isolation_level=None)) as db, db:
                db.execute("PRAGMA secure_delete = ON")
                db.execute("PRAGMA temp_store = MEMORY")
                db.execute("BEGIN IMMEDIATE")
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > len(MIGRATIONS):
                    raise CrossglassError(
                        "{path} was written by a newer Crossglass, and is left as it is.",
                        path=self.path,
                    )
                for number, statements in enumerate(MIGRATIONS[version:], version + 1):
                    for statement in *statements, f"PRAGMA user_version = {number}":
                        db.execute(statement)
                yield db
        except (sqlite3.Error, OSError) as error:
            raise CrossglassError(
                "History and settings in {path} cannot be used: {cause}",
                path=self.path,
                cause=error,
            ) from error

    def settings(self) -> dict[str, Any]:
        with self._open() as db:
            return {key: json.loads(value) for key, value in db.execute("SELECT * FROM settings")}

    def set(self, changes: Mapping[str, Any]) -> None:
        """The "draft" is the user's text, and so is kept only while "history" is not false."""
        with self._open() as db:
            for key, value in sorted(changes.items(), key=lambda change: change[0] == "draft"):
                allowed = _KEEPING if key == "draft" else "1"
                db.execute(
                    f"REPLACE INTO settings SELECT ?, ? WHERE {allowed}", (key, json.dumps(value))
                )
            db.execute(f"DELETE FROM settings WHERE key = 'draft' AND NOT {_KEEPING}")

    def glossary(self) -> Glossary:
        with self._open() as db:
            return Glossary.of(db.execute("SELECT * FROM glossary ORDER BY rowid"))

    def change_glossary(self, removed: Iterable[Term], added: Iterable[Term]) -> Glossary:
        """By differences, so that terms added by another running copy stay."""
        with self._open() as db:
            db.executemany("DELETE FROM glossary WHERE (source, target, pair) = (?, ?, ?)", removed)
            db.executemany("REPLACE INTO glossary VALUES (?, ?, ?)", added)
        return self.glossary()

    def remember(self, past: Past) -> int | None:
        """Add an entry, or replace the one with its id. Does nothing if history is off."""
        folded = f"{past.source}\n{past.text}".casefold()
        row = past.id, time.time(), past.pair, past.model, folded, past.source, past.text
        with self._open() as db:
            cursor = db.execute(
                f"REPLACE INTO history SELECT ?, ?, ?, ?, ?, ?, ?, ? WHERE {_KEEPING}",
                (*row, json.dumps(past.spans)),
            )
            return cursor.lastrowid if cursor.rowcount else None

    def search(self, words: str = "", most: int = -1) -> list[Past]:
        """The newest entries that hold all of the words, in either language and any case."""
        wanted = words.casefold().split()[:20]
        condition = " AND ".join(["1", *["instr(folded, ?)"] * len(wanted)])
        with self._open() as db:
            rows = db.execute(
                "SELECT pair, model, source, text, spans, time, id FROM history"
                f" WHERE {condition} ORDER BY time DESC LIMIT ?",
                (*wanted, most),
            )
            return [Past(*row)._replace(spans=json.loads(row[4])) for row in rows]

    def forget(self, ids: Iterable[int] | None = None) -> None:
        """Erase these entries; or all of them, and the draft."""
        with self._open() as db:
            if ids is None:
                db.execute("DELETE FROM history")
                db.execute("DELETE FROM settings WHERE key = 'draft'")
            else:
                db.executemany("DELETE FROM history WHERE id = ?", [(id_,) for id_ in ids])
