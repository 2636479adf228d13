"""Browse, install, remove, import and export models."""

from pathlib import Path

from PySide6.QtWidgets import (
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QProgressBar,
    QTreeWidgetItem,
    QWidget,
)

from crossglass.inference.checkpoints.catalog import STYLES, Entry
from crossglass.inference.languages import LANGUAGES

from ..panels.theme import Picker, button, column, configured, label, row
from ..state import State
from ..state.language import name_of, size_name, style_name, tr
from .banner import show_progress
from .dialog import Dialog, confirm, listing

EXPORTED = "Crossglass (*.crossglass-model)"


class ModelsDialog(Dialog):
    def __init__(self, parent: QWidget, state: State) -> None:
        super().__init__(parent, tr("Models"))
        self.state, self.library, self.installer = state, state.library, state.installer
        self.shown: list[Entry] = []
        self.language = Picker(tr("Language"), lambda _: self._list())
        self.language.offer(
            [
                (tr("All languages"), None),
                *((name_of(each), code) for code, each in LANGUAGES.items()),
            ],
            None,
        )
        self.kind = Picker(tr("Style"), lambda _: self._list())
        self.kind.offer(
            [(tr("All styles"), None), *((style_name(s), s) for s in (*STYLES, "encoder"))], None
        )
        headings = (
            tr("Model"),
            tr("Style"),
            tr("Languages"),
            tr("Quality (chrF)"),
            tr("Download"),
            tr("Licence"),
        )
        self.table = listing(headings, [170, 100, 160, 170, 90])
        self.table.currentItemChanged.connect(lambda *_: self._describe())
        self.about, self.doing, self.bar = (
            label(kind="muted", wrap=True),
            label(),
            QProgressBar(textVisible=False),
        )
        self.cancel = button(tr("Cancel"), self.installer.cancel)
        self.mirror = configured(
            QLineEdit(self.library.mirror, placeholderText="https://huggingface.co"),
            accessibleName=tr("Mirror"),
        )
        self.mirror.textEdited.connect(self._set_mirror)
        self.install = button(
            tr("Install"), lambda: self.installer.install([self.entry.id]), "primary"
        )
        self.remove = button(tr("Remove…"), self._remove)
        self.export = button(tr("Export…"), self._export)
        self._imports = (
            button(tr("Import a folder…"), self._import_folder),
            button(tr("Import a file…"), self._import_file),
        )
        self.setLayout(
            column(
                row(self.language, self.kind, None, label(tr("Mirror"), "muted"), (self.mirror, 1)),
                (self.table, 1),
                self.about,
                self.problem,
                row(self.doing, (self.bar, 1), self.cancel),
                row(*self._imports, None, self.export, self.remove, self.install),
                margin=12,
            )
        )
        self.installer.changed.connect(self._describe)
        self.installer.finished.connect(self._list)
        self._list()

    @property
    def entry(self) -> Entry:
        return self.shown[max(self.table.currentIndex().row(), 0)]

    def _list(self) -> None:
        before = self.entry if self.shown else None
        self._installed, code = self.library.installed(), self.language.value

        def pairs(entry: Entry) -> list[str]:
            return [pair for pair in entry.pairs if code is None or code in pair.split("-")]

        entries = [
            e
            for e in self.library.entries()
            if self.kind.value in (None, e.style) and (pairs(e) or code is None)
        ]
        self.table.blockSignals(True)
        self.table.clear()
        self.shown = sorted(entries, key=lambda entry: entry not in self._installed)
        for entry in self.shown:
            own = pairs(entry)
            quality = ", ".join(
                f"{entry.chrf[pair]:.0f} ({pair})" for pair in own if pair in entry.chrf
            )
            size = (
                tr("installed")
                if entry in self._installed
                else size_name(self.library.megabytes_needed([entry]))
            )
            languages = ", ".join(own) if len(own) < 5 else tr("{n} pairs", n=len(own))
            QTreeWidgetItem(
                self.table,
                [
                    entry.name,
                    style_name(entry.style),
                    languages,
                    quality or tr("not measured"),
                    size,
                    entry.licence,
                ],
            )
        if item := self.table.topLevelItem(self.shown.index(before) if before in self.shown else 0):
            self.table.setCurrentItem(item)
        self.table.blockSignals(False)
        self._describe()

    def _describe(self) -> None:
        idle, entry = not self.installer.busy, self.entry if self.shown else None
        show_progress(self.installer.progress, self.doing, self.bar)
        for part in self.doing, self.cancel:
            part.setVisible(not idle)
        self.complain(self.installer.error)
        self.install.setEnabled(idle and entry is not None and entry not in self._installed)
        for action in self.remove, self.export:
            action.setEnabled(idle and entry in self._installed)
        for action in self._imports:
            action.setEnabled(idle)
        text = tr("Trained for: {purpose}", purpose=tr(entry.trained_for)) if entry else ""
        if entry and entry.repository and entry.pairs and not entry.run:
            text += "\n" + tr(
                "We have not been able to run these weights. It is tried on your computer before it is offered."
            )
        self.about.setText(text)

    def _set_mirror(self, address: str) -> None:
        self.library.mirror, self.state.workspace.refused = address.strip(), frozenset()
        self.state.keeper.set(mirror=address.strip())

    def _remove(self) -> None:
        entry = self.entry
        confirm(
            self,
            tr("Remove {name} from this computer?", name=entry.name),
            lambda: self.installer.remove(entry.id),
        )

    def _export(self) -> None:
        name, _ = QFileDialog.getSaveFileName(
            self, tr("Export"), f"{self.entry.id}.crossglass-model", EXPORTED
        )
        if name:
            self.installer.export(self.entry.id, Path(name))

    def _import_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, tr("Import"), "", EXPORTED)
        if name:
            self.installer.import_(Path(name), [])

    def _import_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, tr("Import")):
            question, usual = (
                tr("Which pairs does it translate? For example: zh-en de-en"),
                str(self.state.workspace.choice.pair),
            )
            pairs, agreed = QInputDialog.getText(self, tr("Import"), question, text=usual)
            if agreed:
                self.installer.import_(Path(name), pairs.replace(",", " ").split())
