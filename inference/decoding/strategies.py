"""The ways to choose the next token. None knows which architecture it is driving."""

from itertools import islice

import numpy as np

from ..runtime.run import Prediction
from .settings import Decoding
from .steps import Rules, Step, Strategy

MARGIN = 5.0  # a beam this many nats behind the best is dropped
LOOKAHEAD = 4  # tokens
DOUBT = 2.0  # paths fork at candidates within this many nats of the best
COVERAGE = 0.5  # nats that a path earns for each source token it newly attends to


def greedy(step: Step, rules: Rules, settings: Decoding) -> Strategy:
    while not step.ended:
        step = rules.best(step, (yield [step])[step])
    return [step]


def beam(step: Step, rules: Rules, settings: Decoding) -> Strategy:
    """Keep the likeliest few beginnings, until none promises more than the best finished one."""
    live, width = [step], settings.width
    finished: list[Step] = []
    while live and not (finished and finished[0].mean >= live[0].mean):
        predictions = yield live + finished[:1]
        options = [
            (parent.total + logprob, parent, token, logprob)
            for parent in live
            for token, logprob in islice(rules.options(parent, predictions[parent]), width)
        ]
        options.sort(key=lambda option: -option[0])
        live = []
        for total, parent, token, logprob in options[:width]:
            if total >= options[0][0] - MARGIN:
                child = rules.extend(parent, predictions[parent], token, logprob)
                (finished if child.ended else live).append(child)
        # A hypothesis that only ran out of room never beats one that chose to stop.
        finished.sort(key=lambda done: (done.tokens[-1] not in rules.ends, -done.mean))
    return finished


def sample(step: Step, rules: Rules, settings: Decoding) -> Strategy:
    random = np.random.default_rng(
        None if settings.seed is None else [settings.seed % 2**64, rules.seed]
    )
    while not step.ended:
        prediction = (yield [step])[step]
        options, weights = _top(step, prediction, rules, settings)
        step = rules.extend(step, prediction, *options[random.choice(len(options), p=weights)])
    return [step]


def virtual(step: Step, rules: Rules, settings: Decoding) -> Strategy:
    """Write the best token, but feed the next step a weighted mix of the top N."""
    while not step.ended:
        prediction = (yield [step])[step]
        options, weights = _top(step, prediction, rules, settings)
        mix = tuple(zip([token for token, _ in options], weights.tolist(), strict=True))
        step = rules.extend(step, prediction, *options[0], mix)
    return [step]


def paths(step: Step, rules: Rules, settings: Decoding) -> Strategy:
    """Where the model is in doubt, try each candidate for a few tokens before committing one."""
    known: dict[tuple[int, ...], Prediction | None] = {}  # from looking ahead
    others: dict[tuple[int, ...], Step] = {}
    while not step.ended:
        prediction = known.get(step.tokens) or (yield [step])[step]
        options, _ = _top(step, prediction, rules, settings)
        close = [option for option in options if option[1] >= options[0][1] - DOUBT]
        forks = tips = [rules.extend(step, prediction, *option) for option in close]
        if len(forks) == 1:
            step = forks[0]
            continue
        for _ in range(LOOKAHEAD):
            if not all(tip.ended for tip in tips):
                ahead = yield tips
                tips = [tip if tip.ended else rules.best(tip, ahead[tip]) for tip in tips]
        best = int(np.argmax([_verify(tip, len(step.tokens), rules) for tip in tips]))
        known = {link.tokens[:-1]: link.prediction for link in tips[best].chain()}
        others |= {tip.tokens: tip for tip in tips if tip.ended}
        step = forks[best]
    others.pop(step.tokens, None)
    return [step, *sorted(others.values(), key=lambda done: -done.mean)]


def _verify(tip: Step, shared: int, rules: Rules) -> float:
    """A path's likelihood, plus a reward for the source it covers that was not yet covered."""
    chain = tip.chain()
    rows = np.array([link.prediction.watched.mean(0) for link in chain if link.prediction])
    rows = rows[:, rules.source] / (rows[:, rules.source].sum(1, keepdims=True) + 1e-9)
    gained = rows.sum(0).clip(max=1).sum() - rows[:shared].sum(0).clip(max=1).sum()
    likelihood = sum(link.logprob for link in chain[shared:])
    return float(likelihood + COVERAGE * gained) / (len(chain) - shared)


def _top(
    step: Step, prediction: Prediction, rules: Rules, settings: Decoding
) -> tuple[list[tuple[int, float]], np.ndarray]:
    options = list(islice(rules.options(step, prediction), settings.width))
    logprobs = np.array([logprob for _, logprob in options])
    weights = np.exp((logprobs - logprobs[0]) / settings.temperature)
    return options, weights / weights.sum()


def start(step: Step, rules: Rules, settings: Decoding) -> Strategy:
    if step.ended or settings.greedy:
        return greedy(step, rules, settings)
    named = {"beam": beam, "sample": sample, "paths": paths, "virtual": virtual}
    return named[settings.strategy](step, rules, settings)
