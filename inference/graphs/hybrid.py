"""The hybrid: a frozen encoder, a frozen GPT, and a trained bridge of cross-attention.

The encoder's side reads the source once, and a lexicon turns each of its states into a few
likely tokens of the GPT's vocabulary. The GPT runs exactly as it does alone. The bridge takes
the GPT's states, attends to the encoder's, and adds to the GPT's scores a correction, the
tokens that the lexicon offers where it is looking, and the source's own spelling there.

`models/training/network.py` is the same network in torch.
"""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open

from ..checkpoints.weights import Checkpoint, read_safetensors
from ..runtime.copying import COPIES
from ..runtime.vocabulary import TokenizerFile
from .attention import cross_attention, remember_source, self_attention
from .builder import Graph, Value
from .family import Family, taps
from .gpt import GPT

GLOSSES = 16  # tokens that the lexicon offers for each encoder state
FLOOR = 1e-3  # a probability below this earns no bonus
REACH = 3  # how far, in source tokens, attention is steered from the last word's place
HEADS = 4


def token_features(encoder: Family, gpt: Family) -> np.ndarray:
    """Each GPT token as both parents know it: its own vector, and the encoder's for its start.

    Through these the lexicon can offer words that it never saw in training.
    """
    theirs, ours = (TokenizerFile(part.checkpoint.folder) for part in (encoder, gpt))
    halves = []
    table = encoder.checkpoint[encoder.output()]
    pieces = {theirs.bytes(n): n for n in range(len(table)) if n not in theirs.controls}
    nearest = []
    for token in range(gpt.config["vocab_size"]):
        spelling = ours.bytes(token)
        starts = (spelling[:end] for end in range(len(spelling), 0, -1))
        nearest.append(next((pieces[start] for start in starts if start in pieces), 0))
    for half in gpt.checkpoint[gpt.output()], table[nearest]:
        centred = half.astype(np.float32)
        centred -= centred.mean(0)
        halves.append(centred / np.linalg.norm(centred, axis=1, keepdims=True))
    return np.hstack(halves)


class BridgeFile(Checkpoint):
    def __init__(self, path: Path) -> None:
        self.folder = path
        self._readers = read_safetensors(path)
        with safe_open(path, "numpy") as file:
            self.config = json.loads(file.metadata()["config"])


class Hybrid(Family):
    style = "hybrid"
    graphs = ("encoder", "decoder")

    def __init__(self, encoder: Family, gpt: GPT, bridge: Path) -> None:
        super().__init__(BridgeFile(bridge))
        self._encoder, self._gpt = encoder, gpt
        self.width = self.config["width"]
        self._heads = HEADS, self.width // HEADS
        self._features: np.ndarray | None = None

    def part(self, graph: str) -> Family:
        return self._encoder if graph == "encoder" else self._gpt

    def encoder(self, g: Graph) -> None:
        states = self._encoder.encode(g)
        g.checkpoint, g.block = self.checkpoint, "bridge.lexicon"
        h = self._standardise(g, states, "lexicon.input")
        query = g.linear(h, "lexicon.direct", fine=True) + self._mlp(g, h, "lexicon")
        counted = g.parameters[g.block]
        scores, _ = g.product(
            query, "lexicon", lambda: [self._derived("lexicon.tokens")], fine=True
        )
        g.parameters[g.block] = counted + self.checkpoint["lexicon.tokens.weight"].size
        weights, ids = g.ops("TopK", 2, g.op("Softmax", scores), [GLOSSES])
        g.remember("ids", ids)
        g.remember("weights", weights)

        g.block = "bridge.cross"
        meanings = g.table("meanings", lambda: self._derived("gloss"), np.float16)
        gathered = g.op("Cast", g.op("Gather", meanings, ids), to=1)
        gloss = g.op("Squeeze", g.op("Unsqueeze", weights, [2]) @ gathered, [2])
        place = g.op(
            "Gather", g.weight("places"), g.op("Min", g.position(), self.config["places"] - 1)
        )
        memory = g.layer_norm(g.linear(h, "source", fine=True) + gloss + place, "memory_norm")
        for n in range(self.config["layers"]):
            kv = g.linears(memory, f"blocks.{n}.cross_k", f"blocks.{n}.cross_v", fine=True)
            remember_source(g, n, kv, self._heads[1])

    def decoder(self, g: Graph) -> None:
        states = self._gpt.decode(g)
        g.checkpoint, g.block = self.checkpoint, "bridge.input"
        tapped = g.op("Concat", *(states[n] for n in taps(len(states) - 1)), axis=-1)
        z = g.linear(self._standardise(g, tapped, "input"), "entry", fine=True)

        first = g.input("first", [None, 1, 1], np.int64)  # where the translation begins
        own_mask, bias = g.mask(first), self._where_last_word_came_from(g)
        for n in range(self.config["layers"]):
            block = f"blocks.{n}"
            g.block = "bridge.attention"
            h = g.layer_norm(z, f"{block}.own_norm")
            qkv = g.linears(h, *(f"{block}.own_{part}" for part in "qkv"), fine=True)
            mixed = self_attention(g, "bridge", qkv, own_mask, *self._heads)
            z += g.linear(mixed, f"{block}.own_out", fine=True)

            g.block = "bridge.cross"
            q = g.linear(g.layer_norm(z, f"{block}.cross_norm"), f"{block}.cross_q", fine=True)
            mixed = cross_attention(g, n, q, bias + g.source_mask(), *self._heads)
            z += g.linear(mixed, f"{block}.cross_out", fine=True)
            if n == 0:
                steering = self._steering(g, g.weights, first)
            bias = steering[n % len(steering)]

            g.block = "bridge.feed_forward"
            z += self._mlp(g, g.layer_norm(z, f"{block}.feed_norm"), block)
        self._score(g, g.read(states[-1]), g.read(z), g.read(g.weights, axis=2))

    def _where_last_word_came_from(self, g: Graph) -> Value:
        """[B, heads, W, S]: a bonus for source tokens that could have produced the input token."""
        token = g.op("Unsqueeze", g.input("ids", [None, None], np.int64), [2, 3])
        total = None
        for ids, weights in self._offers(g):
            same = g.op("Equal", token, g.op("Unsqueeze", ids, [1]))
            found = g.op("Where", same, g.op("Unsqueeze", weights, [1]), 0.0)
            found = g.op("ReduceSum", found, [3], keepdims=0)
            total = found if total is None else total + found
        assert total is not None
        return g.op("Unsqueeze", g.op("Log", total + FLOOR), [1]) * g.weight("trust")

    def _steering(self, g: Graph, attention: Value, first: Value) -> list[Value]:
        """Biases for the later layers, from the last word's place and the coverage so far."""
        here = g.op("ReduceMean", attention, [1])
        history = g.cached(here, [1, None, None])
        seen = g.op("Cast", g.op("GreaterOrEqual", g.keys(), first), to=1)
        coverage = g.op("Tanh", g.op("Unsqueeze", seen, [1]) @ history)
        both = g.op("Concat", here, coverage, axis=1)
        biases = g.op("Conv", both, g.weight("steer.weight"), pads=[0, REACH, 0, REACH])
        later = self.config["layers"] - 1
        return g.ops("Split", later, biases * self.config["steer_gain"], num_outputs=later, axis=1)

    def _score(self, g: Graph, state: Value, z: Value, attention: Value) -> None:
        g.block = "bridge.output"
        z = g.layer_norm(z, "final_norm")
        correction, gates, *shares = g.linears(
            z, "correction", "gates", "lexicon_heads", "copy_heads", fine=True
        )
        keep, *trusts = g.ops("Split", 3, g.op("Sigmoid", gates) * 2.0, num_outputs=3, axis=-1)

        # The GPT's own scores and the corrected ones come from one reading of the output table.
        g.checkpoint, g.block = self._gpt.checkpoint, "output"
        both = g.op("Concat", state, state * keep + correction, axis=1)
        alone, bridged = g.ops(
            "Split", 2, g.logits(both, self._gpt.output()), num_outputs=2, axis=1
        )

        by_token = g.op("Transpose", attention, perm=[0, 2, 1, 3])  # [B, W, heads, S]
        for (ids, weights), share, trust in zip(self._offers(g), shares, trusts, strict=True):
            share = g.op("Unsqueeze", g.muted("cross", g.op("Softmax", share), 1), [2])
            pointer = g.op("Transpose", share @ by_token, perm=[0, 1, 3, 2])  # [B, W, S, 1]
            mass = g.op("Reshape", pointer * g.op("Unsqueeze", weights, [1]), [0, 0, -1])
            places = g.op("Expand", g.op("Reshape", ids, [0, 1, -1]), g.op("Shape", mass))
            # A token offered at several places pools its mass; then each place adds its part.
            empty = g.op("ConstantOfShape", g.op("Shape", alone))
            pooled = g.op("ScatterElements", empty, places, mass, axis=2, reduction="add")
            pooled = g.op("GatherElements", pooled, places, axis=2) + 1e-20
            bonus = g.op("Log", pooled * (1 / FLOOR) + 1.0) * trust * g.op("Div", mass, pooled)
            bridged = g.op("ScatterElements", bridged, places, bonus, axis=2, reduction="add")
        g.predict(alone + (bridged - alone) * g.input("strength", [1]))
        g.output("unbridged", g.op("LogSoftmax", alone))

    def _offers(self, g: Graph) -> list[tuple[Value, Value]]:
        """Ids and weights [B, S, n] of the tokens offered at each source token, by each path."""
        copies = g.input("copyable", [None, None, COPIES], np.int64)
        present = g.op("Where", g.op("Greater", copies, 0), 0.5, 0.0)
        return [
            (g.recall("ids", [None, GLOSSES], np.int64), g.recall("weights", [None, GLOSSES])),
            (copies, present),
        ]

    def _standardise(self, g: Graph, x: Value, name: str) -> Value:
        """A few of a parent's channels are huge, so each is scaled before the norm."""
        scaled = (x - g.weight(f"{name}.mean")) * g.weight(f"{name}.scale")
        return g.layer_norm(scaled, f"{name}.norm")

    def _mlp(self, g: Graph, x: Value, name: str) -> Value:
        hidden = g.activate(g.linear(x, f"{name}.up", fine=True), "gelu")
        return g.linear(hidden, f"{name}.down", fine=True)

    def _derived(self, name: str) -> np.ndarray:
        """A table with a row for each token, made from the parents so that it need not ship."""
        if self._features is None:
            self._features = token_features(self._encoder, self._gpt)
        return self._features @ self.checkpoint[f"{name}.weight"].astype(np.float32).T
