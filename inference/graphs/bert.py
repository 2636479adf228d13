"""BERT: an encoder alone. Every word sees every other, and nothing is generated.

What comes out is one vector a token. Their mean stands for the sentence's meaning.
"""

from ..checkpoints.weights import Checkpoint
from .attention import self_attention
from .builder import POSITIONS, Graph, Value
from .family import Family, taps


class BERT(Family):
    style = "encoder"
    graphs = ("encoder",)
    norm = "after"

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self.width = self.config["hidden_size"]
        roberta = "roberta" in self.config["model_type"]
        self._first = self.config["pad_token_id"] + 1 if roberta else 0  # where positions begin
        self.positions = min(self.config["max_position_embeddings"] - self._first, POSITIONS)
        table = "embeddings.word_embeddings.weight"
        self._table = checkpoint.first(table, f"bert.{table}", f"roberta.{table}")
        self._root = self._table.removesuffix(table)

    def embedding(self, graph: str) -> str:
        return self._table

    def encode(self, g: Graph) -> Value:
        """The last layer serves BERT's own task, and earlier ones say more about each word."""
        states = self._states(g)
        return g.blurred(g.op("Concat", *(states[n] for n in taps(len(states) - 1)), axis=-1))

    def encoder(self, g: Graph) -> None:
        g.remember("states", g.blurred(self._states(g)[-1]))

    def _states(self, g: Graph) -> list[Value]:
        g.checkpoint, g.block, own = self.checkpoint, "embedding", f"{self._root}embeddings"
        places = g.weight(f"{own}.position_embeddings.weight")
        x = g.embeddings() + g.op("Gather", places, g.position() + self._first)
        x += g.op("Gather", g.weight(f"{own}.token_type_embeddings.weight"), 0)
        states, mask = [self._norm(g, x, own)], g.mask()
        for n in range(self.config["num_hidden_layers"]):
            x = self._self_attention(
                g, states[-1], mask, f"{self._root}encoder.layer.{n}.attention"
            )
            states.append(self._feed_forward(g, x, f"{self._root}encoder.layer.{n}"))
        return states

    def _self_attention(self, g: Graph, x: Value, mask: Value, own: str) -> Value:
        g.block, heads = "encoder.attention", self.config["num_attention_heads"]
        qkv = g.linears(x, *(f"{own}.self.{part}" for part in ("query", "key", "value")))
        mixed = self_attention(g, "encoder", qkv, mask, heads, self.width // heads)
        return self._norm(g, x + g.linear(mixed, f"{own}.output.dense"), f"{own}.output")

    def _feed_forward(self, g: Graph, x: Value, layer: str) -> Value:
        g.block = "encoder.feed_forward"
        h = g.activate(g.linear(x, f"{layer}.intermediate.dense"), self.config["hidden_act"])
        return self._norm(g, x + g.linear(h, f"{layer}.output.dense"), f"{layer}.output")

    def _norm(self, g: Graph, x: Value, block: str) -> Value:
        return g.layer_norm(x, f"{block}.LayerNorm", self.config["layer_norm_eps"])
