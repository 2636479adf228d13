"""The file that holds a compiled model's weights, and their rounding to 8 or 4 bits."""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike
from onnx import TensorProto, helper

from ..runtime.derived import Derived
from ..runtime.stored import WEIGHTS, Stored


class WeightFile:
    """Tensors are appended as they are made, so compiling never holds a whole model in memory."""

    def __init__(self, folder: Path, tick: Callable[[], None]) -> None:
        self._path, self._tick = folder / WEIGHTS, tick
        self._path.write_bytes(b"")
        self.tensors: dict[str, TensorProto] = {}
        self._offsets: dict[str, int] = {}
        self.shapes: dict[str, list[tuple[int, ...]]] = {}  # of the matrices fused in a tensor
        self.bits: dict[str, int] = {}  # of those that are rounded
        self._derived: dict[str, Derived] = {}
        self._derived_bytes = 0

    def add(self, name: str, array: np.ndarray) -> None:
        self._tick()
        with self._path.open("ab") as file:
            file.write(bytes(-file.tell() % 64))
            self._offsets[name] = file.tell()
            file.write(np.ascontiguousarray(array).data)
        self.tensors[name] = external(name, array.dtype, array.shape, self._offsets[name])

    def locate(self, name: str) -> Stored:
        shape, depth = list(self.tensors[name].dims), self.shapes[name][0][1]
        return Stored(shape, depth, self._offsets[name], self._offsets[f"{name}/scales"])

    def derive(self, name: str, stored: Stored, *, tame: bool) -> Derived:
        """Give a matrix its place in the file of whole rows, which is written only where needed."""
        if name not in self._derived:
            self._derived[name] = Derived(stored, tame, self._derived_bytes)
            size = stored.shape[0] * (4 + stored.depth)
            self._derived_bytes += size + -size % 64
        return self._derived[name]


def external(
    name: str, dtype: DTypeLike, shape: Sequence[int], offset: int, file: str = WEIGHTS
) -> TensorProto:
    """A graph's reference to a tensor that is kept outside it."""
    kind = np.dtype(dtype)
    tensor = TensorProto(name=name, dims=shape, data_type=helper.np_dtype_to_tensor_dtype(kind))
    tensor.data_location = TensorProto.EXTERNAL
    place = {"location": file, "offset": offset, "length": prod(shape) * kind.itemsize}
    for key, value in place.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def float_rows(matrices: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """The matrices' rows as float32, a cache-sized handful at a time."""
    for matrix in matrices:
        for start in range(0, len(matrix), 128):
            yield matrix[start : start + 128].astype(np.float32)


def moments(table: np.ndarray) -> np.ndarray:
    """Each column's mean, and its spread."""
    sample = table[:: len(table) // 4096 + 1].astype(np.float32)
    return np.array([sample.mean(0), sample.std(0) + 1e-6])


def quantise(
    matrices: Sequence[np.ndarray], bits: int, block: int
) -> tuple[np.ndarray, np.ndarray]:
    """Round rows to MatMulNBits' layout: codes [rows, blocks, bytes] and one scale a block."""
    codes, scales, middle = [], [], 2 ** (bits - 1)
    for rows in float_rows(matrices):
        blocks = np.pad(rows, [(0, 0), (0, -rows.shape[1] % block)]).reshape(len(rows), -1, block)
        high, low = blocks.max(2, keepdims=True), blocks.min(2, keepdims=True)
        # The largest weight takes the one code that has no opposite, so that no code is wasted.
        scale = np.where(high > -low, high, low) / -middle
        levels = np.rint(blocks / np.where(scale == 0, 1, scale)).clip(-middle, middle - 1)
        code = (levels + middle).astype(np.uint8)
        codes.append(code if bits == 8 else code[..., ::2] | code[..., 1::2] << 4)
        scales.append(scale[..., 0])
    return np.concatenate(codes), np.concatenate(scales)
