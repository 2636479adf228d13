"""Painting a heatmap's frame and the ribbons. The panels and the exported figures share it."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QLinearGradient,
    QPainter,
    QPainterPath,
    QPen,
)

from ..state.focus import Glow
from ..state.language import tr
from .heat import Axis, Heat
from .theme import Theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
SINK_COLOURS = {"first": "#8a94a6", "prompt": "#b07fd6", "end": "#2fa898"}
SLANT = 50  # degrees, of the column labels
SMALLEST = 8  # pixels, of a label
FAINT = 0.08  # a ribbon weaker than this is not drawn


def label_font(base: QFont) -> QFont:
    font = QFont(base)
    font.setPixelSize(11)
    return font


def coloured(values: np.ndarray, top: float, theme: Theme) -> np.ndarray:
    """RGBA. Masked cells are clear, so that the hatching behind them shows."""
    table = np.full((257, 4), 255, np.uint8)
    table[:256, :3], table[256] = theme.ramp, 0
    index = np.nan_to_num(values * (255 / top), nan=256).astype(np.intp)
    return table.view(np.uint32)[index].view(np.uint8)


def picture(rgba: np.ndarray) -> QImage:
    height, width, _ = rgba.shape
    return QImage(rgba.tobytes(), width, height, width * 4, QImage.Format.Format_RGBA8888).copy()


def sink_name(sink: str) -> str:
    return {"first": tr("first token"), "prompt": tr("prompt"), "end": tr("end token")}[sink]


def _widest(axis: Axis, metrics: QFontMetricsF, most: float) -> float:
    longest = sorted(axis.labels, key=lambda text: len(text.encode()))[-4:]
    return min(max(map(metrics.horizontalAdvance, longest), default=0) + 4, most)


class Frame(NamedTuple):
    """Where the parts of a heatmap go within `outer`."""

    heat: Heat
    outer: QRectF
    cells: QRectF
    font: QFont

    @classmethod
    def around(cls, heat: Heat, outer: QRectF, font: QFont, longest: float = 84) -> "Frame":
        metrics = QFontMetricsF(font)
        left = _widest(heat.rows, metrics, longest) + 6
        top = _widest(heat.columns, metrics, longest * 0.75) * math.sin(math.radians(SLANT)) + 10
        right = 44 + 30 * bool(heat.sinks)
        return cls(heat, outer, outer.adjusted(left, top, -right, -2), font)

    def paint_mask(self, painter: QPainter, theme: Theme) -> None:
        painter.fillRect(self.cells, theme.colour("card"))
        if np.isnan(self.heat.values[:1, -1:]).any():
            painter.fillRect(
                self.cells, QBrush(theme.colour("muted", 0.6), Qt.BrushStyle.BDiagPattern)
            )

    def paint(self, painter: QPainter, theme: Theme, seen: QRectF, glow: Glow) -> None:
        """Everything but the cells. `seen` is the part of the matrix that is in view."""
        cells, heat = self.cells, self.heat
        width, height = cells.width() / seen.width(), cells.height() / seen.height()
        xs = cells.left() + (np.arange(len(heat.columns.labels)) + 0.5 - seen.left()) * width
        ys = cells.top() + (np.arange(len(heat.rows.labels)) + 0.5 - seen.top()) * height
        room, (metrics, size) = (
            cells.left() - self.outer.left() - 5,
            self._fit_font(painter, height),
        )
        for n, lit in _legible(heat.rows, glow, ys, cells.top(), cells.bottom(), size):
            place = QRectF(self.outer.left(), ys[n] - 7, room, 14)
            _word(painter, theme, metrics, heat.rows.labels[n], place, RIGHT, lit)
            _band(
                painter,
                theme,
                QRectF(cells.left(), ys[n] - height / 2, cells.width(), height) & cells,
                lit,
            )
        room = (cells.top() - self.outer.top() - 8) / math.sin(math.radians(SLANT))
        metrics, size = self._fit_font(painter, width * 0.85)
        for n, lit in _legible(heat.columns, glow, xs, cells.left(), cells.right(), size / 0.85):
            painter.save()
            painter.translate(xs[n], cells.top() - 4)
            painter.rotate(-SLANT)
            _word(
                painter, theme, metrics, heat.columns.labels[n], QRectF(0, -7, room, 14), LEFT, lit
            )
            painter.restore()
            _band(
                painter,
                theme,
                QRectF(xs[n] - width / 2, cells.top(), width, cells.height()) & cells,
                lit,
            )
        painter.setPen(theme.colour("line"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(cells)
        if heat.sinks:
            self._paint_sinks(painter, theme, ys, height)
        self._paint_scale(painter, theme)

    def _fit_font(self, painter: QPainter, pitch: float) -> tuple[QFontMetricsF, int]:
        """Labels shrink a little if that lets every one be shown."""
        font = QFont(self.font)
        if SMALLEST <= pitch < font.pixelSize():
            font.setPixelSize(int(pitch))
        painter.setFont(font)
        return QFontMetricsF(font), font.pixelSize()

    def _paint_sinks(self, painter: QPainter, theme: Theme, ys: np.ndarray, height: float) -> None:
        """Beside each row, a bar of the share of its attention that the hidden sinks took."""
        track = QRectF(self.cells.right() + 5, self.cells.top(), 26, self.cells.height())
        painter.fillRect(track, theme.colour("line", 0.45))
        painter.setPen(Qt.PenStyle.NoPen)
        starts, gap = np.zeros(len(ys)), min(1.0, height / 4)
        for name, shares in self.heat.sinks.items():
            painter.setBrush(QColor(SINK_COLOURS[name]))
            bars = zip(starts.tolist(), shares.tolist(), ys.tolist(), strict=True)
            painter.drawRects(
                [
                    QRectF(track.left() + 26 * a, y - height / 2, 26 * b, height - gap) & track
                    for a, b, y in bars
                ]
            )
            starts = starts + shares

    def _paint_scale(self, painter: QPainter, theme: Theme) -> None:
        bar = QRectF(self.outer.right() - 37, self.cells.top(), 8, self.cells.height())
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        for level in range(0, 256, 17):
            gradient.setColorAt(level / 255, QColor(*theme.ramp[level].tolist()))
        painter.fillRect(bar, gradient)
        painter.setFont(self.font)
        painter.setPen(theme.colour("muted"))
        for share in 0, 0.5, 1:
            y = bar.bottom() - share * (bar.height() - 12) - 12
            painter.drawText(
                QRectF(bar.right() + 3, y, 28, 12), LEFT, f"{self.heat.top * share:.2f}"
            )


def _legible(
    axis: Axis, glow: Glow, places: np.ndarray, low: float, high: float, room: float
) -> list[tuple[int, float]]:
    """The labels that fit without overlapping, the lit ones first; and how lit each is."""
    lit, inside = axis.lit(glow), (places > low) & (places < high)
    step = math.ceil(room / (places[1] - places[0])) if len(places) > 1 else 1
    strong = np.flatnonzero(inside & (lit > 0.3))
    others = np.flatnonzero(inside & (np.arange(len(places)) % step == 0))
    clear = [n for n in others if not (np.abs(strong - n) < step).any()]
    return [(int(n), float(lit[n])) for n in [*clear, *strong]]


def _word(
    painter: QPainter,
    theme: Theme,
    metrics: QFontMetricsF,
    text: str,
    place: QRectF,
    align: Qt.AlignmentFlag,
    lit: float,
) -> None:
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, place.width())
    if lit > FAINT:
        inked = metrics.boundingRect(place, align, text).adjusted(-2, 0, 2, 0)
        painter.fillRect(inked, theme.colour("glow", 0.55 * min(lit, 1)))
    painter.setPen(theme.colour("text"))
    painter.drawText(place, align | Qt.TextFlag.TextDontClip, text)


def _band(painter: QPainter, theme: Theme, band: QRectF, lit: float) -> None:
    if lit > 0.3:
        painter.setPen(QPen(theme.colour("glow", min(lit, 1)), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(band)


class Ribbons(NamedTuple):
    """Source words down the left, target words down the right, and a band for each link."""

    heat: Heat
    outer: QRectF
    font: QFont

    def places(self, axis: Axis) -> np.ndarray:
        count = max(len(axis.labels), 1)
        step = min(self.outer.height() / count, 26)
        return self.outer.center().y() + (np.arange(len(axis.labels)) + 0.5 - count / 2) * step

    def paint(self, painter: QPainter, theme: Theme, glow: Glow) -> None:
        heat, outer, metrics = self.heat, self.outer, QFontMetricsF(self.font)
        left = (
            outer.left()
            + max(_widest(heat.columns, metrics, outer.width() * 0.36), outer.width() * 0.24)
            + 8
        )
        right = (
            outer.right()
            - max(_widest(heat.rows, metrics, outer.width() * 0.36), outer.width() * 0.24)
            - 8
        )
        starts, ends = self.places(heat.columns), self.places(heat.rows)
        source, target = heat.columns.lit(glow), heat.rows.lit(glow)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for j, i in np.argwhere(heat.values > FAINT).tolist():
            strength, chosen = min(float(heat.values[j, i]), 1), max(source[i], target[j]) >= 1
            opacity = strength * (0.9 if chosen else 0.25 if glow else 0.6)
            half, middle, path = 0.5 + 2.5 * strength, (left + right) / 2, QPainterPath()
            path.moveTo(left, starts[i] - half)
            path.cubicTo(middle, starts[i] - half, middle, ends[j] - half, right, ends[j] - half)
            path.lineTo(QPointF(right, ends[j] + half))
            path.cubicTo(middle, ends[j] + half, middle, starts[i] + half, left, starts[i] + half)
            painter.fillPath(path, theme.colour("glow" if chosen else "accent", opacity))
        painter.setFont(self.font)
        for text, y, lit in zip(heat.columns.labels, starts, source, strict=True):
            _word(
                painter,
                theme,
                metrics,
                text,
                QRectF(outer.left(), y - 7, left - outer.left() - 6, 14),
                RIGHT,
                lit,
            )
        for text, y, lit in zip(heat.rows.labels, ends, target, strict=True):
            _word(
                painter,
                theme,
                metrics,
                text,
                QRectF(right + 6, y - 7, outer.right() - right - 6, 14),
                LEFT,
                lit,
            )
