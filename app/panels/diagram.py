"""The loaded model, block by block, as the compiler found it."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QPushButton, QScrollArea, QWidget

from crossglass.inference.runtime.model import Architecture

from ..state import State
from ..state.language import style_name, tr
from .drawing import label_font
from .panel import Panel, caption
from .theme import box, button, column, label, row, theme


def millions(count: int) -> str:
    return f"{count / 1e6:.1f}M"


class _Sublayer(QWidget):
    """A block with its norm, and the residual path that runs around it. Data flows downward."""

    def __init__(self, block: QPushButton, norm: str) -> None:
        super().__init__()
        self._block, self._norm = block, norm
        layout = column(block)
        layout.setContentsMargins(
            22, 19 if norm == "before" else 7, 2, 7 if norm == "before" else 22
        )
        self.setLayout(layout)

    def paintEvent(self, event: QPaintEvent) -> None:
        block, colours = QRectF(self._block.geometry()), theme()
        spine, middle = 9.0, block.center().x()
        joined = block.bottom() + 3
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(label_font(self.font()))
            painter.setPen(QPen(colours.colour("muted"), 1))
            painter.drawLine(QPointF(spine, 0), QPointF(spine, self.height()))
            top = 9.0 if self._norm == "before" else 3.0
            painter.drawPolyline(
                [
                    QPointF(spine, top),
                    QPointF(middle, top),
                    QPointF(middle, joined),
                    QPointF(spine, joined),
                ]
            )
            painter.setBrush(colours.colour("card"))
            painter.drawEllipse(QPointF(spine, joined - 2), 5, 5)
            painter.drawLine(QPointF(spine - 3, joined - 2), QPointF(spine + 3, joined - 2))
            painter.drawLine(QPointF(spine, joined - 5), QPointF(spine, joined + 1))
            wide = painter.fontMetrics().horizontalAdvance(tr("norm")) + 14
            left, high = (middle - wide / 2, 1) if self._norm == "before" else (1, joined + 3)
            chip = QRectF(left, high, wide, 15)
            painter.drawRoundedRect(chip, 6, 6)
            painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, tr("norm"))


class DiagramPanel(Panel):
    opened = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.about = tr(
            "Each token's vector runs down the line on the left, the residual path. Every block reads it and adds its result back. Only attention moves information between tokens. Click an attention block to see its heatmap."
        )
        self._scroll, self.note = QScrollArea(widgetResizable=True), caption()
        self._drawn: Architecture | None = None
        self.blocks: dict[str, QPushButton] = {}
        self.setLayout(column((self._scroll, 1), self.note, spacing=3))
        state.workspace.choice_changed.connect(self._changed)

    def redraw(self) -> None:
        sentence, model = self.inspection.sentence, self.state.workspace.model
        drawn = sentence.architecture if sentence else model.architecture if model else None
        if drawn is None or drawn is self._drawn:
            return
        self._drawn, self.blocks = drawn, {}
        counts, stacks = drawn.parameters, []
        feed, causal = tr("Feed-forward"), tr("Causal self-attention")
        if "encoder" in drawn.heads:
            blocks = [("attention", tr("Self-attention"), "encoder"), ("feed_forward", feed, "")]
            stacks.append(self._stack(drawn, "encoder", tr("Encoder"), "encoder", blocks))
        blocks = [
            ("attention", causal, "decoder"),
            ("cross", tr("Cross-attention"), "cross"),
            ("feed_forward", feed, ""),
        ]
        stacks.append(
            self._stack(
                drawn, "decoder", tr("Decoder") if drawn.style == "t5" else "GPT", "decoder", blocks
            )
        )
        if "bridge.cross" in counts:
            stacks.append(
                self._stack(
                    drawn, "bridge", tr("Bridge"), "cross", [(*blocks[0][:2], ""), *blocks[1:]]
                )
            )
        arrows = "→" * (len(stacks) - 1)
        if len(stacks) == 3:  # both parents feed the bridge
            stacks, arrows = [stacks[0], stacks[2], stacks[1]], "→←"
        parts = row((stacks[0], 1), spacing=2)
        for arrow, stack in zip(arrows, stacks[1:], strict=True):
            parts.addWidget(label(f"\n\n\n\n{arrow}", "muted"), 0, Qt.AlignmentFlag.AlignTop)
            parts.addWidget(stack, 1)
        self._scroll.setWidget(box(parts))
        tables = counts["embedding"] + counts.get("output", 0)
        self.note.setText(
            tr(
                "{style}: {total} parameters, {tables} of them in token tables",
                style=style_name(drawn.style),
                total=millions(drawn.size),
                tables=millions(tables),
            )
        )

    def _stack(
        self,
        drawn: Architecture,
        part: str,
        name: str,
        kind: str,
        blocks: list[tuple[str, str, str]],
    ) -> QWidget:
        layers, heads = drawn.heads[kind]
        own = sum(count for block, count in drawn.parameters.items() if block.startswith(part))
        width = tr(", {width} wide", width=drawn.widths[part]) if part in drawn.widths else ""
        parts: list[QWidget] = [
            label(f"{name} × {layers}", "title"),
            label(
                tr("{count}, {heads} heads", count=millions(own), heads=heads) + width,
                "small",
                wrap=True,
            ),
        ]
        for block, title, opens in blocks:
            if count := drawn.parameters.get(f"{part}.{block}"):
                made = button(
                    f"{title}\n{millions(count)}",
                    partial(self._open, opens) if opens else None,
                    "block" if opens else "part",
                )
                if opens:
                    self.blocks[opens] = made
                else:
                    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
                parts.append(_Sublayer(made, drawn.norm.get(part, "before")))
        return box(column(*parts, None, spacing=0))

    def _open(self, kind: str) -> None:
        self.inspection.look(kind=kind, layer=None, head=None)
        self.opened.emit()
