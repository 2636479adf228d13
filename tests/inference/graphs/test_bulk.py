from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from crossglass.inference.graphs.bulk import BulkGraph
from crossglass.inference.graphs.rows import MIDDLE, RowGraph
from crossglass.inference.graphs.storage import WeightFile
from crossglass.inference.runtime.derived import write_rows
from crossglass.inference.runtime.session import open_session

ROWS = np.array([[1, -2, 0.5, 3], [-1, -2, -3, -400], [0, 0, 0, 0], [1e-9, 3e-9, 0, -2e-9]], "f")
KINDS = [RowGraph, partial(BulkGraph, vnni=False)]


@pytest.mark.parametrize("kind", ["signed", "offset", "positive"])
def test_each_row_is_rounded_to_its_own_scale(tmp_path, kind):
    graph = BulkGraph(WeightFile(tmp_path, lambda: None), vnni=False)
    levels, step = graph.rounded(graph.input("x", [None] * 4), kind)
    graph.output("levels", levels)
    graph.output("step", step)
    graph.save(tmp_path / "round.onnx")
    session = open_session(tmp_path / "round.onnx", 1)
    levels, step = (x[0, 0] for x in session.run(["levels", "step"], {"x": ROWS[None, None]}))
    wanted = ROWS.clip(0) if kind == "positive" else ROWS
    error = (levels.astype("f") - MIDDLE * (kind == "offset")) * step - wanted
    assert (np.abs(error).max(1) <= np.abs(wanted).max(1) / 126).all()


def product(folder, kind, x, matrix, *, tame, relu=False):
    graph = kind(WeightFile(folder, lambda: None))
    graph.checkpoint, graph.tame = SimpleNamespace(folder=folder), tame
    given = graph.input("x", [None] * 3)
    given = graph.activate(given, "relu") if relu else given
    graph.output("y", graph.product(given, "w", lambda: [matrix])[0])
    graph.save(folder / "product.rows.onnx")
    write_rows(folder)
    return open_session(folder / "product.rows.onnx", 1).run(None, {"x": x[None]})[0][0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("relu", [False, True])
def test_a_product_is_right_for_rows_of_any_size_or_sign(tmp_path, kind, relu):
    matrix = np.array([[1, 1, 1, 1], [1, -1, 0.5, 0.2], [0, 0, 0, 0]], "f")
    x = np.vstack([ROWS, np.full(4, 9, "f")])  # with full weights, the last would saturate
    wanted = x.clip(0) if relu else x
    error = product(tmp_path, kind, x, matrix, tame=True, relu=relu) - wanted @ matrix.T
    assert (np.abs(error).max(1) <= np.abs(wanted).max(1) / 25).all()


@pytest.mark.parametrize("kind", KINDS)
def test_mixing_keeps_a_huge_channel_from_drowning_the_rest(tmp_path_factory, kind):
    x, matrix = np.random.default_rng(0).normal(size=(2, 20, 256)).astype("f")
    x[:, 5], matrix[:, 5] = 100, 0
    plain, mixed = (
        np.std(product(tmp_path_factory.mktemp("w"), kind, x, matrix, tame=tame) - x @ matrix.T)
        for tame in (True, False)
    )
    assert mixed < plain / 2


def test_no_pair_of_products_can_saturate_and_a_lone_large_weight_keeps_its_levels(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(300, 64)).astype("f")
    matrix[0, 7], matrix[1], matrix[2] = 1000, 1, -1
    product(tmp_path, RowGraph, matrix[:1], matrix, tame=True)
    whole = np.fromfile(tmp_path / "rows.bin", np.int8, offset=4 * 300).reshape(32, 2, 300)
    for one_sign in whole.clip(0), whole.clip(None, 0):
        assert 255 * np.abs(one_sign.sum(1)).max() < 2**15
    assert whole[3, 1, 0] == 127
