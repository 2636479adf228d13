"""Which source word each target word came from, as ribbons or as a matrix."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

from ..state import State
from ..state.focus import Glow
from ..state.language import tr
from .drawing import Ribbons, label_font
from .heat import Heat, heat
from .heatmap import Heatmap
from .panel import Panel, caption
from .theme import column, configured, row, theme, toggle

ROW = 12  # pixels that a word needs


class RibbonView(QWidget):
    pointed = Signal(object, bool)

    def __init__(self) -> None:
        super().__init__(
            mouseTracking=True,
            focusPolicy=Qt.FocusPolicy.StrongFocus,
            accessibleName=tr("Alignment"),
        )
        self.heat: Heat | None = None
        self.glow = Glow()

    def ribbons(self) -> Ribbons | None:
        return (
            Ribbons(self.heat, QRectF(self.rect()), label_font(self.font())) if self.heat else None
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if ribbons := self.ribbons():
                ribbons.paint(painter, theme(), self.glow)
            else:
                painter.setPen(theme().colour("muted"))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter, tr("Which word became which")
                )

    def _point(self, event: QMouseEvent, clicked: bool) -> None:
        if ribbons := self.ribbons():
            axis = (
                ribbons.heat.columns
                if event.position().x() < self.width() / 2
                else ribbons.heat.rows
            )
            distances = np.abs(ribbons.places(axis) - event.position().y())
            near = distances.min(initial=99) <= 13
            self.pointed.emit(axis.words[int(distances.argmin())] if near else None, clicked)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point(event, clicked=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point(event, clicked=True)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None, False)


class _Scroll(QScrollArea):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # the arrow keys are the panel's, and it scrolls to the selection


class AlignmentPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.about = tr(
            "The mean of all heads is a poor guide to which word became which. These links come from the few heads that tracked known words when the model was installed. For a GPT they are heads of its self-attention, looking back at the source."
        )
        self.bands, self.map, self.note = RibbonView(), Heatmap(), caption()
        self._scroll = configured(_Scroll(widgetResizable=True), focusPolicy=Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(self.bands)
        self._stack = QStackedWidget()
        for view, holder in (self.bands, self._scroll), (self.map, self.map):
            view.pointed.connect(self.inspection.point)
            self._stack.addWidget(holder)
        self.map.read.connect(self._read)
        self.matrix = toggle(
            tr("Matrix"), lambda _: self._changed(), about=tr("Show a matrix, not ribbons")
        )
        self.setLayout(column((self._stack, 1), row((self.note, 1), self.matrix), spacing=0))

    def figure(self) -> Heat | None:
        return self.bands.heat

    def redraw(self) -> None:
        inspection, sentence = self.inspection, self.inspection.sentence
        view = replace(inspection.view, kind="alignment", raw=False)
        made = heat(sentence, view, inspection.step, inspection.sides) if sentence else None
        self.bands.heat = made
        self.ribbons = not self.matrix.isChecked()
        self._stack.setCurrentIndex(int(not self.ribbons))
        if self.ribbons:
            self.bands.setMinimumHeight(max(made.values.shape) * ROW if made else 0)
        else:
            self.map.show_heat(made, tr("Which word became which"))
        self._read("")

    def relight(self) -> None:
        self.bands.glow = glow = self.inspection.glow
        self.bands.update()
        self.map.light(glow)
        ribbons = self.bands.ribbons()
        if ribbons and glow and len(ribbons.heat.rows.labels) and not self.bands.underMouse():
            y = ribbons.places(ribbons.heat.rows)[ribbons.heat.rows.lit(glow).argmax()]
            self._scroll.ensureVisible(0, int(y))

    def _read(self, reading: str) -> None:
        self.note.setText(reading or (self.bands.heat.note if self.bands.heat else ""))
