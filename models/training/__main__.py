"""Train a bridge between a frozen encoder and a frozen GPT.

First a lexicon learns to gloss the encoder's states. Then the bridge learns, mostly on other
pairs, so that it sees the lexicon's true error rate.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import save

from ...inference.runtime.model import Prompts
from .corpus import barred_by, read_pairs
from .fit import evaluate, fit, half_precision
from .losses import add_offers, bridge_loss, collate, lexicon_loss
from .network import Bridge, Lexicon, Shape
from .parents import DEVICE, Example, Parents


def arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, fromfile_prefix_chars="+")
    add = parser.add_argument
    add("--encoder", type=Path, required=True, help="checkpoint folder")
    add("--gpt", type=Path, required=True, help="checkpoint folder")
    add("--pair", required=True, help="such as de-en")
    add("--encoder-prompt", default="{text}")
    add("--gpt-prompt", required=True, help=r"holds {text}; \n is a line break")
    data = "FILE.tsv or SOURCE,TARGET; add @0-40 to take that percent range"
    add("--lexicon-data", nargs="+", required=True, help=data)
    add("--bridge-data", nargs="+", required=True, help=data)
    add("--held-out", nargs="+", required=True, help=data)
    add("--test", nargs="+", default=[], help="pairs whose sentences are kept out of all of these")
    add("--epochs", type=int, nargs=2, default=[3, 4], help="for the lexicon, and for the bridge")
    add("--lexicon-hidden", type=int, default=Shape().lexicon_hidden)
    add("--dropout", type=float, default=0.25)
    add("--work", type=Path, required=True, help="states and progress; run again to resume")
    add("--out", type=Path, required=True, help="the bridge, a .safetensors file")
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    args = arguments(argv)
    args.work.mkdir(parents=True, exist_ok=True)
    prompts = Prompts(args.encoder_prompt, args.gpt_prompt.replace(r"\n", "\n"))
    parents = Parents(args.encoder, args.gpt, prompts, args.work)
    reserved = barred_by(args.held_out + args.test)

    def load(specs: list[str], *, with_gpt: bool, barred: set[str] = reserved) -> list[Example]:
        corpora = (read_pairs(spec, barred) for spec in specs)
        return [e for pairs in corpora for e in parents.examples(pairs, with_gpt=with_gpt)]

    def sample(examples: list[Example], key: str) -> torch.Tensor:
        return torch.cat([example[key] for example in examples[:: len(examples) // 500 + 1]])

    torch.manual_seed(0)
    shape, features = Shape(lexicon_hidden=args.lexicon_hidden), parents.features.bfloat16()
    table = (parents.output_table - parents.output_table.mean(0)).bfloat16()
    held_out = load(args.held_out, with_gpt=True, barred=set())
    first = load(args.lexicon_data, with_gpt=False)
    counts = torch.cat([e["target"] for e in first]).bincount(minlength=len(features)).to(DEVICE)
    often = (counts + 1.0) ** 0.5
    chance = (often / often.sum() * 1500).clamp(max=1)

    lexicon = Lexicon(sample(first, "states"), features.shape[1], shape).to(DEVICE)

    def gloss_loss(batch: Sequence[Example]) -> torch.Tensor:
        return lexicon_loss(lexicon, batch, features, chance if lexicon.training else chance * 4)

    state = args.work / "lexicon.state"
    fit(lexicon, gloss_loss, first, held_out, state, epochs=args.epochs[0], tokens=4000, rate=3e-3)

    second = load(args.bridge_data, with_gpt=True)
    with half_precision():
        add_offers(lexicon, second + held_out, features)
    widths = second[0]["states"].shape[1], features.shape[1]
    bridge = Bridge(sample(second, "taps"), *widths, shape, args.dropout).to(DEVICE)

    def loss(batch: Sequence[Example]) -> torch.Tensor:
        share = chance / 3 if bridge.training else torch.ones_like(chance)
        return bridge_loss(bridge, collate(batch, lexicon, features), batch, table, share)

    state = args.work / f"{args.out.stem}.state"
    fit(bridge, loss, second, held_out, state, epochs=args.epochs[1], tokens=1800, rate=1.5e-3)

    print(f"Held-out loss: {evaluate(bridge, loss, held_out):.3f}")

    tensors = bridge.state_dict() | lexicon.state_dict(prefix="lexicon.")
    config = shape._asdict() | {"pair": args.pair, "prompts": list(prompts)}
    halved = {name: t.cpu().half() if t.ndim > 1 else t.cpu() for name, t in tensors.items()}
    args.out.write_bytes(save(halved, {"config": json.dumps(config)}))


if __name__ == "__main__":
    main()
