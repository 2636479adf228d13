"""A job as a series of snapshots, made on the engine's thread as often as the window can draw."""

import time
from collections.abc import Container, Iterator
from typing import NamedTuple

from crossglass.inference import Decoding, Glossary, Job, Sentence, Translation, Translator
from crossglass.inference.checkpoints.library import Loaded
from crossglass.inference.errors import NotInstalledError
from crossglass.inference.pipeline import Pieces

WATCHED = 6  # up to this many sentences stream one by one; more are batched
FRAME = 1 / 30
DRAWING_SHARE = 0.04  # of the time, at most; drawing holds the interpreter, and so the model


class Snapshot(NamedTuple):
    job: Job
    translation: Translation
    results: dict[str, Pieces]
    done: int
    pace: float  # seconds a sentence
    made: float  # the processor time that this snapshot took


class Frames:
    """Spaces the snapshots by what the last ones cost."""

    def __init__(self) -> None:
        self._cost, self._last = 0.0, (0.0, 0.0)

    @property
    def gap(self) -> float:
        return min(max(FRAME, self._cost / DRAWING_SHARE), 0.5)

    def arrived(self, snapshot: Snapshot) -> None:
        """On the UI thread, whose processor time since the last frame is what drawing it cost."""
        (clock, when), now = self._last, (time.thread_time(), time.monotonic())
        if now[1] - when < 0.6:
            self._cost += (min(now[0] - clock, 0.05) + snapshot.made - self._cost) / 3
        self._last = now


def stream(
    job: Job,
    translator: Translator,
    decoding: Decoding,
    glossary: Glossary,
    edited: Container[str],
    frames: Frames,
) -> Iterator[Snapshot | Loaded | None]:
    """The model once it is loaded, and then the snapshots. They leave out `edited` sentences."""
    before, began = job.done, time.monotonic()

    def snapshot() -> Snapshot:
        clock, done = time.thread_time(), job.done - before
        results = {s: pieces for s, pieces in job.results.items() if s not in edited}
        pace = (time.monotonic() - began) / done if done else 0.0
        return Snapshot(job, job.translation(), results, job.done, pace, time.thread_time() - clock)

    try:
        translator.start(job, decoding, glossary, attention=len(job.pending) <= WATCHED)
    except NotInstalledError:
        if job.results or not job.total:
            yield snapshot()
        raise
    for leg in job.legs:
        leg.model.open()
    yield job.legs[-1].model
    began, due, shown = time.monotonic(), 0.0, -1  # loading is no part of the pace
    for _ in job:
        idle = job.done == shown and not job.legs[0].alone  # a batch shows nothing until it ends
        if time.monotonic() < due or idle or job.done == job.total:
            yield None
        else:
            shown = job.done
            yield snapshot()
            due = time.monotonic() + frames.gap
    yield snapshot()


def light(pieces: Pieces) -> Pieces:
    """Attention is held only for the sentences just made. It is recomputed for any other."""
    if not any(isinstance(result, Sentence) and result.attention for _, result in pieces):
        return pieces
    return tuple((span, r if isinstance(r, str) else r.without_attention()) for span, r in pieces)
