"""What can be proved of Marian and Hunyuan without their weights.

The real zh-en tokenizer is compared with transformers'. Then random models of full size go
through download, compile and decode, from a hub on this machine. The data folder must also hold
checkpoint-files/opus-mt-zh-en: that repository's files, less the weights.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import common
import ml_dtypes
import numpy as np
import torch
import transformers
from safetensors.numpy import save_file

from crossglass.inference.runtime.vocabulary import MarianFiles

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
import tiny
from hub import Hub

HUNYUAN = tiny.CONFIGS["hunyuan"] | {
    "hidden_size": 2048,
    "intermediate_size": 6144,
    "num_hidden_layers": 32,
}
HUNYUAN |= {
    "num_attention_heads": 16,
    "num_key_value_heads": 4,
    "head_dim": 128,
    "vocab_size": 120818,
}
# The catalog pins the real weights' checksums, which random ones cannot match.
USE = """
import sys
from crossglass.inference import Library, Translator
library = Library(); library.entry(sys.argv[1]).sha256.clear(); library.install(sys.argv[1], check=False)
assert Translator(sys.argv[1]).translate("我爱吃苹果。", source="zh", target="en", repair=False).segments[0].sentence
"""


def tokenizer_agreement(data, files):
    theirs = transformers.MarianTokenizer.from_pretrained(files)
    for side, lines in zip(("source", "target"), common.test_set(data, "zh-en"), strict=True):
        ours = MarianFiles(files, side)
        wanted = theirs(**{"text" if side == "source" else "text_target": lines})["input_ids"]
        same = sum(
            ours.split(line, framed=True)[0] == ids for line, ids in zip(lines, wanted, strict=True)
        )
        print(f"zh-en {side} tokenizer: {same} of {len(lines)} lines equal transformers'")


def marian(folder, files):
    shutil.copytree(files, folder, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    model = transformers.MarianMTModel(transformers.MarianConfig.from_pretrained(files))
    torch.save(
        model.state_dict(), folder / "pytorch_model.bin", _use_new_zipfile_serialization=False
    )


def hunyuan(folder, files):
    tiny.write("hunyuan", folder)
    (folder / "config.json").write_text(json.dumps(HUNYUAN))
    with torch.device("meta"):
        model = transformers.AutoModelForCausalLM.from_config(
            transformers.AutoConfig.for_model(**HUNYUAN)
        )
    noise = np.random.default_rng(0).normal(0, 0.02, 1_000_003).astype(ml_dtypes.bfloat16)
    shapes = {
        name: tuple(t.shape) for name, t in model.state_dict().items() if name != "lm_head.weight"
    }
    save_file(
        {name: np.resize(noise, shape) for name, shape in shapes.items()},
        folder / "model.safetensors",
    )


def main():
    args = common.arguments(__doc__).parse_args()
    files = args.data / "checkpoint-files" / "opus-mt-zh-en"
    tokenizer_agreement(args.data, files)
    common.heading("Random weights in the shape of", "Download, MB", "Seconds", "Peak MB")
    for id_, make in ("opus-mt-zh-en", marian), ("hy-mt2-1.8b", hunyuan):
        with tempfile.TemporaryDirectory() as folder:
            make(served := Path(folder, "hub"), files)
            hub = Hub(served)
            os.environ |= {
                "CROSSGLASS_HOME": f"{folder}/home",
                "HF_ENDPOINT": hub.url,
                "NO_PROXY": "127.0.0.1",
            }
            seconds, peak, _ = common.process(sys.executable, "-c", USE, id_)
            hub.close()
            common.row(
                id_,
                sum(path.stat().st_size for path in served.iterdir()) // 10**6,
                seconds,
                round(peak),
            )


if __name__ == "__main__":
    main()
