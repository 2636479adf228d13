import sys
import threading

import numpy as np
import pytest

from crossglass.inference.runtime import pages


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has them on request")
def test_huge_pages_are_asked_for_new_memory_alone_and_change_no_byte(monkeypatch):
    asked, collapse, done = [], pages._collapse, threading.Event()
    monkeypatch.setattr(pages, "_collapse", lambda n: (asked.extend(n), collapse(n), done.set()))
    old = np.ones(20 * pages.HUGE, np.uint8)
    with pages.huge_pages():
        new = np.arange(5 * pages.HUGE)
    assert done.wait(60)
    old_middle, new_middle = ((x.ctypes.data + x.nbytes // 2) // pages.HUGE for x in (old, new))
    assert new_middle in asked
    assert old_middle not in asked
    np.testing.assert_array_equal(new, np.arange(len(new)))
