"""The real window, with a real model."""

import threading

import pytest
import tiny
from hub import Hub
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QInputMethodEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QInputDialog

from crossglass.app.state import crashes
from crossglass.app.window.glossary import GlossaryDialog
from crossglass.app.window.history import HistoryDialog
from crossglass.app.window.models import ModelsDialog
from crossglass.app.window.text_pane import Offsets
from crossglass.inference import Library, Pair, pipeline
from crossglass.inference.checkpoints import trial
from crossglass.inference.languages import language
from crossglass.inference.store.database import Store

GERMAN = "Ich habe das rote Buch gelesen."


def shown(window):
    return window.texts.target.toPlainText()


def retype(qtbot, window, text):
    window.texts.source.selectAll()
    qtbot.keyClicks(window.texts.source, text)


@pytest.fixture
def decoded(monkeypatch):
    """Each sentence that reaches the model, and the thread it does so on."""
    seen, real = [], pipeline.Pipeline.translate

    def spy(self, texts, depth=0):
        seen.extend((text, threading.current_thread().name) for text in texts)
        return real(self, texts, depth)

    monkeypatch.setattr(pipeline.Pipeline, "translate", spy)
    return seen


def test_typing_translates_off_the_ui_thread_and_only_what_changed(qtbot, window, settle, decoded):
    assert shown(window) == GERMAN
    window.texts.source.moveCursor(QTextCursor.MoveOperation.End)
    qtbot.keyClicks(window.texts.source, " Good evening.")
    assert not window.texts.copy.isEnabled()
    assert shown(settle(window)) == f"{GERMAN} Guten Abend."
    assert decoded == [("Good evening.", "engine")]
    assert window.state.inspection.sentence.text == "Guten Abend."
    window.texts.copy.click()
    assert QApplication.clipboard().text() == shown(window)


def test_a_stale_result_never_shows(qtbot, window, settle):
    workspace, mismatches = window.state.workspace, []
    workspace.translated.connect(
        lambda: mismatches.append(
            not workspace.stale and workspace.translation.source != workspace.text
        )
    )
    workspace.set_text(" ".join(f"The dog has {n} bones." for n in range(100)))
    qtbot.waitUntil(lambda: "Hund" in shown(window), timeout=60_000)
    retype(qtbot, window, "The cat is black.")
    assert shown(settle(window)) == "Die Katze ist schwarz."
    assert not any(mismatches)


def test_closing_in_mid_translation(qtbot, window):
    window.state.workspace.set_text(" ".join(f"The dog has {n} bones." for n in range(2000)))
    qtbot.waitUntil(lambda: "Hund" in shown(window), timeout=60_000)
    assert window.close()
    assert window.state.workspace.done < 2000
    assert "engine" not in [thread.name for thread in threading.enumerate()]


def test_half_composed_input_is_not_translated(window, settle, decoded):
    QApplication.sendEvent(window.texts.source, QInputMethodEvent("ping guo", []))
    assert shown(settle(window)) == GERMAN
    assert decoded == []


def test_typed_text_arrives_unaltered(window, settle):
    window.texts.source.selectAll()
    window.texts.source.insertPlainText("😀\xa01\u20282\n<b>3</b>")
    assert settle(window).state.workspace.translation.text == "😀\xa01\u20282\n<b>3</b>"


def test_offsets():
    offsets = Offsets("a😀b\r\nc")
    assert [offsets.to_qt(n) for n in (0, 1, 2, 3, 5, 6)] == [0, 1, 3, 4, 5, 6]
    assert [offsets.from_qt(n) for n in (0, 1, 3, 4, 5, 6)] == [0, 1, 2, 3, 5, 6]


def test_a_missing_model_is_offered_downloaded_and_used(launch, settle, tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "PASS", 0)  # the hub's model is a random one
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    hub = Hub(tiny.write("marian", tmp_path / "hub"))
    try:
        window = launch(Library(tmp_path / "empty"), mirror=hub.url, pair="de-en", draft="ein Hund")
        assert window.banner.buttons[0].text() == "Download (310 MB)"
        assert hub.requests == []
        hub.faults = [403]
        window.banner.buttons[0].click()
        assert "refuses" in settle(window).banner.text.text()
        assert "Flan-T5" in window.banner.text.text()
        window.state.workspace.set_languages(source=language("nl"))
        settle(window).banner.buttons[0].click()
        assert settle(window).state.inspection.sentence.model == "opus-mt-nl-en"
        assert window.open_dialog(ModelsDialog).table.topLevelItem(0).text(4) == "installed"
    finally:
        hub.close()


def test_a_style_with_no_model_offers_a_way_on(window, settle):
    window.toolbar.styles["hybrid"].click()
    assert "Hybrid cannot translate English to German" in settle(window).banner.text.text()
    assert shown(window) == ""
    assert window.state.workspace.text == "I have read the red book."
    window.banner.buttons[0].click()
    assert shown(settle(window)).startswith("Ich habe")


def test_swap_takes_the_translation_as_the_new_source(window, settle):
    window.toolbar.swap.click()
    assert settle(window).texts.source.toPlainText() == GERMAN
    assert window.state.workspace.choice.pair == Pair.of("de", "en")


def test_the_language_is_detected_unless_the_user_named_it(launch, settle):
    window = launch()
    workspace = window.state.workspace
    window.texts.source.insertPlainText("Wir gehen heute Abend zusammen ins Kino.")
    assert settle(window).toolbar.source.currentText() == "German (detected)"
    workspace.set_languages(source=language("en"))
    window.texts.source.insertPlainText(" Kommst du auch mit uns?")
    assert settle(window).toolbar.source.currentText() == "English"


def test_a_dropped_document_is_corrected_and_saved(window, settle, tmp_path):
    (path := tmp_path / "in.md").write_text("# The cat\n\nThe **dog** is black.\n")
    (data := QMimeData()).setUrls([QUrl.fromLocalFile(path)])
    window.dropEvent(
        QDropEvent(
            QPointF(),
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    settle(window).texts.source.moveCursor(QTextCursor.MoveOperation.End)
    window.texts.correct.click()
    dialog = window.findChild(QInputDialog)
    dialog.setTextValue("Schwarz ist der Hund.")
    dialog.accept()
    assert settle(window).state.inspection.sentence.supplied
    window.state.workspace.save(tmp_path / "out.md", lambda _: None)
    settle(window)
    assert (tmp_path / "out.md").read_text() == "# Die Katze\n\nSchwarz ist der **Hund**.\n"


def test_a_bad_file_is_reported_and_the_text_kept(window, settle, tmp_path):
    (path := tmp_path / "&amp;.docx").write_text("no")
    window.state.workspace.open(path)
    assert f"{path.name} is not an intact" in settle(window).banner.text.text()
    assert window.banner.text.textFormat() == Qt.TextFormat.PlainText
    assert shown(window) == GERMAN


def test_text_and_settings_survive_a_crash(qtbot, window, tmp_path):
    retype(qtbot, window, "Not finis")
    window.grow_text(3)
    qtbot.waitUntil(
        lambda: Store(tmp_path / "store").settings().get("draft") == "Not finis", timeout=30_000
    )
    assert Store(tmp_path / "store").settings()["text_size"] == 15


def test_history_reopens_with_its_panels(qtbot, window, settle, decoded):
    window.state.workspace.set_text("The cat is black.")
    dialog = settle(window).open_dialog(HistoryDialog)
    qtbot.keyClicks(dialog.words, "BUCH")
    settle(window)
    assert [past.text for past in dialog.found] == [GERMAN]
    decoded.clear()
    dialog.table.itemActivated.emit(dialog.table.topLevelItem(0), 0)
    assert shown(settle(window)) == GERMAN
    assert window.bench.groups[0].panel().figure().rows.labels[3] == "rote"


def test_with_history_off_no_text_is_written(qtbot, launch, settle, tmp_path):
    window = launch(history=False, model="t5-small")
    qtbot.keyClicks(window.texts.source, "The walrus sleeps.")
    assert "History is off" in settle(window).texts.about_source.text()
    window.close()
    assert not any(b"walrus" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_the_glossary_is_edited_and_applied(window, settle, tmp_path):
    (path := tmp_path / "terms.csv").write_text("book;Heft\n")
    dialog = window.open_dialog(GlossaryDialog)
    dialog.import_file(path)
    settle(window)
    dialog.terms.setData(dialog.terms.index(1, 0), "Crossglass")
    dialog.accept()
    assert "Heft" in shown(settle(window))
    assert Store(tmp_path / "store").glossary().terms == (
        ("book", "Heft", "en-de"),
        ("Crossglass", "", "en-de"),
    )


def test_the_error_log_holds_no_text():
    try:
        raise ValueError("my " + "secret")
    except ValueError as error:
        crashes.log(error)
    log = crashes.log_path().read_text()
    assert "ValueError" in log
    assert "secret" not in log


def test_compare_runs_three_styles_and_lights_a_word_in_each(launch, large_library, settle):
    window = launch(large_library, pair="de-en", draft="Ich habe ein großes Haus.")
    window.compare.click()
    page = settle(window).compare_page
    assert [column.entry.style for column in window.state.comparison.columns] == [
        "gpt",
        "t5",
        "hybrid",
    ]
    page.reference.setText("I have a big house.")
    page.source.pointed.emit(21, False)
    for column in page.columns:
        assert "house" in [column.text.text[slice(*mark.span)] for mark in column.text.marks]
        assert int(column.figures[4][0].text()) > 30
