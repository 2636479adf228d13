"""Products in which each token and each row of a matrix has one scale.

The ordinary graphs round block by block, which is finest and reads weights fastest. Whole rows
do twice the arithmetic in a second. That pays in a large batch, and always on a processor without
VNNI. No scale is shared between tokens, so no sentence's rounding is set by the others.

One huge channel would leave the rest no levels. So where a model has such, channels are first
mixed by an orthogonal matrix, and the weights by the same, which leaves their product as it was.
"""

import json
from pathlib import Path

import numpy as np

from ..runtime.derived import ROWS, Derived, mixer
from ..runtime.stored import Stored
from .builder import Graph, Value
from .storage import WeightFile, external

MIDDLE = np.uint8(128)  # the zero of a byte that has no sign


class RowGraph(Graph):
    def __init__(self, file: WeightFile, *, lesions: bool = False) -> None:
        super().__init__(file, "int8", lesions=lesions)
        self._derived: dict[str, Derived] = {}
        self._rounded: dict[Value, tuple[Value, Value, np.uint8]] = {}

    def _multiply(self, x: Value, name: str, *, tame: bool) -> Value:
        return self._product(x, name, self._file.locate(name), tame=tame)

    def _product(self, x: Value, name: str, stored: Stored, *, tame: bool) -> Value:
        derived = self._derived[name] = self._file.derive(name, stored, tame=tame)
        rows, depth = stored.shape[0], stored.depth
        scale = self._given(f"{name}/scale", np.float32, [rows], derived.offset)
        whole = self._given(f"{name}/whole", np.int8, [depth, rows], derived.offset + 4 * rows)
        if x not in self._rounded:
            self._rounded[x] = self._bytes(x, depth, tame=tame)
        levels, peak, zero = self._rounded[x]
        return self.op("MatMulIntegerToFloat", levels, whole, peak, scale, zero)

    def _bytes(self, x: Value, depth: int, *, tame: bool) -> tuple[Value, Value, np.uint8]:
        """`x` as bytes, what 127 levels are worth in each row, and the level that is zero."""
        if tame and (terms := self._undo("Relu", x)):  # rounding to positive bytes does its work
            x, zero = terms[0], np.uint8(0)
            peak = self.op("Clip", self.op("ReduceMax", x, [-1]), 0.0) * np.full([1] * 3, 127 / 255)
        else:
            x, zero = x if tame else self.mixed(x, depth), MIDDLE
            peak = self.op("ReduceMax", self.op("Abs", x), [-1])
        return self._levels(x, peak, zero), peak, zero

    def _levels(self, x: Value, peak: Value, zero: np.uint8) -> Value:
        """With the fewest nodes. A `peak` of 0 gives any bytes, and then makes their product 0."""
        return self.op("QuantizeLinear", self.op("Div", x, peak), 1 / 127, zero)

    def mixed(self, x: Value, depth: int, rank: int = 3) -> Value:
        """Rows of that depth, with each channel shared out among its neighbours."""
        matrix, outer = mixer(depth), [0] * (rank - 1)
        blocks = self.op("Reshape", x, [*outer, -1, len(matrix)]) @ matrix
        return self.op("Reshape", blocks, [*outer, -1])

    def _undo(self, kind: str, x: Value) -> list[Value]:
        """If the last node is of that kind and made `x`, take it back and give its inputs."""
        if self._nodes and (self._nodes[-1].op_type, self._nodes[-1].output[0]) == (kind, x.name):
            return [Value(self, name) for name in self._nodes.pop().input]
        return []

    def _given(self, name: str, dtype: type, shape: list[int], offset: int) -> Value:
        self._constants[name] = external(name, dtype, shape, offset, ROWS)
        return Value(self, name)

    def save(self, path: Path) -> None:
        super().save(path)
        path.with_suffix(".json").write_text(json.dumps(self._derived))
