import numpy as np
import pytest

from crossglass.inference.graphs.bulk import MIDDLE, BulkGraph
from crossglass.inference.graphs.storage import WeightFile
from crossglass.inference.runtime.session import open_session
from crossglass.inference.runtime.stored import PROBE

ROWS = np.array([[1, -2, 0.5, 3], [-1, -2, -3, -400], [0, 0, 0, 0], [1e-9, 3e-9, 0, -2e-9]], "f")


@pytest.mark.parametrize("kind", ["signed", "offset", "positive"])
def test_each_row_is_rounded_to_its_own_scale(tiny_model, tmp_path, kind):
    graph = BulkGraph(WeightFile(tmp_path, lambda: None))
    levels, step = graph.rounded(graph.input("x", [None] * 4), kind)
    graph.output("levels", levels)
    graph.output("step", step)
    graph.save(tmp_path / "round.onnx")
    (tmp_path / PROBE).write_bytes((tiny_model("t5", "int8").folder / PROBE).read_bytes())
    session = open_session(tmp_path / "round.onnx", 1, bulk=True)
    levels, step = (x[0, 0] for x in session.run(["levels", "step"], {"x": ROWS[None, None]}))
    wanted = ROWS.clip(0) if kind == "positive" else ROWS
    error = (levels.astype("f") - MIDDLE * (kind == "offset")) * step - wanted
    assert (np.abs(error).max(1) <= np.abs(wanted).max(1) / 126).all()
