"""The graphs for long texts: products by whole rows, and keys and values kept as bytes."""

from itertools import pairwise
from math import ceil
from typing import Literal

import numpy as np
from onnx import TensorProto, numpy_helper

from .builder import Value
from .rows import MIDDLE, RowGraph
from .storage import WeightFile

PART = 8192  # the most tokens of the vocabulary that are scored at a time
Bytes = Literal["signed", "offset", "positive"]


class BulkGraph(RowGraph):
    def __init__(self, file: WeightFile, *, vnni: bool) -> None:
        super().__init__(file)
        self._vnni = vnni

    def rounded(self, x: Value, kind: Bytes) -> tuple[Value, Value]:
        """`x` as bytes, and for each row what one level is worth. A product needs one side signed."""
        peak = self.op("ReduceMax", x if kind == "positive" else self.op("Abs", x), [-1])
        # Without VNNI, the sum of two products would overflow if signed bytes were full.
        largest = {"positive": 255, "offset": 127, "signed": 127 if self._vnni else 63}[kind]
        step = self._step(peak, largest, 4)
        return self._by_row(x, step, kind), step

    def _levels(self, x: Value, peak: Value, zero: np.uint8) -> Value:
        """With the fewest passes over `x`."""
        return self._by_row(x, self._step(peak, 127, 3), "offset" if zero else "positive")

    def _step(self, peak: Value, largest: int, rank: int) -> Value:
        """A factor of any lower rank would be applied one number at a time."""
        return self.op("Clip", peak, 1e-20) * np.full([1] * rank, 1 / largest)

    def _by_row(self, x: Value, step: Value, kind: Bytes) -> Value:
        by_row = {"axis": -1, "block_size": 1 << 16}
        if kind != "offset":
            dtype = TensorProto.INT8 if kind == "signed" else TensorProto.UINT8
            return self.op("QuantizeLinear", x, step, output_dtype=dtype, **by_row)
        middle = numpy_helper.from_array(np.array([MIDDLE]))
        zeros = self.op("ConstantOfShape", self.op("Shape", step), value=middle)
        return self.op("QuantizeLinear", x, step, zeros, **by_row)

    def whole_product(self, a: Value | np.ndarray, b: Value, *zero: np.uint8) -> Value:
        return self.op("Cast", self.op("MatMulInteger", a, b, *zero), to=TensorProto.FLOAT)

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
