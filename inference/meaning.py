"""What an encoder-only model is for: vectors in which meaning is shared across languages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .errors import InputError
from .runtime.encode import Lesions, encode
from .runtime.model import Model
from .runtime.vocabulary import Tokens

MODEL = "minilm"


class Reading(NamedTuple):
    text: str
    tokens: Tokens
    attention: np.ndarray  # [layer, head, query, key]


def _tokens(model: Model, text: str) -> Tokens:
    tokens = model.source_vocabulary.prompt("{text}", text)
    if len(tokens) > model.architecture.positions:
        raise InputError("This sentence is too long for the model to take in one piece.")
    return tokens


def vectors(model: Model, texts: Sequence[str]) -> np.ndarray:
    """[texts, width], each of length 1: the mean of its tokens' states."""
    tokens = [_tokens(model, text) for text in texts]
    states = encode(model, tokens, Lesions(), attention=False)["memory.states"]
    means = np.array([row[: len(own)].mean(0) for row, own in zip(states, tokens, strict=True)])
    return means / np.linalg.norm(means, axis=1, keepdims=True)


def similarity(model: Model, first: str, second: str) -> float:
    """The cosine of two texts' vectors: near 1 if they mean the same, near 0 if unrelated."""
    a, b = vectors(model, [first, second])
    return float(a @ b)


def read(model: Model, text: str) -> Reading:
    tokens = _tokens(model, text)
    maps = encode(model, [tokens], Lesions(), attention=True)["attention.encoder"][0]
    return Reading(
        text, tokens, maps.reshape(*model.architecture.heads["encoder"], *maps.shape[1:])
    )


def word_map(model: Model, words: Sequence[str], steps: int = 300) -> np.ndarray:
    """Words laid out in a plane so that those of like meaning lie close: [words, 2].

    Two principal components would pile unrelated words on each other. They are only the start,
    from which stress majorisation fits the distances, the short ones most of all.
    """
    # The model was trained on sentences, and reads a word better with a full stop after it.
    points = vectors(model, [f"{word}." for word in words]).astype(np.float64)
    points -= points.mean(0)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    places = np.linalg.svd(points, full_matrices=False)[0][:, :2]
    wanted = np.clip(1 - points @ points.T, 0.03, None)
    weights = wanted**-2.0
    np.fill_diagonal(weights, 0)
    spread = np.linalg.inv(np.diag(weights.sum(1)) - weights + 1)  # the 1 keeps the map centred
    for _ in range(steps):
        actual = np.linalg.norm(places[:, None] - places, axis=2)
        pull = weights * wanted / np.maximum(actual, 1e-6)
        places = spread @ (np.diag(pull.sum(1)) - pull) @ places
    return places
