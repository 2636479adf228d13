"""A background thread whose results reach the UI thread only if they are still wanted."""

import threading
from collections.abc import Callable, Generator, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from crossglass.inference import CrossglassError

from .crashes import log

Receiver = Callable[[Any], object]
_END = object()


class CancelledError(Exception):
    pass


@dataclass(eq=False)
class _Errand:
    lane: Hashable
    steps: Generator[Any, None, None]
    receive: Receiver
    fail: Receiver
    patient: bool
    cancelled: bool = False


def _closable(steps: Iterable[Any]) -> Generator[Any, None, None]:
    yield from steps


class Worker(QObject):
    """Work is a generator. Each lane holds one, and a new one cancels the old between steps.

    What it yields, other than None, is passed to `receive`. Patient work gives way to the rest.
    """

    _arrived = Signal(object, object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._lanes: dict[Hashable, _Errand] = {}  # until the UI thread has heard the last of each
        self._queue: list[_Errand] = []
        self._wake = threading.Condition()
        self._running: _Errand | None = None
        self.closing = False
        self._arrived.connect(self._deliver)
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return bool(self._lanes)

    def submit(
        self,
        lane: Hashable,
        steps: Iterable[Any],
        receive: Receiver,
        fail: Receiver,
        *,
        patient: bool = False,
    ) -> None:
        self.cancel(lane)
        self._lanes[lane] = _Errand(lane, _closable(steps), receive, fail, patient)
        with self._wake:
            self._queue.append(self._lanes[lane])
            self._wake.notify()

    def call(
        self, lane: Hashable, work: Callable[[], Any], receive: Receiver, fail: Receiver
    ) -> None:
        """Work that is a single step. A lane of None is a new one, which nothing cancels."""
        self.submit(object() if lane is None else lane, (work() for _ in range(1)), receive, fail)

    def cancel(self, lane: Hashable) -> None:
        if errand := self._lanes.pop(lane, None):
            errand.cancelled = True

    def send(self, item: Any) -> None:
        """For work that cannot yield, to report from within a step. It may raise to cancel."""
        assert self._running
        if self.closing or self._running.cancelled:
            raise CancelledError
        self._arrived.emit(self._running, item)

    def close(self, patience: float | None = None) -> None:
        """Named lanes are cancelled. The others, which save the user's data, are finished."""
        for lane in [lane for lane in self._lanes if type(lane) is not object]:
            self.cancel(lane)
        with self._wake:
            self.closing = True
            self._wake.notify()
        self._thread.join(patience)
        for lane in list(self._lanes):
            self.cancel(lane)

    def _run(self) -> None:
        while True:
            with self._wake:
                self._running = None
                self._wake.wait_for(lambda: self._queue or self.closing)
                if not self._queue:
                    return
                self._running = min(self._queue, key=lambda each: each.patient)
            self._step(self._running)

    def _step(self, errand: _Errand) -> None:
        try:
            if errand.cancelled:  # its cleaning up may wait, which the UI thread must not
                errand.steps.close()
            item = next(errand.steps, _END)
        except Exception as error:
            if not isinstance(error, CrossglassError | OSError | CancelledError):
                log(error)
            item = error.with_traceback(None)
        if item is _END or isinstance(item, Exception):
            with self._wake:
                self._queue.remove(errand)
        if item is not None and not errand.cancelled:
            self._arrived.emit(errand, item)

    def _deliver(self, errand: _Errand, item: Any) -> None:
        if errand.cancelled:
            return
        if item is _END or isinstance(item, Exception):
            del self._lanes[errand.lane]
        if isinstance(item, Exception):
            errand.fail(item)
        elif item is not _END:
            errand.receive(item)
