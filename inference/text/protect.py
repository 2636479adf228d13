"""Finding what must come through a translation letter for letter."""

from collections.abc import Iterator
from functools import cache

import regex

from ..languages import Language
from .rewrite import Span

_PICTURE = r"\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\p{Co}"
_JOINER = r"\u200d\ufe0e\ufe0f\U000e0020-\U000e007f"
EMOJI = rf"(?:[\d#*]\ufe0f?\u20e3|[{_PICTURE}][{_JOINER}]*)"
_BODY = r"[^\s<>\"“”„«»\u3000-\u303f\uff00-\uffef]"  # what an address may hold
_TAIL = r"(?<![.,;:!?'’)\]])"  # the sentence's own punctuation is not part of it
_NAME = r"[A-Za-z0-9_]"
_FIXED = regex.compile(
    rf"""
      (?<!{_NAME})(?:(?:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:)(?:\([^\s()]{{1,99}}\)|{_BODY})+?
          (?=[.,;:!?'’)\]]*+(?!{_BODY}))                                             # URL
    | (?<![.+%-])[\p{{Latin}}\d_.+%-]{{1,64}}@[\p{{Latin}}\d-]+(?:\.[\p{{Latin}}\d-]+)+   # e-mail
    | (?:[A-Za-z]:\\|\\\\)(?:[\w .()-]{{1,40}}\\(?=\w))*{_BODY}*{_TAIL}              # Windows path
    | (?<![\w/])(?:~|\.\.?)?/[\w.-]+(?:/[\w.-]*)*{_TAIL}                             # Unix path
    | (?<![./-])(?:[\w-]{{1,64}}/){{0,9}}[A-Za-z0-9_-]{{2,64}}(?:\.[A-Za-z0-9_-]{{1,64}}){{0,5}}
          \.(?:com|org|net|edu|gov|io|de|fr|cn|uk|eu|pdf|txt|md|docx?|xlsx?|pptx?|csv|json|ya?ml
          |toml|xml|html?|css|py|js|ts|sh|exe|zip|gz|png|jpe?g|svg|mp[34]|log|ini|cfg|conf)
          (?!{_NAME})(?:/{_BODY}*{_TAIL})?                                           # file, host
    | [@\#$][A-Za-z_][\p{{Latin}}\d_]*                                               # name, tag
    | --[a-z][a-z-]+ | v?\d+(?:\.\d+){{3,}} | v\d+(?:\.\d+)+                         # option, version
    | [A-Za-z_]{_NAME}*(?:\.{_NAME}+){{0,6}}\(\)                                      # call
    | (?=[A-Za-z0-9]*_){_NAME}{{3,}}(?<!_{{3}})                                      # snake_case
    | [a-z]{{2,}}(?:[A-Z][a-z0-9]+)+(?<!In|Innen)(?!{_NAME})                         # camelCase
    | [0-9a-fA-F]{{8}}(?:-[0-9a-fA-F]{{4,12}}){{4}}                                  # UUID
    | [A-Z]{{1,6}}(?:-\d{{3,}})+(?:-[A-Z0-9]+)*(?!{_NAME})                           # ticket
    | (?=[A-Za-z0-9]*?[A-Za-z]\d)(?![A-Z]?[a-z]+\d{{1,4}}(?!{_NAME}))[A-Za-z0-9]{{5,}}+
    )
    | \$?\{{\{{[^{{}}\n]{{0,80}}\}}\}} | \$?\{{[^{{}}\n]{{0,80}}\}}                  # placeholders
    | (?<!\d)%(?:\d+\$|\(\w+\))?[-+0]?\d*(?:\.\d+)?[sdfi@](?![a-z]) | %[A-Z_]{{2,}}% | (?<![\d\w])%\d\b
    | </?[A-Za-z|!｜][^<>\n]{{0,120}}> | >>\w+<< | \[/?[A-Z]{{3,5}}\] | &\#?\w{{2,8}};  # markup
    | `[^`\n]+` | ⟦\d+⟧ | {EMOJI}+
    """,
    regex.X,
)
# What tokenizers would quietly turn into something else: m², ½, ™.
_FRAGILE = r"[\p{dt=Super}\p{dt=Sub}\p{dt=Fraction}\p{dt=Circle}\p{dt=Font}\p{dt=Square}№℃℉µ\ufffd\p{Cc}--\s]"
_WORD_PART = regex.compile(r"[\p{L}\p{M}\p{N}--\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]*", regex.V1)
_WORD_START = regex.compile(_WORD_PART.pattern, regex.V1 | regex.REVERSE)


def fixed_spans(text: str) -> Iterator[Span]:
    """URLs, addresses, paths, placeholders, identifiers, markup and emoji."""
    return (match.span() for match in _FIXED.finditer(text))


@cache
def _foreign(language: Language) -> regex.Pattern[str]:
    own = "".join(rf"\p{{scx={script}}}" for script in language.script.split())
    # Any text may hold Western names. Where a language's letters are listed, only those.
    known = rf"A-Za-zÀ-ÿœŒẞﬀ-ﬆʼ{language.letters}" if language.letters else own + r"\p{Latin}"
    return regex.compile(rf"[\p{{L}}--[{known}]]+|{_FRAGILE}", regex.V1)


def foreign_spans(text: str, language: Language) -> Iterator[Span]:
    """Letters of another alphabet, and characters that would not survive tokenising."""
    return (match.span() for match in _foreign(language).finditer(text))


def whole_word(text: str, span: Span) -> Span:
    """Widen a span to the word or number that it is part of."""
    before, after = _WORD_START.match(text, 0, span[0]), _WORD_PART.match(text, span[1])
    assert before and after
    if regex.match(r"[\p{P}\p{Han}\p{Hiragana}\p{Katakana}]", text[span[0]]):
        return span
    return before.start(), after.end()
