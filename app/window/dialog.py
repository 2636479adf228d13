"""What the dialogs share."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QTreeWidget, QWidget

from ..panels.theme import configured, label
from ..state.language import plainly


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.resize(900, 520)
        self.problem = label(kind="warning", wrap=True)
        self.problem.hide()

    def complain(self, error: Exception | None) -> None:
        self.problem.setText(plainly(error) if error else "")
        self.problem.setVisible(error is not None)


def listing(headings: Sequence[str], widths: Sequence[int]) -> QTreeWidget:
    table = configured(
        QTreeWidget(), rootIsDecorated=False, uniformRowHeights=True, alternatingRowColors=True
    )
    table.setHeaderLabels(headings)
    for n, width in enumerate(widths):
        table.setColumnWidth(n, width)
    return table


def confirm(parent: QWidget, question: str, then: Callable[[], object]) -> None:
    buttons = QMessageBox.StandardButton
    ask = QMessageBox(
        QMessageBox.Icon.Question, "Crossglass", question, buttons.Yes | buttons.Cancel, parent
    )
    ask.setTextFormat(Qt.TextFormat.PlainText)
    ask.setDefaultButton(buttons.Cancel)
    ask.button(buttons.Yes).clicked.connect(lambda: then())
    ask.finished.connect(ask.deleteLater)
    ask.open()
