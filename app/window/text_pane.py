"""A text that can be marked and pointed at. This is the one place that knows Qt's UTF-16 units."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import NamedTuple

from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QToolTip

from crossglass.inference.text.rewrite import Span

from ..panels.theme import configured, tip

_UNEVEN = re.compile("[\U00010000-\U0010ffff]|\r\n")  # two units for one character, and one for two


class Offsets:
    """Between a Python string's code points and the positions of a QTextDocument that holds it."""

    def __init__(self, text: str) -> None:
        self._ours: list[int] = []
        self._theirs: list[int] = []
        self._shifts = [0]
        for found in _UNEVEN.finditer(text):
            self._ours.append(found.start())
            self._theirs.append(found.start() + self._shifts[-1])
            self._shifts.append(self._shifts[-1] + (-1 if found[0] == "\r\n" else 1))

    def to_qt(self, place: int) -> int:
        return place + self._shifts[bisect_left(self._ours, place)]

    def from_qt(self, position: int) -> int:
        return position - self._shifts[bisect_left(self._theirs, position)]


class Mark(NamedTuple):
    span: Span
    fill: QColor | None = None
    ink: QColor | None = None
    line: tuple[QTextCharFormat.UnderlineStyle, QColor] | None = None
    why: str = ""


class TextPane(QPlainTextEdit):
    typed = Signal(str)
    pointed = Signal(object, bool)  # a place or None, and whether it was clicked
    moved = Signal(int)
    scrolled = Signal()

    def __init__(self, name: str, *, editable: bool = False) -> None:
        super().__init__(tabChangesFocus=True)
        configured(self, accessibleName=name)
        self.setProperty("kind", "pane")
        self.document().setDocumentMargin(8)
        self.viewport().setMouseTracking(True)
        self.text, self.offsets = "", Offsets("")
        self.marks: list[Mark] = []
        self.steer: Callable[[QKeyEvent], bool] = lambda _: False
        self._filling = False
        self.set_editable(editable)
        self.textChanged.connect(self._edited)
        self.cursorPositionChanged.connect(self._cursor_moved)
        self.verticalScrollBar().valueChanged.connect(self.scrolled)

    def set_editable(self, editable: bool) -> None:
        flags = Qt.TextInteractionFlag
        self.setReadOnly(not editable)
        self.setUndoRedoEnabled(editable)
        if not editable:
            self.setTextInteractionFlags(
                flags.TextSelectableByMouse | flags.TextSelectableByKeyboard
            )

    def show_text(self, text: str) -> None:
        """Only the part that differs is replaced, so the scroll position and undo survive."""
        old = self.text
        if text == old:
            return
        start = _shared(old, text)
        start -= old[start - 1 : start] == "\r"  # never between the halves of a line end
        end = _shared(old[start:][::-1], text[start:][::-1])
        end -= end > 0 and old[-end] == "\n"
        cursor, self._filling = self._cursor((start, len(old) - end)), True
        cursor.insertText(text[start : len(text) - end])
        self.text, self.offsets, self._filling = text, Offsets(text), False

    def mark(self, marks: Iterable[Mark]) -> None:
        self.marks, selections = list(marks), []
        for span, fill, ink, line, _ in self.marks:
            selection, look = QTextEdit.ExtraSelection(), QTextCharFormat()
            if fill:
                look.setBackground(fill)
            if ink:
                look.setForeground(ink)
            if line:
                look.setUnderlineStyle(line[0])
                look.setUnderlineColor(line[1])
            selection.cursor, selection.format = self._cursor(span), look
            selections.append(selection)
        if selections or self.extraSelections():
            self.setExtraSelections(selections)

    def in_view(self) -> Span:
        corners = QPoint(0, 0), self.viewport().rect().bottomRight()
        start, end = (self.offsets.from_qt(self.cursorForPosition(at).position()) for at in corners)
        return start, end

    def reveal(self, place: int) -> None:
        start, end = self.in_view()
        if not start <= place <= end:
            self._filling = True
            self.setTextCursor(self._cursor((place, place)))
            self._filling = False

    def place_at(self, point: QPoint) -> int | None:
        """The character under the pointer, if there is one."""
        cursor = self.cursorForPosition(point)
        caret, place = self.cursorRect(cursor), self.offsets.from_qt(cursor.position())
        if (
            abs(caret.x() - point.x()) > caret.height()
            or not caret.top() <= point.y() <= caret.bottom()
        ):
            return None
        leftward = cursor.block().textDirection() == Qt.LayoutDirection.RightToLeft
        return place - ((point.x() < caret.x()) != leftward)

    def _cursor(self, span: Span) -> QTextCursor:
        cursor, last = QTextCursor(self.document()), self.document().characterCount() - 1
        cursor.setPosition(min(self.offsets.to_qt(span[0]), last))
        cursor.setPosition(min(self.offsets.to_qt(span[1]), last), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _edited(self) -> None:
        if self._filling:
            return
        # toPlainText would turn no-break spaces into ordinary ones. Text that an input method is
        # still composing is not in the document, so it changes nothing here.
        text = self.document().toRawText().replace("\u2029", "\n")
        if text != self.text:
            self.text, self.offsets = text, Offsets(text)
            self.typed.emit(text)
            self._cursor_moved()

    def _cursor_moved(self) -> None:
        if not self._filling:
            self.moved.emit(self.offsets.from_qt(self.textCursor().position()))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            place = self.place_at(event.pos())
            whys = (
                m.why
                for m in self.marks
                if m.why and place is not None and m.span[0] <= place < m.span[1]
            )
            QToolTip.showText(event.globalPos(), tip("\n".join(whys)), self)
            return True
        if event.type() == QEvent.Type.Leave:
            self.pointed.emit(None, False)
        return super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.pointed.emit(self.place_at(event.position().toPoint()), False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self.pointed.emit(self.place_at(event.position().toPoint()), True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.steer(event):
            super().keyPressEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """A dropped file is the window's to open."""
        return not any(
            url.isLocalFile() for url in source.urls()
        ) and super().canInsertFromMimeData(source)

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(self.textCursor().selectedText().replace("\u2029", "\n"))
        return data


def _shared(a: str, b: str) -> int:
    """How long a start two texts share. Whole blocks are compared first, which is far faster."""
    at = next((n for n in range(0, len(a), 512) if a[n : n + 512] != b[n : n + 512]), len(a))
    pairs = zip(a[at : at + 512], b[at : at + 512], strict=False)
    return at + sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
