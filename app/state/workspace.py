"""The text, the choices made for it, and its translation as far as it has come."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from crossglass.inference import (
    Decoding,
    Glossary,
    Job,
    Library,
    Pair,
    Segment,
    Sentence,
    Translation,
    Translator,
)
from crossglass.inference.checkpoints.catalog import STYLES, Entry
from crossglass.inference.checkpoints.library import Loaded, Progress
from crossglass.inference.checkpoints.routes import capable, route
from crossglass.inference.documents import open_document
from crossglass.inference.documents.document import Document
from crossglass.inference.errors import ModelError
from crossglass.inference.languages import Language
from crossglass.inference.pipeline import Pieces
from crossglass.inference.store.database import Past
from crossglass.inference.text.detect import detect

from .streaming import Frames, Snapshot, light, stream
from .worker import CancelledError, Worker

PAUSE = 120  # milliseconds without a keystroke, after which translating starts
NOTHING = Translation("", "", ())


@dataclass(frozen=True)
class Choice:
    """Everything but the text that a translation depends on."""

    pair: Pair
    wish: str | None = None  # a model's id or a style; None for the best installed
    precision: str | None = None
    decoding: Decoding = Decoding()  # noqa: RUF009  (it is frozen)
    glossary: Glossary = Glossary()  # noqa: RUF009


class Workspace(QObject):
    text_replaced = Signal()  # by anything but typing
    text_changed = Signal()
    choice_changed = Signal()
    translated = Signal()  # `translation`, `stale` or the progress has changed
    finished = Signal()
    problem_changed = Signal()
    models = Signal()  # the installed ones have changed

    def __init__(self, library: Library, engine: Worker, chores: Worker) -> None:
        super().__init__()
        self.library, self._engine, self._chores = library, engine, chores
        self.text, self.choice = "", Choice(Pair.of("en", "de"))
        self.document: Document | None = None
        self.refused: frozenset[str] = frozenset()
        self.translator = self.translator_for(self.choice)
        self.model: Loaded | None = None
        self.translation, self.stale = NOTHING, False
        self.done = self.total = 0
        self.seconds_left = 0.0
        self.running = self.detected = self.paused = False
        self.problem: Exception | Progress | None = None
        self._overruled = False  # the user has named the source language of this text
        self._job: Job | None = None
        self._known: dict[str, Pieces] = {}
        self._edits: list[dict[str, Pieces]] = []  # the user's own choices, newest last
        self._frames = Frames()
        self._timer = QTimer(self, singleShot=True, interval=PAUSE)
        self._timer.timeout.connect(self._text_settled)

    @property
    def waiting(self) -> bool:
        return self._timer.isActive()

    @property
    def complete(self) -> bool:
        return not self.stale and not self.running and self.done == self.total

    @property
    def can_undo(self) -> bool:
        return bool(self._edits)

    def translator_for(self, choice: Choice) -> Translator:
        def report(progress: Progress) -> None:  # a keystroke must not restart a long compile
            try:
                self._engine.send(progress)
            except CancelledError:
                if self._engine.closing:
                    raise

        return Translator(
            choice.wish,
            precision=choice.precision,
            library=self.library,
            report=report,
            avoid=self.refused,
        )

    # What the user does.

    def type_text(self, text: str) -> None:
        if text != self.text:
            self.text, self.stale = text, True
            self._overruled = self._overruled and bool(text.strip())
            self._engine.cancel("translate")
            self._timer.start()
            self.text_changed.emit()
            self.translated.emit()

    def set_text(
        self, text: str, document: Document | None = None, pair: Pair | None = None
    ) -> None:
        """Replace the whole text. Without a `pair`, its language is detected."""
        self.text, self.document, self._edits = text, document, []
        self.stale = True
        self.text_replaced.emit()
        self.text_changed.emit()
        self.choose(pair=pair or self.choice.pair)
        self._overruled = pair is not None
        self._detect()

    def choose(self, **changes: Any) -> None:
        old, new = self.choice, replace(self.choice, **changes)
        if new.pair != old.pair:
            self._edits, self._overruled, self.detected = [], True, False
            if "wish" not in changes and not capable(self.library, new.pair, new.wish):
                new = replace(new, wish=None)
        if (new.pair, new.wish) != (old.pair, old.wish):  # these experiments belong to one model
            plain = replace(
                new.decoding, bridge=1.0, mean_source=False, muted=frozenset(), prompt=None
            )
            new, self.model = replace(new, decoding=plain, precision=None), None
        if (new.wish, new.precision) != (old.wish, old.precision):
            self.translator = self.translator_for(new)
        if new != old:  # what the user typed stays; what they picked from a model's offers does not
            self._known = {}
            self._edits = [edit for edit in map(_typed, self._edits) if edit]
        self.choice, self.translation, self.stale = new, NOTHING, True
        self.choice_changed.emit()
        self.translated.emit()
        self.start()

    def set_languages(self, source: Language | None = None, target: Language | None = None) -> None:
        """Choosing the other side's language swaps the two."""
        old = self.choice.pair
        pair = Pair(source or old.source, target or old.target)
        self.choose(pair=Pair(old.target, old.source) if pair.source == pair.target else pair)

    def swap(self) -> None:
        source, target = self.choice.pair
        if self.complete and self.translation.text.strip() and not self.document:
            self.set_text(self.translation.text, pair=Pair(target, source))
        else:
            self.choose(pair=Pair(target, source))

    def open(self, path: Path, encoding: str | None = None) -> None:
        pair = self.choice.pair
        self._chores.call(
            "open",
            lambda: open_document(path, encoding, pair.source),
            lambda document: self.set_text(document.text, document),
            self.complain,
        )

    def save(self, path: Path, then: Callable[[Path], object]) -> None:
        document, translation = self.document or Document(self.text, Path("text")), self.translation

        def work() -> Path:
            document.save(translation, path)
            return path

        self._chores.call(None, work, then, self.complain)

    def recall(self, past: Past) -> None:
        """Show an entry of the history as it was. Its panels come from forcing its words."""
        pair = Pair.parse(past.pair)
        direct = [e.id for e in self.library.installed() if past.pair in e.pairs]
        self.choose(pair=pair, wish=past.model if past.model in direct else None)
        self.set_text(past.source, pair=pair)
        if len(self.planned()) == 1:  # a pivot's English was not kept, so it is translated again
            self.start(past)

    def amend(self, segment: Segment, result: Sentence | str, *, undoable: bool = True) -> None:
        """Give a finished segment another translation."""
        if self._job and not self.stale and self.text[slice(*segment.source_span)]:
            change = self._job.amended(segment.source_span, result)
            if undoable:
                self._edits.append(change)
            else:
                next((e for e in reversed(self._edits) if e.keys() & change), self._known).update(
                    change
                )
            self.start()

    def undo(self) -> None:
        if self._edits:
            self._edits.pop()
            self.start()

    def cancel(self) -> None:
        self._engine.cancel("translate")
        self.running = False
        self.translated.emit()

    def pause(self, paused: bool) -> None:
        """While models are compared, nothing else may run."""
        self.paused = paused
        self.start()

    def complain(self, problem: Exception | Progress | None) -> None:
        if problem is not self.problem:
            self.problem = problem
            self.problem_changed.emit()

    def avoid(self, id_: str) -> None:
        self.refused |= {id_}
        self.translator.avoid = self.refused
        if self.choice.wish == id_:
            self.choose(wish=None)

    def models_changed(self) -> None:
        wish, listed = self.choice.wish, {entry.id for entry in self.library.entries()}
        self.translator, before = self.translator_for(self.choice), self.model
        self.models.emit()
        if wish not in (None, *STYLES, *listed):
            self.choose(wish=None)
            return
        if before is None or before.entry not in self.planned()[:1]:
            self._known = {}
        self.start()

    def planned(self) -> list[Entry]:
        """The models that the choice comes to, installed or not; none if it cannot be met."""
        try:
            return [
                entry
                for entry, _ in route(
                    self.library, self.choice.pair, self.choice.wish, self.refused
                )
            ]
        except ModelError:
            return []

    def close(self) -> None:
        self._timer.stop()

    # Translating.

    def _text_settled(self) -> None:
        self.start()
        self._detect()

    def _detect(self) -> None:
        def found(language: Language) -> None:
            if not self._overruled and language != self.choice.pair.source:
                self.set_languages(source=language)
                self._overruled, self.detected = False, True
                self.choice_changed.emit()

        text = self.text
        if text.strip() and not self._overruled:
            self._chores.call("detect", lambda: detect(text), found, self.complain)

    def start(self, past: Past | None = None) -> None:
        self._timer.stop()
        self._engine.cancel("translate")
        self.running = not self.paused
        if self.paused:
            self.complain(None)
            return
        edits = {sentence: pieces for edit in self._edits for sentence, pieces in edit.items()}
        lines = bool(self.document and self.document.lines)
        text, choice, translator, known = self.text, self.choice, self.translator, dict(self._known)

        def steps() -> Iterator[Snapshot | Loaded | None]:  # on the engine's thread
            old = Job(text, choice.pair).recalled(past.text, past.spans) if past else known
            ready = {sentence: light(pieces) for sentence, pieces in old.items()} | edits
            job = Job(text, choice.pair, lines=lines, known=ready)
            yield from stream(
                job, translator, choice.decoding, choice.glossary, edits, self._frames
            )

        self._engine.submit("translate", steps(), self._receive, self._fail, patient=True)

    def _receive(self, item: Snapshot | Loaded | Progress) -> None:
        if isinstance(item, Progress):
            self.complain(item)
        elif isinstance(item, Loaded):
            self.complain(None)
            if item is not self.model:
                self.model = item
                self.choice_changed.emit()
        else:
            self._frames.arrived(item)
            self._job, self.translation, self.stale = item.job, item.translation, False
            edited = {s: self._known[s] for edit in self._edits for s in edit if s in self._known}
            self._known, self.done, self.total = item.results | edited, item.done, item.job.total
            self.seconds_left = item.pace * (self.total - self.done)
            self.running = self.done < self.total
            self.translated.emit()
            if not self.running:
                self.finished.emit()

    def _fail(self, error: Exception) -> None:
        self.running = False
        if self.stale:
            self.translation = NOTHING
        self.translated.emit()
        self.complain(error)


def _typed(edit: dict[str, Pieces]) -> dict[str, Pieces]:
    """An edit as plain words, if the user wrote them."""
    return {
        sentence: tuple((span, r if isinstance(r, str) else r.text) for span, r in pieces)
        for sentence, pieces in edit.items()
        if any(isinstance(r, str) or r.supplied for _, r in pieces)
    }
