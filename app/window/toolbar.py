"""Languages and model."""

from functools import partial

from PySide6.QtWidgets import QWidget

from crossglass.inference.checkpoints.catalog import STYLES
from crossglass.inference.checkpoints.routes import capable
from crossglass.inference.languages import LANGUAGES, Language

from ..panels.theme import Picker, box, button, row, tip, toggle
from ..state import State
from ..state.language import name_of, size_name, style_name, tr

FIRST = "en", "de", "zh", "fr"  # at the top of the lists


class Toolbar(QWidget):
    def __init__(self, state: State, *trailing: QWidget) -> None:
        super().__init__()
        self.workspace = workspace = state.workspace
        self.source = Picker(
            tr("Source language"), lambda language: workspace.set_languages(source=language)
        )
        self.target = Picker(
            tr("Target language"), lambda language: workspace.set_languages(target=language)
        )
        self.swap = button("swap.svg", workspace.swap, "quiet", tr("Swap languages"))
        self.styles = {
            style: toggle(style_name(style), partial(self._choose_style, style), "")
            for style in STYLES
        }
        abouts = (
            tr("Decoder-only"),
            tr("Encoder-decoder"),
            tr("An encoder and a GPT, joined by a bridge"),
        )
        for made, about in zip(self.styles.values(), abouts, strict=True):
            made.setToolTip(tip(about))
        self.model = Picker(tr("Model"), lambda wish: workspace.choose(wish=wish))
        for picker, letters in (self.source, 13), (self.target, 10), (self.model, 17):
            picker.setSizeAdjustPolicy(
                Picker.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            picker.setMinimumContentsLength(letters)
            picker.view().setMinimumWidth(letters * 17)
        self.models = box(row(*self.styles.values(), self.model, spacing=4))
        self.setLayout(
            row(self.source, self.swap, self.target, None, self.models, None, *trailing, spacing=4)
        )
        workspace.choice_changed.connect(self._show)
        workspace.models.connect(self._show)
        self._show()

    def _choose_style(self, style: str, _: bool) -> None:
        self.workspace.choose(wish=style)

    def _show(self) -> None:
        workspace, choice, library = self.workspace, self.workspace.choice, self.workspace.library
        languages = sorted(
            LANGUAGES.values(), key=lambda one: ((*FIRST, one.code).index(one.code), one.name)
        )

        def name(language: Language) -> str:
            found = workspace.detected and language == choice.pair.source
            return (
                tr("{language} (detected)", language=name_of(language))
                if found
                else name_of(language)
            )

        self.source.offer(
            [(name(language), language) for language in languages], choice.pair.source
        )
        self.target.offer(
            [(name_of(language), language) for language in languages], choice.pair.target
        )
        planned, installed = workspace.planned(), library.installed()
        for style, made in self.styles.items():
            made.setChecked(style == (planned[-1].style if planned else choice.wish))
        options: list[tuple[str, str | None]] = [
            (
                entry.name
                if entry in installed
                else f"{entry.name}  ↓ {size_name(library.megabytes_needed([entry]))}",
                entry.id,
            )
            for entry in capable(library, choice.pair)
        ]
        current = planned[0].id if len(planned) == 1 else choice.wish
        if len(planned) != 1:
            options.insert(
                0,
                (
                    " + ".join(entry.name for entry in dict.fromkeys(planned)) or tr("No model"),
                    choice.wish,
                ),
            )
        self.model.offer([*options, (tr("Always the best installed"), None)], current)
        if planned:
            self.model.setToolTip(
                tip(tr("Trained for: {purpose}", purpose=tr(planned[-1].trained_for)))
            )
