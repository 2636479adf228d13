"""A hypothesis is a chain of immutable steps. `Rules` says how a chain may grow."""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ..runtime.model import Input, Mix
from ..runtime.run import Prediction


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """One chosen token, and through `parent` everything chosen before it."""

    tokens: tuple[int, ...] = ()
    parent: "Step | None" = field(default=None, repr=False)
    prediction: Prediction | None = field(default=None, repr=False)  # the one it was chosen from
    logprob: float = 0.0
    total: float = 0.0  # of the whole chain
    ended: bool = False
    mix: Mix | None = None  # fed to the next step in place of the token

    @property
    def input(self) -> Input:
        return self.mix or self.tokens[-1]

    @property
    def mean(self) -> float:
        """Log-probability a token, by which hypotheses of different lengths compare."""
        return self.total / max(len(self.tokens), 1)

    def chain(self) -> list["Step"]:
        steps, step = [], self
        while step.parent is not None:
            steps.append(step)
            step = step.parent
        return steps[::-1]


# A strategy yields the hypotheses that are still in the running, best first. It is sent a
# prediction for each that has not ended, and returns the finished ones, best first.
Strategy = Generator[list[Step], Mapping[Step, Prediction], list[Step]]


@dataclass(frozen=True)
class Rules:
    ends: frozenset[int]
    banned: frozenset[int]  # control tokens, which must never show up in a translation
    limit: int  # tokens
    source: np.ndarray  # which of the tokens read are the user's text
    seed: int  # stands for the sentence, so that sampling does not depend on the batch
    no_repeat: int = 0  # if set, no run of this many tokens may come twice

    def options(self, step: Step, prediction: Prediction) -> Iterator[tuple[int, float]]:
        """The tokens that may follow, and their log-probabilities, best first."""
        barred = self._repeats(step.tokens) if step.tokens else self.ends
        found = False
        for token, logprob in zip(prediction.ids, prediction.logprobs, strict=True):
            if token not in self.banned and token not in barred:
                found = True
                yield token, logprob
        if not found:  # a repeat is better than a control token
            pairs = zip(prediction.ids, prediction.logprobs, strict=True)
            yield min(pairs, key=lambda pair: pair[0] in self.banned)

    def extend(
        self, step: Step, prediction: Prediction, token: int, logprob: float, mix: Mix | None = None
    ) -> Step:
        tokens = (*step.tokens, token)
        ended = token in self.ends or len(tokens) >= self.limit
        return Step(tokens, step, prediction, logprob, step.total + logprob, ended, mix)

    def best(self, step: Step, prediction: Prediction) -> Step:
        return self.extend(step, prediction, *next(self.options(step, prediction)))

    def _repeats(self, tokens: tuple[int, ...]) -> frozenset[int]:
        if not (n := self.no_repeat):
            return frozenset()
        tail, starts = tokens[1 - n :], range(len(tokens) - n + 1)
        return frozenset(tokens[i + n - 1] for i in starts if tokens[i : i + n - 1] == tail)
