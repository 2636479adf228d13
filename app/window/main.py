"""The window: where its parts go, and what it remembers of them."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QSplitter, QStackedWidget

from crossglass.inference import Pair
from crossglass.inference.checkpoints.catalog import Pack, packs
from crossglass.inference.documents import FORMATS

from ..panels.theme import box, column, configured, row, toggle, use_theme
from ..state import State
from ..state.language import tr
from .banner import Banner
from .bench import Bench
from .compare import ComparePage
from .dialog import Dialog
from .examples import examples
from .experiments import Experiments
from .menus import build_menus
from .text_pane import TextPane
from .texts import Texts
from .toolbar import Toolbar

TEXT_SIZE = 12  # points


class MainWindow(QMainWindow):
    def __init__(self, state: State) -> None:
        super().__init__()
        configured(self, windowTitle="Crossglass", acceptDrops=True)
        self.state, self.keeper = state, state.keeper
        self.setWindowIcon(QIcon(str(files("crossglass.assets") / "icon.svg")))
        self.dialogs: dict[type, Dialog] = {}
        self.compare = toggle(
            tr("Compare"), self.show_compare, "", tr("One text through all three styles")
        )
        self.panels = toggle(tr("Panels"), self._show_panels, about=tr("Show the model's work"))
        self.settings = toggle(
            tr("Decoding"), self._show_settings, about=tr("Decoding and experiments")
        )
        self.toolbar = Toolbar(state, self.compare, self.panels, self.settings)
        self.banner = Banner(state, self._open_pack)
        self.texts, self.bench = Texts(state), Bench(state, self._enlarge)
        self.texts.save_asked.connect(self.ask_save)
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        self.splitter.addWidget(self.texts)
        self.splitter.addWidget(self.bench)
        self.compare_page, self.experiments = ComparePage(state), Experiments(state)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.splitter)
        self.pages.addWidget(self.compare_page)
        self._side = box(column(self.experiments, margin=1), "card")
        self._side.setFixedWidth(300)
        self._side.hide()
        body = column(
            self.toolbar, self.banner, (row((self.pages, 1), self._side, spacing=8), 1), spacing=8
        )
        body.setContentsMargins(10, 4, 10, 6)
        self.setCentralWidget(box(body))
        self._splitters = {"split": self.splitter, "panel_split": self.bench.splitter}
        self._before_enlarging: list[int] = []
        build_menus(self)
        self._restore()
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def _restore(self) -> None:
        saved = self.keeper.settings
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 720)))
        self.splitter.setSizes([1700, 4300])
        self.restoreGeometry(QByteArray.fromBase64(saved.get("geometry", "").encode()))
        for key, splitter in self._splitters.items():
            splitter.restoreState(QByteArray.fromBase64(saved.get(key, "").encode()))
            splitter.splitterMoved.connect(lambda *_: self._save_layout())
        self._show_panels(saved.get("panels", True))
        self.grow_text(0)
        self.keeper.restore()
        self.focus_source()

    def _save_layout(self) -> None:
        states = {"geometry": self.saveGeometry()}
        if not self._before_enlarging and self.bench.isVisible():
            states |= {key: splitter.saveState() for key, splitter in self._splitters.items()}
        self.keeper.set_soon(
            **{key: bytes(state.toBase64().data()).decode() for key, state in states.items()}
        )

    def show_compare(self, shown: bool) -> None:
        self.compare.setChecked(shown)
        self.pages.setCurrentIndex(int(shown))
        self.toolbar.models.setVisible(not shown)
        self.panels.setEnabled(not shown)
        self.state.comparison.show(shown)
        self.focus_source()

    def focus_source(self) -> None:
        (self.compare_page.source if self.compare.isChecked() else self.texts.source).setFocus()

    def _show_panels(self, shown: bool) -> None:
        self.panels.setChecked(shown)
        self.bench.setVisible(shown)
        self.keeper.set_soon(panels=shown)

    def _show_settings(self, shown: bool) -> None:
        self._side.setVisible(shown)

    def _enlarge(self, large: bool) -> None:
        before, self._before_enlarging = (
            self._before_enlarging,
            self.splitter.sizes() if large else [],
        )
        self.splitter.setSizes([1, 10_000] if large else before)

    def _open_pack(self, pack: Pack) -> None:
        pair, workspace = Pair.parse(pack.pair), self.state.workspace
        self.keeper.set(welcomed=True)
        workspace.choose(pair=pair, wish=None)
        if not workspace.document:  # whatever was typed is one Undo away, and in the history
            workspace.set_text(examples(pair.source)[0], pair=pair)
        self.show_compare(pack == packs()[0])

    def open_dialog(self, kind: Any) -> Dialog:
        if kind not in self.dialogs:
            self.dialogs[kind] = kind(self, self.state)
        self.dialogs[kind].open()
        return self.dialogs[kind]

    def grow_text(self, by: int | None) -> None:
        size = (
            TEXT_SIZE
            if by is None
            else min(max(self.keeper.settings.get("text_size", TEXT_SIZE) + by, 8), 40)
        )
        for pane in self.findChildren(TextPane):
            pane.setStyleSheet(f"QPlainTextEdit {{ font-size: {size}pt; }}")
        self.keeper.set(text_size=size)

    def set_theme(self, name: str) -> None:
        self.keeper.set(theme=name)
        use_theme(name)

    def _follow_system(self) -> None:
        use_theme(self.keeper.settings.get("theme", ""))

    def ask_open(self) -> None:
        kinds = (
            tr("Documents")
            + f" ({' '.join(f'*{suffix}' for suffix in FORMATS)});;"
            + tr("All files")
            + " (*)"
        )
        name, _ = QFileDialog.getOpenFileName(self, tr("Open"), "", kinds)
        if name:
            self.state.workspace.open(Path(name))

    def ask_save(self) -> None:
        workspace = self.state.workspace
        if workspace.complete and workspace.translation.text:
            source = workspace.document.path if workspace.document else Path("translation.txt")
            usual = source.with_stem(f"{source.stem}.{workspace.choice.pair.target.code}")
            name, _ = QFileDialog.getSaveFileName(self, tr("Save"), str(usual), f"*{source.suffix}")
            if name:
                workspace.save(
                    Path(name),
                    lambda path: self.texts.status.setText(tr("Saved {name}", name=path.name)),
                )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.state.workspace.open(
            Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile())
        )

    def resizeEvent(self, event: Any) -> None:
        self._save_layout()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._save_layout()
        self.state.close()
