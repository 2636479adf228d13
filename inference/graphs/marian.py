"""Marian (OPUS-MT): T5's plan, in the original Transformer's details.

Positions are sines and cosines added to the embeddings, every layer has a bias, and each block
normalises after its residual sum, not before its work.
"""

import numpy as np

from ..checkpoints.weights import Checkpoint
from .attention import cross_attention, remember_source, self_attention
from .builder import POSITIONS, Graph, Value
from .family import Family


class Marian(Family):
    style = "t5"
    graphs = ("encoder", "decoder")
    norm = "after"
    tame = True

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self.width = self.config["d_model"]
        self.start = self.config["decoder_start_token_id"]
        self.positions = min(self.config["max_position_embeddings"], POSITIONS)

    def embedding(self, graph: str) -> str:
        own = f"model.{graph}.embed_tokens.weight"
        if not self.config.get("share_encoder_decoder_embeddings", True):
            return self.checkpoint.first(own, "lm_head.weight")
        others = (f"model.{stack}.embed_tokens.weight" for stack in self.graphs)
        return self.checkpoint.first("model.shared.weight", own, *others, "lm_head.weight")

    def output(self) -> str:
        # Some files of tied models hold a wrong lm_head, so the configuration decides.
        tied = self.config.get("tie_word_embeddings", True)
        return self.embedding("decoder") if tied else "lm_head.weight"

    def encode(self, g: Graph) -> Value:
        x, mask = self._embed(g), g.mask()
        for n in range(self.config["encoder_layers"]):
            x = self._self_attention(g, x, mask, "encoder", n)
            x = self._feed_forward(g, x, "encoder", n)
        return g.blurred(x)

    def encoder(self, g: Graph) -> None:
        states = self.encode(g)
        g.block = "decoder.cross"
        for n in range(self.config["decoder_layers"]):
            cross = f"model.decoder.layers.{n}.encoder_attn"
            kv = g.linears(states, f"{cross}.k_proj", f"{cross}.v_proj")
            remember_source(g, n, kv, self._heads("decoder")[1])

    def decoder(self, g: Graph) -> None:
        x, mask = self._embed(g), g.mask()
        for n in range(self.config["decoder_layers"]):
            x = self._self_attention(g, x, mask, "decoder", n)
            x = self._cross_attention(g, x, n)
            x = self._feed_forward(g, x, "decoder", n)
        name = "final_logits_bias"
        bias = g.table(name, lambda: self.checkpoint[name]) if name in self.checkpoint else None
        g.choose(x, self.output(), bias=bias)

    def _embed(self, g: Graph) -> Value:
        def waves() -> np.ndarray:
            speeds = 1e4 ** -(np.arange(0, self.width, 2) / self.width)
            angles = np.outer(np.arange(self.positions), speeds)
            return np.hstack([np.sin(angles), np.cos(angles)])

        g.checkpoint = self.checkpoint
        scale = self.width**0.5 if self.config.get("scale_embedding") else 1.0
        return g.embeddings() * scale + g.op("Gather", g.table("waves", waves), g.position())

    def _self_attention(self, g: Graph, x: Value, mask: Value, stack: str, n: int) -> Value:
        g.block, own = f"{stack}.attention", f"model.{stack}.layers.{n}.self_attn"
        qkv = g.linears(x, *(f"{own}.{part}_proj" for part in "qkv"))
        mixed = self_attention(g, stack, qkv, mask, *self._heads(stack))
        return g.layer_norm(x + g.linear(mixed, f"{own}.out_proj"), f"{own}_layer_norm")

    def _cross_attention(self, g: Graph, x: Value, n: int) -> Value:
        g.block, own = "decoder.cross", f"model.decoder.layers.{n}.encoder_attn"
        q = g.linear(x, f"{own}.q_proj")
        mixed = cross_attention(g, n, q, g.source_mask(), *self._heads("decoder"))
        return g.layer_norm(x + g.linear(mixed, f"{own}.out_proj"), f"{own}_layer_norm")

    def _feed_forward(self, g: Graph, x: Value, stack: str, n: int) -> Value:
        g.block, layer = f"{stack}.feed_forward", f"model.{stack}.layers.{n}"
        h = g.activate(g.linear(x, f"{layer}.fc1"), self.config["activation_function"])
        return g.layer_norm(x + g.linear(h, f"{layer}.fc2"), f"{layer}.final_layer_norm")

    def _heads(self, stack: str) -> tuple[int, int]:
        heads = self.config[f"{stack}_attention_heads"]
        return heads, self.width // heads
