"""The source and its translation, side by side."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QInputDialog, QProgressBar, QWidget

from ..panels.panel import caption, steer
from ..panels.theme import Picker, box, button, column, configured, label, row, tip
from ..state import State
from ..state.focus import SOURCE, TARGET
from ..state.language import tr
from .examples import examples_button
from .marks import marks, span_of
from .text_pane import TextPane

ENCODINGS = (
    "utf-8",
    "utf-16",
    "windows-1252",
    "gb18030",
    "big5",
    "shift_jis",
    "euc-kr",
    "windows-1250",
    "windows-1251",
)


def source_pane(state: State) -> TextPane:
    """A pane that edits the workspace's text."""
    pane, workspace = TextPane(tr("Source text"), editable=True), state.workspace
    pane.setPlaceholderText(
        tr("Type or paste text, or drop a document here. Nothing leaves this computer.")
    )
    pane.typed.connect(workspace.type_text)

    def follow() -> None:
        if pane.isReadOnly() != bool(workspace.document):
            pane.set_editable(not workspace.document)
        pane.show_text(workspace.text)

    def replaced() -> None:
        follow()
        pane.moveCursor(
            QTextCursor.MoveOperation.Start if workspace.document else QTextCursor.MoveOperation.End
        )
        pane.moved.emit(0 if workspace.document else len(workspace.text))

    workspace.text_changed.connect(follow)
    workspace.text_replaced.connect(replaced)
    return pane


class Texts(QWidget):
    save_asked = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.workspace, self.inspection = state, state.workspace, state.inspection
        self.source, self.target = source_pane(state), TextPane(tr("Translation"))
        self.target.setPlaceholderText(tr("Translation"))
        self.panes = {SOURCE: self.source, TARGET: self.target}
        for side, pane in self.panes.items():
            pane.pointed.connect(partial(self.inspection.point_in_text, side))
            pane.moved.connect(partial(self._moved, side))
            pane.scrolled.connect(self._mark)
            pane.steer = partial(self._steer, pane)

        self.examples = examples_button(self.workspace)
        self.clear = button(tr("Clear"), lambda: self.workspace.set_text(""), "quiet")
        self.about_source, self.status, self.flags = (
            caption(),
            caption(),
            button("", self._next_flag, "flag"),
        )
        self.encoding = Picker(tr("The file's encoding"), self._reopen)
        self.progress = configured(QProgressBar(textVisible=False), maximumWidth=120)
        self.stop = button("", self._stop_or_resume, "quiet")
        self.correct = button(
            tr("Correct…"),
            self.ask_correction,
            "quiet",
            tr("Give this sentence your own translation, and inspect that"),
        )
        self.save = button(tr("Save as…"), self.save_asked.emit, "primary")
        self.copy = button(tr("Copy"), self.copy_translation, "quiet")
        feet = (
            row(self.examples, self.encoding, (self.about_source, 1), self.clear, margin=4),
            row(
                label(),
                self.progress,
                (self.status, 1),
                self.flags,
                self.stop,
                self.correct,
                self.copy,
                self.save,
                margin=4,
            ),
        )
        cards = [
            (box(column((pane, 1), foot, margin=2, spacing=0), "card"), 1)
            for pane, foot in zip(self.panes.values(), feet, strict=True)
        ]
        self.setLayout(row(*cards, spacing=8))
        for signal in (
            self.workspace.translated,
            self.workspace.choice_changed,
            state.keeper.changed,
        ):
            signal.connect(self._show)
        self.inspection.changed.connect(self._mark)
        self.inspection.pointed.connect(self._mark)
        self._show()

    def copy_translation(self) -> None:
        if self.workspace.complete:
            QApplication.clipboard().setText(self.workspace.translation.text)
            self.status.setText(tr("Copied"))

    def ask_correction(self) -> None:
        segment, translation = self.inspection.segment, self.workspace.translation
        if segment is None or not self.correct.isEnabled():
            return
        dialog = configured(QInputDialog(self), windowTitle=tr("Your own translation"))
        dialog.setLabelText(tip(translation.source[slice(*segment.source_span)]))
        for prompt in dialog.findChildren(type(self.status)):
            prompt.setWordWrap(True)
        dialog.setTextValue(translation.text[slice(*segment.target_span)])
        dialog.resize(720, 140)
        dialog.textValueSelected.connect(
            lambda text: self.workspace.amend(segment, " ".join(text.splitlines()).strip())
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _show(self) -> None:
        workspace, document = self.workspace, self.workspace.document
        self.target.show_text(workspace.translation.text)
        self.examples.setVisible(not document)
        self.encoding.setVisible(bool(document and document.encoding))
        if document and document.encoding:
            names = dict.fromkeys([document.encoding, *ENCODINGS])
            self.encoding.offer([(name, name) for name in names], document.encoding)
        history = (
            tr("History is on, and stays on this computer")
            if self.state.keeper.keeps_history
            else tr("History is off")
        )
        self.about_source.setText(document.path.name if document else history)
        self.clear.setText(tr("Close") if document else tr("Clear"))

        long = (
            workspace.done < workspace.total > 6 and not workspace.stale and not workspace.problem
        )
        self.progress.setVisible(long)
        self.progress.setRange(0, max(workspace.total, 1))
        self.progress.setValue(workspace.done)
        self.stop.setVisible(long)
        self.stop.setText(tr("Cancel") if workspace.running else tr("Resume"))
        self.save.setVisible(bool(document))
        for action in self.copy, self.save:
            action.setEnabled(workspace.complete and bool(workspace.translation.text))
        faults = len(workspace.translation.flags) if workspace.complete else 0
        self.flags.setVisible(faults > 0)
        self.flags.setText(tr("{n} to check", n=faults))
        self._mark()

    def _status(self) -> str:
        workspace, sentence = self.workspace, self.inspection.whole
        if self.progress.isVisible():
            left = (
                tr(", about {seconds:.0f} s left", seconds=workspace.seconds_left)
                if workspace.running and workspace.seconds_left
                else ""
            )
            return (
                tr("{done} of {total} sentences", done=workspace.done, total=workspace.total) + left
            )
        if sentence is None or workspace.stale:
            return tr("Loading the model…") if workspace.running and workspace.model is None else ""
        if flags := sentence.all_flags():
            return tr(flags[0].reason)
        if sentence.via:
            return tr("By way of English: {text}", text=sentence.source)
        return tr("Decoded again, to repair a fault") if sentence.repaired else ""

    def _mark(self) -> None:
        for side, pane in self.panes.items():
            pane.mark(marks(self.inspection, side, pane.in_view()))
        segment = self.inspection.segment
        done = segment is not None and segment.target_span[0] < segment.target_span[1]
        drafting = self.inspection.whole is not None and self.inspection.whole.committed is not None
        self.correct.setEnabled(done and not drafting and not self.workspace.stale)
        self.status.setText(self._status())

    def _moved(self, side: str, place: int) -> None:
        self.inspection.move_cursor(side, place)
        other = TARGET if side == SOURCE else SOURCE
        if (segment := self.inspection.segment) and not self.workspace.stale:
            self.panes[other].reveal(span_of(segment, other)[0])

    def _steer(self, pane: TextPane, event: QKeyEvent) -> bool:
        """Where the text is edited, the arrow keys are the cursor's, unless Alt and Shift are held."""
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        asked = modifiers == Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ShiftModifier
        free = pane.isReadOnly() and self.inspection.locked and not modifiers
        return (asked or free or event.key() == Qt.Key.Key_Escape) and steer(self.inspection, event)

    def _next_flag(self) -> None:
        segments, here = self.workspace.translation.segments, self.inspection.index
        flagged = [n for n, s in enumerate(segments) if s.sentence and s.sentence.all_flags()]
        place = segments[next((n for n in flagged if n > here), flagged[0])].source_span[0]
        self.source.reveal(place)
        self._moved(SOURCE, place)

    def _stop_or_resume(self) -> None:
        if self.workspace.running:
            self.workspace.cancel()
        else:
            self.workspace.start()

    def _reopen(self, encoding: str) -> None:
        if self.workspace.document:
            self.workspace.open(self.workspace.document.path, encoding)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._mark()
