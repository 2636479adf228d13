"""Decoding settings, and the switches that let a learner test what is said about these models."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QPlainTextEdit,
    QScrollArea,
    QSlider,
    QSpinBox,
    QWidget,
)

from crossglass.inference import CrossglassError, Decoding, Sentence
from crossglass.inference.attempt import prompts_for
from crossglass.inference.decoding.settings import MOST_BEAMS, MOST_CANDIDATES
from crossglass.inference.text.chrf import chrf

from ..panels.theme import Picker, box, button, column, configured, label, row, tip
from ..state import State
from ..state.language import plainly, size_name, tr


class Experiments(QScrollArea):
    def __init__(self, state: State) -> None:
        super().__init__(widgetResizable=True)
        configured(self, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.workspace, self.inspection = state.workspace, state.inspection
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.strategy = Picker(tr("Strategy"), self._choose_strategy)
        self.beam = configured(QSpinBox(minimum=2, maximum=MOST_BEAMS), keyboardTracking=False)
        self.top_n = configured(QSpinBox(minimum=1), keyboardTracking=False)
        self.temperature = configured(
            QDoubleSpinBox(minimum=0.1, maximum=5, singleStep=0.1, decimals=1),
            keyboardTracking=False,
        )
        self.seed = configured(
            QSpinBox(minimum=-1, maximum=10**9),
            specialValueText=tr("random"),
            keyboardTracking=False,
        )
        self.cache, self.mean = (
            QCheckBox(tr("KV cache off")),
            QCheckBox(tr("Cut the anchor: one mean source vector")),
        )
        self.precision = Picker(
            tr("Precision"), lambda precision: self.workspace.choose(precision=precision)
        )
        self.bridge = configured(QSlider(Qt.Orientation.Horizontal), maximum=20, pageStep=5)
        self.muted = button("", lambda: self._change(muted=frozenset()), "quiet")
        self.prompt = configured(
            QPlainTextEdit(tabChangesFocus=True), accessibleName=tr("Prompt"), maximumHeight=96
        )
        self.given = configured(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True),
            accessibleName=tr("What the model was given"),
            maximumHeight=70,
        )
        self.use_prompt = button(
            tr("Use this prompt"), lambda: self._change(prompt=self.prompt.toPlainText())
        )
        self.effect, self._bridge_name = label(wrap=True), label()
        self._why_not_mean, self._why_not_bridge = (
            label(kind="small", wrap=True),
            label(kind="small", wrap=True),
        )
        self._wording = ""

        self.beam.valueChanged.connect(lambda beam: self._change(beam=beam))
        self.top_n.valueChanged.connect(lambda top_n: self._change(top_n=top_n))
        self.temperature.valueChanged.connect(lambda value: self._change(temperature=value))
        self.seed.valueChanged.connect(lambda seed: self._change(seed=None if seed < 0 else seed))
        self.cache.toggled.connect(lambda off: self._change(cache=not off))
        self.mean.toggled.connect(lambda on: self._change(mean_source=on))
        self.bridge.valueChanged.connect(lambda value: self._change(bridge=value / 20))

        self._form = form = QFormLayout(verticalSpacing=5)
        form.addRow(label(tr("Decoding"), "title"))
        form.addRow(tr("Strategy"), self.strategy)
        for name, control in (
            (tr("Beams"), self.beam),
            (tr("Top N"), self.top_n),
            (tr("Temperature"), self.temperature),
            (tr("Seed"), self.seed),
        ):
            form.addRow(name, control)
        form.addRow(
            row(label(tr("Experiments"), "title"), None, button(tr("Reset"), self._reset, "quiet"))
        )
        self._effect_box = box(column(self.effect, margin=8), "notice")
        form.addRow(self._effect_box)
        form.addRow(tr("Precision"), self.precision)
        form.addRow(self._bridge_name, self.bridge)
        for part in (
            self._why_not_bridge,
            self.cache,
            self.mean,
            self._why_not_mean,
            self.muted,
            label(tr("Prompt"), "muted"),
            self.prompt,
        ):
            form.addRow(part)
        form.addRow(row(None, self.use_prompt))
        form.addRow(label(tr("What the model was given"), "muted"))
        form.addRow(self.given)
        self.setWidget(box(column(form, None, margin=10)))
        self.workspace.choice_changed.connect(self._show)
        self.inspection.changed.connect(self._show_effect)
        self._show()

    def _change(self, **changes: Any) -> None:
        try:
            self.workspace.choose(decoding=replace(self.workspace.choice.decoding, **changes))
        except CrossglassError as error:
            self.workspace.complain(error)

    def _choose_strategy(self, name: str) -> None:
        strategy, beam = ("beam", 1) if name == "greedy" else (name, None)
        self._change(strategy=strategy, beam=beam, top_n=None, temperature=1.0, seed=None)

    def _reset(self) -> None:
        self._wording = ""
        self.workspace.choose(
            precision=None, decoding=self.workspace.choice.decoding.without_experiments()
        )

    def _reason(self, decoding: Decoding) -> str:
        """Why the loaded model cannot do that; empty if it can."""
        try:
            if self.workspace.model:
                decoding.check(self.workspace.model.architecture)
        except CrossglassError as error:
            return plainly(error)
        return ""

    def _show(self) -> None:
        choice, model = self.workspace.choice, self.workspace.model
        decoding = choice.decoding
        name = "greedy" if decoding.strategy == "beam" and decoding.beam == 1 else decoding.strategy
        names = {
            "beam": tr("Beam search"),
            "greedy": tr("Greedy"),
            "sample": tr("Top-N sampling"),
            "paths": tr("Path verification"),
            "virtual": tr("Weighted virtual token"),
        }
        self.strategy.offer([(text, key) for key, text in names.items()], name)
        self.precision.offer(
            [(tr("As installed"), None), *((p, p) for p in ("float32", "int8", "int4"))],
            choice.precision,
        )
        controls: list[QWidget] = [
            self.beam,
            self.top_n,
            self.temperature,
            self.seed,
            self.cache,
            self.mean,
            self.bridge,
        ]
        for control in controls:
            control.blockSignals(True)
        self.top_n.setMaximum(MOST_BEAMS if name == "paths" else MOST_CANDIDATES)
        self.beam.setValue(decoding.width)
        self.top_n.setValue(decoding.width)
        self.temperature.setValue(decoding.temperature)
        self.seed.setValue(-1 if decoding.seed is None else decoding.seed)
        self.cache.setChecked(not decoding.cache)
        self.mean.setChecked(decoding.mean_source)
        self.bridge.setValue(round(decoding.bridge * 20))
        for control in controls:
            control.blockSignals(False)
        for control, strategies in zip(
            controls, ["beam", "sample paths virtual", "sample virtual", "sample"], strict=False
        ):
            self._form.setRowVisible(control, name in strategies.split())
        self._bridge_name.setText(tr("Bridge {strength:.2f}", strength=decoding.bridge))
        for control, note, trial in (
            (self.mean, self._why_not_mean, Decoding(mean_source=True)),
            (self.bridge, self._why_not_bridge, Decoding(bridge=0)),
        ):
            reason = self._reason(trial)
            control.setEnabled(model is not None and not reason)
            control.setToolTip(tip(reason))
            note.setText(reason)
            self._form.setRowVisible(note, bool(reason))
        self.muted.setEnabled(bool(decoding.muted))
        self.muted.setText(
            tr("Unmute {n} heads", n=len(decoding.muted))
            if decoding.muted
            else tr("Mute heads in the Heads tab")
        )
        prompts = (
            model and prompts_for(model, choice.pair, decoding)
            if model and str(choice.pair) in model.entry.pairs
            else None
        )
        wording = (prompts.decoder or prompts.encoder or "") if prompts else ""
        if wording != self._wording:
            self._wording = wording
            self.prompt.setPlainText(wording)
        self.use_prompt.setEnabled(bool(wording))
        self._show_effect()

    def _show_effect(self) -> None:
        if not self.isVisible():
            return
        sentence, plain = self.inspection.sentence, self.inspection.baseline
        read = (
            [tokens for tokens in sentence.given if tokens and len(tokens) > 1] if sentence else []
        )
        given = "\n\n".join("".join(text for _, text in tokens.groups()).strip() for tokens in read)
        if given != self.given.toPlainText():
            self.given.setPlainText(given)
        self._form.setRowVisible(self._effect_box, bool(sentence and plain))
        if sentence and plain:
            same = sentence.text == plain.text
            change = (
                tr("The translation is the same.")
                if same
                else tr(
                    "Without: {text}\nOverlap: chrF {score:.0f}",
                    text=plain.text,
                    score=chrf([sentence.text], [plain.text]),
                )
            )
            self.effect.setText(
                f"{change}\n"
                + tr("Now: {now}\nWithout: {plain}", now=_cost(sentence), plain=_cost(plain))
            )

    def showEvent(self, event: Any) -> None:
        self._show_effect()


def _cost(sentence: Sentence) -> str:
    size = size_name(sentence.architecture.weight_bytes / 1e6)
    return tr(
        "{precision}, {size}, {speed:.0f} tokens/s",
        precision=sentence.architecture.precision,
        size=size,
        speed=sentence.timings.tokens_per_second,
    )
