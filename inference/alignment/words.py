"""Words, and which tokens make them up."""

import numpy as np
import regex

from ..runtime.vocabulary import Tokens
from ..text.rewrite import Span

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_LETTER = rf"[\w\u00ad--[{UNSPACED}]]"
_WORD = regex.compile(
    rf"(?P<run>[{UNSPACED}]+)|⟦\d+⟧|{_LETTER}+(?:(?:['’]|(?<=\d)[.,](?=\d)){_LETTER}+)*|(?=\S)\X",
    regex.V1,
)


def word_spans(text: str, tokens: Tokens | None = None) -> np.ndarray:
    """Words and punctuation marks. Where a script has no spaces, each token is a word."""
    cuts = sorted(set(tokens.spans[:, 1].tolist())) if tokens else range(len(text))
    spans: list[Span] = []
    for match in _WORD.finditer(text):
        start, end = match.span()
        inside = [cut for cut in cuts if start < cut < end] if match["run"] else []
        spans += zip([start, *inside], [*inside, end], strict=True)
    return np.array(spans, np.int32).reshape(-1, 2)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[first spans, second spans]: how many characters each two share."""
    return (np.minimum(first[:, 1:], second[:, 1]) - np.maximum(first[:, :1], second[:, 0])).clip(0)


def membership(words: np.ndarray, tokens: Tokens) -> np.ndarray:
    """[words, tokens]: the share of each token that belongs to each word.

    A token that is only a space goes with the word after it.
    """
    spans = tokens.spans
    shared = overlaps(words, spans).astype(np.float32)
    blank = (shared.sum(0) == 0) & (spans[:, 1] > spans[:, 0])
    shared += blank & (words[:, :1] == spans[:, 1])
    return shared / np.maximum(shared.sum(0), 1)
