"""The engines that Crossglass is measured against. Each is a function from lines to lines.

As a script, it translates standard input with CTranslate2, so that its memory can be measured:

    peers.py CONVERTED CHECKPOINT WORKERS BATCH BEAM
"""

import subprocess
import sys

from tokenizers import Tokenizer

PREFIX = "translate English to German: "


def convert(checkpoint, out):
    code = "import ctranslate2, sys; ctranslate2.converters.TransformersConverter(sys.argv[1]).convert(sys.argv[2], quantization='int8')"
    subprocess.run(
        [sys.executable, "-c", code, checkpoint, out], check=True, stderr=subprocess.DEVNULL
    )


def ctranslate(converted, checkpoint, *, workers=1, threads=1, batch=32, beam=1):
    import ctranslate2

    tokenizer = Tokenizer.from_file(f"{checkpoint}/tokenizer.json")
    model = ctranslate2.Translator(converted, inter_threads=workers, intra_threads=threads)

    def translate(lines):
        sources = [tokenizer.encode(PREFIX + line).tokens for line in lines]
        results = model.translate_batch(sources, beam_size=beam, max_batch_size=batch)
        return [
            tokenizer.decode(list(map(tokenizer.token_to_id, each.hypotheses[0])))
            for each in results
        ]

    return translate


def with_attention(checkpoint):
    """transformers, giving what the inspector needs."""
    import torch
    import transformers

    tokenizer = Tokenizer.from_file(f"{checkpoint}/tokenizer.json")
    model = transformers.T5ForConditionalGeneration.from_pretrained(
        checkpoint, attn_implementation="eager"
    )
    options = {"max_new_tokens": 200, "output_attentions": True, "return_dict_in_generate": True}

    def translate(lines):
        ids = torch.tensor([tokenizer.encode(PREFIX + lines[0]).ids])
        return [tokenizer.decode(model.generate(ids, **options).sequences[0].tolist())]

    return translate


def llama(gguf, prompt, *, threads, flash):
    """Greedy, with Crossglass's prompt and its limit on length. The prompt's start stays cached."""
    import llama_cpp
    import numpy as np

    model = llama_cpp.Llama(
        str(gguf), n_threads=threads, n_threads_batch=threads, flash_attn=flash, verbose=False
    )
    vocabulary, seen = model.n_vocab(), []

    def translate(lines):
        ids = model.tokenize(prompt.replace("{text}", lines[0]).encode(), add_bos=False)
        model.n_tokens = model.longest_token_prefix(seen, ids[:-1])
        seen[:], waiting, text = ids, ids[model.n_tokens :], b""
        for _ in range(int(2.5 * len(model.tokenize(lines[0].encode(), add_bos=False))) + 12):
            model.eval(waiting)
            logits = llama_cpp.llama_get_logits_ith(model.ctx, -1)
            waiting = [int(np.ctypeslib.as_array(logits, [vocabulary]).argmax())]
            piece = model.detokenize(waiting)
            if b"\n" in piece or waiting == [model.token_eos()]:
                break
            text += piece
        return [text.decode(errors="ignore").strip()]

    return translate


if __name__ == "__main__":
    # CTranslate2 imports these if they are installed. It does not need them.
    sys.modules["torch"] = sys.modules["transformers"] = None
    workers, batch, beam = map(int, sys.argv[3:])
    engine = ctranslate(*sys.argv[1:3], workers=workers, batch=batch, beam=beam)
    print(*engine(sys.stdin.read().split("\n")), sep="\n")
