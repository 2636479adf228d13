"""The graphs for long texts, in which large batches are multiplied as whole numbers.

The ordinary graphs round a token's numbers block by block, which is finest and reads weights
fastest. These give a token one scale, which does twice the arithmetic in a second. No scale is
shared between tokens, so no sentence's rounding is set by the others in its batch.

One huge channel would leave the rest no levels. So where a model has such, channels are first
mixed by an orthogonal matrix, and the weights by the same, which leaves their product as it was.
"""

import json
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Literal

import numpy as np
from onnx import TensorProto, numpy_helper

from ..runtime.stored import LEVEL, Stored, mixer
from .builder import Graph, Value
from .storage import WeightFile, external

MIDDLE = np.uint8(128)  # an "offset" byte's zero
PART = 8192  # the most tokens of the vocabulary that are scored at a time
Bytes = Literal["signed", "offset", "positive"]


class BulkGraph(Graph):
    def __init__(self, file: WeightFile) -> None:
        super().__init__(file, "int8")
        self._derived: dict[str, tuple[Stored, bool]] = {}  # for `bulk_weights`
        self._offset: dict[Value, tuple[Value, Value]] = {}  # inputs that are rounded already

    def rounded(self, x: Value, kind: Bytes, rank: int = 4) -> tuple[Value, Value]:
        """`x` as bytes, and for each row what one level is worth. A product needs one side signed."""
        peak = self.op("ReduceMax", x if kind == "positive" else self.op("Abs", x), [-1])
        shape = [1] * rank  # a factor of any lower rank would be applied one number at a time
        level = np.full(shape, 1 / 255 if kind == "positive" else 1 / 127)
        step = self.op("Clip", peak, 1e-20) * (
            self._given(LEVEL, shape) if kind == "signed" else level
        )
        by_row = {"axis": -1, "block_size": 1 << 16}
        if kind != "offset":
            dtype = TensorProto.INT8 if kind == "signed" else TensorProto.UINT8
            return self.op("QuantizeLinear", x, step, output_dtype=dtype, **by_row), step
        middle = numpy_helper.from_array(np.array([MIDDLE]))
        zeros = self.op("ConstantOfShape", self.op("Shape", step), value=middle)
        return self.op("QuantizeLinear", x, step, zeros, **by_row), step

    def whole_product(self, a: Value | np.ndarray, b: Value, *zero: np.uint8) -> Value:
        return self.op("Cast", self.op("MatMulInteger", a, b, *zero), to=TensorProto.FLOAT)

    def _multiply(self, x: Value, name: str, *, tame: bool) -> Value:
        return self._product(x, name, self._file.locate(name), tame=tame)

    def _product(self, x: Value, name: str, stored: Stored, *, tame: bool) -> Value:
        self._derived[name] = stored, tame
        whole = self._given(f"{name}/whole", [stored.depth, stored.shape[0]], np.int8)
        scale = self._given(f"{name}/scale", stored.shape[:1])
        if tame and (terms := self._undo("Relu", x)):  # rounding to positive bytes does its work
            (levels, step), zero = self.rounded(terms[0], "positive", 3), np.uint8(0)
        else:
            if x not in self._offset:
                self._offset[x] = self.rounded(
                    x if tame else self.mixed(x, stored.depth), "offset", 3
                )
            (levels, step), zero = self._offset[x], MIDDLE
        return self.op("MatMulIntegerToFloat", levels, whole, step, scale, zero)

    def mixed(self, x: Value, depth: int) -> Value:
        """Rows of that depth, with each channel shared out among its neighbours."""
        matrix = mixer(depth)
        blocks = self.op("Reshape", x, [-1, len(matrix)]) @ matrix
        return self.op("Reshape", blocks, self.op("Shape", x))

    def _undo(self, kind: str, x: Value) -> list[Value]:
        """If the last node is of that kind and made `x`, take it back and give its inputs."""
        if self._nodes and (self._nodes[-1].op_type, self._nodes[-1].output[0]) == (kind, x.name):
            return [Value(self, name) for name in self._nodes.pop().input]
        return []

    def _given(self, name: str, shape: list[int], dtype: type = np.float32) -> Value:
        """A tensor that the runtime supplies."""
        self._constants[name] = external(name, dtype, shape, 0)
        return Value(self, name)

    def choose(self, x: Value, table: str, gain: float = 1.0, bias: Value | None = None) -> None:
        """The vocabulary is scored in parts, small enough to stay in the processor's cache.

        Only the likeliest tokens come out. Their probabilities are those of the whole softmax.
        """
        self.block = "output"
        x, name = self._evened(self.read(x), table, gain)
        stored, parts = self._file.locate(name), []
        cuts = np.linspace(0, stored.shape[0], ceil(stored.shape[0] / PART) + 1, dtype=int)
        for start, end in pairwise(cuts.tolist()):
            logits = self._product(x, f"{name}/{start}", stored.rows(start, end), tame=self.tame)
            if bias:
                logits += self.op("Slice", bias, [start], [end], [-1])
            within = self.op("LogSoftmax", logits, axis=-1)
            total = self.op("Gather", logits, [0], axis=2) - self.op("Gather", within, [0], axis=2)
            best, ids = self.ops("TopK", 2, within, self.top())
            parts.append((total, best + total, ids + start))
        totals, logits, ids = (
            self.op("Concat", *each, axis=2) for each in zip(*parts, strict=True)
        )
        best, places = self.ops("TopK", 2, logits, self.top())
        self.output("top_logprobs", best - self.op("ReduceLogSumExp", totals, [2]))
        self.output("top_ids", self.op("GatherElements", ids, places, axis=2))

    def save(self, path: Path) -> None:
        super().save(path)
        path.with_suffix(".json").write_text(json.dumps([self._derived, LEVEL in self._constants]))
