"""What outlives the window: settings, the unfinished text, the glossary and the history."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict
from difflib import SequenceMatcher
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from crossglass.inference import CrossglassError, Decoding, Glossary, Pair, Term
from crossglass.inference.checkpoints.catalog import STYLES
from crossglass.inference.store.database import Past, Store

from .worker import Worker
from .workspace import Workspace

SAVE_AFTER = 500  # milliseconds from a change
REMEMBER_AFTER = 1500  # milliseconds in which a finished translation was left alone
_KEPT_DECODING = (
    "beam",
    "strategy",
    "top_n",
    "temperature",
    "seed",
)  # experiments start switched off


class Keeper(QObject):
    changed = Signal()

    def __init__(self, store: Store, workspace: Workspace, chores: Worker) -> None:
        super().__init__()
        self._store, self._workspace, self._chores = store, workspace, chores
        self.settings: dict[str, Any] = {}
        self._glossary = Glossary()
        self.error: Exception | None = None
        try:
            self.settings, self._glossary = store.settings(), store.glossary()
        except CrossglassError as error:
            self.error = error
        self._last: Past | None = None  # used on the chores' thread only
        self._unsaved: dict[str, Any] = {}
        self._finished: Past | None = None
        self._saving = QTimer(self, singleShot=True, interval=SAVE_AFTER)
        self._saving.timeout.connect(self._save)
        self._remembering = QTimer(self, singleShot=True, interval=REMEMBER_AFTER)
        self._remembering.timeout.connect(self._remember)
        workspace.text_changed.connect(self._save_soon)
        workspace.choice_changed.connect(self._save_soon)
        workspace.finished.connect(self._note_finished)
        workspace.text_replaced.connect(self._remember)

    @property
    def keeps_history(self) -> bool:
        return bool(self.settings.get("history", True))

    def restore(self) -> None:
        settings, workspace = self.settings, self._workspace
        workspace.library.mirror = settings.get("mirror", "")
        choice: dict[str, Any] = {"glossary": self._glossary}
        with suppress(CrossglassError, TypeError):  # a language or a model may be gone by now
            choice["pair"] = Pair.parse(settings.get("pair", "en-de"))
            choice["decoding"] = Decoding(**settings.get("decoding", {}))
            wish = settings.get("model")
            choice["wish"] = wish if wish in (None, *STYLES) else workspace.library.entry(wish).id
        workspace.choose(**choice)
        draft = settings.get("draft", "")
        workspace.set_text(draft, pair=workspace.choice.pair if draft else None)

    def set(self, **changes: Any) -> None:
        changes = {key: value for key, value in changes.items() if self.settings.get(key) != value}
        if changes:
            self.settings |= changes
            if not self.keeps_history:
                self.settings.pop("draft", None)
                changes.pop("draft", None)
            self._write(lambda: self._store.set(changes))
            self.changed.emit()

    def set_soon(self, **changes: Any) -> None:
        """For what changes many times a second, such as the window's size."""
        self._unsaved |= changes
        self._save_soon()

    def dismiss(self) -> None:
        self.error = None
        self.changed.emit()

    def change_glossary(self, terms: Iterable[Term]) -> None:
        old, new = self._workspace.choice.glossary.terms, list(terms)
        removed, known = set(old) - set(new), set(old)
        self._write(
            lambda: self._store.change_glossary(removed, [t for t in new if t not in known]),
            lambda glossary: self._workspace.choose(glossary=glossary),
        )

    def search(self, words: str, most: int, receive: Callable[[list[Past]], object]) -> None:
        self._chores.call("search", lambda: self._store.search(words, most), receive, self._fail)

    def export(self, write: Callable[[list[Past]], object]) -> None:
        self._write(lambda: write(self._store.search()))

    def forget(self, ids: list[int] | None = None) -> None:
        self._finished = None

        def work() -> None:
            self._last = None
            self._store.forget(ids)

        self._write(work)

    def close(self) -> None:
        self._save()
        self._remember()

    def _write(
        self, work: Callable[[], Any], receive: Callable[[Any], object] = lambda _: None
    ) -> None:
        self._chores.call(None, work, receive, self._fail)

    def _fail(self, error: Exception) -> None:
        self.error = error
        self.changed.emit()

    def _save_soon(self) -> None:
        if not self._saving.isActive():  # not restarted, or steady typing would never be saved
            self._saving.start()

    def _save(self) -> None:
        self._saving.stop()
        workspace, choice = self._workspace, self._workspace.choice
        decoding = {name: asdict(choice.decoding)[name] for name in _KEPT_DECODING}
        draft = {"draft": workspace.text} if self.keeps_history and not workspace.document else {}
        self.set(
            pair=str(choice.pair), model=choice.wish, decoding=decoding, **draft, **self._unsaved
        )
        self._unsaved = {}

    def _note_finished(self) -> None:
        workspace, translation = self._workspace, self._workspace.translation
        if not workspace.text.strip():
            self._remember()
        elif self.keeps_history and workspace.model and not workspace.document:
            spans = [
                [*segment.source_span, *segment.target_span] for segment in translation.segments
            ]
            self._finished = Past(
                str(workspace.choice.pair),
                workspace.model.entry.id,
                translation.source,
                translation.text,
                spans,
            )
            self._remembering.start()

    def _remember(self) -> None:
        self._remembering.stop()
        past, self._finished = self._finished, None

        def work() -> None:
            """A text that grew out of the last one replaces its entry."""
            assert past
            last = self._last
            if last and last[:4] == past[:4]:
                return
            grown = last and last.pair == past.pair and _grew(last.source, past.source)
            self._last = past._replace(
                id=self._store.remember(past._replace(id=last.id if last and grown else None))
            )

        if past:
            self._write(work)


def _grew(old: str, new: str) -> bool:
    """Whether nearly all of `old` is still there."""
    if new.startswith(old.rstrip()[:-1]):
        return True
    a, b = old.split(), new.split()
    kept = (
        sum(block.size for block in SequenceMatcher(None, a, b).get_matching_blocks())
        if len(a) < 2000
        else 0
    )
    return kept >= max(len(a) - 2, len(a) * 0.8)
