"""Which models there are, and what each can do. The facts are in `models/catalog.toml`."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from ..languages import Pair
from ..runtime.model import Prompts

STYLES = ("gpt", "t5", "hybrid")
STARTER = "t5-small"
MODEST = 1000  # megabytes; a larger download is recommended only where there is no other
Wording = str | dict[str, str] | None


@dataclass(frozen=True, eq=False)
class Entry:
    id: str
    name: str
    style: str  # one of STYLES, or "encoder"
    licence: str
    trained_for: str
    repository: str = ""  # empty for a hybrid, and for a model that the user imported
    revision: str = "main"
    megabytes: int = 0
    merit: int = 0
    pairs: list[str] = field(default_factory=list)
    run: list[str] = field(default_factory=list)
    chrf: dict[str, float] = field(default_factory=dict)
    sha256: dict[str, str] = field(default_factory=dict)
    encoder: Wording = None
    decoder: Wording = None
    parents: list[str] = field(default_factory=list)  # a hybrid's encoder and GPT
    bridge: str = ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entry) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def checkpoints(self) -> list["Entry"]:
        """The entries whose downloads it is compiled from."""
        return [catalog()[parent] for parent in self.parents] or [self]

    def prompts(self, pair: Pair) -> Prompts:
        def filled(wording: Wording) -> str | None:
            if isinstance(wording, dict):
                wording = wording.get(str(pair)) or wording["other"]
            return wording and name_languages(wording, pair)

        return Prompts(filled(self.encoder), filled(self.decoder))


@dataclass(frozen=True)
class Pack:
    id: str
    name: str
    pair: str
    models: list[str]


def name_languages(wording: str, pair: Pair) -> str:
    return wording.replace("{source}", pair.source.name).replace("{target}", pair.target.name)


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files("crossglass.models").joinpath("catalog.toml").read_text("utf-8"))


def _expand(row: dict[str, Any]) -> Iterator[Entry]:
    row = dict(row)
    for code in row.pop("with_english", "").split():
        row["pairs"] = [*row.get("pairs", []), f"{code}-en", f"en-{code}"]
    if isinstance(wording := row.get("decoder"), str):
        row["decoder"] = _data()["wordings"].get(wording, wording)
    for each in row.pop("each", "-").split():
        named: dict[str, Any] = {
            k: row[k].replace("{each}", each) for k in ("id", "name", "repository") if k in row
        }
        pairs = [pair.replace("{each}", each) for pair in row.get("pairs", [])]
        facts: dict[str, Any] = {**row, "pairs": pairs}
        yield Entry(**facts | named)


@cache
def catalog() -> dict[str, Entry]:
    return {entry.id: entry for row in _data()["model"] for entry in _expand(row)}


def packs() -> list[Pack]:
    return [Pack(**row) for row in _data()["pack"]]
