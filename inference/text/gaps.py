"""Letters that a vocabulary lacks. T5 has no Ä and no œ, and writes its unknown token for them.

Barring that token sends the model off to invent another sentence. So it is let through, and the
letter is told from the rest of the word.
"""

import regex

from ..languages import Language
from ..runtime.vocabulary import Vocabulary

_START = r"(?<!\p{L})"
# For each language: a letter, what comes before it, and what comes after. The first that fits.
_RULES = {
    "de": [
        ("Ö", _START, r"l(?!te[rs]|bl|pl)|ff|k[ou]|st(?!het|e\b|en\b)|d[eil]|rt|se\b|z"),
        ("Ä", _START, r"\p{Ll}"),
    ],
    "fr": [
        ("Œ", r"^", r"u|il|d"),
        ("œ", r"(?<![aeiouyAO])", r"u|il|d|tu|so|no"),
        ("ë", r"[ao]", r"l(?:le)?s?\b"),
        ("ë", r"gu|cano|Zo", r"s?\b"),
        ("ë", r"Citro", r"n"),
        ("ï", r"[aouAO]", r""),
        ("À", _START, r" "),
        ("Ç", _START, r"a\b"),
        ("Ê", _START, r"tes|tre"),
        ("Â", _START, r"g|me|ne"),
    ],
}


def has_gaps(vocabulary: Vocabulary, language: Language) -> bool:
    letters = "".join(letter for letter, _, _ in _RULES.get(language.code, ()))
    return bool(letters and vocabulary.unreadable(letters))


def fill(language: Language, before: str, after: str) -> str:
    """The letter between the two; nothing if no rule knows it."""
    for letter, behind, ahead in _RULES.get(language.code, ()):
        if regex.search(rf"(?:{behind})$", before.lstrip()) and regex.match(ahead, after):
            return letter
    return ""
