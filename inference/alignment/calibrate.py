"""Find a model's aligning heads, from built-in probe sentences whose links are known.

Where the probes exist in both languages, their tags give the links. Otherwise the model
translates or copies the English ones, and the words that come through unchanged give them.
"""

from collections.abc import Mapping
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ..decoding.driver import Task, decode, finish
from ..decoding.settings import Decoding
from ..languages import LANGUAGES, Pair
from ..runtime.model import Model, Prompts
from .aligner import Aligner, evidence
from .words import membership, word_spans

SHORTLIST, KEPT = 64, 16  # heads
BATCH = 6


class Probe(NamedTuple):
    text: str
    words: np.ndarray
    tags: list[set[str]]


def probes() -> dict[str, list[Probe]]:
    found: dict[str, list[Probe]] = {}
    for line in files("crossglass.assets").joinpath("probes.txt").read_text("utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        code, *tagged = line.split()
        text, words, tags = "", [], []
        for word, _, tag in (each.partition("/") for each in tagged):
            if text and LANGUAGES[code].spaced and word not in ",.?" and not text.endswith("'"):
                text += " "
            words.append((len(text), len(text) + len(word)))
            tags.append(set(tag))
            text += word
        found.setdefault(code, []).append(Probe(text, np.array(words), tags))
    return found


def _by_spelling(text: str) -> Probe:
    words = word_spans(text)
    return Probe(text, words, [{text[start:end]} for start, end in words])


def _probe_pairs(model: Model, pair: Pair, prompts: Prompts) -> list[tuple[Probe, Probe]]:
    known = probes()
    if pair.source.code in known and pair.target.code in known:
        return list(zip(known[pair.source.code], known[pair.target.code], strict=True))
    texts = outputs = [probe.text for probe in known.get(pair.source.code, known["en"])]
    if pair.source.code in known:
        tasks = [Task(model.source(prompts, text)) for text in texts]
        searches = finish(decode(model, tasks, Decoding(beam=1)))
        outputs = [model.vocabulary.spell(s.best.tokens, model.ends)[0] for s in searches]
    return [(_by_spelling(a), _by_spelling(b)) for a, b in zip(texts, outputs, strict=True)]


def calibrate(model: Model, prompts: Mapping[Pair, Prompts]) -> Aligner:
    """A model's heads serve all of its pairs, so it is enough to probe two."""
    known = probes()
    labelled = [p for p in prompts if p.source.code in known and p.target.code in known]
    layers, heads = model.architecture.heads[model.architecture.aligning]
    votes, links = [], []
    for pair in labelled[:2] or list(prompts)[:1]:
        pairs = _probe_pairs(model, pair, prompts[pair])
        for start in range(0, len(pairs), BATCH):
            batch = pairs[start : start + BATCH]
            targets = [model.target(prompts[pair], target.text) for _, target in batch]
            tasks = [
                Task(
                    model.source(prompts[pair], source.text), written.ids.tolist(), only_prefix=True
                )
                for (source, _), written in zip(batch, targets, strict=True)
            ]
            searches = finish(decode(model, tasks, Decoding(beam=1), range(layers * heads)))
            for (source, target), written, search in zip(batch, targets, searches, strict=True):
                rows = np.array([s.prediction.watched for s in search.best.chain() if s.prediction])
                both = np.concatenate([rows, np.roll(rows, -1, 0)], 1)  # on time, then late
                given = membership(source.words, search.task.source.read)
                votes.append(evidence(both, given, membership(target.words, written)))
                linked = [[bool(a & b) for a in source.tags] for b in target.tags]
                links.append(np.array(linked, bool).reshape(votes[-1].shape[:2]))
    return _fit(votes, links)


def _fit(votes: list[np.ndarray], links: list[np.ndarray]) -> Aligner:
    right = np.concatenate(
        [
            np.take_along_axis(own, v.argmax(1), 1)[own.any(1)]
            for v, own in zip(votes, links, strict=True)
        ]
    )
    scores = right.sum(0) / max(len(right), 1)
    chosen = np.argsort(-scores)[:SHORTLIST]
    chosen = chosen[np.argsort(-_weigh([v[..., chosen] for v in votes], links))[:KEPT]]
    weights, count = _weigh([v[..., chosen] for v in votes], links), len(scores) // 2
    return Aligner(
        heads=(chosen % count).tolist(),
        late=(chosen >= count).tolist(),
        weights=(weights + 1e-4).tolist(),
        scores=scores.reshape(2, count).max(0).round(3).tolist(),
    )


def _weigh(votes: list[np.ndarray], links: list[np.ndarray]) -> np.ndarray:
    """The weights under which each word most likely picks its partner, in both directions."""
    size = max(max(own.shape) for own in links)
    x = np.zeros((len(votes), size, size, votes[0].shape[2]), np.float32)
    known, real = np.zeros((2, *x.shape[:3]), np.float32)
    for n, (vote, own) in enumerate(zip(votes, links, strict=True)):
        place = n, slice(own.shape[0]), slice(own.shape[1])
        x[place], known[place], real[place] = vote, own, 1
    x = x.reshape(known.size, -1)
    weights, speed, scale = np.zeros((3, x.shape[1]), np.float32)
    for step in range(1, 150):  # Adam, with the weights kept small and never negative
        score = (x @ weights).reshape(known.shape)
        mass = np.exp(score - score.max()) * real + 1e-30
        error = sum(
            known / known.sum(axis, keepdims=True).clip(1)
            - known.any(axis, keepdims=True) * mass / mass.sum(axis, keepdims=True)
            for axis in (1, 2)
        )
        slope = np.ravel(error) @ x - 20 * weights
        speed, scale = 0.8 * speed + 0.2 * slope, 0.99 * scale + 0.01 * slope**2
        weights = (weights + 0.01 * speed / np.sqrt(scale / (1 - 0.99**step) + 1e-9)).clip(0)
    return weights
