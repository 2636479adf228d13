"""A heatmap or ribbons as a file fit for a paper: white, with real text and vector cells."""

import io
import sys
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QGuiApplication,
    QImage,
    QPageSize,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from crossglass.inference.errors import InputError
from crossglass.inference.exports import FIGURES
from crossglass.inference.store.files import write_atomically
from crossglass.inference.store.tables import to_csv

from ..state.focus import Glow
from .drawing import LEFT, SINK_COLOURS, Frame, Ribbons, coloured, label_font, sink_name
from .heat import Heat
from .theme import LIGHT

CELL = 17  # points
LARGEST = 2400  # points a side; beyond it the cells shrink


def save_figure(heat: Heat, path: Path, *, ribbons: bool = False) -> None:
    write_atomically(path, figure(heat, path.suffix.lower(), ribbons=ribbons))


def figure(heat: Heat, suffix: str, *, ribbons: bool = False) -> bytes:
    if suffix not in FIGURES:
        raise InputError("A figure can be: {formats}.", formats=" ".join(FIGURES))
    if suffix == ".csv":
        rows = (
            [name, *("" if np.isnan(v) else round(v, 6) for v in own)]
            for name, own in zip(heat.rows.labels, heat.values.tolist(), strict=True)
        )
        return to_csv([["", *heat.columns.labels], *rows])
    if suffix == ".npz":
        np.savez_compressed(
            out := io.BytesIO(),
            values=heat.values,
            rows=heat.rows.labels,
            columns=heat.columns.labels,
        )
        return out.getvalue()
    if QGuiApplication.instance() is None:  # fonts need an application, but not a display
        QApplication(
            ["crossglass", *(["-platform", "offscreen"] if sys.platform == "linux" else [])]
        )
    height, width = (min(count * CELL, LARGEST) for count in heat.values.shape)
    size = (
        QSizeF(460, max(width, height) + 70)
        if ribbons
        else QSizeF(max(width + 210, 460), height + 170)
    )
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device: QImage | QSvgGenerator | QPdfWriter
    if suffix == ".png":
        scale = 4 if max(width, height) < LARGEST / 2 else 2
        device = QImage((size * scale).toSize(), QImage.Format.Format_RGB32)
        device.setDevicePixelRatio(scale)
    elif suffix == ".svg":
        device = QSvgGenerator()
        device.setOutputDevice(buffer)
        device.setSize(size.toSize())
        device.setViewBox(QRectF(0, 0, size.width(), size.height()))
        device.setTitle(heat.title)
        device.setDescription(heat.note)
    else:
        device = QPdfWriter(buffer)
        device.setResolution(72)
        device.setPageSize(
            QPageSize(size, QPageSize.Unit.Point, matchPolicy=QPageSize.SizeMatchPolicy.ExactMatch)
        )
        device.setPageMargins(QMarginsF())
    with QPainter(device) as painter:
        _paint(painter, heat, QRectF(0, 0, size.width(), size.height()), ribbons)
    if isinstance(device, QImage):
        device.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _paint(painter: QPainter, heat: Heat, page: QRectF, ribbons: bool) -> None:
    painter.fillRect(page, Qt.GlobalColor.white)
    font, inner = label_font(QApplication.font()), page.adjusted(10, 30, -10, -38)
    if ribbons:
        Ribbons(heat, inner, font).paint(painter, LIGHT, Glow())
    elif heat.values.size:
        frame = Frame.around(heat, inner, font, longest=120)
        frame.paint_mask(painter, LIGHT)
        rows, columns = heat.values.shape
        width, height = frame.cells.width() / columns, frame.cells.height() / rows
        colours = coloured(heat.values, heat.top, LIGHT)
        for down, across in np.argwhere(colours[..., 3]).tolist():
            cell = QRectF(
                frame.cells.left() + across * width,
                frame.cells.top() + down * height,
                width,
                height,
            )
            # A little overlap, or viewers show seams between the cells.
            painter.fillRect(cell.adjusted(0, 0, 0.5, 0.5), QColor(*colours[down, across].tolist()))
        frame.paint(painter, LIGHT, QRectF(0, 0, columns, rows), Glow())
    painter.setFont(font)
    painter.setPen(LIGHT.colour("text"))
    painter.drawText(QRectF(10, 6, page.width() - 20, 18), LEFT, heat.title)
    painter.setPen(LIGHT.colour("muted"))
    painter.drawText(QRectF(10, page.bottom() - 34, page.width() - 20, 14), LEFT, heat.note)
    x = 10.0
    for name, shares in () if ribbons else heat.sinks.items():
        text = f"{sink_name(name)} {shares.mean():.0%}"
        painter.fillRect(QRectF(x, page.bottom() - 16, 8, 8), QColor(SINK_COLOURS[name]))
        painter.drawText(QRectF(x + 12, page.bottom() - 19, 200, 14), LEFT, text)
        x += QFontMetricsF(font).horizontalAdvance(text) + 26
