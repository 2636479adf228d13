"""Crossglass and its peers on the same sentences, taking turns, each peer at its best settings."""

import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial

import common
import numpy as np
from tokenizers import Tokenizer

from crossglass.inference import Decoding, Library
from crossglass.inference.runtime.session import default_threads

PREFIX = "translate English to German: "
ROUND = 5  # sentences that one engine does before the next has its turn


def timed(work, *arguments):
    began = time.perf_counter()
    return work(*arguments), time.perf_counter() - began


def ours(translator, pair, beam, lines, attention=True):
    return common.by_line(
        translator, lines, pair, decoding=Decoding(beam=beam), attention=attention, repair=False
    )[1]


def ctranslate(model, tokenizer, beam, lines):
    sources = [tokenizer.encode(PREFIX + line).tokens for line in lines]
    results = model.translate_batch(sources, beam_size=beam, max_batch_size=32)
    return [
        tokenizer.decode([tokenizer.token_to_id(t) for t in each.hypotheses[0]]) for each in results
    ]


def transformers_engine(folder, tokenizer):
    import torch
    import transformers

    model = transformers.T5ForConditionalGeneration.from_pretrained(
        folder, attn_implementation="eager"
    )
    options = {"max_new_tokens": 200, "output_attentions": True, "return_dict_in_generate": True}
    return lambda lines: [
        tokenizer.decode(
            model.generate(torch.tensor([tokenizer.encode(PREFIX + lines[0]).ids]), **options)
            .sequences[0]
            .tolist()
        )
    ]


def race(title, engines, sources, references):
    """One sentence at a time. The first engine is ours; the ratio is of total times."""
    results = {name: [] for name in engines}
    for engine in engines.values():
        engine(["This sentence only warms things up."])
    for start in range(0, len(sources), ROUND):
        for name, engine in engines.items():
            time.sleep(0.05)  # lets the last engine's threads stop spinning
            results[name] += [timed(engine, [line]) for line in sources[start : start + ROUND]]
    totals = {name: sum(seconds for _, seconds in own) for name, own in results.items()}
    for name, own in results.items():
        chrf = common.scores([texts[0] for texts, _ in own], references)[1]
        ratio = f"{totals[name] / totals['Crossglass']:.2f}×"
        common.row(title, name, common.spread([seconds for _, seconds in own], 1000), ratio, chrf)


def process(*command):
    """Seconds, and peak megabytes, of a new process.

    A small process starts it, since a child's peak counts its parent's size at the fork.
    """
    starter = """import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss / 1024); sys.exit(bool(status))"""
    return tuple(
        map(float, subprocess.check_output([sys.executable, "-c", starter, *command]).split())
    )


def bandwidth(threads):
    """Bytes a second that these cores can read."""
    from concurrent.futures import ThreadPoolExecutor

    arrays = [np.ones(1 << 25, np.int64) for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        best = min(timed(lambda: list(pool.map(np.max, arrays)))[1] for _ in range(5))
    return sum(array.nbytes for array in arrays) / best


def cold_start(converted, checkpoint):
    peer = f"""import ctranslate2, tokenizers
t = tokenizers.Tokenizer.from_file({str(checkpoint / "tokenizer.json")!r})
ctranslate2.Translator({converted!r}, intra_threads=1).translate_batch([t.encode("{PREFIX}Good morning.").tokens], beam_size=4)"""
    # CTranslate2 imports torch and transformers if they are installed. It does not need them.
    peer = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None\n" + peer
    own = "import sys; from crossglass.app.cli import main; main(sys.argv[1:])"
    arguments = "translate", "Good morning.", "--from", "en", "--to", "de", "--model", "t5-small"
    common.heading("New process, t5-small", "Seconds", "Peak MB")
    for name, command in ("Crossglass", [own, *arguments]), ("CTranslate2", [peer]):
        seconds, peaks = zip(
            *(process(sys.executable, "-c", *command) for _ in range(5)), strict=True
        )
        common.row(name, common.spread(seconds, digits=2), round(statistics.median(peaks)))


def main():
    parser = common.arguments(__doc__, 40)
    parser.add_argument("--document", type=int, default=1000, help="sentences in the batched run")
    args = parser.parse_args()
    library, threads = Library(), args.threads or default_threads()
    with tempfile.TemporaryDirectory() as temporary:
        folders = {}
        for id_ in "t5-small", "t5-base":
            common.translator(id_).load(id_)
            folders[id_] = f"{temporary}/{id_}", library.checkpoint(library.entry(id_))
            convert = "import ctranslate2, sys; ctranslate2.converters.TransformersConverter(sys.argv[2]).convert(sys.argv[1], quantization='int8')"
            subprocess.run(
                [sys.executable, "-c", convert, *folders[id_]],
                check=True,
                stderr=subprocess.DEVNULL,
            )
        cold_start(*folders["t5-small"])
        sentences(args, folders, threads)
        documents(args, folders, threads)


def sentences(args, folders, threads):
    import ctranslate2

    common.heading("One sentence", "Engine", "Median ms (quartiles)", "Time against ours", "chrF")
    sources, references = common.test_set(args.data, "en-de", args.count)
    limit, shares = bandwidth(threads), []
    for id_, (converted, checkpoint) in folders.items():
        tokenizer, translator = (
            Tokenizer.from_file(str(checkpoint / "tokenizer.json")),
            common.translator(id_, threads=threads),
        )
        peers = {
            n: ctranslate2.Translator(converted, intra_threads=n) for n in sorted({1, threads})
        }
        for beam in 1, 4:
            engines = {"Crossglass": partial(ours, translator, "en-de", beam)}
            engines |= {
                f"CTranslate2, {n} thread{'s' * (n > 1)}": partial(
                    ctranslate, peer, tokenizer, beam
                )
                for n, peer in peers.items()
            }
            if (id_, beam) == ("t5-small", 1):
                engines["transformers with attention"] = transformers_engine(checkpoint, tokenizer)
            race(f"{id_}, beam {beam}", engines, sources, references)
        shares.append(f"{id_} {read_rate(translator, sources[0]) / limit:.0%}")
    print(
        f"\nShare of the {limit / 1e9:.0f} GB/s that these cores can read, in a greedy step: {', '.join(shares)}\n"
    )


def read_rate(translator, line):
    sentence = (
        translator.translate(line, source="en", target="de", decoding=Decoding(beam=1))
        .segments[0]
        .sentence
    )
    graph = translator.load(sentence.model).folder / "decoder.onnx"
    import onnx

    tensors = onnx.load(graph, load_external_data=False).graph.initializer
    size = sum(
        int(entry.value)
        for tensor in tensors
        for entry in tensor.external_data
        if entry.key == "length"
    )
    return size / np.median(sentence.timings.tokens)


def documents(args, folders, threads):
    import ctranslate2

    common.heading(
        f"{args.document} sentences, batched, greedy",
        "Crossglass, sentences/s",
        "CTranslate2",
        "Ratio",
        "chrF, ours / theirs",
    )
    sources, references = common.test_set(args.data, "en-de", args.document)
    for id_, (converted, checkpoint) in folders.items():
        tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
        peer = ctranslate2.Translator(converted, inter_threads=threads, intra_threads=1)
        own, own_time = timed(
            ours, common.translator(id_, threads=threads), "en-de", 1, sources, False
        )
        theirs, their_time = timed(ctranslate, peer, tokenizer, 1, sources)
        quality = " / ".join(
            f"{common.scores(texts, references)[1]:.1f}" for texts in (own, theirs)
        )
        common.row(
            id_,
            len(sources) / own_time,
            len(sources) / their_time,
            f"{their_time / own_time:.2f}×",
            quality,
        )


if __name__ == "__main__":
    main()
