"""Replay a sentence's generation, step by step."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSlider

from ..state import State
from ..state.focus import legs
from ..state.language import pair_name, tr
from .panel import Panel
from .theme import Picker, configured, label, row, toggle

PACE = 220  # milliseconds a step


class Scrubber(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.leg = Picker(tr("Which leg of the way through English"), self.inspection.show_leg)
        self.play = toggle(
            tr("Replay"), self._play, about=tr("Watch this sentence being written, token by token")
        )
        self.slider = configured(
            QSlider(Qt.Orientation.Horizontal), minimum=1, pageStep=1, accessibleName=tr("Step")
        )
        self.slider.valueChanged.connect(self._moved)
        self.text = label(kind="small")
        self.text.setFixedWidth(230)
        self._timer = QTimer(self, interval=PACE)
        self._timer.timeout.connect(lambda: self.slider.setValue(self.slider.value() + 1))
        self.setLayout(row(self.leg, self.play, (self.slider, 1), self.text))

    def redraw(self) -> None:
        sentence, whole = self.inspection.sentence, self.inspection.whole
        names = [pair_name(leg.pair) for *_, leg in legs(whole)] if whole else []
        self.leg.setVisible(len(names) > 1)
        self.leg.offer(list(zip(names, (0, -1), strict=False)), self.inspection.leg)
        total = len(sentence.target) if sentence else 1
        step = self.inspection.step or total
        self.slider.blockSignals(True)
        self.slider.setMaximum(total)
        self.slider.setValue(step)
        self.slider.blockSignals(False)
        for control in self.play, self.slider:
            control.setEnabled(sentence is not None)
        if step == total:
            self._timer.stop()
            self.play.setChecked(False)
        size = sentence.choices.cache_bytes[step - 1] / 1e6 if sentence else 0
        self.text.setText(
            tr("Step {step} of {total} · KV cache {size:.2f} MB", step=step, total=total, size=size)
            if sentence
            else ""
        )

    def _moved(self, step: int) -> None:
        self.inspection.replay(step if step < self.slider.maximum() else None)

    def _play(self, playing: bool) -> None:
        self._timer.stop()
        if playing:
            self._timer.start()
            self.inspection.replay(self.inspection.step or 1)
