"""The sentence under the cursor: what every panel draws, and the selection that they share."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from crossglass.inference import Job, Segment, Sentence
from crossglass.inference import meaning as encoder_only
from crossglass.inference.runtime.model import Input

from .focus import SOURCE, TARGET, Glow, Word, glow, legs, moved, word_at
from .worker import Worker
from .workspace import Workspace

# Fixed points for the map of meanings: the same four things in three languages.
LANDMARKS = "apple Apfel 苹果 dog Hund 狗 water Wasser 水 book Buch 书"


@dataclass(frozen=True)
class View:
    """Which numbers a heatmap shows."""

    kind: str = "cross"  # or "encoder", "decoder", "alignment", or the encoder-only "meaning"
    layer: int | None = None  # None is the mean of all
    head: int | None = None
    words: bool = True
    raw: bool = False  # show the sinks, and rescale nothing


class Meaning(NamedTuple):
    score: float
    reading: encoder_only.Reading
    words: list[tuple[str, Word | None]]  # None for a landmark
    places: np.ndarray  # [words, 2]


class Inspection(QObject):
    changed = Signal()  # the sentence, the view, or the step
    pointed = Signal()

    def __init__(self, workspace: Workspace, engine: Worker) -> None:
        super().__init__()
        self.workspace, self._engine = workspace, engine
        self.view = View()
        self.index = -1  # of the segment
        self.whole: Sentence | None = None  # with both legs, if it is a pivot
        self.leg = -1
        self.step: int | None = None  # in a replay: how many tokens have been chosen
        self.baseline: Sentence | None = None  # the same sentence with no experiment running
        self.meaning: Meaning | None = None
        self.focus: tuple[int, Word] | None = None  # a segment, and a word in it
        self.locked = False
        self._cursor = SOURCE, 0
        self._needs: dict[int, list[str]] = {}
        self._plain: Any = None  # keeps the baseline's model loaded
        self._encoder: Any = None
        workspace.translated.connect(self._follow)
        workspace.text_changed.connect(self.release)
        workspace.models.connect(self._models_changed)
        self._models_changed()

    @property
    def segment(self) -> Segment | None:
        segments = self.workspace.translation.segments
        return segments[self.index] if 0 <= self.index < len(segments) else None

    @property
    def sentence(self) -> Sentence | None:
        return self.whole and legs(self.whole)[self.leg][2]

    @property
    def sides(self) -> tuple[str, str]:
        return legs(self.whole)[self.leg][:2] if self.whole else (SOURCE, TARGET)

    @property
    def word(self) -> Word | None:
        return self.focus[1] if self.focus and self.focus[0] == self.index else None

    @property
    def glow(self) -> Glow:
        return glow(self.whole, self.word)

    @property
    def editable(self) -> bool:
        finished = self.sentence is not None and self.sentence.committed is None
        return finished and self.sentence is self.whole and not self.workspace.stale

    def look(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self.changed.emit()

    def show_leg(self, leg: int) -> None:
        self.leg, self.step = leg, None
        self.changed.emit()

    def replay(self, step: int | None) -> None:
        self.step = step
        self.changed.emit()

    def want(self, panel: object, needs: list[str]) -> None:
        """Panels in view say if they need "attention" or "meaning", which cost a run each."""
        before = self._wanted
        self._needs[id(panel)] = needs
        if self._wanted - before:
            self._fetch()

    @property
    def _wanted(self) -> set[str]:
        return {need for needs in self._needs.values() for need in needs}

    # The selection.

    def move_cursor(self, side: str, place: int) -> None:
        self._cursor = side, place
        self._follow()

    def index_at(self, side: str, place: int) -> int:
        segments = self.workspace.translation.segments
        return max(bisect(segments, place, key=lambda s: s[side == TARGET][0]) - 1, 0)  # type: ignore[index]

    def point_in_text(self, side: str, place: int | None, lock: bool = False) -> None:
        segments, focus = self.workspace.translation.segments, None
        if place is not None and segments and not self.workspace.stale:
            index = self.index_at(side, place)
            source, target, sentence = segments[index]
            word = sentence and word_at(
                sentence, side, place - (source if side == SOURCE else target)[0]
            )
            focus = (index, word) if word else None
        self._point(focus, lock)

    def point(self, word: Word | None, lock: bool = False) -> None:
        self._point(word and (self.index, word), lock)

    def _point(self, focus: tuple[int, Word] | None, lock: bool) -> None:
        if lock:  # a click on the locked word, or on none, lets go
            self.locked = focus is not None and not (self.locked and focus == self.focus)
        elif self.locked or focus == self.focus:
            return
        self.focus = focus
        self.pointed.emit()

    def move(self, along: int, across: bool = False) -> None:
        if word := self.whole and moved(self.whole, self.word, along, across=across):
            self.focus, self.locked = (self.index, word), True
            self.pointed.emit()

    def release(self) -> None:
        self._point(None, lock=True)

    # Changing the translation.

    def resume(self, prefix: Sequence[Input]) -> None:
        sentence, segment, translator = self.whole, self.segment, self.workspace.translator
        if sentence and segment and self.editable:
            self._run(
                "resume",
                lambda: translator.resume(sentence, prefix),
                lambda new: self.workspace.amend(segment, new),
            )

    # Keeping up with the translation.

    def _follow(self) -> None:
        if self.workspace.stale and self.workspace.translation.segments:
            self._engine.cancel("resume")
            return
        segments, index = self.workspace.translation.segments, self.index_at(*self._cursor)
        if segments and segments[index].sentence is None and self.workspace.running:
            index = next((n for n in range(index, -1, -1) if segments[n].sentence), index)
        sentence = segments[index].sentence if segments else None
        if index == self.index and sentence and self.whole and sentence.target is self.whole.target:
            return
        if (
            sentence is None
            and self.whole is None
            and index == self.index
            and self.workspace.running
        ):
            return
        self.index, self.whole, self.step = index, sentence, None
        self.baseline = self.meaning = None
        self.leg = self.leg if sentence and sentence.via else -1
        for lane in "attention", "baseline", "meaning", "resume", "explain":
            self._engine.cancel(lane)
        self._fetch()
        self.changed.emit()

    def _run(self, lane: str, work: Callable[[], Any], receive: Callable[[Any], object]) -> None:
        def known(item: Any) -> None:  # a first use of a precision reports as it compiles
            if isinstance(item, Sentence | Meaning):
                receive(item)

        self._engine.call(lane, work, known, self.workspace.complain)

    def _set(self, name: str) -> Callable[[Any], None]:
        def receive(value: Any) -> None:
            setattr(self, name, value)
            self.changed.emit()

        return receive

    def _fetch(self) -> None:
        sentence, workspace = self.whole, self.workspace
        if workspace.paused or workspace.model is None:
            return
        if sentence is None:
            self._explain()
        elif sentence.committed is None:
            translator = workspace.translator
            if "attention" in self._wanted and not sentence.attention:
                self._run("attention", lambda: translator.inspect(sentence), self._set("whole"))
            if self.baseline is None:
                self._compare_with_plain(sentence)
            if "meaning" in self._wanted and self.meaning is None and self.has_encoder:
                self._run("meaning", lambda: self._meaning(sentence), self._set("meaning"))

    def _explain(self) -> None:
        """Words that the user supplied, or that come from the history, have no record yet."""
        segment, workspace = self.segment, self.workspace
        if segment is None or workspace.stale or len(workspace.planned()) != 1:
            return
        source = workspace.translation.source[slice(*segment.source_span)]
        text = workspace.translation.text[slice(*segment.target_span)]
        translator, choice = workspace.translator, workspace.choice
        if text and text != source:
            self._run(
                "explain",
                lambda: translator.explain(
                    source,
                    text,
                    source=choice.pair.source.code,
                    target=choice.pair.target.code,
                    decoding=choice.decoding,
                ),
                lambda sentence: workspace.amend(segment, sentence, undoable=False),
            )

    def _compare_with_plain(self, sentence: Sentence) -> None:
        choice = self.workspace.choice
        plain = replace(choice, precision=None, decoding=choice.decoding.without_experiments())
        if plain == choice:
            self._plain = None
            return
        if self._plain is None or self._plain.model != plain.wish:
            self._plain = self.workspace.translator_for(plain)
        translator, job = self._plain, Job((sentence.via or sentence).source, plain.pair)

        def work() -> Sentence | None:
            translator.start(job, plain.decoding, plain.glossary, repair=False)
            return job.finish().segments[0].sentence

        self._run("baseline", work, self._set("baseline"))

    def _models_changed(self) -> None:
        self.has_encoder = any(
            e.id == encoder_only.MODEL for e in self.workspace.library.installed()
        )
        self._fetch()

    def _meaning(self, sentence: Sentence) -> Meaning:
        model = self._encoder = self.workspace.library.load(encoder_only.MODEL)
        source, alignment = (sentence.via or sentence).source, sentence.end_to_end()
        words: dict[str, Word | None] = dict.fromkeys(LANDMARKS.split())
        for side, text, spans in (
            (SOURCE, source, alignment.source),
            (TARGET, sentence.text, alignment.target),
        ):
            own = {
                text[a:b]: Word(side, (a, b))
                for a, b in spans.tolist()
                if len(text[a:b].encode()) > 3 or text[a] > "⺀"
            }
            longest = sorted((w for w in own if w[0].isalpha()), key=len, reverse=True)[:8]
            words |= {word: own[word] for word in longest}
        places = encoder_only.word_map(model, list(words))
        score = encoder_only.similarity(model, source, sentence.text)
        return Meaning(score, encoder_only.read(model, source), list(words.items()), places)
