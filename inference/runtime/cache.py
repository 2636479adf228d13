"""The KV cache. The graph writes into it in place, so a step copies nothing."""

from collections import Counter
from collections.abc import Sequence
from math import prod
from typing import NamedTuple
from weakref import finalize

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


Memory = dict[Slot, np.ndarray]  # for each kind of tensor, [layers, any length]


class Cache:
    """Tensors [sentences, ..., room, size], of which the first `used` slots are filled.

    Those of one kind are layers of one stack, so that they are changed together. Its memory is
    taken from `idle` and goes back there, since fresh pages take longer than filling them.
    """

    def __init__(
        self, sentences: int, slots: Sequence[Slot], source: int, idle: list[Memory]
    ) -> None:
        self._slots, self._spare = slots, SPARE + 2 * source
        self.stacks = {
            kind: np.empty((layers, sentences, *kind.outer, 0, kind.size or source), kind.dtype)
            for kind, layers in Counter(slots).items()
        }
        try:
            self._memory = idle.pop()
        except IndexError:
            self._memory = {kind: x.reshape(len(x), 0) for kind, x in self.stacks.items()}
        finalize(self, idle.append, self._memory)
        self.slot_bytes = sum(slot.bytes(source) for slot in slots)
        self.used = self.room = 0

    def tensors(self, sentences: slice) -> list[np.ndarray]:
        layers = {kind: iter(stack[:, sentences]) for kind, stack in self.stacks.items()}
        return [next(layers[kind]) for kind in self._slots]

    def drop(self, moves: Sequence[tuple[int, int]], size: int) -> None:
        """Keep `size` sentences, once each new row of `moves` has taken its old one's place."""
        for kind, stack in self.stacks.items():
            for new, old in moves:
                stack[:, new, ..., : self.used, :] = stack[:, old, ..., : self.used, :]
            self.stacks[kind] = stack[:, :size]

    def keep(self, wanted: np.ndarray) -> np.ndarray:
        """Close up the slots that are not `wanted`, [sentences, used]. Gives each one's new place."""
        places = wanted.cumsum(1) - 1
        rows, old = np.nonzero(wanted & (places != np.arange(self.used)))
        new = places[rows, old]
        for stack in self.stacks.values():
            for layers in stack[:, None] if len(wanted) > 1 else [stack]:  # a batch's is large
                layers[:, rows, ..., new, :] = layers[:, rows, ..., old, :]
        self.used = int(places.max()) + 1
        return places

    def reserve(self, slots: int, each_step: int) -> bool:
        """Have room for that many more, and for some steps after. True if the tensors are new.

        They stay in the same memory while they can, and then one sentence's slots do not move.
        """
        ahead = AHEAD + STEPS * each_step
        if self.used + slots + ahead // 2 <= self.room:
            return False
        batch = self.stacks[self._slots[0]].shape[1] > 1
        self.room = self.used + slots + ahead + self.used // 8 * batch  # whose slots all move
        for kind, old in self.stacks.items():
            *outer, _, size = old.shape
            across = prod(outer[1:]) * size
            if outgrown := across * self.room > self._memory[kind].shape[1]:
                room = self.room + self._spare
                self._memory[kind] = np.empty((len(old), across * room), old.dtype)
            new = self._memory[kind][:, : across * self.room].reshape(*outer, self.room, size)
            if outgrown or across > size:
                for layer, before in zip(new, old, strict=True):
                    layer[..., : self.used, :] = before[..., : self.used, :]
            new[..., self.used :, :] = 0
            self.stacks[kind] = new
        return True
