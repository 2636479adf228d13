"""Speculative decoding, with no second model: names are copied, and loops go on.

A step with a few more tokens takes little longer. So guessed tokens are fed with the real one,
and wherever the model turns out to choose the same, their steps are already done.
"""

from collections.abc import Sequence

MOST = 8  # tokens in one guess
ECHO = 3  # tokens that a translation must have repeated, before it is expected to go on so


def guess(source: Sequence[int], written: Sequence[int]) -> list[int]:
    """What followed the last tokens written, where they came before. More, the longer the match."""
    text = [*source, -1, *written]
    matches = []
    for end in [n for n, token in enumerate(text[:-1]) if token == text[-1]]:
        length = 1
        while length <= min(end, 2 * MOST - 1) and text[end - length] == text[-1 - length]:
            length += 1
        if end < len(source) - 1 or (end > len(source) and length >= ECHO):
            matches.append((length, end))
    length, end = max(matches, default=(0, 0))
    if length == 1 and len(matches) > 1:
        return []
    stop = len(source) if end < len(source) else len(text)
    return text[end + 1 : min(end + 1 + (length + 1) // 2, stop)]
