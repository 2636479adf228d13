"""What the panels share: they redraw only while seen, and they all move one selection."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from ..state import State
from ..state.inspection import Inspection
from .heat import Heat
from .theme import label


class Panel(QWidget):
    about = ""  # a sentence or two for a newcomer
    ribbons = False
    # Qt's events go through this, as PySide can crash on an error raised inside an override.
    _stale = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.inspection = state, state.inspection
        self._stale.connect(self._changed)
        self.inspection.changed.connect(self._changed)
        self.inspection.pointed.connect(self._pointed)

    def redraw(self) -> None:
        raise NotImplementedError

    def relight(self) -> None:
        """The selection has moved."""

    def needs(self) -> list[str]:
        """What must be computed for it: see `Inspection.want`."""
        return []

    def figure(self) -> Heat | None:
        """What Export saves."""
        return None

    def _changed(self) -> None:
        if self.isVisible():
            self.inspection.want(self, self.needs())
            self.redraw()
            self.relight()

    def _pointed(self) -> None:
        if self.isVisible():
            self.relight()

    def showEvent(self, event: QShowEvent) -> None:
        self._stale.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.inspection.want(self, [])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._stale.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not steer(self.inspection, event):
            super().keyPressEvent(event)


def steer(inspection: Inspection, event: QKeyEvent) -> bool:
    """Left and right move the selection, up and down cross to the other text, Escape lets go."""
    match event.key():
        case Qt.Key.Key_Left | Qt.Key.Key_Right:
            inspection.move(1 if event.key() == Qt.Key.Key_Right else -1)
        case Qt.Key.Key_Up | Qt.Key.Key_Down:
            inspection.move(0, across=True)
        case Qt.Key.Key_Escape if inspection.locked:
            inspection.release()
        case _:
            return False
    return True


def caption() -> QLabel:
    """A line of small print that never makes its panel wider."""
    made = label(kind="small")
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return made
