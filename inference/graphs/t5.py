"""T5: an encoder reads the whole source, and a decoder consults it at every layer.

The encoder's attention runs both ways. The decoder's is causal, and between it and the
feed-forward stands cross-attention, the only road from source to translation.
"""

import numpy as np

from ..checkpoints.weights import Checkpoint
from .attention import cross_attention, remember_source, self_attention
from .builder import HIDDEN, POSITIONS, Graph, Value
from .family import Family


class T5(Family):
    style = "t5"
    graphs = ("encoder", "decoder")
    tame = True

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self.width = self.config["d_model"]
        self.start = self.config.get("decoder_start_token_id", 0)
        self.heads = self.config["num_heads"], self.config["d_kv"]
        self.decoder_layers = self.config.get("num_decoder_layers") or self.config["num_layers"]

    def embedding(self, graph: str) -> str:
        return self.checkpoint.first("shared.weight", f"{graph}.embed_tokens.weight")

    def output(self) -> str:
        return self.checkpoint.first("lm_head.weight", self.embedding("decoder"))

    def encode(self, g: Graph) -> Value:
        g.checkpoint = self.checkpoint
        x, bias = g.embeddings(), self._position_bias(g, "encoder")
        for n in range(self.config["num_layers"]):
            x += self._self_attention(g, x, bias, "encoder", n)
            x += self._feed_forward(g, x, "encoder", f"encoder.block.{n}.layer.1")
        return g.blurred(self._norm(g, x, "encoder.final_layer_norm"))

    def encoder(self, g: Graph) -> None:
        states = self.encode(g)
        g.block = "decoder.cross"
        for n in range(self.decoder_layers):
            cross = f"decoder.block.{n}.layer.1.EncDecAttention"
            kv = g.linears(states, f"{cross}.k", f"{cross}.v")
            remember_source(g, n, kv, self.heads[1])

    def decoder(self, g: Graph) -> None:
        g.checkpoint = self.checkpoint
        x, bias = g.embeddings(), self._position_bias(g, "decoder")
        for n in range(self.decoder_layers):
            x += self._self_attention(g, x, bias, "decoder", n)
            x += self._cross_attention(g, x, n)
            x += self._feed_forward(g, x, "decoder", f"decoder.block.{n}.layer.2")
        x = self._norm(g, x, "decoder.final_layer_norm")
        tied = self.config.get("tie_word_embeddings", True)
        scaled = self.config.get("scale_decoder_outputs", tied)
        g.choose(x, self.output(), self.width**-0.5 if scaled else 1.0)

    def _self_attention(self, g: Graph, x: Value, bias: Value, stack: str, n: int) -> Value:
        g.block, layer = f"{stack}.attention", f"{stack}.block.{n}.layer.0"
        h = self._norm(g, x, f"{layer}.layer_norm")
        qkv = g.linears(h, *(f"{layer}.SelfAttention.{part}" for part in "qkv"))
        mixed = self_attention(g, stack, qkv, bias, *self.heads, scaled=False)
        return g.linear(mixed, f"{layer}.SelfAttention.o")

    def _cross_attention(self, g: Graph, x: Value, n: int) -> Value:
        g.block, layer = "decoder.cross", f"decoder.block.{n}.layer.1"
        q = g.linear(self._norm(g, x, f"{layer}.layer_norm"), f"{layer}.EncDecAttention.q")
        mixed = cross_attention(g, n, q, g.source_mask(), *self.heads, scaled=False)
        return g.linear(mixed, f"{layer}.EncDecAttention.o")

    def _feed_forward(self, g: Graph, x: Value, stack: str, layer: str) -> Value:
        g.block, dense = f"{stack}.feed_forward", f"{layer}.DenseReluDense"
        h = self._norm(g, x, f"{layer}.layer_norm")
        kind = self.config.get("feed_forward_proj", "relu")
        if gated := kind.startswith("gated-"):  # T5 v1.1, Flan and mT5
            gate, up = g.linears(h, f"{dense}.wi_0", f"{dense}.wi_1")
            h = g.activate(gate, "gelu_new" if kind == "gated-gelu" else kind[6:]) * up
        else:
            h = g.activate(g.linear(h, f"{dense}.wi"), kind)
        return g.linear(h, f"{dense}.wo", spiky=gated)

    def _norm(self, g: Graph, x: Value, name: str) -> Value:
        return g.rms_norm(x, name, self.config.get("layer_norm_epsilon", 1e-6))

    def _position_bias(self, g: Graph, stack: str) -> Value:
        """[B, heads, W, K]. T5 knows order only as a learned bonus for each distance."""
        name = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"

        def by_distance() -> np.ndarray:  # the last row is for hidden keys
            bonus = self.checkpoint[name][self._buckets(np.arange(-POSITIONS, POSITIONS), stack)]
            return np.vstack([bonus.astype(np.float32), np.full(self.heads[0], HIDDEN)])

        distance = g.keys() - g.op("Unsqueeze", g.position() - POSITIONS, [2])
        row = g.op("Where", g.op("Less", g.keys(), 0), -1, distance)
        return g.op("Transpose", g.op("Gather", g.table(name, by_distance), row), perm=[0, 3, 1, 2])

    def _buckets(self, ahead: np.ndarray, stack: str) -> np.ndarray:
        """Near distances have a bucket each; far ones share, on a logarithmic scale."""
        count = self.config.get("relative_attention_num_buckets", 32)
        farthest = self.config.get("relative_attention_max_distance", 128)
        if stack == "encoder":
            count //= 2
        exact, distance = count // 2, np.abs(ahead)
        share = np.log(np.maximum(distance, 1) / exact) / np.log(farthest / exact)
        far = np.minimum(exact + (share * (count - exact) + 1e-6).astype(int), count - 1)
        bucket = np.where(distance < exact, distance, far)
        return bucket + count * (ahead > 0) if stack == "encoder" else bucket
