"""One head's attention, or the mean of many."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt

from ..state import State
from ..state.inspection import Inspection, View
from ..state.language import tr
from .drawing import SINK_COLOURS, sink_name
from .heat import Heat, Layout, head_heat, kind_name, layout, reading_layout
from .heatmap import Heatmap
from .panel import Panel, caption
from .theme import Picker, column, label, row, toggle


def resolved(inspection: Inspection) -> tuple[View, dict[str, tuple[int, int]]]:
    """The view, bent to what this model has; and the layers and heads of each kind on offer."""
    sentence, model, view = inspection.sentence, inspection.workspace.model, inspection.view
    architecture = sentence.architecture if sentence else model and model.architecture
    sizes = dict(architecture.heads) if architecture else {"cross": (0, 0)}
    if inspection.has_encoder:
        sizes["meaning"] = (
            inspection.meaning.reading.attention.shape[:2] if inspection.meaning else (0, 0)
        )
    kind = view.kind if view.kind in sizes else "decoder" if "decoder" in sizes else "cross"
    layer, head = (
        n if n is not None and n < most else None
        for n, most in zip((view.layer, view.head), sizes[kind], strict=True)
    )
    return replace(view, kind=kind, layer=layer, head=head), sizes


def maps_for(inspection: Inspection, view: View) -> tuple[np.ndarray, Layout, str] | None:
    """Every head of the view's kind, how to lay them out, and whose they are."""
    sentence, meaning = inspection.sentence, inspection.meaning
    if view.kind == "meaning":
        return meaning and (
            meaning.reading.attention,
            reading_layout(meaning.reading, view),
            "minilm",
        )
    if sentence is None or view.kind not in sentence.attention:
        return None
    return (
        sentence.attention[view.kind],
        layout(sentence, view, inspection.step, inspection.sides),
        sentence.model,
    )


class KindPanel(Panel):
    """A panel that shows one kind of attention at a time."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.kind = Picker(tr("Kind of attention"), lambda kind: self.inspection.look(kind=kind))

    def needs(self) -> list[str]:
        return ["meaning" if self.inspection.view.kind == "meaning" else "attention"]


class AttentionPanel(KindPanel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.about = tr(
            "Each row is a word being read or written, and its colours show where that step looked. Hatching is the causal mask: words that did not exist yet. The bars on the right show what went to hidden sinks. Attention is evidence of what a model used, not an explanation of why."
        )
        look = self.inspection.look
        self.layer = Picker(tr("Layer"), lambda layer: look(layer=layer))
        self.head = Picker(tr("Head"), lambda head: look(head=head))
        self.tokens = toggle(
            tr("Tokens"),
            lambda on: look(words=not on),
            about=tr("Show the model's own tokens, not words"),
        )
        self.raw = toggle(
            tr("Raw"),
            lambda on: look(raw=on),
            about=tr("Show the prompt, first and end tokens too, with nothing rescaled"),
        )
        self.map, self.note, self.sinks = Heatmap(), caption(), label(kind="small")
        self.sinks.setMinimumWidth(1)
        self.map.setAccessibleName(tr("Attention"))
        self.sinks.setTextFormat(Qt.TextFormat.RichText)  # it holds only our own words
        self.map.pointed.connect(self.inspection.point)
        self.map.read.connect(self._read)
        controls = row(self.kind, self.layer, self.head, None, self.tokens, self.raw, spacing=4)
        self.setLayout(column(controls, (self.map, 1), row((self.note, 1), self.sinks), spacing=3))

    def figure(self) -> Heat | None:
        return self.map.heat

    def redraw(self) -> None:
        view, sizes = resolved(self.inspection)
        layers, heads = sizes[view.kind]
        self.kind.offer([(kind_name(kind), kind) for kind in sizes], view.kind)
        self.layer.offer(
            [(tr("All layers"), None), *((tr("Layer {n}", n=n), n) for n in range(layers))],
            view.layer,
        )
        self.head.offer(
            [(tr("All heads"), None), *((tr("Head {n}", n=n), n) for n in range(heads))], view.head
        )
        self.tokens.setChecked(not view.words)
        self.raw.setChecked(view.raw)
        found = maps_for(self.inspection, view)
        heat = found and head_heat(found[0], found[1], view, found[2])
        self.map.show_heat(
            heat,
            "" if self.inspection.sentence else tr("Where the model looks, as it writes each word"),
        )
        shares = self.map.heat.sinks.items() if self.map.heat else ()
        self.sinks.setText(
            " ".join(
                f"<font color={SINK_COLOURS[name]}>■</font> {sink_name(name)} {own.mean():.0%}"
                for name, own in shares
            )
        )
        self._read("")

    def relight(self) -> None:
        self.map.light(self.inspection.glow)

    def _read(self, reading: str) -> None:
        self.note.setText(reading or (self.map.heat.note if self.map.heat else ""))
