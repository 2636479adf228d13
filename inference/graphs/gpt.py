"""GPT: one causal stack, in which the source is only the earlier part of the text.

There is no encoder and no cross-attention. Each source word sees only the words before it, and
the translation reaches the source by the same self-attention that reads its own past.

This is the Llama layout. Qwen2 adds biases, which `Graph.linears` takes wherever a checkpoint
has them. Qwen3 normalises each head's query and key before rotating them, and Hunyuan after.
"""

import numpy as np

from ..checkpoints.weights import Checkpoint
from ..errors import ModelError
from .attention import self_attention
from .builder import POSITIONS, Graph, Value
from .family import Family


class GPT(Family):
    style = "gpt"
    graphs = ("decoder",)

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self.width = self.config["hidden_size"]
        self.heads = self.config["num_attention_heads"]
        self.shared_heads = self.config.get("num_key_value_heads") or self.heads
        self.size = self.config.get("head_dim") or self.width // self.heads
        self._norm_after = "model.layers.0.self_attn.query_layernorm.weight" in checkpoint

    def embedding(self, graph: str) -> str:
        return "model.embed_tokens.weight"

    def output(self) -> str:
        tied = self.config.get("tie_word_embeddings") or "lm_head.weight" not in self.checkpoint
        return self.embedding("decoder") if tied else "lm_head.weight"

    def decode(self, g: Graph, *, every_token: bool = True) -> list[Value]:
        """The states [B, W, width] that enter each layer, and then the normalised last."""
        g.checkpoint, g.prompted = self.checkpoint, True
        x, mask, states = g.embeddings(), g.mask(), []
        for n in range(layers := self.config["num_hidden_layers"]):
            states.append(x)
            x += self._self_attention(g, x, mask, f"model.layers.{n}")
            if n == layers - 1 and not every_token:  # a prompt has now left all its keys and values
                x = g.read(x)
            x += self._feed_forward(g, x, f"model.layers.{n}")
        return [*states, self._norm(g, x, "model.norm")]

    def decoder(self, g: Graph) -> None:
        g.choose(self.decode(g, every_token=False)[-1], self.output())

    def _self_attention(self, g: Graph, x: Value, mask: Value, layer: str) -> Value:
        g.block, own = "decoder.attention", f"{layer}.self_attn"
        h = self._norm(g, x, f"{layer}.input_layernorm")
        q, k, v = g.linears(h, *(f"{own}.{part}_proj" for part in "qkv"))
        q = self._place(g, q, self.heads, f"{own}.q_norm", f"{own}.query_layernorm")
        k = self._place(g, k, self.shared_heads, f"{own}.k_norm", f"{own}.key_layernorm")
        sizes = self.heads, self.size
        mixed = self_attention(
            g, "decoder", (q, k, v), mask, *sizes, shared=self.shared_heads, scaled=self._norm_after
        )
        return g.linear(mixed, f"{own}.o_proj")

    def _feed_forward(self, g: Graph, x: Value, layer: str) -> Value:
        g.block = "decoder.feed_forward"
        h = self._norm(g, x, f"{layer}.post_attention_layernorm")
        gate, up = g.linears(h, f"{layer}.mlp.gate_proj", f"{layer}.mlp.up_proj")
        h = g.activate(gate, self.config.get("hidden_act", "silu")) * up
        return g.linear(h, f"{layer}.mlp.down_proj")

    def _norm(self, g: Graph, x: Value, name: str) -> Value:
        return g.rms_norm(x, name, self.config["rms_norm_eps"])

    def _place(self, g: Graph, x: Value, heads: int, norm_before: str, norm_after: str) -> Value:
        """A GPT knows order by rotating each query and key through an angle set by its position."""
        gain = 1.0 if self._norm_after else self.size**-0.25  # both together scale the scores
        cos = g.table("cos", lambda: gain * np.cos(self._angles()))
        sin = g.table("sin", lambda: gain * np.sin(self._angles()))
        x = self._head_norm(g, x, norm_before)
        x = g.op("RotaryEmbedding", x, cos, sin, g.position(), num_heads=heads)
        return self._head_norm(g, x, norm_after)

    def _head_norm(self, g: Graph, x: Value, name: str) -> Value:
        if f"{name}.weight" not in self.checkpoint:
            return x
        by_head = g.op("Reshape", x, [0, 0, -1, self.size])
        return g.op("Reshape", self._norm(g, by_head, name), [0, 0, -1])

    def _angles(self) -> np.ndarray:
        rope = self.config.get("rope_parameters") or self.config.get("rope_scaling") or {}
        base = rope.get("rope_theta") or self.config.get("rope_theta", 10000.0)
        kind = rope.get("rope_type") or rope.get("type") or "default"
        if kind == "dynamic" and rope.get("alpha"):
            base *= rope["alpha"] ** (self.size / (self.size - 2))
        elif kind != "default":
            raise ModelError("Rotary positions of type {name} are not supported.", name=kind)
        return np.outer(np.arange(POSITIONS), base ** -(np.arange(0, self.size, 2) / self.size))
