"""What the lexicon and the bridge are each asked to get right."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from ...inference.graphs.hybrid import FLOOR, GLOSSES
from .network import Batch, Bridge, Lexicon
from .parents import DEVICE, Example, by_length


def column(examples: Sequence[Example], key: str, fill: int = 0) -> Tensor:
    return pad_sequence([example[key] for example in examples], True, fill).to(DEVICE)


def candidates(needed: Tensor, chance: Tensor) -> tuple[Tensor, Tensor]:
    """A sample of the vocabulary that holds `needed`, and the log of what each stands for."""
    chance = chance.clamp(max=1).index_fill(0, needed, 1.0)
    ids = (torch.rand_like(chance) < chance).nonzero()[:, 0]
    return ids, -chance[ids].log()


def lexicon_loss(
    lexicon: Lexicon, examples: Sequence[Example], features: Tensor, chance: Tensor
) -> Tensor:
    """Each target token comes from some source token, more likely one at about its own place."""
    query, target = lexicon(column(examples, "states")), column(examples, "target", -1)
    ids, weight = candidates(target[target >= 0], chance)
    tokens = lexicon.tokens(features[ids])
    total = torch.nn.functional.linear(query, tokens, weight).logsumexp(-1, keepdim=True)
    scores = query @ tokens[torch.searchsorted(ids, target)].mT - total  # [B, S, T]
    text, written = column(examples, "is_text"), target >= 0
    real = pad_sequence([torch.ones_like(e["is_text"]) for e in examples], True).to(DEVICE)
    place, time = ((mask.cumsum(1) - 0.5) / mask.sum(1, keepdim=True) for mask in (text, written))
    near = (-4 * (place[:, :, None] - time[:, None]).abs()).exp()
    prior = torch.where(text[..., None], near, 0.15 * real[..., None])  # the prompt takes the rest
    prior = prior / prior.sum(1, keepdim=True)
    return -(scores.float() + prior.log()).logsumexp(1)[written].mean()


@torch.no_grad()
def add_offers(lexicon: Lexicon, examples: Sequence[Example], features: Tensor) -> None:
    """Give each example the tokens that the lexicon offers at each of its source tokens."""
    tokens = lexicon.eval().tokens(features)
    for batch in by_length([len(example["states"]) for example in examples], 256):
        states = [examples[n]["states"] for n in batch]
        scores = lexicon(torch.cat(states).to(DEVICE)) @ tokens.T
        # The best of the best groups: exact, and several times faster than one `topk` on a CPU.
        groups = scores.unflatten(1, (-1, 64))
        chosen = groups.amax(2).topk(min(GLOSSES, groups.shape[1])).indices
        best, at = groups.gather(1, chosen[..., None].expand(-1, -1, 64)).flatten(1).topk(GLOSSES)
        ids = chosen.gather(1, at // 64) * 64 + at % 64
        weights = (best.float() - scores.logsumexp(1, keepdim=True).float()).exp()
        sizes = [len(each) for each in states]
        for n, own, weight in zip(
            batch, ids.cpu().split(sizes), weights.cpu().split(sizes), strict=True
        ):
            copies = examples[n]["copyable"]
            offered, index = torch.cat([own, copies], 1).unique(return_inverse=True)
            examples[n] |= {"offered": offered, "index": index, "ids": own, "weights": weight}


def collate(examples: Sequence[Example], lexicon: Lexicon, features: Tensor) -> Batch:
    offered, index = column(examples, "offered"), column(examples, "index")
    weights, copies = column(examples, "weights"), (column(examples, "copyable") > 0) * 0.5
    offers = torch.zeros(2, *index.shape[:2], offered.shape[1], device=DEVICE)
    offers[0].scatter_add_(2, index[..., :GLOSSES], weights)
    offers[1].scatter_add_(2, index[..., GLOSSES:], copies)
    with torch.no_grad():
        source = lexicon.input(column(examples, "states"))
        gloss = offers[0] @ features[offered]
    taps, inputs = column(examples, "taps"), column(examples, "inputs")
    return Batch(taps, inputs, source, weights.sum(2) > 0, offered, offers, gloss)


def bridge_logits(
    bridge: Bridge, batch: Batch, table: Tensor, ids: Tensor
) -> tuple[Tensor, Tensor]:
    """Scores [B, T, len(ids)], and the mass [B, T, U] that the pointer puts on each offer."""
    state, bonus, mass = bridge(batch)
    places = torch.searchsorted(ids, batch.offered)[:, None].expand_as(bonus)
    # Without their mean the rows give the same softmax, and scores small enough for bfloat16.
    return (state @ table[ids].T).float().scatter_add_(2, places, bonus), mass


def bridge_loss(
    bridge: Bridge, batch: Batch, examples: Sequence[Example], table: Tensor, chance: Tensor
) -> Tensor:
    target, rivals = column(examples, "target", -1), column(examples, "rivals")
    written = target >= 0
    needed = torch.cat([target[written], rivals.flatten(), batch.offered.flatten()])
    ids, weight = candidates(needed, chance)
    logits, mass = bridge_logits(bridge, batch, table, ids)
    answers = torch.where(written, torch.searchsorted(ids, target), -100)
    loss = cross_entropy(logits.add_(weight).flatten(0, 1), answers.flatten())
    if not bridge.training:
        return loss
    # The pointer is also taught directly, which is what makes its attention an alignment.
    pointed = (mass * (target[..., None] == batch.offered[:, None])).sum(2)
    return loss - 0.3 * (pointed[written] + FLOOR).log().mean()
