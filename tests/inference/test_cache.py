import numpy as np
import pytest

from crossglass.inference.runtime.cache import Cache, Slot

SLOTS = [
    Slot((), 6, np.dtype("f4")),
    Slot((2,), 4, np.dtype("i1")),
    Slot((1,), None, np.dtype("f4")),
    Slot((), 6, np.dtype("f4")),
]
ALL = slice(None)


@pytest.mark.parametrize("sentences", [1, 3])
def test_growing_keeps_what_was_written_and_blanks_the_rest(sentences):
    cache = Cache(sentences, SLOTS, 5, [])
    assert cache.slot_bytes == 24 + 8 + 20 + 24
    for step in range(120):
        if cache.used == cache.room:
            cache.reserve(1, 1)
            assert not any(tensor[..., step:, :].any() for tensor in cache.tensors(ALL))
        for tensor in cache.tensors(ALL):
            for row, own in enumerate(tensor):
                own[..., step, :] = step + row
        cache.used += 1
    for tensor in cache.tensors(ALL):
        assert tensor.flags.c_contiguous
        for row, own in enumerate(tensor):
            assert (own[..., :120, :] == np.arange(120)[:, None] + row).all()


def test_closing_up_keeps_each_sentences_wanted_slots_in_order():
    cache = Cache(2, SLOTS, 5, [])
    cache.reserve(5, 1)
    cache.used = 5
    for tensor in cache.tensors(ALL):
        tensor[..., :5, :] = np.arange(5)[:, None]
    wanted = np.array([[1, 0, 0, 1, 1], [0, 1, 0, 0, 1]], bool)
    places = cache.keep(wanted)
    assert cache.used == 3
    assert places[wanted].tolist() == [0, 1, 2, 0, 1]
    for first, second in cache.tensors(ALL):
        assert (first[..., :3, :] == [[0], [3], [4]]).all()
        assert (second[..., :2, :] == [[1], [4]]).all()


def test_the_next_cache_has_the_same_memory_and_nothing_of_what_it_held():
    idle = []
    first = Cache(2, SLOTS, 5, idle)
    first.reserve(20, 1)
    old = first.tensors(ALL)
    for tensor in old:
        tensor.fill(9)
    del first
    second, third = Cache(1, SLOTS, 3, idle), Cache(1, SLOTS, 3, idle)
    for cache in second, third:
        cache.reserve(4, 1)
    for before, own, other in zip(old, second.tensors(ALL), third.tensors(ALL), strict=True):
        assert np.shares_memory(before, own)
        assert not np.shares_memory(other, own)
        assert not own.any()
