"""Which language a text is in, worked out offline."""

from functools import cache
from typing import Any

import regex

from ..languages import LANGUAGES, Language
from .protect import fixed_spans
from .rewrite import Rewrite

SURE = 0.9
_CODES = {code: code for code in LANGUAGES if code != "zh_Hant"} | {"no": "nb"}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    full = LanguageIdentifier.from_model_file(MODEL_FILE)
    full.set_languages([code for code in full.nb_classes if code in _CODES])
    # A new one, so that the tables of the other languages are freed.
    tables = full.nb_ptc, full.nb_pc, full.nb_classes, full.tk_nextmove, full.tk_output
    return LanguageIdentifier(*tables, norm_probs=True, tk_row=full.tk_row)


def detect(text: str) -> Language | None:
    """None when unsure. A word or two in the Latin alphabet is never enough."""
    text = text.lstrip()[:2000]
    text = Rewrite(text, [(*span, " ") for span in fixed_spans(text)]).text
    letters = regex.findall(r"\p{L}", text)
    han = regex.findall(r"\p{Han}", text)
    if len(han) >= max(len(letters) / 4, 2) and not regex.search(
        r"[\p{Hiragana}\p{Katakana}\p{Hangul}]", text
    ):
        # GB2312 holds the simplified characters, and Big5 the traditional.
        simplified, traditional = ("".join(han).encode(e, "ignore") for e in ("gb2312", "big5"))
        return LANGUAGES["zh_Hant" if len(traditional) > len(simplified) else "zh"]
    if len("".join(letters).encode()) < 14:
        return None
    code, chance = _identifier().classify(text.lower() if text.isupper() else text)
    return LANGUAGES[_CODES[code]] if chance >= SURE else None
