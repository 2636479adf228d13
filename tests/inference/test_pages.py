import mmap
import sys
import threading

import numpy as np
import pytest

from crossglass.inference.runtime import pages


def fresh():
    """From the system, since the allocator may have enough left over from other tests."""
    return np.frombuffer(mmap.mmap(-1, 20 * pages.HUGE, mmap.MAP_PRIVATE), np.int64)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has them on request")
def test_huge_pages_are_asked_for_new_memory_alone_and_change_no_byte(monkeypatch):
    asked, collapse, done = [], pages._collapse, threading.Event()
    monkeypatch.setattr(pages, "_collapse", lambda n: (asked.extend(n), collapse(n), done.set()))
    old = fresh()
    with pages.huge_pages():
        new = fresh()
        new[:] = np.arange(len(new))
    assert done.wait(60)
    old_middle, new_middle = ((x.ctypes.data + x.nbytes // 2) // pages.HUGE for x in (old, new))
    assert new_middle in asked
    assert old_middle not in asked
    np.testing.assert_array_equal(new, np.arange(len(new)))
