import functools
import os
import threading
from pathlib import Path

import pytest
import tiny
from hypothesis import settings
from platformdirs import user_cache_path

from crossglass.inference import Library, Translator
from crossglass.inference.graphs.compile import compile_model, family_of
from crossglass.inference.graphs.hybrid import Hybrid
from crossglass.inference.runtime.model import Model

if os.name != "nt":  # there, the offscreen platform has no fonts
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")
# Real models are downloaded once, and kept apart from the user's own.
MODELS = Path(os.environ.get("CROSSGLASS_TEST_MODELS") or user_cache_path("crossglass-tests"))


@pytest.fixture(autouse=True)
def _own_home_and_no_leaked_threads(tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSGLASS_HOME", str(tmp_path / "home"))
    yield
    names = {thread.name for thread in threading.enumerate()}
    assert not names & {"engine", "chores", "installer"}


def installed(*ids):
    library = Library(MODELS)
    for id_ in ids:
        if library.entry(id_) not in library.installed():
            library.install(id_)
        library.load(id_)  # compiles it again if the builder has changed
    return library


@pytest.fixture(scope="session")
def library():
    return installed("t5-small")


@pytest.fixture(scope="session")
def large_library():
    if not os.environ.get("CROSSGLASS_TEST_LARGE"):
        pytest.skip("set CROSSGLASS_TEST_LARGE=1 to download 2.7 GB of models and test them")
    return installed("t5-small", "flan-t5-base", "smollm2-360m", "t5-gpt", "minilm", "bert-gpt")


@pytest.fixture(scope="session")
def t5(library):
    return Translator("t5-small", library=library)


@pytest.fixture(params=[True, False], ids=["vnni", "no-vnni"])
def vnni(request, monkeypatch):
    """Pretend. Only the bulk graphs for VNNI need a processor that really has it."""
    monkeypatch.setattr(
        "crossglass.inference.runtime.model.saturates",
        lambda folder: not request.param and (folder / "probe.onnx").exists(),
    )
    return request.param


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    @functools.cache
    def make(name, precision="float32", layout=None):
        root = tmp_path_factory.mktemp("模型 files")
        family = family_of(tiny.write(name.removesuffix("-gpt"), root / "first", layout=layout))
        if name.endswith("-gpt"):
            facts = tiny.stored_shapes(name), tiny.stored_shapes("bridge.config")
            bridge = tiny.write_bridge(root / "bridge.safetensors", *facts)
            family = Hybrid(family, family_of(tiny.write("llama", root / "second")), bridge)
        compile_model(family, root / "compiled", precision)
        return Model(root / "compiled", threads=1)

    return make
