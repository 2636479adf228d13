"""Earlier translations."""

import time
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from crossglass.inference.store.database import Past
from crossglass.inference.store.files import write_atomically
from crossglass.inference.store.tables import to_csv

from ..panels.theme import button, column, label, row
from ..state import State
from ..state.language import tr
from .dialog import Dialog, confirm, listing

SHOWN = 300


def _when(past: Past) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(past.time))


def history_csv(entries: list[Past]) -> bytes:
    rows = ((_when(past), *past[:4]) for past in entries)
    return to_csv([("time", *Past._fields[:4]), *rows])


class HistoryDialog(Dialog):
    def __init__(self, parent: QWidget, state: State) -> None:
        super().__init__(parent, tr("History"))
        self.state, self.keeper = state, state.keeper
        self.found: list[Past] = []
        self.words = QLineEdit(placeholderText=tr("Search"), clearButtonEnabled=True)
        self.words.textChanged.connect(lambda _: self._search())
        self.table = listing(
            [tr("When"), tr("Languages"), tr("Source text"), tr("Translation")], [130, 80, 320]
        )
        self.table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.table.itemActivated.connect(self._reopen)
        self.keep = QCheckBox(tr("Keep history, and my unfinished text, on this computer"))
        self.keep.clicked.connect(lambda on: self.keeper.set(history=on))
        self.note = label(kind="small")
        self.delete = button(
            tr("Erase selected"),
            lambda: self._forget([self._past(item).id for item in self.table.selectedItems()]),
        )
        self.erase = button(
            tr("Erase all…"),
            lambda: confirm(
                self,
                tr("Erase the whole history? This cannot be undone."),
                lambda: self._forget(None),
            ),
        )
        actions = row(
            self.keep,
            None,
            button(tr("Export…"), self._export),
            self.delete,
            self.erase,
            button(tr("Open"), lambda: self._reopen(self.table.currentItem()), "primary"),
        )
        self.setLayout(
            column(self.words, (self.table, 1), self.note, self.problem, actions, margin=12)
        )
        self.keeper.changed.connect(lambda: self.complain(self.keeper.error))

    def showEvent(self, event: Any) -> None:
        self.keep.setChecked(self.keeper.keeps_history)
        self._search()

    def _search(self) -> None:
        self.keeper.search(self.words.text(), SHOWN, self._show)

    def _show(self, found: list[Past]) -> None:
        self.found = found
        self.table.clear()
        for past in found:
            QTreeWidgetItem(
                self.table,
                [_when(past), past.pair, *(" ".join(text[:200].split()) for text in past[2:4])],
            )
        self.note.setText(
            tr("The newest {n} are shown. Search to find older ones.", n=SHOWN)
            if len(found) == SHOWN
            else ""
        )

    def _past(self, item: QTreeWidgetItem) -> Past:
        return self.found[self.table.indexOfTopLevelItem(item)]

    def _reopen(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.state.workspace.recall(self._past(item))
            self.accept()

    def _forget(self, ids: list[Any] | None) -> None:
        self.keeper.forget(ids)
        self._search()

    def _export(self) -> None:
        name, _ = QFileDialog.getSaveFileName(self, tr("Export"), "history.csv", "CSV (*.csv)")
        if name:
            self.keeper.export(lambda entries: write_atomically(Path(name), history_csv(entries)))
