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
        if cache.used == cache.room:
            cache.reserve(1, 1)
            assert not any(tensor[..., step:, :].any() for tensor in cache.tensors)
        for tensor in cache.tensors:
            for row, own in enumerate(tensor):
                own[..., step, :] = step + row
        cache.used += 1
    for tensor in cache.tensors:
        assert tensor.flags.c_contiguous
        for row, own in enumerate(tensor):
            assert (own[..., :120, :] == np.arange(120)[:, None] + row).all()


def test_closing_up_keeps_each_sentences_wanted_slots_in_order():
    cache = Cache(2, SLOTS, 5)
    cache.reserve(5, 1)
    cache.used = 5
    for tensor in cache.tensors:
        tensor[..., :5, :] = np.arange(5)[:, None]
    wanted = np.array([[1, 0, 0, 1, 1], [0, 1, 0, 0, 1]], bool)
    places = cache.keep(wanted)
    assert cache.used == 3
    assert places[wanted].tolist() == [0, 1, 2, 0, 1]
    for first, second in cache.tensors:
        assert (first[..., :3, :] == [[0], [3], [4]]).all()
        assert (second[..., :2, :] == [[1], [4]]).all()
