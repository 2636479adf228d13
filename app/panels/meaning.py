"""The encoder-only model's view: one score for the sentence, and a map of its words."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from crossglass.inference.meaning import MODEL

from ..state import State
from ..state.focus import SOURCE
from ..state.language import size_name, tr
from .drawing import label_font
from .panel import Panel
from .theme import box, button, column, label, row, theme


class MeaningPanel(Panel):
    opened = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.about = tr(
            "An encoder-only model writes nothing: it turns text into vectors, and like meanings get like vectors in any language. The score is the cosine between source and translation. The map flattens hundreds of dimensions into two, so trust only what is close."
        )
        self.score = label(kind="title")
        self.plot = pg.PlotWidget(enableMenu=False)
        for side in "left", "bottom":
            self.plot.hideAxis(side)
        self.plot.hideButtons()
        attention = button(tr("Its attention"), self._open, "quiet")
        self._body = box(column(row(self.score, None, attention), (self.plot, 1), spacing=2))
        size = size_name(state.library.megabytes_needed([state.library.entry(MODEL)]))
        self.download = button(
            tr("Download ({size})", size=size), lambda: state.installer.install([MODEL]), "primary"
        )
        offer = label(
            tr("A small encoder-only model can score how well the meaning came through."),
            "muted",
            wrap=True,
        )
        self._offer = box(column(None, offer, row(self.download, None), None, margin=16))
        self._texts: list[pg.TextItem] = []
        self.setLayout(column(self._offer, (self._body, 1)))
        state.workspace.models.connect(self._changed)

    def needs(self) -> list[str]:
        return ["meaning"]

    def redraw(self) -> None:
        meaning, colours = self.inspection.meaning, theme()
        self._offer.setVisible(not self.inspection.has_encoder)
        self._body.setVisible(self.inspection.has_encoder)
        self.plot.setBackground(colours.card)
        self.plot.clear()
        self._texts = []
        self.score.setText(tr("Meaning score: {score:.2f}", score=meaning.score) if meaning else "")
        if meaning is None:
            return
        kinds = [
            "muted" if word is None else "accent" if word.side == SOURCE else "warning"
            for _, word in meaning.words
        ]
        symbols = [{"muted": "o", "accent": "s", "warning": "t"}[kind] for kind in kinds]
        self.plot.addItem(
            pg.ScatterPlotItem(
                pos=meaning.places,
                pen=None,
                size=7,
                symbol=symbols,
                brush=[colours.colour(k) for k in kinds],
            )
        )
        span = np.ptp(meaning.places, axis=0)
        leaders: list[int] = []
        for n, ((text, _), place) in enumerate(zip(meaning.words, meaning.places, strict=True)):
            # Translations of a word land on top of it, so their labels are listed under the first.
            near = (np.abs(meaning.places - place) < span * [0.1, 0.1]).all(1)
            leaders.append(next((leader for leader in leaders if near[leader]), n))
            place, rank = meaning.places[leaders[-1]], leaders.count(leaders[-1]) - 1
            item = pg.TextItem(text, colours.colour(kinds[n]), anchor=(-0.15, 0.8 - 0.62 * rank))
            item.setFont(label_font(self.font()))
            item.setPos(*place)
            self.plot.addItem(item, ignoreBounds=True)
            self._texts.append(item)
        low = (meaning.places.min(0) - span * [0.03, 0.12]).tolist()
        high = (meaning.places.max(0) + span * [0.2, 0.12]).tolist()
        self.plot.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0)

    def relight(self) -> None:
        meaning, glow = self.inspection.meaning, self.inspection.glow
        for item, (_, word) in zip(self._texts, meaning.words if meaning else (), strict=False):
            lit = float(glow.over(word.side, np.array([word.span]))[0]) if word else 0
            item.fill = pg.mkBrush(theme().colour("glow", 0.55 * min(lit, 1)))
            item.update()

    def _open(self) -> None:
        self.inspection.look(kind="meaning", layer=None, head=None)
        self.opened.emit()
