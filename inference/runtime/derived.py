"""Matrices with one scale for each whole row, made from those that are stored in blocks.

A processor with VNNI uses them only for long texts, and makes them as it loads those graphs. One
without uses them for everything, so there they are kept in a file.
"""

import json
from collections.abc import Callable, Iterator
from math import gcd
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .stored import WEIGHTS, Stored

ROWS = "rows.bin"
_MIXED = 32  # channels in a block
_AT_ONCE = 128  # rows, to stay in the processor's cache


class Derived(NamedTuple):
    stored: Stored
    tame: bool  # if not, its channels are mixed
    offset: int  # in the file of rows: float32 scales [rows], and then bytes [depth, rows]


def mixer(depth: int) -> np.ndarray:
    """Hadamard's matrix, for blocks of a row so deep: orthogonal, with entries all as large."""
    size = gcd(depth, _MIXED)
    odd = np.bitwise_count(np.arange(size)[:, None] & np.arange(size)) % 2
    return np.where(odd, -(size**-0.5), size**-0.5).astype(np.float32)


def vnni_weights(graph: Path) -> dict[str, np.ndarray]:
    """The tensors that a graph for VNNI lacks."""
    made: dict[str, np.ndarray] = {}
    for name, _, whole, scale in _derive([graph.with_suffix(".json")], vnni=True):
        made |= {f"{name}/whole": whole, f"{name}/scale": scale}
    return made


def write_rows(folder: Path, tick: Callable[[], None] = lambda: None) -> None:
    """Add to a compiled folder what its graphs for processors without VNNI read."""
    with (folder / ROWS).open("wb") as file:
        for _, offset, whole, scale in _derive(sorted(folder.glob("*.rows.json")), vnni=False):
            tick()
            file.seek(offset)
            file.write(scale.data)
            file.write(whole.data)


def _derive(lists: list[Path], *, vnni: bool) -> Iterator[tuple[str, int, np.ndarray, np.ndarray]]:
    """For each matrix that the graphs' lists name: its offset, int8 [depth, rows], and scales."""
    matrices = {k: v for path in lists for k, v in json.loads(path.read_bytes()).items()}
    with lists[0].with_name(WEIGHTS).open("rb") as file:
        for name, (stored, tame, offset) in matrices.items():
            (rows, blocks, block), depth, codes_at, scales_at = stored
            file.seek(scales_at)
            scales = np.fromfile(file, np.float32, rows * blocks).reshape(rows, blocks, 1)
            whole, scale = np.empty((depth, rows), np.int8), np.empty(rows, np.float32)
            mix = mixer(depth)
            file.seek(codes_at)
            for some in (slice(start, start + _AT_ONCE) for start in range(0, rows, _AT_ONCE)):
                codes = np.frombuffer(file.read(scales[some].size * block), np.uint8) ^ 128
                values = codes.view(np.int8).reshape(-1, blocks, block) * scales[some]
                values = values.reshape(len(values), -1)[:, :depth]
                if not tame:
                    values = (values.reshape(len(values), -1, len(mix)) @ mix).reshape(-1, depth)
                scale[some] = _peaks(values, vnni=vnni) / 127 + 1e-30
                values /= scale[some, None]
                whole[:, some] = np.rint(values, out=values).astype(np.int8).T
            yield name, offset, whole, scale / 127  # a token's own scale is that of 127 levels


def _peaks(rows: np.ndarray, *, vnni: bool) -> np.ndarray:
    """What 127 levels must be worth in each row.

    Without VNNI, the products of two neighbours are first added in 16 bits. Those hold 255 * 128,
    so nothing saturates if each pair's sum fits too. That costs far less than a bit of each.
    """
    peaks = np.abs(rows).max(1)
    if vnni:
        return peaks
    return np.maximum(peaks, np.abs(rows[:, :-1:2] + rows[:, 1::2]).max(1))
