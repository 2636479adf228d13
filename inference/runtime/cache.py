"""The KV cache. The graph writes into it in place, so a step copies nothing."""

from collections.abc import Sequence
from math import prod

import numpy as np

AHEAD = 8  # steps that it makes room for at a time: attention also reads the empty slots


class Cache:
    """Tensors [sentences, ..., room, size], of which the first `used` slots are filled."""

    def __init__(self, sentences: int, slots: Sequence[Sequence[int]]) -> None:
        """`slots` has the shape of one token's share of each tensor."""
        self.tensors = [np.zeros((sentences, *s[:-1], 0, s[-1]), np.float32) for s in slots]
        self.slot_bytes = sum(4 * prod(shape) for shape in slots)
        self.used = 0

    @property
    def room(self) -> int:
        return self.tensors[0].shape[-2]

    def reserve(self, slots: int, each_step: int) -> bool:
        """Make room for that many more. True if the tensors are new."""
        if self.used + slots <= self.room:
            return False
        room = self.used + slots + AHEAD * each_step
        for n, old in enumerate(self.tensors):
            new = self.tensors[n] = np.empty((*old.shape[:-2], room, old.shape[-1]), np.float32)
            new[..., : self.used, :] = old[..., : self.used, :]
            new[..., self.used :, :] = 0
        return True


def keep_rows(tensor: np.ndarray, rows: Sequence[int]) -> np.ndarray:
    """`tensor[rows]`, made in place. Rows that stay where they are cost nothing."""
    for new, old in enumerate(rows):
        if new != old:
            tensor[new] = tensor[old]
    return tensor[: len(rows)]
