"""Installing, importing and removing models, off the UI thread."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from crossglass.inference import Library
from crossglass.inference.checkpoints.library import Progress, Report
from crossglass.inference.errors import RefusedError

from .worker import Worker


class Installer(QObject):
    changed = Signal()
    finished = Signal()  # the library may have changed, whether or not all went well
    refused = Signal(str)  # the hub will not send this model

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library, self._worker = library, Worker("installer")
        self.progress: Progress | None = None
        self.error: Exception | None = None
        self._reported = 0.0, ("", "")

    @property
    def busy(self) -> bool:
        return self.progress is not None

    def install(self, ids: Sequence[str], then: Callable[[], object] = lambda: None) -> None:
        self._start(ids[0], [partial(self._library.install, id_) for id_ in ids], then)

    def remove(self, id_: str) -> None:
        self._start(id_, [lambda _: self._library.remove(id_)])

    def import_(self, path: Path, pairs: list[str]) -> None:
        def work(report: Report) -> None:
            from crossglass.inference.checkpoints.transfer import import_model

            import_model(self._library, path, report, pairs=pairs)

        self._start(path.name, [work])

    def export(self, id_: str, path: Path) -> None:
        def work(report: Report) -> None:
            from crossglass.inference.checkpoints.transfer import export_model

            export_model(self._library, id_, path, report)

        self._start(id_, [work])

    def cancel(self) -> None:
        """What was downloaded so far is kept, and the next try resumes from it."""
        self._worker.cancel("models")
        self._end(None)

    def dismiss(self) -> None:
        self.error = None
        self.changed.emit()

    def close(self) -> None:
        self._worker.close(patience=3)  # it may be waiting on a silent server

    def _start(
        self,
        name: str,
        steps: Sequence[Callable[[Report], object]],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        def work() -> bool:
            for step in steps:
                step(self._report)
            return True

        def receive(item: Progress | bool) -> None:
            if isinstance(item, Progress):
                self.progress = item
                self.changed.emit()
            else:
                self._end(None)
                then()

        if not self.busy:
            self.error = None
            receive(Progress(name, "compile"))
            self._worker.call("models", work, receive, self._end)

    def _report(self, progress: Progress) -> None:
        when, stage = self._reported
        if progress[:2] != stage or time.monotonic() - when > 0.1:
            self._reported = time.monotonic(), progress[:2]
            self._worker.send(progress)

    def _end(self, error: Exception | None) -> None:
        self.progress, self.error = None, error
        if isinstance(error, RefusedError):
            self.refused.emit(error.values["model"])
        self.changed.emit()
        self.finished.emit()
