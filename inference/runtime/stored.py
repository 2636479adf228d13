"""Matrices that are stored once, for the ordinary graphs, and read back for another use."""

import os
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from weakref import finalize

import numpy as np

WEIGHTS = "weights.bin"
_REMEMBERED = 8192  # embeddings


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
