"""What else the model might have written at each step. Click one to go that way."""

import numpy as np
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from crossglass.inference import Sentence

from ..state import State
from ..state.focus import Word
from ..state.language import tr
from .heat import shown
from .panel import Panel, caption
from .theme import button, column, configured, row, theme

SHARE = Qt.ItemDataRole.UserRole


class _Bar(QStyledItemDelegate):
    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        if (share := index.data(SHARE)) is not None:
            cell = QRectF(option.rect).adjusted(1, 3, -3, -3)
            cell.setWidth(cell.width() * share)
            painter.fillRect(cell, theme().colour("accent", 0.25))


def _table(name: str) -> QTreeWidget:
    table = configured(
        QTreeWidget(), rootIsDecorated=False, uniformRowHeights=True, accessibleName=name
    )
    table.setItemDelegate(_Bar(table))
    table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    table.header().setStretchLastSection(False)  # it would keep a width that no longer fits
    table.header().setMinimumSectionSize(30)
    return table


def _fill(
    table: QTreeWidget, headings: list[str], rows: list[list[tuple[str, float | None]]]
) -> None:
    table.blockSignals(True)
    table.clear()
    table.setColumnCount(len(headings))
    table.setHeaderLabels(headings)
    for cells in rows:
        item = QTreeWidgetItem(table, [text for text, _ in cells])
        for n, (_, share) in enumerate(cells):
            item.setData(n, SHARE, share)
    table.blockSignals(False)


def _chance(logprob: float, prefix: str = "") -> tuple[str, float]:
    chance = float(np.exp(logprob))
    return prefix + (f"{chance:.1%}" if chance >= 0.001 else "<0.1%"), chance


def _token_labels(sentence: Sentence) -> list[str]:
    """A byte fragment is labelled with the characters that it is part of."""
    return [
        shown(text) + (f" {n + 1}/{len(places)}" if len(places) > 1 else "")
        for places, text in sentence.target.groups()
        for n in range(len(places))
    ]


class CandidatesPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.about = tr(
            "At each step the model gives every token a probability. Choose a step on the left, then click another candidate: the translation carries on from there. For a hybrid, the last column shows what its GPT alone gave the same token, and so how much the bridge changed."
        )
        self.tokens, self.candidates, self.note = (
            _table(tr("Tokens")),
            _table(tr("Candidates")),
            caption(),
        )
        self.tokens.currentItemChanged.connect(self._chosen)
        self.candidates.itemClicked.connect(self._take)
        self.candidates.itemActivated.connect(self._take)
        self.undo = button(tr("Undo"), state.workspace.undo, "quiet")
        self._at = 0
        self._tables = row((self.tokens, 1), (self.candidates, 1))
        self.setLayout(column((self._tables, 1), row((self.note, 1), self.undo), spacing=0))

    def redraw(self) -> None:
        sentence, rows = self.inspection.sentence, []
        headings = [tr("Token"), tr("Chance")]
        if sentence:
            choices = sentence.choices
            labels = _token_labels(sentence)[: self.inspection.step]
            rows = [
                [(text, None), _chance(p)]
                for text, p in zip(labels, choices.logprobs, strict=False)
            ]
            if choices.unbridged_logprobs is not None:
                headings.append(tr("GPT alone"))
                for cells, logprob in zip(rows, choices.unbridged_logprobs, strict=False):
                    cells.append(_chance(logprob))
        _fill(self.tokens, headings, rows)
        self._tables.setStretch(0, len(headings))
        self._tables.setStretch(1, 2)
        self.undo.setEnabled(self.state.workspace.can_undo)
        self._select(len(rows) - 1 if self.inspection.step else min(self._at, len(rows) - 1))

    def relight(self) -> None:
        sentence, glow = self.inspection.sentence, self.inspection.glow
        if sentence and glow:
            lit = glow.over(self.inspection.sides[1], sentence.target.spans[: self.inspection.step])
            if lit.max() > lit[self._at]:
                self._select(int(lit.argmax()))

    def _select(self, at: int) -> None:
        self._at, sentence = max(at, 0), self.inspection.sentence
        if sentence is None or not (item := self.tokens.topLevelItem(self._at)):
            _fill(self.candidates, [tr("Candidate"), tr("Chance")], [])
            self.note.clear()
            return
        self.tokens.blockSignals(True)
        self.tokens.setCurrentItem(item)
        self.tokens.blockSignals(False)
        choices, name = sentence.choices, sentence.target.vocabulary.label
        ids, fed = choices.ids[self._at].tolist(), choices.inputs[self._at]
        rows: list[list[tuple[str, float | None]]] = [
            [(shown(name(id_)), None), _chance(logprob)]
            for id_, logprob in zip(ids, choices.candidate_logprobs[self._at], strict=True)
        ]
        for cells, id_ in zip(rows, ids, strict=True) if isinstance(fed, tuple) else ():
            weight = dict(fed).get(id_)  # type: ignore[arg-type]
            cells.append(("" if weight is None else f"{weight:.0%}", weight))
        _fill(
            self.candidates, [tr("Candidate"), tr("Chance"), tr("In the mix")][: len(rows[0])], rows
        )
        if (taken := int(sentence.target.ids[self._at])) in ids:
            self.candidates.setCurrentItem(self.candidates.topLevelItem(ids.index(taken)))  # type: ignore[arg-type]
        if choices.unbridged_ids is None:
            self.note.setText(tr("Click a candidate to carry on from it"))
        else:
            self.note.setText(
                tr(
                    "Its GPT alone would have written {token}",
                    token=shown(name(int(choices.unbridged_ids[self._at]))),
                )
            )

    def _chosen(self, item: QTreeWidgetItem | None) -> None:
        if item and (sentence := self.inspection.sentence):
            self._select(self.tokens.indexOfTopLevelItem(item))
            start, end = sentence.target.spans[self._at].tolist()
            self.inspection.release()
            self.inspection.point(Word(self.inspection.sides[1], (start, end)), lock=end > start)

    def _take(self, item: QTreeWidgetItem) -> None:
        if sentence := self.inspection.sentence:
            token = int(sentence.choices.ids[self._at, self.candidates.indexOfTopLevelItem(item)])
            if token != sentence.target.ids[self._at]:
                self.inspection.release()
                self.inspection.resume([*sentence.choices.inputs[: self._at], token])
