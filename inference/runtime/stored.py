"""Matrices that are stored once, for the ordinary graphs, and read back for another use."""

import json
import os
from functools import lru_cache
from math import gcd
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from weakref import finalize

import numpy as np

WEIGHTS = "weights.bin"
PROBE = "probe.onnx"  # multiplies bytes by a matrix of 127s
LEVEL = "level"  # 1 / the largest signed byte that a bulk graph may multiply
_REMEMBERED = 8192  # embeddings
_MIXED = 32  # channels in a block
_ROWS = 128  # at a time, to stay in the processor's cache


class Stored(NamedTuple):
    """An 8-bit matrix in the weight file: codes [rows, blocks, block], scales [rows, blocks]."""

    shape: list[int]
    depth: int  # its columns, without the last block's padding
    codes: int  # offsets
    scales: int

    def rows(self, start: int, end: int) -> "Stored":
        _, blocks, block = self.shape
        places = self.codes + start * blocks * block, self.scales + start * blocks * 4
        return Stored([end - start, blocks, block], self.depth, *places)


class TiedTable:
    """Embeddings that are also the output table, which is stored less its `mean` and `spread`.

    Rows are read as they are needed. Mapping the file would soon bring all of it into memory.
    """

    def __init__(self, moments: Path, weights: Path, stored: Stored) -> None:
        (rows, blocks, block), depth, codes_at, scales_at = stored
        mean, spread = np.load(moments)
        scales = np.fromfile(weights, np.float32, rows * blocks, offset=scales_at)
        file, lock = weights.open("rb", buffering=0), Lock()
        finalize(self, file.close)

        def read(size: int, at: int) -> bytes:
            if hasattr(os, "pread"):  # a forked process shares the file's position
                return os.pread(file.fileno(), size, at)
            with lock:
                file.seek(at)
                return file.read(size)

        @lru_cache(_REMEMBERED)
        def row(token: int) -> bytes:
            data = read(blocks * block, codes_at + token * blocks * block)
            codes = np.frombuffer(data, np.uint8).reshape(blocks, block)
            evened = (codes - np.float32(128)) * scales.reshape(rows, blocks, 1)[token]
            return (evened.ravel()[:depth] * spread + mean).tobytes()

        self._row, self._depth = row, depth

    def __getitem__(self, ids: np.ndarray) -> np.ndarray:
        rows = bytearray().join(map(self._row, ids.ravel().tolist()))
        return np.ndarray((*ids.shape, self._depth), np.float32, rows)


def mixer(depth: int) -> np.ndarray:
    """Hadamard's matrix, for blocks of a row so deep: orthogonal, with entries all as large."""
    size = gcd(depth, _MIXED)
    odd = np.bitwise_count(np.arange(size)[:, None] & np.arange(size)) % 2
    return np.where(odd, -(size**-0.5), size**-0.5).astype(np.float32)


def bulk_weights(graph: Path, largest: int) -> dict[str, np.ndarray]:
    """For each matrix that the graph's list names: int8 [depth, rows], and its scales.

    A product with one scale for each whole row does twice the arithmetic in a second of one with
    a scale for each block, but is slower for a single sentence. No entry exceeds `largest`.
    """
    matrices, reads_level = json.loads(graph.with_suffix(".json").read_bytes())
    made: dict[str, np.ndarray] = {}
    if reads_level:
        made[LEVEL] = np.full((1, 1, 1, 1), 1 / largest, np.float32)
    with graph.with_name(WEIGHTS).open("rb") as file:
        for name, (facts, tame) in matrices.items():
            (rows, blocks, block), depth, codes_at, scales_at = Stored(*facts)
            file.seek(scales_at)
            scales = np.fromfile(file, np.float32, rows * blocks).reshape(rows, blocks, 1)
            whole, scale = np.empty((depth, rows), np.int8), np.empty(rows, np.float32)
            mix = mixer(depth)
            file.seek(codes_at)
            for some in (slice(start, start + _ROWS) for start in range(0, rows, _ROWS)):
                codes = np.frombuffer(file.read(scales[some].size * block), np.uint8) ^ 128
                values = codes.view(np.int8).reshape(-1, blocks, block) * scales[some]
                values = values.reshape(len(values), -1)[:, :depth]
                if not tame:
                    values = (values.reshape(len(values), -1, len(mix)) @ mix).reshape(-1, depth)
                scale[some] = np.abs(values).max(1) / largest + 1e-30
                values /= scale[some, None]
                whole[:, some] = np.rint(values, out=values).astype(np.int8).T
            made |= {f"{name}/whole": whole, f"{name}/scale": scale}
    return made
