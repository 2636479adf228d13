"""Turn English text into training pairs, by translating it into the bridge's source language."""

import argparse
import tempfile
from itertools import islice
from pathlib import Path

import ctranslate2
from tokenizers import Tokenizer
from tqdm import tqdm

from .corpus import by_coverage, read_lines

CHUNK = 2048  # sentences; an interruption loses at most one chunk


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--checkpoint", type=Path, required=True, help="a T5 checkpoint folder")
    add("--prompt", default="translate English to German: {text}")
    add("--english", type=Path, nargs="+", required=True)
    add("--count", type=int, help="take only so many sentences: those that teach the most words")
    add("--known", type=Path, nargs="*", default=[], help="text whose words are taught already")
    add("--out", type=Path, required=True, help="a .tsv file; run again to resume")
    args = parser.parse_args()
    english, known = (
        [s for path in paths for s in read_lines(path)] for paths in (args.english, args.known)
    )
    if args.count:
        english = [english[n] for n in islice(by_coverage(english, known), args.count)]
    tokenizer = Tokenizer.from_file(str(args.checkpoint / "tokenizer.json"))
    with tempfile.TemporaryDirectory() as folder:
        converter = ctranslate2.converters.TransformersConverter(str(args.checkpoint))
        converter.convert(folder, quantization="int8", force=True)
        model = ctranslate2.Translator(folder, "auto", inter_threads=2, intra_threads=1)
    done = len(read_lines(args.out)) if args.out.exists() else 0
    for start in tqdm(range(done, len(english), CHUNK)):
        chunk = english[start : start + CHUNK]
        sources = [tokenizer.encode(args.prompt.replace("{text}", text)).tokens for text in chunk]
        results = model.translate_batch(
            sources, beam_size=1, max_batch_size=96, max_decoding_length=110
        )
        with args.out.open("a", encoding="utf-8") as out:
            for sentence, result in zip(chunk, results, strict=True):
                ids = [tokenizer.token_to_id(token) for token in result.hypotheses[0]]
                out.write(f"{tokenizer.decode(ids, skip_special_tokens=False)}\t{sentence}\n")


if __name__ == "__main__":
    main()
