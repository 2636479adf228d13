"""Tiny random checkpoints of every family, in the layouts that real ones come in.

`tests/reference/make.py` runs the same checkpoints through transformers.
"""

import io
import json
import shutil
import zlib
from pathlib import Path

import ml_dtypes
import numpy as np
import sentencepiece
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

REFERENCE = Path(__file__).parents[1] / "reference"
VOCABULARY = 320
SOURCE = [(7 * n * n + 3 * n) % 250 + 5 for n in range(40)]  # long enough for T5's far buckets
TARGET = [9, 77, 130, 41, 200, 18]
HYBRID_TEXT, HYBRID_TARGET = "Anna hat 12 Äpfel", "Anna has 12"
HYBRID_PROMPTS = "Translate: {text}", "German: {text}\nEnglish:"

_T5 = {"model_type": "t5", "d_model": 16, "d_ff": 24, "d_kv": 6, "num_heads": 2, "num_layers": 2}
_T5 |= {"decoder_start_token_id": 0, "relative_attention_max_distance": 32}
_STACK = {
    "hidden_size": 16,
    "intermediate_size": 24,
    "num_attention_heads": 4,
    "num_hidden_layers": 2,
}
_GPT = _STACK | {"num_key_value_heads": 2, "rms_norm_eps": 1e-5, "tie_word_embeddings": True}
_BERT = _STACK | {"hidden_act": "gelu", "layer_norm_eps": 1e-5, "max_position_embeddings": 128}
_MARIAN = {
    "model_type": "marian",
    "d_model": 16,
    "activation_function": "swish",
    "scale_embedding": True,
}
_MARIAN |= {"max_position_embeddings": 256, "decoder_start_token_id": 0}
for _side in "encoder", "decoder":
    _MARIAN |= {f"{_side}_layers": 2, f"{_side}_attention_heads": 2, f"{_side}_ffn_dim": 24}

CONFIGS = {
    "t5": _T5,
    "flan": _T5
    | {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False, "num_decoder_layers": 3},
    "marian": _MARIAN,
    "llama": _GPT | {"model_type": "llama", "rope_theta": 500.0, "num_hidden_layers": 4},
    "qwen2": _GPT | {"model_type": "qwen2", "tie_word_embeddings": False},
    "qwen3": _GPT
    | {
        "model_type": "qwen3",
        "head_dim": 8,
        "rope_parameters": {"rope_type": "default", "rope_theta": 900.0},
    },
    "hunyuan": _GPT
    | {
        "model_type": "hunyuan_v1_dense",
        "head_dim": 8,
        "rope_theta": 100.0,
        "rope_scaling": {"type": "dynamic", "alpha": 10.0, "factor": 1.0},
    },
    "bert": _BERT | {"model_type": "bert"},
    "xlm-roberta": _BERT | {"model_type": "xlm-roberta"},
}
CONFIGS = {
    name: own | {"vocab_size": VOCABULARY, "eos_token_id": 1, "pad_token_id": 0}
    for name, own in CONFIGS.items()
}
DECODERS = [name for name in CONFIGS if "bert" not in name]


def tensors(shapes):
    """Norm weights are not 1 and biases not 0, or a mistake in either would go unseen.
    The values are exact in bfloat16, so every layout holds the same model."""
    made = {}
    for name, shape in shapes.items():
        values = np.random.RandomState(zlib.crc32(name.encode())).normal(size=shape)
        scales = len(shape) == 1 and name.endswith(("weight", "scale"))
        values = 1 + 0.2 * values if scales else values * (0.3 if shape[-1] < 40 else 0.12)
        made[name] = values.astype(ml_dtypes.bfloat16).astype(np.float32)
    return made


def stored_shapes(name):
    return json.loads((REFERENCE / "shapes.json").read_text())[name]


def write(name, folder, shapes=None, layout=None):
    folder.mkdir(parents=True, exist_ok=True)
    config = CONFIGS[name]
    (folder / "config.json").write_text(json.dumps(config))
    weights = tensors(shapes or stored_shapes(name))
    if layout:
        shutil.copyfile(REFERENCE / f"{name}.{layout}.bin", folder / "pytorch_model.bin")
    elif name == "qwen3":  # sharded, in bfloat16
        index = {
            key: f"model-0000{n % 2 + 1}-of-00002.safetensors" for n, key in enumerate(weights)
        }
        for shard in set(index.values()):
            own = {k: v.astype(ml_dtypes.bfloat16) for k, v in weights.items() if index[k] == shard}
            save_file(own, folder / shard, {"format": "pt"})
        (folder / "model.safetensors.index.json").write_text(
            json.dumps({"metadata": {}, "weight_map": index})
        )
    else:
        save_file(weights, folder / "model.safetensors", {"format": "pt"})
    if name == "marian":
        _marian_vocabulary(folder)
    else:
        _byte_vocabulary(folder, framed="rms_norm_eps" not in config)
    return folder


def write_bridge(path, shapes, config):
    save_file(tensors(shapes), path, {"config": json.dumps(config)})
    return path


def _byte_vocabulary(folder, framed):
    pieces = ["<pad>", "</s>", "<unk>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    pieces += [f"w{n}" for n in range(VOCABULARY - len(pieces))]
    tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(pieces[:3])
    if framed:
        tokenizer.post_processor = processors.TemplateProcessing(
            "$A </s>", special_tokens=[("</s>", 1)]
        )
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), "utf-8")


def _marian_vocabulary(folder):
    """As in a real one, SentencePiece's own ids are not the model's."""
    lines = ["the quick brown fox jumps over a lazy dog, I say.", "我爱吃苹果和一只小狗"]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=(model := io.BytesIO()),
        model_type="char",
        minloglevel=3,
        character_coverage=1.0,
    )
    splitter = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    pieces = [
        "<pad>",
        "</s>",
        "<unk>",
        ">>cmn_Hans<<",
        *sorted(map(splitter.id_to_piece, range(3, len(splitter)))),
    ]
    pieces += [f"▁w{n}" for n in range(VOCABULARY - len(pieces))]
    (folder / "vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
    for side in "source", "target":
        (folder / f"{side}.spm").write_bytes(model.getvalue())
