"""`crossglass` with no command."""

import gc
import os
import signal
import sys
from argparse import Namespace
from typing import Any

# On Windows, onnxruntime must load before Qt does. This import sees to that.
from crossglass.inference import CrossglassError, Library
from crossglass.inference.store.database import Store

_LIBRARIES = (
    "sudo apt install libxcb-cursor0 libegl1 libgl1 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0"
    " libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)


def start_qt() -> Any:
    """The application; or an error that says what this machine lacks, where Qt would abort."""
    shown_on = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, shown_on)):
        raise CrossglassError(
            "There is no display to open the window on. Use `crossglass translate`, or put `xvfb-run` before this command."
        )
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler

        from ..window.launch import application
    except ImportError as error:
        raise CrossglassError(
            "Qt cannot start ({cause}). On Debian or Ubuntu: {command}",
            cause=error,
            command=_LIBRARIES,
        ) from error

    def on_message(kind: QtMsgType, _: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            advice = (
                f"Check the display. If a library is missing, on Debian or Ubuntu: {_LIBRARIES}"
            )
            print(f"crossglass: Qt cannot open a window. {advice}", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(on_message)
    app = application()
    qInstallMessageHandler(None)
    sys.setswitchinterval(0.002)  # the model's thread and the UI's take turns more finely
    gc.freeze()  # or each full collection walks all of Qt's classes, and the window stutters
    return app


def run(args: Namespace) -> int:
    app = start_qt()
    from ..window.launch import open_window, report_crashes

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would never hear Ctrl+C
    window = open_window(Library(), Store())
    report_crashes(window)
    return app.exec()
