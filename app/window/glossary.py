"""The user's terms."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QFileDialog, QHeaderView, QTableView, QWidget

from crossglass.inference import CrossglassError, Glossary, Pair, Term
from crossglass.inference.store.files import write_atomically
from crossglass.inference.store.tables import glossary_csv, read_glossary

from ..panels.theme import button, column, configured, label, row
from ..state import State
from ..state.language import tr
from .dialog import Dialog

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole


class _Terms(QAbstractTableModel):
    """There is always an empty row at the end, to type a new term into."""

    def __init__(self) -> None:
        super().__init__()
        self.terms: list[Term] = []
        self.pair = ""

    def reset(self, terms: list[Term]) -> None:
        self.beginResetModel()
        self.terms = terms
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.terms) + 1

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(Term._fields)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return (tr("Term"), tr("Translation"), tr("Languages"))[section] if wanted else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.terms[index.row()][index.column()] if index.row() < len(self.terms) else ""
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if (n := index.row()) == len(self.terms):
            self.beginInsertRows(QModelIndex(), n + 1, n + 1)
            self.terms.append(Term("", "", self.pair))
            self.endInsertRows()
        self.terms[n] = self.terms[n]._replace(**{Term._fields[index.column()]: str(value).strip()})
        self.dataChanged.emit(self.index(n, 0), self.index(n, 2))
        return True


class GlossaryDialog(Dialog):
    def __init__(self, parent: QWidget, state: State) -> None:
        super().__init__(parent, tr("Glossary"))
        self.state, self.terms = state, _Terms()
        self.table = configured(
            QTableView(), alternatingRowColors=True, accessibleName=tr("Glossary")
        )
        self.table.setModel(self.terms)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        about = tr(
            "Every model uses these words exactly as written. Leave Translation empty to keep a term as it is, and Languages empty to use it for every pair."
        )
        actions = row(
            button(tr("Import…"), self._ask_file),
            button(tr("Export…"), self._export),
            button(tr("Remove selected"), self._remove),
            None,
            button(tr("Cancel"), self.reject),
            button(tr("Save"), self.accept, "primary"),
        )
        self.setLayout(
            column(
                label(about, "muted", wrap=True), (self.table, 1), self.problem, actions, margin=12
            )
        )

    def showEvent(self, event: Any) -> None:
        if not event.spontaneous():
            choice = self.state.workspace.choice
            self.terms.pair = str(choice.pair)
            self.terms.reset(list(choice.glossary.terms))
            self.complain(None)

    def accept(self) -> None:
        self.table.setCurrentIndex(QModelIndex())  # commits a cell that is being typed in
        try:
            terms = [
                t._replace(pair=t.pair and str(Pair.parse(t.pair)))
                for t in self.terms.terms
                if t.source
            ]
        except CrossglassError as error:
            self.complain(error)
            return
        self.state.keeper.change_glossary(terms)
        super().accept()

    def import_file(self, path: Path) -> None:
        pair = self.state.workspace.choice.pair

        def merge(glossary: Glossary) -> None:
            # A translation is in one language, so it is for the current pair unless the file says.
            new = [
                t._replace(pair=t.pair or (str(pair) if t.target else "")) for t in glossary.terms
            ]
            self.terms.reset(
                list({(t.source, t.pair): t for t in [*self.terms.terms, *new]}.values())
            )
            self.complain(None)

        self.state.chores.call("glossary", lambda: read_glossary(path, pair), merge, self.complain)

    def _ask_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self, tr("Import"), "", "CSV, TSV (*.csv *.tsv *.txt)"
        )
        if name:
            self.import_file(Path(name))

    def _export(self) -> None:
        name, _ = QFileDialog.getSaveFileName(self, tr("Export"), "glossary.csv", "CSV (*.csv)")
        if name:
            data = glossary_csv(Glossary.of(term for term in self.terms.terms if term.source))
            self.state.chores.call(
                None, lambda: write_atomically(Path(name), data), self.complain, self.complain
            )

    def _remove(self) -> None:
        chosen = {index.row() for index in self.table.selectionModel().selectedIndexes()}
        self.terms.reset([term for n, term in enumerate(self.terms.terms) if n not in chosen])
