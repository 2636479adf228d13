"""softmax(q k' + bias) v, in the three places where a transformer uses it.

Every head's weights are an output. A step of one sentence is fastest with few nodes, so it has
onnxruntime's Attention. A `bulk` graph spells that out as products over tensors that are laid
out [B, heads, tokens, size], which reads a large batch's keys twice as fast.
"""

from collections.abc import Sequence

from .builder import Graph, Value

_HEADS_FIRST = [0, 2, 1, 3]


def self_attention(
    g: Graph,
    kind: str,
    qkv: Sequence[Value],
    bias: Value,
    heads: int,
    size: int,
    *,
    shared: int | None = None,
    scaled: bool = True,
) -> Value:
    """An "encoder"'s tokens see each other. Any other kind's see the KV cache, once they are in it.

    With `shared`, keys and values have that many heads, and several query heads read each.
    """
    q, *kv = qkv
    if g.bulk:
        kv = [_by_head(g, x, size) for x in kv]
    if kind != "encoder":
        shape = [heads, None, size] if g.bulk else [None, (shared or heads) * size]
        kv = [g.cached(x, shape) for x in kv]
    return _attend(g, kind, [q, *kv], bias, (heads, shared or heads, size), scaled)


def remember_source(g: Graph, layer: int, kv: Sequence[Value], size: int) -> None:
    """The source does not change, so the encoder makes a layer's keys and values once."""
    for name, x, order in zip("kv", kv, ([0, 2, 3, 1], _HEADS_FIRST), strict=True):
        g.remember(f"{name}{layer}", _by_head(g, x, size, order) if g.bulk else x)


def cross_attention(
    g: Graph, layer: int, q: Value, bias: Value, heads: int, size: int, *, scaled: bool = True
) -> Value:
    shape = [heads, None, None] if g.bulk else [None, heads * size]
    kv = (g.recall(f"{name}{layer}", shape) for name in "kv")
    return _attend(g, "cross", [q, *kv], bias, (heads, heads, size), scaled)


def _attend(
    g: Graph, kind: str, qkv: Sequence[Value], bias: Value, shape: Sequence[int], scaled: bool
) -> Value:
    (q, k, v), (heads, shared, size) = qkv, shape
    if g.bulk:
        q = _by_head(g, q * size**-0.5 if scaled else q, size)
        scores = q @ k if kind == "cross" else g.op("FusedMatMul", q, k, transB=1)
        weights = g.op("Softmax", scores + bias)
        y = g.op("Reshape", g.op("Transpose", weights @ v, perm=_HEADS_FIRST), [0, 0, -1])
    else:
        y, _, _, weights = g.ops(
            "Attention",
            [True, False, False, True],
            *qkv,
            bias,
            q_num_heads=heads,
            kv_num_heads=shared,
            scale=size**-0.5 if scaled else 1.0,
            qk_matmul_output_mode=3,
        )
    if kind == "bridge":  # its look at its own past is not shown
        return y
    g.show(kind, weights, heads)
    return g.muted(kind, y, size)


def _by_head(g: Graph, x: Value, size: int, order: Sequence[int] = _HEADS_FIRST) -> Value:
    return g.op("Transpose", g.op("Reshape", x, [0, 0, -1, size]), perm=order)
