"""A labelled matrix to zoom and hover over."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from ..state.focus import Glow, Word
from ..state.language import tr
from .drawing import Frame, coloured, label_font
from .heat import Heat
from .theme import theme


class Heatmap(pg.GraphicsView):
    pointed = Signal(object, bool)  # a Word or None, and whether it was clicked
    read = Signal(str)  # the value under the pointer

    def __init__(self) -> None:
        super().__init__(background=None)
        self.heat: Heat | None = None
        self.message = ""  # shown while there is no heat
        self._glow = Glow()
        self._frame: Frame | None = None
        self._pressed = QPointF()
        self._box = pg.ViewBox(invertY=True, enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self._image = pg.ImageItem(axisOrder="row-major")
        self._box.addItem(self._image)
        self.scene().addItem(self._box)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setMinimumSize(200, 120)

    def show_heat(self, heat: Heat | None, message: str = "") -> None:
        before = self.heat and self.heat.values.shape
        self.heat, self.message = heat if heat and heat.values.size else None, message
        self._box.setVisible(self.heat is not None)
        if self.heat:
            self._image.setImage(
                coloured(self.heat.values, self.heat.top, theme()), levels=None, autoLevels=False
            )
            if before != self.heat.values.shape:
                rows, columns = self.heat.values.shape
                self._box.setLimits(
                    xMin=0,
                    xMax=columns,
                    yMin=0,
                    yMax=rows,
                    minXRange=min(2, columns),
                    minYRange=min(2, rows),
                )
                self.fit()
        self._place()

    def light(self, glow: Glow) -> None:
        self._glow = glow
        self.viewport().update()

    def fit(self) -> None:
        if self.heat:
            self._box.setRange(QRectF(0, 0, *self.heat.values.shape[::-1]), padding=0)

    def zoom(self, factor: float) -> None:
        self._box.scaleBy((1 / factor, 1 / factor))

    def _place(self) -> None:
        outer = QRectF(self.viewport().rect())
        self._frame = Frame.around(self.heat, outer, label_font(self.font())) if self.heat else None
        if self._frame:
            self._box.setGeometry(self._frame.cells)
        self.viewport().update()

    def cell_at(self, point: QPointF) -> tuple[int, int]:
        """Row and column. Either may lie outside the matrix."""
        place = self._box.mapSceneToView(point)
        return int(np.floor(place.y())), int(np.floor(place.x()))

    def _point(self, point: QPointF, clicked: bool) -> None:
        word: Word | None = None
        reading = ""
        if self.heat and self._frame:
            (y, x), heat, cells = self.cell_at(point), self.heat, self._frame.cells
            in_row = cells.top() <= point.y() < cells.bottom() and 0 <= y < len(heat.rows.labels)
            in_column = cells.left() <= point.x() < cells.right() and 0 <= x < len(
                heat.columns.labels
            )
            word = heat.rows.words[y] if in_row else heat.columns.words[x] if in_column else None
            if in_row and in_column:
                value = (
                    tr("masked: it comes later")
                    if np.isnan(heat.values[y, x])
                    else f"{heat.values[y, x]:.3f}"
                )
                reading = f"{heat.rows.labels[y]} → {heat.columns.labels[x]}: {value}"
        self.read.emit(reading)
        self.pointed.emit(word, clicked)

    def drawBackground(self, painter: QPainter, _: QRectF) -> None:
        painter.fillRect(self.viewport().rect(), theme().colour("card"))
        if self._frame:
            self._frame.paint_mask(painter, theme())

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        if self._frame:
            self._frame.paint(painter, theme(), self._box.viewRect(), self._glow)
        else:
            painter.setPen(theme().colour("muted"))
            painter.drawText(
                self.viewport().rect(),
                Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                self.message,
            )

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if hasattr(self, "_box"):  # pyqtgraph resizes from within its own constructor
            self._place()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._point(event.position(), clicked=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if (event.position() - self._pressed).manhattanLength() < 4:
            self._point(event.position(), clicked=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.read.emit("")
        self.pointed.emit(None, False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("+", "=", "-"):
            self.zoom(1 / 1.5 if event.text() == "-" else 1.5)
        elif event.text() == "0":
            self.fit()
        else:
            event.ignore()  # the arrow keys are the panel's
