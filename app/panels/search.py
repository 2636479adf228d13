"""The paths that the search tried: kept, finished and dropped."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QScrollArea, QWidget

from crossglass.inference import Sentence

from ..state import State
from ..state.language import tr
from .drawing import label_font
from .heat import shown
from .panel import Panel, caption
from .theme import button, column, configured, row, theme

LANE = 24  # pixels


class Node(NamedTuple):
    tokens: tuple[int, ...]
    lane: int  # 0 is the path that was kept
    logprob: float


def lay_out(sentence: Sentence) -> dict[tuple[int, ...], Node]:
    """Each side branch takes the first lane below its parent's that is free for its length."""
    kept = tuple(sentence.target.ids.tolist())
    logprobs = dict(sentence.branches) | {
        kept[: n + 1]: float(p) for n, p in enumerate(sentence.choices.logprobs)
    }
    nodes = {kept[:n]: Node(kept[:n], 0, logprobs.get(kept[:n], 0)) for n in range(len(kept) + 1)}
    taken: dict[int, set[int]] = defaultdict(set)
    for tip in sorted(logprobs, key=len, reverse=True):
        if tip in nodes:
            continue
        fork = next(n for n in range(len(tip), -1, -1) if tip[:n] in nodes)
        depths, lane = set(range(fork + 1, len(tip) + 1)), nodes[tip[:fork]].lane + 1
        while taken[lane] & depths:
            lane += 1
        taken[lane] |= depths
        nodes |= {tip[:n]: Node(tip[:n], lane, logprobs.get(tip[:n], 0)) for n in depths}
    return nodes


class Tree(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.nodes: dict[tuple[int, ...], Node] = {}
        self.lit = np.zeros(0)
        self.edges = np.zeros(1)  # where each depth's column starts
        self._labels: dict[int, str] = {}

    def show_sentence(self, sentence: Sentence | None, step: int | None) -> None:
        self.nodes = (
            {k: n for k, n in lay_out(sentence).items() if len(k) <= (step or len(k))}
            if sentence
            else {}
        )
        name, metrics = (
            sentence.target.vocabulary.label if sentence else str,
            QFontMetricsF(label_font(self.font())),
        )
        self._labels = {tokens[-1]: shown(name(tokens[-1])) for tokens in self.nodes if tokens}
        widths = np.zeros(max(map(len, self.nodes), default=0) + 1)
        for tokens in filter(None, self.nodes):
            widths[len(tokens)] = max(
                widths[len(tokens)], metrics.horizontalAdvance(self._labels[tokens[-1]]) + 26
            )
        self.edges = widths.cumsum()
        self.setMinimumSize(
            int(self.edges[-1]) + 4,
            (max((n.lane for n in self.nodes.values()), default=0) + 1) * LANE + 4,
        )
        self.update()

    def _box(self, node: Node) -> QRectF:
        depth = len(node.tokens)
        left = self.edges[depth - 1] + 14 if depth else 0
        return QRectF(left, 3 + node.lane * LANE, self.edges[depth] - left, LANE - 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, seen = theme(), QRectF(event.rect()).adjusted(-120, -400, 120, 400)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(label_font(self.font()))
            for tokens, node in self.nodes.items():
                if not tokens or not seen.intersects(box := self._box(node)):
                    continue
                kept, parent = node.lane == 0, self._box(self.nodes[tokens[:-1]])
                path = QPainterPath(QPointF(parent.right(), parent.center().y()))
                path.cubicTo(
                    box.left() - 4,
                    parent.center().y(),
                    parent.right() + 4,
                    box.center().y(),
                    box.left(),
                    box.center().y(),
                )
                painter.strokePath(
                    path,
                    QPen(
                        colours.colour("accent" if kept else "muted", 1 if kept else 0.6), 1 + kept
                    ),
                )
                lit = kept and len(tokens) <= len(self.lit) and self.lit[len(tokens) - 1] > 0.3
                painter.setPen(colours.colour("accent" if kept else "line"))
                painter.setBrush(
                    colours.colour("glow", 0.5)
                    if lit
                    else colours.colour("accent", 0.3 * float(np.exp(node.logprob)))
                )
                painter.drawRoundedRect(box, 4, 4)
                painter.setPen(colours.colour("text" if kept else "muted"))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self._labels[tokens[-1]])


class SearchPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.about = tr(
            "Beam search and path verification try several continuations side by side. The top row was kept and the rest were dropped; a stronger tint is a likelier token. Click a finished alternative to use it."
        )
        self.tree, self.others, self.note = (
            Tree(),
            configured(QListWidget(), accessibleName=tr("Other translations")),
            caption(),
        )
        self._scroll = configured(QScrollArea(widgetResizable=True), accessibleName=tr("Search"))
        self._scroll.setWidget(self.tree)
        self.others.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.others.setMaximumHeight(76)
        self.others.itemClicked.connect(self._take)
        self.others.itemActivated.connect(self._take)
        self.again = button(tr("Search again"), lambda: self.inspection.resume(()), "quiet")
        self.undo = button(tr("Undo"), state.workspace.undo, "quiet")
        self.setLayout(
            column(
                (self._scroll, 1),
                row((self.note, 1), self.again, self.undo),
                self.others,
                spacing=2,
            )
        )

    def redraw(self) -> None:
        sentence = self.inspection.sentence
        self.tree.show_sentence(sentence, self.inspection.step)
        if sentence and (sentence.committed is not None or self.inspection.step):
            self._scroll.ensureVisible(int(self.tree.edges[-1]), 0)
        others = sentence.alternatives if sentence else ()
        self.others.clear()
        self.others.addItems([f"{np.exp(other.logprob):.0%}  {other.text}" for other in others])
        self.others.setVisible(bool(others))
        unrecorded = bool(sentence and (not sentence.branches or sentence.supplied))
        self.again.setVisible(unrecorded)
        self.undo.setEnabled(self.state.workspace.can_undo)
        finished = (
            tr("Other translations, with their mean chance a token")
            if others
            else tr("No other path finished")
        )
        self.note.setText(
            tr("This sentence's search was not recorded")
            if unrecorded
            else finished
            if sentence
            else ""
        )

    def relight(self) -> None:
        sentence, glow = self.inspection.sentence, self.inspection.glow
        self.tree.lit = (
            glow.over(self.inspection.sides[1], sentence.target.spans) if sentence else np.zeros(0)
        )
        if self.tree.lit.any() and self.tree.lit.argmax() < len(self.tree.edges):
            self._scroll.ensureVisible(int(self.tree.edges[self.tree.lit.argmax()]), 0, 120)
        self.tree.update()

    def _take(self, item: QListWidgetItem) -> None:
        if sentence := self.inspection.sentence:
            self.inspection.resume(sentence.alternatives[self.others.row(item)].tokens)
