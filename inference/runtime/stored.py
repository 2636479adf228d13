"""Matrices that are stored once, for the ordinary graphs, and read back for another use."""

import json
import os
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from weakref import finalize

import numpy as np

WEIGHTS = "weights.bin"
PROBE = "probe.onnx"  # multiplies bytes by a matrix of 127s
LEVEL = "level"  # 1 / the largest signed byte that a bulk graph may multiply
_REMEMBERED = 8192  # embeddings
_ROWS = 128  # at a time, to stay in the processor's cache


class Stored(NamedTuple):
    """An 8-bit matrix in the weight file: codes [rows, blocks, block], scales [rows, blocks]."""

    shape: list[int]
    depth: int  # its columns, without the last block's padding
    codes: int  # offsets
    scales: int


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
        def row(token: int) -> np.ndarray:
            data = read(blocks * block, codes_at + token * blocks * block)
            codes = np.frombuffer(data, np.uint8).reshape(blocks, block)
            evened = (codes - np.float32(128)) * scales.reshape(rows, blocks, 1)[token]
            return evened.ravel()[:depth] * spread + mean

        self._row = row

    def __getitem__(self, ids: np.ndarray) -> np.ndarray:
        return np.array(list(map(self._row, ids.ravel().tolist()))).reshape(*ids.shape, -1)


def bulk_weights(graph: Path, largest: int) -> dict[str, np.ndarray]:
    """For each matrix that the graph's list names: int8 [depth, rows], and its scales.

    A product with one scale for each whole row does twice the arithmetic in a second of one with
    a scale for each block, but is slower for a single sentence. No entry exceeds `largest`.
    """
    made: dict[str, np.ndarray] = {LEVEL: np.array(1 / largest, np.float32)}
    with graph.with_name(WEIGHTS).open("rb") as file:
        for name, facts in json.loads(graph.with_suffix(".json").read_bytes()).items():
            (rows, blocks, block), depth, codes_at, scales_at = Stored(*facts)
            file.seek(scales_at)
            scales = np.fromfile(file, np.float32, rows * blocks).reshape(rows, blocks, 1)
            scale = np.abs(scales).max(1, keepdims=True) * np.float32(128 / largest) + 1e-30
            matrix = np.empty((depth, rows), np.int8)
            file.seek(codes_at)
            for start in range(0, rows, _ROWS):
                ratio = scales[start : start + _ROWS] / scale[start : start + _ROWS]
                codes = np.frombuffer(file.read(ratio.size * block), np.uint8) ^ 128
                levels = np.rint(codes.view(np.int8).reshape(-1, blocks, block) * ratio)
                flat = levels.astype(np.int8).reshape(len(ratio), -1)
                matrix[:, start : start + _ROWS] = flat[:, :depth].T
            made |= {f"{name}/whole": matrix, f"{name}/scale": scale.ravel()}
    return made
