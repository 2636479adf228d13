"""The weights of the graphs for long texts, made from the stored ones as those graphs load.

A product with one scale for each whole row does twice the arithmetic in a second of one with a
scale for each block. It is slower for a single sentence, so both are used, and one is stored.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

WEIGHTS = "weights.bin"
PROBE = "probe.onnx"  # multiplies bytes by a matrix of 127s
_ROWS = 128  # at a time, to stay in the processor's cache


class Stored(NamedTuple):
    """An 8-bit matrix in the weight file: codes [rows, blocks, block], scales [rows, blocks]."""

    shape: list[int]
    depth: int  # its columns, without the last block's padding
    codes: int  # offsets
    scales: int


def bulk_weights(graph: Path, largest: int) -> dict[str, np.ndarray]:
    """For each matrix that the graph's list names: int8 [depth, rows], and its scales.

    No entry is further from zero than `largest`.
    """
    made: dict[str, np.ndarray] = {}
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
