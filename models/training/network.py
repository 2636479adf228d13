"""The trained parts in torch. `inference/graphs/hybrid.py` builds the same network in ONNX."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, scaled_dot_product_attention

from ...inference.graphs.hybrid import FLOOR, HEADS, REACH


class Shape(NamedTuple):
    width: int = 256
    layers: int = 3
    lexicon_width: int = 448
    lexicon_hidden: int = 2048
    places: int = 160
    steer_gain: float = 4.0  # lets so few weights learn as fast as the rest


class Standardise(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", sample.float().mean(0))
        self.register_buffer("scale", 1 / (sample.float().std(0) + 1e-4))
        self.norm = nn.LayerNorm(sample.shape[1])

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(torch.addcmul(-self.mean * self.scale, x, self.scale))


def thin(x: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout with one mask for all of a sentence's tokens, which is far cheaper on a CPU."""
    return x * dropout(torch.ones_like(x[..., :1, :]), rate, training)


class Lexicon(nn.Module):
    """From an encoder state to a query, which is scored against every token's features."""

    def __init__(self, states: Tensor, features: int, shape: Shape) -> None:
        super().__init__()
        self.input = Standardise(states)
        self.direct = nn.Linear(states.shape[1], shape.lexicon_width)
        self.up = nn.Linear(states.shape[1], shape.lexicon_hidden)
        self.down = nn.Linear(shape.lexicon_hidden, shape.lexicon_width)
        self.tokens = nn.Linear(features, shape.lexicon_width, bias=False)
        nn.init.normal_(self.tokens.weight, std=0.06)

    def forward(self, states: Tensor) -> Tensor:
        h = thin(self.input(states), 0.1, self.training)
        return self.direct(h) + self.down(thin(gelu(self.up(h)), 0.1, self.training))


def _heads(x: Tensor) -> Tensor:
    return x.unflatten(2, (HEADS, -1)).transpose(1, 2)


class Block(nn.Module):
    def __init__(self, width: int, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.own_norm, self.cross_norm, self.feed_norm = (nn.LayerNorm(width) for _ in range(3))
        self.own_q, self.own_k, self.own_v, self.own_out = (
            nn.Linear(width, width) for _ in range(4)
        )
        self.cross_q, self.cross_k, self.cross_v, self.cross_out = (
            nn.Linear(width, width) for _ in range(4)
        )
        self.up, self.down = nn.Linear(width, 3 * width), nn.Linear(3 * width, width)

    def forward(self, z: Tensor, memory: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        h = self.own_norm(z)
        q, k, v = (_heads(part(h)) for part in (self.own_q, self.own_k, self.own_v))
        z = z + self._merge(self.own_out, scaled_dot_product_attention(q, k, v, is_causal=True))
        q = _heads(self.cross_q(self.cross_norm(z)))
        k, v = _heads(self.cross_k(memory)), _heads(self.cross_v(memory))
        attention = (q @ k.mT * q.shape[-1] ** -0.5 + bias).float().softmax(-1)
        z = z + self._merge(self.cross_out, attention @ v)
        fed = self.down(gelu(self.up(self.feed_norm(z))))
        return z + thin(fed, self.rate, self.training), attention

    def _merge(self, out: nn.Linear, x: Tensor) -> Tensor:
        return thin(out(x.transpose(1, 2).flatten(2)), self.rate, self.training)


class Batch(NamedTuple):
    """B sentences of T target and S source tokens. U tokens are on offer in each."""

    taps: Tensor  # [B, T, 3 * GPT width]
    inputs: Tensor  # [B, T]
    source: Tensor  # [B, S, encoder width], as standardised by the lexicon
    real: Tensor  # [B, S]
    offered: Tensor  # [B, U] ids
    offers: Tensor  # [2, B, S, U]: their weights by the lexicon, and by the copy path
    gloss: Tensor  # [B, S, features]: the mean features of the lexicon's offers


class Bridge(nn.Module):
    def __init__(self, taps: Tensor, source: int, features: int, shape: Shape, rate: float) -> None:
        super().__init__()
        self.shape, self.rate, width = shape, rate, shape.width
        self.input, self.entry = Standardise(taps), nn.Linear(taps.shape[1], width)
        self.source, self.gloss = nn.Linear(source, width), nn.Linear(features, width, bias=False)
        nn.init.normal_(self.gloss.weight, std=0.3)
        angles = torch.arange(shape.places)[:, None] * 200 ** -torch.linspace(0, 1, width // 2)
        self.places = nn.Parameter(torch.cat([angles.sin(), angles.cos()], 1) * 0.3)
        self.memory_norm, self.final_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.trust = nn.Parameter(torch.ones(HEADS, 1, 1))
        later = HEADS * (shape.layers - 1)
        self.steer = nn.Conv2d(2, later, (1, 2 * REACH + 1), padding=(0, REACH), bias=False)
        self.blocks = nn.ModuleList(Block(width, rate) for _ in range(shape.layers))
        self.correction, self.gates = nn.Linear(width, taps.shape[1] // 3), nn.Linear(width, 3)
        self.lexicon_heads, self.copy_heads = nn.Linear(width, HEADS), nn.Linear(width, HEADS)
        for layer in self.correction, self.gates:  # at first, the GPT's own scores pass untouched
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The state to score tokens with; each offered token's bonus; and its pointed mass."""
        place = torch.arange(batch.real.shape[1]).clamp(max=self.shape.places - 1)
        read = self.source(thin(batch.source, self.rate, self.training))
        memory = self.memory_norm(read + self.gloss(batch.gloss) + self.places[place])
        z = self.entry(thin(self.input(batch.taps), self.rate, self.training)).float()
        mask = torch.where(batch.real, 0, -1e9)[:, None, None]
        found = (batch.inputs[..., None] == batch.offered[:, None]).float() @ batch.offers.sum(0).mT
        z, attention = self.blocks[0](z, memory, (found + FLOOR).log()[:, None] * self.trust + mask)
        here = attention.mean(1, keepdim=True)
        biases = self.steer(torch.cat([here, here.cumsum(2).tanh()], 1)) * self.shape.steer_gain
        for block, bias in zip(list(self.blocks)[1:], biases.split(HEADS, 1), strict=True):
            z, attention = block(z, memory, bias + mask)
        z = self.final_norm(z)
        gates = 2 * self.gates(z).float().sigmoid()
        shares = torch.stack([self.lexicon_heads(z), self.copy_heads(z)]).float().softmax(-1)
        mass = ((shares.mT[..., None] * attention).sum(2) @ batch.offers).float()
        bonus = (gates[..., 1:].permute(2, 0, 1)[..., None] * (mass / FLOOR).log1p()).sum(0)
        state = batch.taps[..., -self.correction.out_features :]
        return state * gates[..., :1] + self.correction(z), bonus, mass.sum(0)
