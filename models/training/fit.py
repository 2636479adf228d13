"""The training loop. It saves as it goes, and carries on from there when run again."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

from .parents import DEVICE, Example, by_length

Loss = Callable[[Sequence[Example]], Tensor]
SAVE_EVERY = 200  # steps


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16)


def batches(examples: Sequence[Example], tokens: int, seed: int) -> list[list[Example]]:
    shuffle = random.Random(seed)
    sizes = [len(e["states"]) + len(e["target"]) + shuffle.randrange(4) for e in examples]
    made = [[examples[n] for n in batch] for batch in by_length(sizes, tokens)]
    shuffle.shuffle(made)
    return made


@torch.no_grad()
def evaluate(network: nn.Module, loss: Loss, examples: Sequence[Example]) -> float:
    network.eval()
    total = 0.0
    with half_precision():
        for batch in batches(examples, 2000, 0):
            total += float(loss(batch)) * sum(len(example["target"]) for example in batch)
    return total / sum(len(example["target"]) for example in examples)


def fit(
    network: nn.Module,
    loss: Loss,
    examples: Sequence[Example],
    held_out: Sequence[Example],
    state: Path,
    *,
    epochs: int,
    tokens: int,
    rate: float,
) -> None:
    """AdamW, with decay on the matrices only. The rate falls to nothing by the end."""
    matrices = [p for p in network.parameters() if p.ndim == 2 and min(p.shape) > 200]
    rest = [p for p in network.parameters() if not any(p is matrix for matrix in matrices)]
    optimisers = [
        torch.optim.AdamW(matrices, rate, (0.9, 0.98), weight_decay=0.1, fused=True),
        torch.optim.AdamW(rest, rate, (0.9, 0.98), weight_decay=0.0, fused=True),
    ]
    plan = [batches(examples, tokens, epoch) for epoch in range(epochs)]
    steps = [(batch, batch is epoch[-1]) for epoch in plan for batch in epoch]
    done = 0
    if state.exists():
        saved = torch.load(state, DEVICE)
        network.load_state_dict(saved["network"])
        done = saved["step"]
        for optimiser, own in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(own)
    progress = tqdm(steps[done:], state.stem, len(steps), initial=done, mininterval=5)
    for step, (batch, ends_epoch) in enumerate(progress, done + 1):
        torch.manual_seed(step)
        network.train()
        with half_precision():
            value = loss(batch)
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(
                step / 60, 1, 1.5 * (1 - step / len(steps))
            )
            optimiser.step()
            optimiser.zero_grad()
        if ends_epoch:
            own, held = (
                evaluate(network, loss, e)
                for e in (examples[:: len(examples) // 300 + 1], held_out)
            )
            progress.write(f"{state.stem}: step {step}, loss {own:.3f}, held-out loss {held:.3f}")
        if step % SAVE_EVERY == 0 or step == len(steps):
            kept = [optimiser.state_dict() for optimiser in optimisers]
            saved = {"network": network.state_dict(), "optimisers": kept, "step": step}
            torch.save(saved, state.with_suffix(".part"))
            state.with_suffix(".part").replace(state)
    network.eval()
