"""Running the encoder, once for a batch of sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .model import Model, padded
from .vocabulary import Tokens

Head = tuple[str, int, int]  # kind of attention, layer, head
CHUNK = 256  # tokens that are encoded at a time, so that their states stay in the processor's cache


@dataclass(frozen=True)
class Lesions:
    """Damage done on purpose, to see what a part of the model is for."""

    mean_source: bool = False
    muted: frozenset[Head] = frozenset()

    def __bool__(self) -> bool:
        return self.mean_source or bool(self.muted)

    def gates(self, model: Model, kinds: Sequence[str]) -> dict[str, np.ndarray]:
        gates = {}
        for kind in set(kinds) & set(model.architecture.heads) if self else ():
            layers, heads = model.architecture.heads[kind]
            for layer in range(layers):
                open_ = [(kind, layer, head) not in self.muted for head in range(heads)]
                gates[f"gate.{kind}.{layer}"] = np.array(open_, np.float32)
        return gates


def encode(
    model: Model, sources: Sequence[Tokens], lesions: Lesions, *, attention: bool, variant: str = ""
) -> dict[str, np.ndarray]:
    """The encoder's `memory.*` outputs, and `attention.encoder` if it is asked for."""
    session = model.session("encoder", variant)
    names = [o.name for o in session.get_outputs() if attention or o.name.startswith("memory.")]
    waiting = sorted(range(len(sources)), key=lambda n: -len(sources[n]))
    outputs: list[np.ndarray] = []
    while waiting:
        size = max(CHUNK // len(sources[waiting[0]]), 1)
        rows, waiting = waiting[:size], waiting[size:]
        chunk = session.run(names, _inputs(model, [sources[n] for n in rows], lesions))
        if len(sources) == 1:
            return dict(zip(names, chunk, strict=True))
        outputs = outputs or [np.zeros((len(sources), *c.shape[1:]), c.dtype) for c in chunk]
        for whole, part in zip(outputs, chunk, strict=True):
            whole[:, *(slice(size) for size in part.shape[1:])][rows] = part
    return dict(zip(names, outputs, strict=True))


def _inputs(model: Model, sources: Sequence[Tokens], lesions: Lesions) -> dict[str, np.ndarray]:
    ids, real = padded([source.ids for source in sources])
    position = np.tile(np.arange(ids.shape[1]), (len(ids), 1))
    feed = {
        "x": model.embed("encoder", ids),
        "position": position,
        "keys": np.where(real, position, -1)[:, None].repeat(ids.shape[1], 1),
        **lesions.gates(model, ["encoder"]),
    }
    if lesions:
        mean = (real / real.sum(1, keepdims=True))[:, None]
        blur = mean if lesions.mean_source else np.eye(ids.shape[1])
        feed["blur"] = np.broadcast_to(blur, feed["keys"].shape).astype(np.float32)
    return feed
