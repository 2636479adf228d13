"""Sentences to try."""

import tomllib
from functools import cache, partial
from importlib.resources import files

from PySide6.QtWidgets import QMenu, QPushButton

from crossglass.inference.languages import Language

from ..panels.theme import button
from ..state.language import tr
from ..state.workspace import Workspace


@cache
def examples(language: Language) -> list[str]:
    listed = tomllib.loads(files("crossglass.assets").joinpath("examples.toml").read_text("utf-8"))
    return listed.get(language.code, [language.known])


def examples_button(workspace: Workspace) -> QPushButton:
    made = button(tr("Examples"), kind="quiet")
    menu = QMenu(made)

    def choose(text: str) -> None:
        workspace.set_text(text, pair=workspace.choice.pair)

    def fill() -> None:
        menu.clear()
        for text in examples(workspace.choice.pair.source):
            menu.addAction(text, partial(choose, text))

    menu.aboutToShow.connect(fill)
    made.setMenu(menu)
    return made
