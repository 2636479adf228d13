"""The KV cache. The graph writes into it in place, so a step copies nothing."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

# Room is made a little at a time, since attention also reads the empty slots.
AHEAD, STEPS = 8, 4  # slots, and so many steps' slots besides
SPARE = 32  # slots that it sets memory aside for. A page costs nothing until it is touched.


class Slot(NamedTuple):
    """One token's share of a tensor in the cache. No `size` means the source's length."""

    outer: tuple[int, ...]
    size: int | None
    dtype: np.dtype

    def bytes(self, source: int) -> int:
        return prod(self.outer) * (self.size or source) * self.dtype.itemsize


class Cache:
    """Tensors [sentences, ..., room, size], of which the first `used` slots are filled."""

    def __init__(self, sentences: int, slots: Sequence[Slot], source: int) -> None:
        self.tensors = [
            np.empty((sentences, *s.outer, 0, s.size or source), s.dtype) for s in slots
        ]
        self._memory = [np.empty(0, np.uint8)]
        self.slot_bytes = sum(slot.bytes(source) for slot in slots)
        self.used = 0

    @property
    def room(self) -> int:
        return self.tensors[0].shape[-2]

    def keep(self, wanted: np.ndarray) -> np.ndarray:
        """Close up the slots that are not `wanted`, [sentences, used]. Gives each one's new place."""
        places = wanted.cumsum(1) - 1
        rows, old = np.nonzero(wanted & (places != np.arange(self.used)))
        new = places[rows, old]
        for tensor in self.tensors:
            tensor[rows, ..., new, :] = tensor[rows, ..., old, :]
        self.used = int(places.max()) + 1
        return places

    def reserve(self, slots: int, each_step: int) -> bool:
        """Have room for that many more, and for some steps after. True if the tensors are new.

        They stay in the same memory while they can, and then one sentence's slots do not move.
        """
        ahead = AHEAD + STEPS * each_step
        if self.used + slots + ahead // 2 <= self.room:
            return False
        rarely = self.used // 8 * (len(self.tensors[0]) > 1)  # as a batch's all have to move
        room = self.used + slots + ahead + rarely
        across = [prod(t.shape[:-2]) * t.shape[-1] * t.itemsize for t in self.tensors]
        outgrown = across[0] * room > len(self._memory[0])
        if outgrown:  # in one piece, which the allocator can give to the next sentence
            ends = np.cumsum(across) * (room + SPARE)
            self._memory = np.split(np.empty(ends[-1], np.uint8), ends[:-1])
        for n, (old, memory) in enumerate(zip(self.tensors, self._memory, strict=True)):
            shape = *old.shape[:-2], room, old.shape[-1]
            new = self.tensors[n] = np.ndarray(shape, old.dtype, memory)
            if outgrown or prod(shape[:-2]) > 1:
                new[..., : self.used, :] = old[..., : self.used, :]
            new[..., self.used :, :] = 0
        return True
