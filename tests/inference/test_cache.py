import numpy as np
import pytest

from crossglass.inference.runtime.cache import Cache, Slot

SLOTS = [
    Slot((), 6, np.dtype("f4")),
    Slot((2,), 4, np.dtype("i1")),
    Slot((1,), None, np.dtype("f4")),
]


@pytest.mark.parametrize("sentences", [1, 3])
def test_growing_keeps_what_was_written_and_blanks_the_rest(sentences):
    cache = Cache(sentences, SLOTS, 5)
    assert cache.slot_bytes == 24 + 8 + 20
    for step in range(120):
        if cache.reserve(1, 1):
            assert not any(tensor[..., step:, :].any() for tensor in cache.tensors)
        for tensor in cache.tensors:
            for row, own in enumerate(tensor):
                own[..., step, :] = step + row
        cache.used += 1
    for tensor in cache.tensors:
        assert tensor.flags.c_contiguous
        for row, own in enumerate(tensor):
            assert (own[..., :120, :] == np.arange(120)[:, None] + row).all()
