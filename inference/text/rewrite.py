"""Changing text while remembering where every character went."""

from collections.abc import Iterable
from itertools import accumulate

import numpy as np

Span = tuple[int, int]
Edit = tuple[int, int, str]


class Rewrite:
    """`original` with some spans replaced. The edits must not overlap."""

    def __init__(self, original: str, edits: Iterable[Edit] = ()) -> None:
        old, new, at = [], [], 0  # alternately a kept stretch and an edited one
        for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
            old += [original[at:start], original[start:end]]
            new += [original[at:start], replacement]
            at = end
        old.append(original[at:])
        new.append(original[at:])
        self.text = "".join(new)
        self._old = np.array([0, *accumulate(map(len, old))])
        self._new = np.array([0, *accumulate(map(len, new))])

    def forward(self, spans: np.ndarray) -> np.ndarray:
        """Where spans [n, 2] of the original lie in the new text."""
        return _carry(spans, self._old, self._new)

    def back(self, spans: np.ndarray) -> np.ndarray:
        """Where spans [n, 2] of the new text came from."""
        return _carry(spans, self._new, self._old)


def _carry(spans: np.ndarray, here: np.ndarray, there: np.ndarray) -> np.ndarray:
    """A span that touches an edit takes all of it. Empty spans stay empty."""
    if len(here) == 2:
        return spans
    starts, ends = spans[:, 0], spans[:, 1]
    first = np.minimum(np.searchsorted(here, starts, "right") - 1, len(here) - 2)
    last = np.clip(np.searchsorted(here, ends, "left") - 1, 0, len(here) - 2)
    new_starts = there[first] + np.where(first % 2, 0, starts - here[first])
    new_ends = np.where(last % 2, there[last + 1], there[last] + ends - here[last])
    return np.stack([new_starts, np.where(ends > starts, new_ends, new_starts)], 1).astype(np.int32)
