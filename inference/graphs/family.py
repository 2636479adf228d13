"""What the compiler asks of every architecture."""

from typing import ClassVar

import numpy as np

from ..checkpoints.weights import Checkpoint
from .builder import POSITIONS, Graph, Value


def taps(layers: int) -> list[int]:
    """Which states of a stack a hybrid's bridge reads."""
    return [layers // 2, layers * 3 // 4, layers]


class Family:
    """An architecture over one checkpoint. It has an encoder, a decoder, or both."""

    style: ClassVar[str]
    graphs: ClassVar[tuple[str, ...]]  # of "encoder" and "decoder"
    norm: ClassVar[str] = "before"  # whether a block normalises "before" its work or "after"
    tame: ClassVar[bool] = False  # whether no channel of its states dwarfs the rest
    width: int
    start: int | None = None  # the decoder's first input, if a prompt is not
    positions = POSITIONS

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.config = checkpoint.config

    def part(self, graph: str) -> "Family":
        """The family whose vocabulary and embeddings feed that graph."""
        return self

    def embedding(self, graph: str) -> str:
        """The name of the table that turns that graph's tokens into its input."""
        raise NotImplementedError

    def output(self) -> str:
        """The name of the table that scores tokens."""
        return self.embedding(self.graphs[-1])

    def encode(self, g: Graph) -> Value:
        """What a decoder reads of the encoder, [B, S, any width]."""
        raise NotImplementedError

    def encoder(self, g: Graph) -> None:
        raise NotImplementedError

    def decoder(self, g: Graph) -> None:
        raise NotImplementedError

    def ends(self) -> list[int]:
        """The tokens that end a translation."""
        named = self.config, self.checkpoint.settings("generation_config.json")
        ids = [settings.get("eos_token_id") for settings in named]
        return [int(token) for each in ids if each is not None for token in np.ravel(each)]
