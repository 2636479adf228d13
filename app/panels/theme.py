"""Colours for light and dark, and the few widgets that everything is made of."""

import html
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

Made = TypeVar("Made")


@dataclass(frozen=True)
class Theme:
    window: str
    card: str
    text: str
    muted: str
    faint: str
    line: str
    accent: str
    on_accent: str
    soft: str  # a wash of the accent
    glow: str  # the selection; orange against blue can be told apart with any colour vision
    warning: str
    colour_map: str  # lightness runs evenly from end to end

    def colour(self, name: str, opacity: float = 1.0) -> QColor:
        colour = QColor(getattr(self, name))
        colour.setAlphaF(opacity)
        return colour

    @property
    def ramp(self) -> np.ndarray:
        return _ramp(self.colour_map)


LIGHT = Theme(
    "#f3f5f8",
    "#ffffff",
    "#1b2330",
    "#606b7b",
    "#aab2bf",
    "#d9dee6",
    "#2263d1",
    "#ffffff",
    "#e5eefc",
    "#f59e0b",
    "#c2410c",
    "CET-L12",
)
DARK = Theme(
    "#14171c",
    "#1d2128",
    "#e5e9f0",
    "#98a2b3",
    "#586172",
    "#343b47",
    "#74a9ff",
    "#0d1420",
    "#22304a",
    "#f5a524",
    "#ff9466",
    "viridis",
)


@cache
def _ramp(name: str) -> np.ndarray:
    return pg.colormap.get(name).getLookupTable(nPts=256, alpha=False)


def theme() -> Theme:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def use_theme(choice: str) -> None:
    """Either "light" or "dark"; anything else follows the system."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    new = DARK if choice == "dark" or (choice != "light" and system_dark) else LIGHT
    palette, role = QPalette(new.colour("card"), new.colour("window")), QPalette.ColorRole
    for name, roles in {
        "card": [role.Base, role.Button, role.ToolTipBase],
        "window": [role.AlternateBase],
        "text": [role.Text, role.WindowText, role.ButtonText, role.ToolTipText],
        "muted": [role.PlaceholderText],
        "accent": [role.Highlight, role.Accent, role.Link],
        "on_accent": [role.HighlightedText],
    }.items():
        for each in roles:
            palette.setColor(each, new.colour(name))
    for each in role.Text, role.WindowText, role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, each, new.colour("muted", 0.7))
    assets = files("crossglass.assets")
    sheet = Template(assets.joinpath("style.qss").read_text("utf-8"))
    app.setStyle("Fusion")
    app.setPalette(palette)
    app.setStyleSheet(
        sheet.substitute(asdict(new), assets=str(assets / "icon.svg").replace("\\", "/")[:-9])
    )


def configured(made: Made, **properties: Any) -> Made:
    """Set Qt properties by name, and hand the object back."""
    for name, value in properties.items():
        getattr(made, f"set{name[0].upper()}{name[1:]}")(value)
    return made


def label(text: str = "", kind: str = "", *, wrap: bool = False) -> QLabel:
    """Always plain, so that nobody's text is ever read as markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("kind", kind)
    return made


def tip(text: str) -> str:
    """Text for a tooltip, which Qt would otherwise guess to be markup."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def button(
    text: str, act: Callable[[], object] | None = None, kind: str = "", about: str = ""
) -> QPushButton:
    """`text` may name one of the icons in the assets."""
    made = configured(QPushButton(text.replace("&", "&&"), autoDefault=False), toolTip=tip(about))
    made.setProperty("kind", kind)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if text.endswith(".svg"):
        made.setText("")
        made.setIcon(QIcon(str(files("crossglass.assets") / text)))
        made.setAccessibleName(about)
    if act:
        made.clicked.connect(lambda: act())
    return made


def toggle(
    text: str, act: Callable[[bool], object], kind: str = "quiet", about: str = ""
) -> QPushButton:
    made = button(text, None, kind, about)
    made.setCheckable(True)
    made.clicked.connect(lambda: act(made.isChecked()))
    return made


class Picker(QComboBox):
    """A combo box of values. Only the user's own choices call `act`."""

    def __init__(self, name: str, act: Callable[[Any], object]) -> None:
        super().__init__(maxVisibleItems=20)
        configured(self, accessibleName=name, toolTip=tip(name))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(64)
        self._options: list[tuple[str, Any]] = []
        self.activated.connect(lambda index: act(self._options[index][1]))

    def offer(self, options: list[tuple[str, Any]], current: Any) -> None:
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([text for text, _ in options])
        self.setCurrentIndex(
            next((n for n, (_, value) in enumerate(options) if value == current), 0)
        )

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1] if self._options else None


Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> None:
    """None is a stretch, and (part, n) a part that stretches."""
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for each in parts:
        part, stretch = each if isinstance(each, tuple) else (each, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addLayout(part, stretch)


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    _filled(layout := QHBoxLayout(), parts, margin, spacing)
    return layout


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    _filled(layout := QVBoxLayout(), parts, margin, spacing)
    return layout


def box(layout: QLayout, kind: str = "") -> QWidget:
    made = QWidget()
    made.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    made.setProperty("kind", kind)
    made.setLayout(layout)
    return made
