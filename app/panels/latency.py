"""Where the time went."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from ..state import State
from ..state.language import tr
from .drawing import label_font
from .panel import Panel, caption
from .theme import column, configured, label, theme


class LatencyPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.about = tr(
            "The source is read once: by the encoder, or in a GPT's first step, the prefill. Each later token is one more pass through the decoder. Greedy decoding guesses names and loops ahead, and tokens that share a pass show as dips. With the KV cache off, every pass repeats all the earlier ones."
        )
        self.speed, self.first = label("–", "figure"), label("–", "figure")
        self.stages, self.note = label(kind="small", wrap=True), caption()
        figures = configured(QGridLayout(), horizontalSpacing=12, verticalSpacing=0)
        for n, (value, name) in enumerate(
            [(self.speed, tr("tokens per second")), (self.first, tr("to first token"))]
        ):
            figures.addWidget(value, 0, n)
            figures.addWidget(label(name, "small"), 1, n)
        self.plot = pg.PlotWidget(enableMenu=False)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.disableAutoRange()
        self.plot.setMinimumSize(150, 70)
        self.curve, self.plain, self._mark = (
            pg.PlotCurveItem(antialias=True),
            pg.PlotCurveItem(antialias=True),
            pg.ScatterPlotItem(pen=None, size=8),
        )
        for item in self.plain, self.curve, self._mark:
            self.plot.addItem(item)
        self._painted_in: object = None
        self.setLayout(column(figures, self.stages, (self.plot, 1), self.note, spacing=3))

    def _colour(self) -> None:
        colours = self._painted_in = theme()
        self.plot.setBackground(colours.card)
        for side in "left", "bottom":
            axis = self.plot.getAxis(side)
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=label_font(self.font()), maxTickLevel=0)
        self.curve.setPen(colours.accent, width=2)
        self.plain.setPen(colours.muted, width=2, style=Qt.PenStyle.DotLine)
        self._mark.setBrush(colours.glow)

    def redraw(self) -> None:
        if self._painted_in is not theme():
            self._colour()
        sentence, baseline = self.inspection.sentence, self.inspection.baseline
        own = sentence.timings.tokens[: self.inspection.step] * 1000 if sentence else np.zeros(0)
        other = baseline.timings.tokens * 1000 if baseline else np.zeros(0)
        for curve, values in (self.curve, own), (self.plain, other):
            curve.setData(np.arange(1, len(values) + 1), values)
        tallest = float(max(own.max(initial=1), other.max(initial=1)))
        self.plot.setRange(
            xRange=(0.5, max(len(own), len(other), 5) + 0.5), yRange=(0, tallest * 1.1), padding=0
        )
        if sentence is None or sentence.supplied:
            self.curve.setData([], [])
            for text in self.speed, self.first:
                text.setText("–")
            self.stages.clear()
            self.note.setText(
                tr("These words were given, not generated")
                if sentence
                else tr("Milliseconds for each token")
            )
            return
        timings = sentence.timings
        self.speed.setText(f"{timings.tokens_per_second:.0f}")
        self.first.setText(f"{timings.first_token * 1000:.0f} ms")
        stages = [(tr("tokenise"), timings.tokenise)]
        if sentence.given.encoder:
            stages.append((tr("encode"), timings.encode))
        if len(sentence.given.prompt) > 1:
            stages.append((tr("prefill"), float(timings.tokens[0])))
        self.stages.setText(
            " · ".join(f"{name}\xa0{seconds * 1000:.1f}\xa0ms" for name, seconds in stages)
        )
        note = tr("Milliseconds for each token")
        if baseline:
            note = (
                tr("ms a token; dotted: cache on")
                if not sentence.decoding.cache
                else tr("ms a token; dotted: no experiment")
            )
        elif timings.batch > 1:
            note = tr("ms a step, shared by {n} sentences", n=timings.batch)
        self.note.setText(note)

    def relight(self) -> None:
        sentence, (steps, times) = self.inspection.sentence, self.curve.getData()
        lit = np.zeros(len(steps), bool)
        if sentence and self.inspection.word:
            lit = (
                self.inspection.glow.over(self.inspection.sides[1], sentence.target.spans)[
                    : len(steps)
                ]
                > 0.3
            )
        if lit.any() or len(self._mark.data):
            self._mark.setData(steps[lit], times[lit])
