"""Huge pages for a model's weights, where Linux gives them only on request.

A step reads every weight once, so with small pages it spends some of its time on finding them.
onnxruntime has no setting for this, and keeps the weights in memory of its own.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

HUGE = 2 << 20  # bytes
LEAST = 8  # huge pages; fewer are not worth a thread
_COLLAPSE = 25  # MADV_COLLAPSE, which kernels before 6.1 refuse


@contextmanager
def huge_pages() -> Iterator[None]:
    """What is allocated within is afterwards moved into huge pages, in the background."""
    before = _stretches()
    yield
    if len(new := _stretches() - before) >= LEAST:
        Thread(target=_collapse, args=[sorted(new)], daemon=True).start()


def _stretches() -> set[int]:
    """The number of each huge page that would lie wholly in this process's own data."""
    found: set[int] = set()
    with suppress(OSError):
        for line in Path("/proc/self/maps").read_bytes().splitlines() * (sys.platform == "linux"):
            span, access, _, _, _, *name = line.split()
            if access == b"rw-p" and name in ([], [b"[heap]"]):
                start, end = (int(address, 16) for address in span.split(b"-"))
                found.update(range(-(-start // HUGE), end // HUGE))
    return found


def _collapse(stretches: list[int]) -> None:
    from ctypes import CDLL, c_size_t, c_void_p

    madvise = CDLL(None).madvise
    for number in stretches:
        madvise(c_void_p(number * HUGE), c_size_t(HUGE), _COLLAPSE)
