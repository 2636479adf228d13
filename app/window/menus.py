"""The menu bar, and with it the shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from ..state.language import tr
from .glossary import GlossaryDialog
from .history import HistoryDialog
from .models import ModelsDialog

if TYPE_CHECKING:
    from .main import MainWindow

Key = QKeySequence.StandardKey


def _add(menu: QMenu, text: str, act: Callable[[], object], *keys: str | Key) -> QAction:
    action = menu.addAction(text, lambda: act())
    action.setShortcuts(
        [
            each
            for key in keys
            for each in (
                QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)]
            )
        ]
    )
    return action


def _choices(
    menu: QMenu, title: str, options: dict[str, str], current: str, act: Callable[[str], object]
) -> None:
    own = menu.addMenu(title)
    group = QActionGroup(own)
    for value, text in options.items():
        action = group.addAction(_add(own, text, partial(act, value)))
        action.setCheckable(True)
        action.setChecked(value == current)


def build_menus(window: "MainWindow") -> None:
    workspace, keeper, bar = window.state.workspace, window.state.keeper, window.menuBar()
    menu = bar.addMenu(tr("&File"))
    _add(menu, tr("Open a document…"), window.ask_open, Key.Open)
    _add(menu, tr("Save the translation as…"), window.ask_save, Key.Save)
    _add(menu, tr("Clear"), window.texts.clear.click, "Ctrl+N")
    menu.addSeparator()
    _add(menu, tr("Quit"), window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    menu = bar.addMenu(tr("&Translation"))
    _add(menu, tr("Copy the translation"), window.texts.copy_translation, "Ctrl+Shift+C")
    _add(menu, tr("Swap languages"), workspace.swap, "Ctrl+Shift+S")
    _add(menu, tr("Correct this sentence…"), window.texts.ask_correction, "Ctrl+E")
    _add(menu, tr("Undo the last correction or choice"), workspace.undo, "Ctrl+Alt+Z")
    menu.addSeparator()
    _add(menu, tr("History…"), partial(window.open_dialog, HistoryDialog), "Ctrl+Shift+H", Key.Find)
    _add(menu, tr("Glossary…"), partial(window.open_dialog, GlossaryDialog), "Ctrl+G")
    _add(menu, tr("Models…"), partial(window.open_dialog, ModelsDialog), "Ctrl+Shift+M")

    menu = bar.addMenu(tr("&View"))
    _add(menu, tr("Go to the source text"), window.focus_source, "Ctrl+L")
    _add(menu, tr("Compare"), window.compare.click, "Ctrl+K")
    _add(menu, tr("Panels"), window.panels.click, "Ctrl+I")
    _add(menu, tr("Decoding and experiments"), window.settings.click, "Ctrl+,")
    menu.addSeparator()
    _add(menu, tr("Larger text"), partial(window.grow_text, 1), Key.ZoomIn, "Ctrl+=")
    _add(menu, tr("Smaller text"), partial(window.grow_text, -1), Key.ZoomOut)
    _add(menu, tr("Usual text size"), partial(window.grow_text, None), "Ctrl+0")
    menu.addSeparator()
    themes = {"": tr("As the system"), "light": tr("Light"), "dark": tr("Dark")}
    _choices(menu, tr("Theme"), themes, keeper.settings.get("theme", ""), window.set_theme)

    def set_language(code: str) -> None:
        keeper.set(language=code)
        QMessageBox.information(
            window, "Crossglass", "The language changes at the next start.\n下次启动时生效。"
        )

    languages = {"": tr("As the system"), "en": "English", "zh": "简体中文"}
    _choices(menu, "Language / 语言", languages, keeper.settings.get("language", ""), set_language)

    menu = bar.addMenu(tr("&Help"))
    keys = tr(
        "Point at a word to light up its counterparts, and click to lock it.\n\nIn a panel: ← and → move the selection, ↑ and ↓ cross to the other text, and Esc lets go. In the source text, hold Alt and Shift with them.\n\nOn a heatmap: the wheel, + and − zoom; 0 or a double click shows it all. Tab moves between controls."
    )
    _add(
        menu,
        tr("Mouse and keyboard"),
        lambda: QMessageBox.information(window, "Crossglass", keys),
        Key.HelpContents,
    )
    _add(menu, tr("About Crossglass"), partial(_about, window)).setMenuRole(
        QAction.MenuRole.AboutRole
    )


def _about(window: "MainWindow") -> None:
    from importlib.metadata import version

    text = tr(
        "Crossglass {version}\nAn offline translator that shows its work.\n\nApache-2.0. It uses Qt, under the LGPL.\nYour data is in {folder}",
        version=version("crossglass"),
        folder=window.state.library.folder,
    )
    QMessageBox.about(window, "Crossglass", text)
