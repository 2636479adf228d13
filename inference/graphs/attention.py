"""softmax(q k' + bias) v, in the three places where a transformer uses it.

Every head's weights are an output. A step of one sentence is fastest with few nodes, so it has
onnxruntime's Attention. A step of many waits for their keys and values to come from memory, so a
bulk graph keeps those as bytes, [B, heads, tokens, size], and spells attention out.
"""

from collections.abc import Sequence

import numpy as np

from .builder import Graph, Value
from .bulk import BulkGraph
from .rows import MIDDLE

_HEADS_FIRST, _TURNED = [0, 2, 1, 3], [0, 1, 3, 2]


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
    (q, *kv), shared = qkv, shared or heads
    q = q * size**-0.5 if scaled else q
    if not isinstance(g, BulkGraph):
        if kind != "encoder":
            kv = [g.cached(x, [None, shared * size]) for x in kv]
        return _shown(g, kind, *_fused(g, q, kv, bias, heads, shared), heads, size)
    q, k, v = (_by_head(g, x, size) for x in (q, *kv))
    if kind == "encoder":
        weights = g.op("Softmax", g.op("FusedMatMul", q, k, transB=1) + bias)
        return _shown(g, kind, _joined(g, weights @ v), weights, heads, size)
    q, k = (x if g.tame else g.mixed(x, size, 4) for x in (q, k))
    q, q_step = g.rounded(_grouped(g, q, shared), "signed")
    k, k_step = g.rounded(k, "offset")
    v, v_step = g.rounded(v, "signed")
    k, v = g.cached(k, [shared, None, size], np.uint8), g.cached(v, [shared, None, size], np.int8)
    k_step, v_step = (_turned(g, g.cached(x, [shared, None, 1])) for x in (k_step, v_step))
    scores = _turned(g, g.whole_product(k, _turned(g, q), MIDDLE)) * k_step * q_step
    weights = g.op("Softmax", _grouped(g, scores, heads) + bias)
    y = _grouped(g, _weighted(g, _grouped(g, weights, shared), v, v_step), heads)
    return _shown(g, kind, _joined(g, y), weights, heads, size)


def remember_source(g: Graph, layer: int, kv: Sequence[Value], size: int) -> None:
    """The source does not change, so the encoder makes a layer's keys and values once."""
    kept = dict(zip("kv", kv, strict=True))
    if isinstance(g, BulkGraph):
        (k, k_step), (v, v_step) = (g.rounded(_by_head(g, x, size), "signed") for x in kv)
        k = _turned(g, k)
        # The kernel for a single query takes no offset, so what that adds is taken off afterwards.
        excess = g.whole_product(np.full((1, size), MIDDLE), k)
        kept = {"k": k, "v": v, "excess": excess}
        kept |= {"k_step": _turned(g, k_step), "v_step": _turned(g, v_step)}
    for name, x in kept.items():
        g.remember(f"{name}{layer}", x)


def cross_attention(
    g: Graph, layer: int, q: Value, bias: Value, heads: int, size: int, *, scaled: bool = True
) -> Value:
    q = q * size**-0.5 if scaled else q
    if not isinstance(g, BulkGraph):
        kv = [g.recall(f"{name}{layer}", [None, heads * size]) for name in "kv"]
        return _shown(g, "cross", *_fused(g, q, kv, bias, heads, heads), heads, size)
    k, v = (g.recall(f"{name}{layer}", [heads, None, None], np.int8) for name in "kv")
    excess, k_step, v_step = (
        g.recall(f"{name}{layer}", [heads, 1, None]) for name in ("excess", "k_step", "v_step")
    )
    q, q_step = g.rounded(_by_head(g, q, size), "offset")
    scores = (g.whole_product(q, k) - excess) * k_step * q_step
    weights = g.op("Softmax", scores + bias)
    return _shown(g, "cross", _joined(g, _weighted(g, weights, v, v_step)), weights, heads, size)


def _fused(
    g: Graph, q: Value, kv: Sequence[Value], bias: Value, heads: int, shared: int
) -> tuple[Value, Value]:
    """With any scale but 1, this node does without its kernel for a single query."""
    settings = {"q_num_heads": heads, "kv_num_heads": shared, "qk_matmul_output_mode": 3}
    wanted = [True, False, False, True]
    y, _, _, weights = g.ops("Attention", wanted, q, *kv, bias, scale=1.0, **settings)
    return y, weights


def _weighted(g: BulkGraph, weights: Value, v: Value, v_step: Value) -> Value:
    shares, step = g.rounded(weights * v_step, "positive")
    return g.whole_product(shares, v) * step


def _shown(g: Graph, kind: str, y: Value, weights: Value, heads: int, size: int) -> Value:
    if kind == "bridge":  # its look at its own past is not shown
        return y
    g.show(kind, weights, heads)
    return g.muted(kind, y, size)


def _by_head(g: Graph, x: Value, size: int) -> Value:
    return g.op("Transpose", g.op("Reshape", x, [0, 0, -1, size]), perm=_HEADS_FIRST)


def _grouped(g: Graph, x: Value, groups: int) -> Value:
    """[B, groups, rows, n]. The query heads that share keys are as so many more tokens."""
    return g.op("Reshape", x, [0, groups, -1, 0])


def _joined(g: Graph, x: Value) -> Value:
    return g.op("Reshape", g.op("Transpose", x, perm=_HEADS_FIRST), [0, 0, -1])


def _turned(g: Graph, x: Value) -> Value:
    return g.op("Transpose", x, perm=_TURNED)
