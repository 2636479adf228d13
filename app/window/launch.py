"""Starting Qt and opening the window."""

import sys
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from crossglass.inference import Library
from crossglass.inference.store.database import Store

from ..panels.theme import use_theme
from ..state import State
from ..state.crashes import log, log_path
from ..state.language import tr, use_language
from .main import MainWindow


def application() -> QApplication:
    app = QApplication.instance() or QApplication(["crossglass"])
    assert isinstance(app, QApplication)
    app.setApplicationName("Crossglass")
    app.setDesktopFileName("crossglass")
    return app


def open_window(library: Library, store: Store) -> MainWindow:
    state = State(library, store)
    use_language(state.keeper.settings.get("language", ""))
    use_theme(state.keeper.settings.get("theme", ""))
    window = MainWindow(state)
    window.show()
    return window


def report_crashes(window: MainWindow) -> None:
    """An unexpected error on the UI thread gets a dialog and a log, and the window carries on."""
    dialog = QMessageBox(QMessageBox.Icon.Warning, "Crossglass", "", parent=window)
    dialog.setTextFormat(Qt.TextFormat.PlainText)

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        log(error)
        text = tr(
            "Something unexpected went wrong ({name}). Your text is kept.", name=kind.__name__
        )
        dialog.setText(
            text + "\n\n" + tr("The log, which holds none of your text, is {path}", path=log_path())
        )
        dialog.open()

    sys.excepthook = hook
