"""The graphs for long texts, in which large batches are multiplied as whole numbers.

The ordinary graphs round a token's numbers block by block, which is finest and reads weights
fastest. These give a token one scale, which does twice the arithmetic in a second. No scale is
shared between tokens, so no sentence's rounding is set by the others in its batch.
"""

import json
from math import log
from pathlib import Path
from typing import Literal

import numpy as np
from onnx import TensorProto, numpy_helper

from ..runtime.stored import LEVEL, Stored
from .builder import Graph, Value
from .storage import WeightFile, external

MIDDLE = np.uint8(128)  # an "offset" byte's zero
GROUP = 32  # about how many tokens of the vocabulary compete as one, in finding the likeliest
GROUPS = 128  # at least, which is more than any strategy asks for
Bytes = Literal["signed", "offset", "positive"]


class BulkGraph(Graph):
    def __init__(self, file: WeightFile) -> None:
        super().__init__(file, "int8")
        self._derived: dict[str, Stored] = {}  # matrices that are made as the graph loads
        self._offset: dict[Value, tuple[Value, Value]] = {}  # inputs that are rounded already

    def rounded(self, x: Value, kind: Bytes) -> tuple[Value, Value]:
        """`x` as bytes, and for each row what one level is worth. A product needs one side signed."""
        if kind == "positive":  # whatever is negative becomes 0, even if all of a row is
            peak = self.op("Relu", self.op("ReduceMax", x, [-1]))
        else:
            peak = self.op("ReduceMax", self.op("Abs", x), [-1])
        level = {"offset": 1 / 127, "positive": 1 / 255}.get(kind) or self._given(LEVEL, [])
        step = peak * level + 1e-30
        by_row = {"axis": -1, "block_size": 1 << 16}
        if kind != "offset":
            dtype = TensorProto.INT8 if kind == "signed" else TensorProto.UINT8
            return self.op("QuantizeLinear", x, step, output_dtype=dtype, **by_row), step
        middle = numpy_helper.from_array(np.array([MIDDLE]))
        zeros = self.op("ConstantOfShape", self.op("Shape", step), value=middle)
        return self.op("QuantizeLinear", x, step, zeros, **by_row), step

    def whole_product(self, a: Value | np.ndarray, b: Value, *zero: np.uint8) -> Value:
        return self.op("Cast", self.op("MatMulInteger", a, b, *zero), to=TensorProto.FLOAT)

    def _multiply(self, x: Value, name: str, layout: dict[str, int], *, spiky: bool) -> Value:
        if spiky:
            return super()._multiply(x, name, layout, spiky=spiky)
        self._derived[name] = self._file.locate(name)
        whole = self._given(f"{name}/whole", [layout["K"], layout["N"]], np.int8)
        scale = self._given(f"{name}/scale", [layout["N"]])
        if terms := self._undo("Relu", x):  # rounding to positive bytes does its work
            (levels, step), zero = self.rounded(terms[0], "positive"), np.uint8(0)
        else:
            if x not in self._offset:
                self._offset[x] = self.rounded(x, "offset")
            (levels, step), zero = self._offset[x], MIDDLE
        return self.op("MatMulIntegerToFloat", levels, whole, step, scale, zero)

    def _given(self, name: str, shape: list[int], dtype: type = np.float32) -> Value:
        """A tensor that the runtime supplies."""
        self._constants[name] = external(name, dtype, shape, 0)
        return Value(self, name)

    def _likeliest(self, logprobs: Value, top: Value) -> list[Value]:
        """The best tokens are all in the best groups, and those are quicker to find."""
        size = self._file.shapes[f"{self.checkpoint.folder.name}/output"][0][0]
        divisors = [n for n in range(2, size // GROUPS + 1) if size % n == 0]
        group = min([1, *divisors], key=lambda n: abs(log(n / GROUP)))
        peaks = self.op("ReduceMax", self.op("Reshape", logprobs, [0, 0, group, -1]), [2])
        _, leaders = self.ops("TopK", 2, peaks, top)
        members = leaders + np.arange(0, size, size // group)[:, None]
        ids = self.op("Reshape", members, [0, 0, -1])
        best, places = self.ops("TopK", 2, self.op("GatherElements", logprobs, ids, axis=2), top)
        return [best, self.op("GatherElements", ids, places, axis=2)]

    def save(self, path: Path) -> None:
        super().save(path)
        path.with_suffix(".json").write_text(json.dumps(self._derived))
