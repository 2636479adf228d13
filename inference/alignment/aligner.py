"""Word alignment from the few heads that carry it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..runtime.vocabulary import Tokens
from .words import membership, overlaps, word_spans

LINKED = 0.4  # the strength from which two words count as linked


class Alignment(NamedTuple):
    """How strongly, from 0 to 1, each target word goes with each source word."""

    source: np.ndarray  # [source words, 2]: their spans
    target: np.ndarray
    strength: np.ndarray  # [target words, source words]

    def links(self) -> list[tuple[int, int]]:
        """(source word, target word) for every pair that counts as linked."""
        return [(i, j) for i, j in np.argwhere(self.strength.T >= LINKED).tolist()]

    def regrouped(self, source: np.ndarray, target: np.ndarray) -> "Alignment":
        """The same between other spans of the two texts, each as strong as its strongest word."""
        rows = _strongest(overlaps(target, self.target) > 0, self.strength)
        return Alignment(source, target, _strongest(overlaps(source, self.source) > 0, rows.T).T)

    def then(self, second: "Alignment") -> "Alignment":
        """From this one's source to the target of `second`, which translates this one's target."""
        first = self.regrouped(self.source, second.source).strength
        through = np.minimum(second.strength[:, :, None], first).max(1, initial=0)
        return Alignment(self.source, second.target, through)


def _strongest(groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    best = [rows[members].max(0, initial=0) for members in groups]
    return np.array(best, rows.dtype).reshape(len(groups), rows.shape[1])


def evidence(rows: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Attention [target tokens, heads, source tokens] as log-shares [target, source word, head].

    `source` and `target` say which tokens are in which words. A head that is looking away from
    the source says the same of every word, and so has no vote.
    """
    # Many small products. One large one would wake NumPy's threads, which then spin on our cores.
    by_source = np.ascontiguousarray((rows @ source.T).transpose(2, 0, 1))
    by_word = target / target.sum(1, keepdims=True).clip(1e-9) @ by_source
    return np.log(by_word / (by_word.sum(0) + 0.05) + 0.02).transpose(1, 0, 2)


@dataclass(frozen=True)
class Aligner:
    """Some heads align at the step that chooses a word. Most do it one step `late`, when the
    word is the decoder's input."""

    heads: list[int] = field(default_factory=list)  # counted through the layers
    late: list[bool] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # of every head: probe words it got right

    @classmethod
    def read(cls, folder: Path) -> "Aligner":
        path = folder / "aligner.json"
        return cls(**json.loads(path.read_bytes())) if path.exists() else cls()

    def write(self, folder: Path) -> None:
        (folder / "aligner.json").write_text(json.dumps(asdict(self)))

    def in_time(self, watched: np.ndarray) -> np.ndarray:
        """[steps, heads, tokens read], with the late heads moved up to the token they speak of."""
        following = np.concatenate([watched[1:], np.zeros_like(watched[:1])])
        return np.where(np.array(self.late)[:, None], following, watched)

    def tokens(self, watched: np.ndarray) -> np.ndarray:
        """[target tokens, tokens read]: the weighted mean of these heads' attention."""
        weights = np.array(self.weights, np.float32)
        return (weights / weights.sum() @ self.in_time(watched)).astype(np.float16)

    def words(
        self, watched: np.ndarray, source: str, read: Tokens, target: str, written: Tokens
    ) -> Alignment:
        """The heads vote as a product. Then words compete, in both directions, for partners."""
        given, made = word_spans(source, read), word_spans(target, written)
        seen = membership(made, written)
        votes = evidence(self.in_time(watched), membership(given, read), seen)
        mass = np.exp(votes @ np.array(self.weights, np.float32), dtype=np.float64)
        mass[~seen.any(1)] = 0  # put in after decoding, so no attention speaks of it
        for _ in range(3):
            mass /= mass.sum(1, keepdims=True) + 1e-300
            mass /= mass.sum(0) + 1e-300
        by_target = mass / (mass.sum(1, keepdims=True) + 1e-300)
        return Alignment(given, made, np.sqrt(by_target * mass).astype(np.float16))
