"""Every head at once, as thumbnails."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QImage, QPainter, QPen
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from ..state import State
from ..state.language import tr
from .attention import KindPanel, maps_for, resolved
from .drawing import LEFT, coloured, label_font, picture
from .heat import Layout, kind_name, top_of
from .panel import caption
from .theme import Picker, button, column, configured, row, theme, tip

Index = QModelIndex | QPersistentModelIndex


class Heads(QAbstractTableModel):
    """Thumbnails are made as they are first seen: a GPT has hundreds."""

    def __init__(self) -> None:
        super().__init__()
        self.maps = np.zeros((0, 0, 0, 0))
        self.order: np.ndarray = np.zeros(
            (0, 0), int
        )  # which head, counted through the layers, is in each cell
        self.scores: np.ndarray | None = None
        self.entropy = np.zeros(0)
        self.sorted = False
        self.muted: set[tuple[int, int]] = set()
        self.lit = np.zeros(0)  # by row of a thumbnail
        self.arranged: Layout | None = None
        self._pictures: dict[tuple[int, int], QImage] = {}

    def show(
        self, maps: np.ndarray, arranged: Layout | None, scores: np.ndarray | None, order: str
    ) -> None:
        resized = maps.shape[:2] != self.order.shape
        if resized:
            self.beginResetModel()
        if maps is not self.maps:
            flat = maps.reshape(maps.shape[0] * maps.shape[1], *maps.shape[2:])
            self.entropy = np.array([-(one * np.log2(one + 1e-12)).sum(1).mean() for one in flat])
        self.maps, self.arranged, self.scores, self._pictures = maps, arranged, scores, {}
        keys = {"entropy": self.entropy, "alignment": None if scores is None else -scores}.get(
            order
        )
        self.sorted = keys is not None
        self.order = (np.arange(len(self.entropy)) if keys is None else np.argsort(keys)).reshape(
            maps.shape[:2]
        )
        if resized:
            self.endResetModel()

    def head(self, index: Index) -> tuple[int, int]:
        return divmod(int(self.order[index.row(), index.column()]), self.order.shape[1])

    def thumbnail(self, head: tuple[int, int]) -> QImage:
        if head not in self._pictures and self.arranged:
            values = self.arranged.values(self.maps[head])
            self._pictures[head] = (
                picture(coloured(values, top_of(values), theme())) if values.size else QImage()
            )
        return self._pictures[head]

    def describe(self, index: Index) -> str:
        (layer, head), n = self.head(index), self.order[index.row(), index.column()]
        text = tr(
            "Layer {layer}, head {head}: entropy {bits:.1f} bits",
            layer=layer,
            head=head,
            bits=self.entropy[n],
        )
        return (
            text
            if self.scores is None
            else text + tr(", aligns {share:.0%} of probe words", share=self.scores[n])
        )

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return self.order.shape[0]

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return self.order.shape[1]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(self.describe(index))
        return self.describe(index) if role == Qt.ItemDataRole.AccessibleTextRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        return str(section) if role == Qt.ItemDataRole.DisplayRole else None


class _Thumbnail(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, colours = index.model(), theme()
        assert isinstance(model, Heads)
        head, cell = model.head(index), QRectF(option.rect).adjusted(2, 2, -2, -2)
        painter.save()
        if model.sorted:
            painter.setFont(label_font(option.font))
            painter.setPen(colours.colour("muted"))
            painter.drawText(
                QRectF(cell.left(), cell.bottom() - 11, cell.width() + 4, 13),
                LEFT,
                "{}·{}".format(*head),
            )
            cell.adjust(0, 0, 0, -11)
        painter.setOpacity(0.2 if head in model.muted else 1)
        painter.drawImage(cell, model.thumbnail(head))
        painter.setOpacity(1)
        for n in np.flatnonzero(model.lit > 0.3):
            height = cell.height() / len(model.lit)
            painter.fillRect(
                QRectF(cell.left(), cell.top() + n * height, cell.width(), height),
                colours.colour("glow", 0.4),
            )
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.setPen(QPen(colours.colour("glow" if chosen else "line"), 1 + chosen))
        painter.drawRect(cell)
        painter.restore()


class HeadsPanel(KindPanel):
    opened = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.about = tr(
            "One thumbnail for each head: layers run down, heads across. A few heads follow the source word by word, and most do something else. Low entropy means a head looks at one place. Click one to open it."
        )
        self.order = Picker(tr("Order"), lambda _: self.redraw())
        self.mute = button(
            tr("Mute"), self._mute, "quiet", tr("Silence the chosen head, or let it speak again")
        )
        self.heads, self.table, self.note = (
            Heads(),
            configured(QTableView(showGrid=False), tabKeyNavigation=False),
            caption(),
        )
        self.table.setAccessibleName(tr("Heads"))
        self.table.setModel(self.heads)
        self.table.setItemDelegate(_Thumbnail(self))
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setMinimumSectionSize(24)
        self.table.clicked.connect(self._open)
        self.table.activated.connect(self._open)
        self.table.selectionModel().currentChanged.connect(lambda _: self._describe())
        self.setLayout(
            column(
                row(self.kind, self.order, None, self.mute, spacing=4),
                (self.table, 1),
                self.note,
                spacing=3,
            )
        )

    def redraw(self) -> None:
        (view, sizes), model = resolved(self.inspection), self.state.workspace.model
        self.kind.offer([(kind_name(kind), kind) for kind in sizes], view.kind)
        found = maps_for(self.inspection, view)
        aligning = (
            found
            and model
            and found[2] == model.entry.id
            and view.kind == model.architecture.aligning
        )
        scores = np.array(model.aligner.scores) if model and aligning else None
        orders = [
            (tr("By layer"), "layer"),
            (tr("By entropy"), "entropy"),
            (tr("By alignment score"), "alignment"),
        ]
        self.order.offer(orders[: 2 + (scores is not None)], self.order.value)
        maps, arranged = found[:2] if found else (np.zeros((0, 0, 0, 0)), None)
        self.heads.show(maps, arranged, scores, self.order.value)
        muted = self.state.workspace.choice.decoding.muted
        self.heads.muted = {(layer, head) for kind, layer, head in muted if kind == view.kind}
        for header in self.table.horizontalHeader(), self.table.verticalHeader():
            header.setVisible(not self.heads.sorted)
        self._size_rows()
        if found and view.layer is not None and view.head is not None:
            at = np.argwhere(
                self.heads.order == view.layer * self.heads.order.shape[1] + view.head
            )[0]
            self.table.setCurrentIndex(self.heads.index(*at.tolist()))
        self._describe()

    def relight(self) -> None:
        arranged = self.heads.arranged
        self.heads.lit = arranged.rows.lit(self.inspection.glow) if arranged else np.zeros(0)
        self.table.viewport().update()

    def resizeEvent(self, event: Any) -> None:
        self._size_rows()

    def _size_rows(self) -> None:
        side = self.width() // max(self.heads.columnCount(), 1)
        self.table.verticalHeader().setDefaultSectionSize(
            min(max(side - 4, 24), 110) + 11 * self.heads.sorted
        )

    def _describe(self) -> None:
        index = self.table.currentIndex()
        self.mute.setEnabled(index.isValid() and self.kind.value != "meaning")
        self.note.setText(
            self.heads.describe(index) if index.isValid() else tr("Click a head to open it")
        )

    def _open(self, index: QModelIndex) -> None:
        layer, head = self.heads.head(index)
        self.inspection.look(kind=self.kind.value, layer=layer, head=head)
        self.opened.emit()

    def _mute(self) -> None:
        workspace = self.state.workspace
        decoding, head = (
            workspace.choice.decoding,
            (self.kind.value, *self.heads.head(self.table.currentIndex())),
        )
        workspace.choose(decoding=replace(decoding, muted=decoding.muted ^ {head}))
