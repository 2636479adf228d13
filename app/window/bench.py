"""The panels under the texts: three in view, and the deeper ones a tab away."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFileDialog, QSplitter, QTabWidget, QToolTip, QWidget

from ..panels.alignment import AlignmentPanel
from ..panels.attention import AttentionPanel
from ..panels.candidates import CandidatesPanel
from ..panels.diagram import DiagramPanel
from ..panels.heads import HeadsPanel
from ..panels.latency import LatencyPanel
from ..panels.meaning import MeaningPanel
from ..panels.panel import Panel
from ..panels.scrubber import Scrubber
from ..panels.search import SearchPanel
from ..panels.theme import box, button, column, row, tip, toggle
from ..state import State
from ..state.language import tr

NARROW = 900  # pixels


class _Group(QTabWidget):
    """Tabs of panels, each made when it is first opened."""

    def __init__(self, bench: "Bench", kinds: dict[type[Panel], str]) -> None:
        super().__init__()
        self._bench, self.kinds, self._made = bench, list(kinds), dict[int, Panel]()
        for title in kinds.values():
            self.addTab(box(column(margin=0)), title)
        self.tabBar().setDrawBase(False)
        self.export = button(
            "export.svg", self._export, "quiet", tr("Export this view as a figure or as numbers")
        )
        self.help = button("help.svg", self._explain, "quiet", tr("What does this show?"))
        self.large = toggle(
            "enlarge.svg", lambda on: bench.enlarge(self if on else None), about=tr("Enlarge")
        )
        self._corner = box(
            row(self.export, self.large, self.help, spacing=0)
        )  # Qt keeps no hold of it
        self.setCornerWidget(self._corner)
        self.currentChanged.connect(lambda _: self.panel())
        self.panel()

    def panel(self) -> Panel:
        index = self.currentIndex()
        if index not in self._made:
            self._made[index] = made = self.kinds[index](self._bench.state)
            made.setContentsMargins(2, 5, 2, 0)
            self.currentWidget().layout().addWidget(made)  # type: ignore[union-attr]
            made.show()
            if opened := getattr(made, "opened", None):
                opened.connect(lambda: self._bench.open(AttentionPanel).setFocus())
        self.export.setVisible(self.kinds[index].figure is not Panel.figure)
        return self._made[index]

    def _explain(self) -> None:
        QToolTip.showText(
            self.help.mapToGlobal(QPoint(-260, 16)),
            tip(self.panel().about),
            self,
            msecShowTime=60_000,
        )

    def _export(self) -> None:
        panel = self.panel()
        if heat := panel.figure():
            kinds = "PNG (*.png);;SVG (*.svg);;PDF (*.pdf);;CSV (*.csv);;NumPy (*.npz)"
            name, kind = QFileDialog.getSaveFileName(self, tr("Export"), "attention", kinds)
            if name:
                from ..panels.figures import save_figure

                path = Path(name if Path(name).suffix else name + kind[-5:-1])
                state, ribbons = self._bench.state, panel.ribbons
                state.chores.call(
                    None,
                    lambda: save_figure(heat, path, ribbons=ribbons),
                    lambda _: None,
                    state.workspace.complain,
                )


class Bench(QWidget):
    def __init__(self, state: State, on_enlarge: Callable[[bool], object]) -> None:
        super().__init__()
        self.state, self._on_enlarge = state, on_enlarge
        self.groups = [
            _Group(
                self,
                {
                    AttentionPanel: tr("Attention"),
                    HeadsPanel: tr("Heads"),
                    DiagramPanel: tr("Model"),
                    MeaningPanel: tr("Meaning"),
                },
            ),
            _Group(
                self,
                {
                    AlignmentPanel: tr("Alignment"),
                    CandidatesPanel: tr("Candidates"),
                    SearchPanel: tr("Search"),
                    LatencyPanel: tr("Latency"),
                },
            ),
            _Group(self, {LatencyPanel: tr("Latency")}),
        ]
        self.splitter = QSplitter(
            Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=8
        )
        for group in self.groups:
            self.splitter.addWidget(box(column(group, margin=6), "card"))
        self.splitter.setSizes([5600, 4200, 2700])
        self.scrubber = Scrubber(state)
        self._enlarged: _Group | None = None
        self.setLayout(column((self.splitter, 1), self.scrubber, spacing=4))

    def open(self, kind: type[Panel]) -> Panel:
        group = next(group for group in reversed(self._roomy()) if kind in group.kinds)
        group.setCurrentIndex(group.kinds.index(kind))
        return group.panel()

    def enlarge(self, chosen: _Group | None) -> None:
        self._enlarged = chosen
        self._arrange()
        self._on_enlarge(chosen is not None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _roomy(self) -> list[_Group]:
        """The groups that there is room for."""
        return self.groups if self.width() >= NARROW else self.groups[:2]

    def _arrange(self) -> None:
        """In a narrow window, Latency gives up its card and becomes the second group's last tab."""
        roomy, second = self._roomy(), self.groups[1]
        second.setTabVisible(second.count() - 1, roomy != self.groups)
        widths = 365, 320 if roomy == self.groups else 410, 190
        for group, width in zip(self.groups, widths, strict=True):
            if card := group.parentWidget():
                card.setMinimumWidth(width)
                card.setVisible(group is self._enlarged if self._enlarged else group in roomy)
