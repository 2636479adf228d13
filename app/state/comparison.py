"""Three models on the same text."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from crossglass.inference import Decoding, Pair, Segment, Translator
from crossglass.inference.checkpoints.catalog import STYLES, Entry
from crossglass.inference.compare import Column, contenders, run_column
from crossglass.inference.meaning import MODEL
from crossglass.inference.records import shifted
from crossglass.inference.text.rewrite import Span

from .focus import SOURCE, Glow, Word, glow, word_at
from .worker import Worker
from .workspace import Workspace

PAUSE = 400  # milliseconds


class _Result(NamedTuple):
    slot: int
    column: Column
    meaning: float | None


class Comparison(QObject):
    changed = Signal()
    pointed = Signal()

    def __init__(self, workspace: Workspace, engine: Worker) -> None:
        super().__init__()
        self.workspace, self._engine = workspace, engine
        self.entries: list[Entry | None] = [None] * len(STYLES)
        self.columns: list[Column | None] = [None] * len(STYLES)
        self.meanings: list[float | None] = [None] * len(STYLES)
        self.place = 0  # in the source: the sentence whose heatmaps are shown
        self.word: Span | None = None  # in the source
        self._picked: dict[int, Entry] = {}
        self._translators: dict[str, Translator] = {}
        self._encoder: object = None  # keeps it loaded from one text to the next
        self._timer = QTimer(self, singleShot=True, interval=PAUSE)
        self._timer.timeout.connect(self.start)
        workspace.text_changed.connect(self._restart_soon)
        workspace.choice_changed.connect(self.start)
        workspace.models.connect(self.start)

    @property
    def waiting(self) -> bool:
        return self._timer.isActive()

    @property
    def lacking(self) -> list[Entry]:
        installed = self.workspace.library.installed()
        return [entry for entry in dict.fromkeys(self.entries) if entry and entry not in installed]

    def show(self, shown: bool) -> None:
        self.workspace.pause(shown)
        self.start()

    def pick(self, slot: int, entry: Entry) -> None:
        self._picked[slot] = entry
        self.start()

    def segment(self, slot: int) -> Segment | None:
        column = self.columns[slot]
        done = [s for s in column.translation.segments if s.sentence] if column else []
        return next(
            (s for s in reversed(done) if s.source_span[0] <= self.place), done[0] if done else None
        )

    def glow(self, slot: int) -> Glow:
        segment = self.segment(slot)
        if segment is None or self.word is None:
            return Glow()
        return glow(segment.sentence, Word(SOURCE, shifted(self.word, -segment.source_span[0])))

    def point_at(self, place: int | None) -> None:
        """At a character of the source."""
        before, word = [self.segment(slot) for slot in range(len(STYLES))], None
        self.place = self.place if place is None else place
        after = [self.segment(slot) for slot in range(len(STYLES))]
        for (start, _), _, sentence in filter(None, after) if place is not None else ():
            if found := sentence and word_at(sentence, SOURCE, self.place - start):
                word = shifted(found.span, start)
        if before != after:
            self.changed.emit()
        if word != self.word:
            self.word = word
            self.pointed.emit()

    def point_in(self, slot: int, word: Word | None) -> None:
        """At a word of one column, which stands for its strongest partner in the source."""
        segment = self.segment(slot)
        lit = glow(segment.sentence if segment else None, word)
        if segment and SOURCE in lit and len(lit[SOURCE][0]):
            spans, strengths = lit[SOURCE]
            self.point_at(segment.source_span[0] + int(spans[strengths.argmax(), 0]))
        else:
            self.point_at(None)

    def close(self) -> None:
        self._timer.stop()

    def _clear(self) -> None:
        self._engine.cancel("compare")
        self.columns, self.meanings, self.word = [None] * len(STYLES), [None] * len(STYLES), None

    def _restart_soon(self) -> None:
        if self.workspace.paused:
            self._clear()
            self._timer.start()
            self.changed.emit()

    def start(self) -> None:
        self._timer.stop()
        self._clear()
        workspace, pair = self.workspace, self.workspace.choice.pair
        if not workspace.paused:
            self._translators, self._encoder = {}, None
            return
        best = contenders(workspace.library, pair, workspace.refused)
        picked = {slot: entry for slot, entry in self._picked.items() if str(pair) in entry.pairs}
        self.entries = [picked.get(slot, best[style]) for slot, style in enumerate(STYLES)]
        ready = {n: e.id for n, e in enumerate(self.entries) if e and e not in self.lacking}
        self._translators = {
            id_: self._translators.get(id_) or Translator(id_, library=workspace.library)
            for id_ in ready.values()
        }
        self.changed.emit()
        workspace.complain(None)
        if workspace.text.strip():
            translators = {slot: self._translators[id_] for slot, id_ in ready.items()}
            steps = self._run(
                translators, workspace.text, pair, workspace.choice.decoding.without_experiments()
            )
            self._engine.submit("compare", steps, self._receive, workspace.complain)

    def _run(
        self, translators: dict[int, Translator], text: str, pair: Pair, decoding: Decoding
    ) -> Iterator[_Result | None]:
        library = self.workspace.library
        scoring = any(entry.id == MODEL for entry in library.installed())
        encoder = self._encoder = library.load(MODEL) if scoring else None
        for slot, translator in translators.items():
            for column in run_column(translator, text, pair, decoding):
                yield _Result(slot, column, column.meaning(encoder)) if column else None

    def _receive(self, result: _Result) -> None:
        self.columns[result.slot], self.meanings[result.slot] = result.column, result.meaning
        self.changed.emit()
