"""The languages, by code. Their facts are data, in `assets/languages.toml`."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

from .errors import InputError

_DATA = tomllib.loads(files("crossglass.assets").joinpath("languages.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    chinese: str
    known: str
    script: str = "Latin"
    decimal: str = ","
    length: float = 1.0
    letters: str = ""

    @property
    def spaced(self) -> bool:
        """Whether it puts spaces between words and sentences."""
        return not self.script.startswith("Han ") and self.script != "Han"

    @property
    def number_words(self) -> tuple[list[str], str]:
        """Patterns for 0 to 12, and for larger number words. Empty where they are not listed."""
        words = _DATA["numbers"].get(self.code.partition("_")[0], {})
        return words.get("counting", []), words.get("large", "")


LANGUAGES = {code: Language(code, **facts) for code, facts in _DATA["languages"].items()}
_ALIASES = {"zh_hant": "zh_Hant", "zh_tw": "zh_Hant", "zh_hk": "zh_Hant", "no": "nb"} | {
    each.name.lower(): each.code for each in LANGUAGES.values()
}


def language(name: str) -> Language:
    """By code or English name. A region, as in `en-GB`, is ignored."""
    key = name.strip().lower().replace("-", "_")
    found = LANGUAGES.get(_ALIASES.get(key, key.partition("_")[0]))
    if found is None:
        raise InputError(
            "Unknown language {name!r}. The codes are: {codes}.",
            name=name,
            codes=" ".join(LANGUAGES),
        )
    return found


class Pair(NamedTuple):
    source: Language
    target: Language

    @classmethod
    def of(cls, source: str, target: str) -> "Pair":
        pair = cls(language(source), language(target))
        if pair.source == pair.target:
            raise InputError("Source and target are both {name}.", name=pair.source.name)
        return pair

    @classmethod
    def parse(cls, text: str) -> "Pair":
        source, _, target = text.replace("zh-Hant", "zh_Hant").partition("-")
        return cls.of(source, target)

    def __str__(self) -> str:
        return f"{self.source.code}-{self.target.code}"
