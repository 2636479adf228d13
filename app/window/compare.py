"""The three styles side by side."""

from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from crossglass.inference.checkpoints.catalog import STYLES
from crossglass.inference.checkpoints.routes import capable
from crossglass.inference.compare import differences
from crossglass.inference.text.chrf import chrf

from ..panels.diagram import millions
from ..panels.heat import heat
from ..panels.heatmap import Heatmap
from ..panels.theme import Picker, box, column, configured, label, row, theme
from ..state import State
from ..state.focus import TARGET, word_at
from ..state.inspection import View
from ..state.language import pair_name, size_name, style_name, tr
from .examples import examples_button
from .marks import flag_marks, glow_marks
from .text_pane import Mark, TextPane
from .texts import source_pane


class _Column(QWidget):
    def __init__(self, state: State, slot: int) -> None:
        super().__init__()
        self.comparison, self.slot = state.comparison, slot
        self.style_, self.trained = label(kind="title"), label(kind="small", wrap=True)
        self.model = Picker(tr("Model"), partial(self.comparison.pick, slot))
        self.text, self.map = TextPane(tr("Translation")), Heatmap()
        self.text.document().setDocumentMargin(2)
        self.text.pointed.connect(lambda place, _: self._point(place))
        self.map.pointed.connect(lambda word, _: self.comparison.point_in(slot, word))
        names = (
            tr("first token"),
            tr("tokens/s"),
            tr("parameters"),
            tr("memory"),
            "chrF",
            tr("meaning"),
        )
        self.figures = [(label(kind="title"), label(name, "small")) for name in names]
        grid = configured(QGridLayout(), horizontalSpacing=8, verticalSpacing=0)
        for n, (value, name) in enumerate(self.figures):
            grid.addWidget(value, 0, n)
            grid.addWidget(name, 1, n)
        self._different: list[Mark] = []
        body = column(
            row(self.style_, None, self.model),
            self.trained,
            (self.text, 3),
            (self.map, 8),
            grid,
            margin=10,
            spacing=4,
        )
        self.setLayout(column(box(body, "card")))
        self.setMinimumWidth(250)

    def show_result(self, reference: str) -> None:
        comparison, workspace = self.comparison, self.comparison.workspace
        entry, result, pair = (
            comparison.entries[self.slot],
            comparison.columns[self.slot],
            workspace.choice.pair,
        )
        self.style_.setText(style_name(entry.style if entry else STYLES[self.slot]))
        installed = workspace.library.installed()
        options = [
            (e.name, e) for e in capable(workspace.library, pair) if e in installed or e == entry
        ]
        self.model.offer(options if entry else [(tr("No model"), None), *options], entry)
        self.trained.setText(
            tr("Trained for: {purpose}", purpose=tr(entry.trained_for)) if entry else ""
        )
        text = result.translation.text if result else ""
        self.text.show_text(text)
        others = [
            other.translation.text for other in comparison.columns if other and other is not result
        ]
        self._different = [
            Mark(span, theme().colour("accent", 0.18)) for span in differences(text, others)
        ]
        segment = comparison.segment(self.slot)
        message = (
            tr("Waiting its turn…")
            if workspace.text.strip() and not result and not workspace.problem
            else ""
        )
        if entry is None:
            message = tr("No model of this style translates {pair}.", pair=pair_name(pair))
        elif entry not in installed:
            message = tr("Not downloaded yet")
        self.map.show_heat(
            heat(segment.sentence, View("alignment")) if segment and segment.sentence else None,
            message,
        )
        values = [""] * len(self.figures)
        if result:
            meaning = comparison.meanings[self.slot]
            values = [
                f"{result.first_token * 1000:.0f} ms",
                f"{result.tokens_per_second:.0f}",
                millions(result.parameters),
                size_name((result.weight_bytes + result.cache_bytes) / 1e6),
                f"{chrf([text], [reference]):.0f}" if reference.strip() else "",
                "" if meaning is None else f"{meaning:.2f}",
            ]
        for (figure, name), value in zip(self.figures, values, strict=True):
            figure.setText(value)
            figure.setVisible(bool(value))
            name.setVisible(bool(value))
        self.relight()

    def relight(self) -> None:
        lit, segment, result = (
            self.comparison.glow(self.slot),
            self.comparison.segment(self.slot),
            self.comparison.columns[self.slot],
        )
        flags = (
            [mark for each in result.translation.segments for mark in flag_marks(each, TARGET)]
            if result
            else []
        )
        self.text.mark(
            [
                *self._different,
                *flags,
                *glow_marks(lit, TARGET, segment.target_span[0] if segment else 0),
            ]
        )
        self.map.light(lit)

    def _point(self, place: int | None) -> None:
        result, word = self.comparison.columns[self.slot], None
        for source, (start, end), sentence in result.translation.segments if result else ():
            if sentence and place is not None and start <= place < end:
                if sentence is not getattr(self.comparison.segment(self.slot), "sentence", None):
                    self.comparison.point_at(source[0])
                word = word_at(sentence, TARGET, place - start)
        self.comparison.point_in(self.slot, word)


class ComparePage(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.comparison = state.comparison
        self.source = source_pane(state)
        self.source.setFixedHeight(68)
        self.source.pointed.connect(lambda place, _: self.comparison.point_at(place))
        self.source.moved.connect(self.comparison.point_at)
        self.reference = configured(
            QLineEdit(
                placeholderText=tr("Paste a reference translation, to score each column by chrF")
            ),
            accessibleName=tr("Reference"),
        )
        self.reference.textChanged.connect(lambda _: self._show())
        self.columns = [_Column(state, slot) for slot in range(len(STYLES))]
        top = box(
            column(
                self.source,
                row(examples_button(state.workspace), (self.reference, 1), margin=4),
                margin=2,
                spacing=0,
            ),
            "card",
        )
        caution = tr(
            "Tinted words are in no other column. These models differ in training as well as in architecture, so a gap between them is not the architecture's alone. The cleanest comparison is the hybrid against its own GPT."
        )
        self.setLayout(
            column(
                top,
                (row(*((c, 1) for c in self.columns), spacing=8), 1),
                label(caution, "small", wrap=True),
                spacing=8,
            )
        )
        self.comparison.changed.connect(self._show)
        self.comparison.pointed.connect(self._relight)

    def _show(self) -> None:
        for each in self.columns:
            each.show_result(self.reference.text())
        self._relight()

    def _relight(self) -> None:
        word = self.comparison.word
        self.source.mark([Mark(word, theme().colour("glow", 0.5))] if word else [])
        for each in self.columns:
            each.relight()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._show()
