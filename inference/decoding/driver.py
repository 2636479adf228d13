"""The one decoding loop: it runs any strategy, on any model, over a batch of sentences."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..runtime.model import Input, Model, Source
from ..runtime.run import NO_SLOTS, Feed, Options, Prediction, Run
from ..runtime.vocabulary import Role
from . import strategies
from .guesses import guess
from .settings import Decoding
from .steps import Rules, Step


class Task(NamedTuple):
    source: Source
    prefix: Sequence[Input] = ()  # forced; if it ends with an end token, nothing is searched
    no_repeat: int = 0
    only_prefix: bool = False  # stop after the prefix, whatever it ends with
    unknown: bool = False  # whether the unknown token may be written


class Search:
    """The state of one sentence's decoding."""

    def __init__(self, model: Model, task: Task, settings: Decoding, *, record: bool) -> None:
        source, self.task, self._settings, self._record = task.source, task, settings, record
        text = source.read.roles == Role.SOURCE
        room = model.architecture.positions - len(source.prompt)
        if len(source.read) > model.architecture.positions or room < max(len(task.prefix), 16):
            raise InputError("This sentence is too long for the model to take in one piece.")
        limit = min(max(int(2.5 * text.sum()), len(task.prefix)) + 12, room)
        self._rules = Rules(
            model.ends,
            model.vocabulary.controls
            - model.ends
            - {model.vocabulary.unknown if task.unknown else None},
            len(task.prefix) if task.only_prefix else limit,
            text,
            zlib.crc32(source.read.ids.tobytes()),
            task.no_repeat,
        )
        self._source = source.read.ids[text].tolist()
        self._guess: list[int] = []
        self.running: list[Step] = []  # best first
        self.finished: list[Step] = []  # best first; empty until the search is over
        self.tried: dict[tuple[int, ...], Step] = {}  # every hypothesis, if they are recorded
        self.encoder_attention: np.ndarray | None = None
        self.encode_seconds = self.seconds = 0.0
        self.batch = 1

    @property
    def best(self) -> Step:
        return (self.finished or self.running)[0]

    @property
    def committed(self) -> int:
        """How many of the best hypothesis's tokens can no longer change."""
        if self.finished:
            return len(self.best.tokens)
        columns = zip(*(step.tokens for step in self.running), strict=False)
        return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))

    def opening(self, cached: int) -> Feed:
        """The rest of the prompt and the forced tokens, all in one step."""
        prefix = list(self.task.prefix)
        forced = [token[0][0] if isinstance(token, tuple) else token for token in prefix]
        if forced and (forced[-1] in self._rules.ends or len(forced) >= self._rules.limit):
            prefix.pop()  # nothing follows the last token, so it is never an input
        inputs = [*self.task.source.prompt.ids[cached:].tolist(), *prefix]
        return Feed(np.arange(cached), inputs, len(prefix) + 1, forced)

    def open(self, predictions: Sequence[Prediction]) -> None:
        step = Step()
        for forced, prediction in zip(self.task.prefix, predictions, strict=False):
            token, mix = (forced[0][0], forced) if isinstance(forced, tuple) else (forced, None)
            logprob = prediction.logprobs[prediction.ids.index(token)]
            step = self._rules.extend(step, prediction, token, logprob, mix)
        self._strategy = strategies.start(step, self._rules, self._settings)
        self._send(None)
        if not self.finished:
            self._send({step: predictions[-1]})

    def feeds(self, *, alone: bool) -> list[Feed]:
        """A greedy search that has the step to itself also feeds a guess at its next tokens."""
        live = [step for step in self.running if not step.ended]
        if self._settings.cache:
            if alone and self._settings.greedy:
                written = live[0].tokens
                self._guess = guess(self._source, written)[: self._rules.limit - len(written) - 1]
            return [
                Feed(step.prediction.slots, (step.input, *self._guess), 1 + len(self._guess))
                for step in live
                if step.prediction
            ]
        prompt = self.task.source.prompt.ids.tolist()
        after = np.arange(len(prompt))  # the slots that the first feed is about to take
        chains = [Feed(after, [link.input for link in step.chain()]) for step in live]
        return [Feed(NO_SLOTS, prompt, 0), *chains]

    def advance(self, predictions: Sequence[Prediction]) -> int:
        """Gives how many of the last inputs were wrong guesses."""
        live = [step for step in self.running if not step.ended]
        if not self._guess:
            self._send(dict(zip(live, predictions, strict=True)))
            return 0
        step, right = live[0], 0
        for guessed, prediction in zip(self._guess, predictions, strict=False):
            step = self._rules.best(step, prediction)
            if step.ended or step.input != guessed:
                break
            right += 1
        clocks = np.linspace(self.seconds, predictions[0].clock, right + 2)[1:]  # equal shares
        for prediction, clock in zip(predictions, clocks.tolist(), strict=False):
            self._send({self.running[0]: prediction._replace(clock=clock)})
        return len(self._guess) - right

    def _send(self, predictions: Mapping[Step, Prediction] | None) -> None:
        try:
            self.running = self._strategy.send(predictions)  # type: ignore[arg-type]
        except StopIteration as stop:
            self.finished, self.running = stop.value, []
        if self._record:
            self.tried |= {step.tokens: step for step in self.running + self.finished}


def decode(
    model: Model,
    tasks: Sequence[Task],
    settings: Decoding,
    watch: Sequence[int] = (),
    *,
    attention: bool = False,
    bulk: bool = False,
) -> Iterator[list[Search]]:
    """Yield every task's search after each step. To cancel, stop iterating."""
    settings.check(model.architecture)
    searches = [Search(model, task, settings, record=attention) for task in tasks]
    top = max(10, settings.width + 2)
    prune = settings.strategy == "beam" and not settings.greedy
    options = Options(
        top, watch, attention, settings.cache, settings.bridge, settings.lesions, bulk, prune
    )
    run = Run(model, [task.source for task in tasks], options)
    cached = run.restore_prefix()
    opened = run.step([[search.opening(cached)] for search in searches])
    for row, (search, predictions) in enumerate(zip(searches, opened, strict=True)):
        search.open(predictions)
        search.encode_seconds, search.batch = run.encode_seconds, len(tasks)
        if run.encoder_attention is not None:
            size = len(search.task.source.read)
            search.encoder_attention = run.encoder_attention[row, :, :size, :size]
    active = searches
    while True:
        for search in active:
            search.seconds = run.clock
        yield searches
        done = {row for row, search in enumerate(active) if search.finished}
        if len(done) == len(active):
            return
        if done:
            active = [active[row] for row in run.drop(done)]
        if not settings.cache:
            run.clear()
        stepped = run.step([search.feeds(alone=len(active) == 1) for search in active])
        for search, predictions in zip(active, stepped, strict=True):
            run.forget(search.advance(predictions))


def finish(steps: Iterator[list[Search]]) -> list[Search]:
    """Run a decoding to its end."""
    *_, searches = steps
    return searches
