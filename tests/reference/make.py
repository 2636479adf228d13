"""Remake the reference values, with transformers and the bridge's training code.

pip install -e ".[training]" && python tests/reference/make.py
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers

from crossglass.inference.graphs.compile import family_of
from crossglass.inference.graphs.family import taps
from crossglass.inference.graphs.hybrid import token_features
from crossglass.inference.runtime.copying import copyable
from crossglass.inference.runtime.model import Source
from crossglass.inference.runtime.vocabulary import TokenizerFile
from crossglass.models.training.losses import add_offers, bridge_logits, collate
from crossglass.models.training.network import Bridge, Lexicon, Shape

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
import tiny


def kind_of(name):
    if "bert" in name:
        return transformers.AutoModel
    gpt = "rms_norm_eps" in tiny.CONFIGS[name]
    return transformers.AutoModelForCausalLM if gpt else transformers.AutoModelForSeq2SeqLM


def shapes_of(name):
    config = tiny.CONFIGS[name]
    model = kind_of(name).from_config(transformers.AutoConfig.for_model(**config))
    shared = ["encoder.embed_tokens", "decoder.embed_tokens", "embed_positions"]
    shared += ["lm_head"] * config.get("tie_word_embeddings", True)
    return {
        k: list(v.shape)
        for k, v in model.state_dict().items()
        if not any(part in k for part in shared)
    }


def load(name, folder):
    return (
        kind_of(name)
        .from_pretrained(folder, attn_implementation="eager", dtype=torch.float32)
        .eval()
    )


def run(name, folder):
    model, source = load(name, folder), torch.tensor([tiny.SOURCE])
    if "bert" in name:
        out = model(source, output_attentions=True)
        return {"states": out.last_hidden_state[0], "encoder": torch.cat(out.attentions)}
    if model.config.is_encoder_decoder:
        out = model(
            source, decoder_input_ids=torch.tensor([[0, *tiny.TARGET[:-1]]]), output_attentions=True
        )
        maps = {
            kind: torch.cat(getattr(out, f"{kind}_attentions"))
            for kind in ("encoder", "decoder", "cross")
        }
        return {"logprobs": out.logits[0].log_softmax(-1), **maps}
    out, steps = (
        model(torch.tensor([tiny.SOURCE + tiny.TARGET[:-1]]), output_attentions=True),
        len(tiny.TARGET),
    )
    return {
        "logprobs": out.logits[0, -steps:].log_softmax(-1),
        "decoder": torch.cat(out.attentions)[:, :, -steps:],
    }


def run_hybrid(name, root, shapes):
    folders = root / name, root / "llama"
    vocabularies = [TokenizerFile(folder) for folder in folders]
    source = Source(
        *(
            v.prompt(p, tiny.HYBRID_TEXT)
            for v, p in zip(vocabularies, tiny.HYBRID_PROMPTS, strict=True)
        )
    )
    target = vocabularies[1].split(f" {tiny.HYBRID_TARGET}\n", framed=False)[0]
    line, first = torch.tensor([*source.prompt.ids, *target[:-1]]), len(source.prompt) - 1
    encoder, gpt = load(name, folders[0]), load("llama", folders[1])
    layers = (encoder if name == "bert" else encoder.encoder)(
        torch.tensor(source.encoder.ids[None]).long(), output_hidden_states=True
    ).hidden_states
    states = torch.cat(
        [layers[n][0] for n in (taps(len(layers) - 1) if name == "bert" else [-1])], 1
    )
    hidden = gpt(line[None].long(), output_hidden_states=True).hidden_states
    example = {
        "states": states,
        "taps": torch.cat([hidden[n][0, first:] for n in taps(len(hidden) - 1)], 1),
        "inputs": line[first:],
        "copyable": torch.from_numpy(copyable(source)),
    }
    features = torch.from_numpy(token_features(*map(family_of, folders)))
    shape = Shape(width=16, lexicon_width=12, lexicon_hidden=24, places=20)
    lexicon, bridge = (
        Lexicon(states, 32, shape).eval(),
        Bridge(example["taps"], states.shape[1], 32, shape, 0).eval(),
    )
    own = {
        k: list(v.shape)
        for k, v in (bridge.state_dict() | lexicon.state_dict(prefix="lexicon.")).items()
    }
    shapes[f"{name}-gpt"], shapes["bridge.config"] = own, shape._asdict()
    weights = {k: torch.from_numpy(v) for k, v in tiny.tensors(own).items()}
    bridge.load_state_dict({k: v for k, v in weights.items() if not k.startswith("lexicon.")})
    lexicon.load_state_dict({k[8:]: v for k, v in weights.items() if k.startswith("lexicon.")})
    add_offers(lexicon, [example], features)
    batch = collate([example], lexicon, features)
    logits, _ = bridge_logits(bridge, batch, gpt.lm_head.weight, torch.arange(tiny.VOCABULARY))
    return {"logprobs": logits[0].log_softmax(-1)}


def save_pickled(shapes):
    """Marian in both forms of pytorch_model.bin: with a wrong lm_head, as some real ones have,
    and with tensors that are strided views into larger storages."""
    weights = {k: torch.from_numpy(v) for k, v in tiny.tensors(shapes).items()}
    for key in [key for key in weights if "fc1.weight" in key]:
        weights[key] = torch.cat([torch.zeros(3, 24), weights[key].T])[3:].T
    weights["lm_head.weight"] = torch.ones(1).expand(tiny.VOCABULARY, 16)
    for layout in "legacy", "zip":
        torch.save(
            weights,
            tiny.REFERENCE / f"marian.{layout}.bin",
            _use_new_zipfile_serialization=layout == "zip",
        )


def main():
    shapes, values = {name: shapes_of(name) for name in tiny.CONFIGS}, {}
    with tempfile.TemporaryDirectory() as temporary, torch.no_grad():
        root = Path(temporary)
        results = {
            name: run(name, tiny.write(name, root / name, shapes[name])) for name in tiny.CONFIGS
        }
        results |= {f"{name}-gpt": run_hybrid(name, root, shapes) for name in ("flan", "bert")}
    for name, result in results.items():
        values |= {f"{name}/{key}": value.numpy() for key, value in result.items()}
    save_pickled(shapes["marian"])
    np.savez_compressed(tiny.REFERENCE / "values.npz", **values)
    (tiny.REFERENCE / "shapes.json").write_text(json.dumps(shapes))


if __name__ == "__main__":
    main()
