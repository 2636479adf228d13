from importlib.resources import files

import pytest

from crossglass.inference import Pair
from crossglass.inference.checkpoints.catalog import catalog
from crossglass.inference.graphs.hybrid import BridgeFile


@pytest.mark.parametrize("id_", [entry.id for entry in catalog().values() if entry.bridge])
def test_a_bridge_is_small_and_gets_the_prompts_it_was_trained_on(id_):
    entry = catalog()[id_]
    path = files("crossglass.models") / entry.bridge
    trained = BridgeFile(path).config
    assert entry.pairs == [trained["pair"]]
    assert list(entry.prompts(Pair.parse(trained["pair"]))) == trained["prompts"]
    assert path.stat().st_size < 20_000_000
