"""Crossglass and its peers on the same sentences, taking turns, each peer at its best settings."""

import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import common
import numpy as np
import onnx
import peers

from crossglass.inference import Decoding, Library, Pair
from crossglass.inference.runtime.model import graph_file
from crossglass.inference.runtime.session import default_threads, saturates

ROUND = 5  # sentences that one engine does before the next has its turn
BATCHES = (32, 64), (32,)  # CTranslate2's fastest, for greedy decoding and for beams
PARTS = "process", "sentence", "gpt", "document"


def ours(translator, pair, beam, lines):
    options = {"decoding": Decoding(beam=beam), "attention": True, "repair": False}
    return common.by_line(translator, lines, pair, **options)[1]


def race(title, engines, sources, references):
    """One sentence at a time. The ratio is of total times."""
    results = {name: [] for name in engines}
    for engine in engines.values():
        engine(["This sentence only warms things up."])
    for start in range(0, len(sources), ROUND):
        for name, engine in engines.items():
            time.sleep(0.05)  # lets the last engine's threads stop spinning
            results[name] += [common.timed(engine, [s]) for s in sources[start : start + ROUND]]
    totals = {name: sum(seconds for _, seconds in own) for name, own in results.items()}
    for name, own in results.items():
        chrf = common.scores([texts[0] for texts, _ in own], references)[1]
        ratio = f"{totals[name] / totals['Crossglass']:.2f}×"
        common.row(title, name, common.spread([seconds for _, seconds in own], 1000), ratio, chrf)


def sentences(args, folders):
    common.heading("One sentence", "Engine", "Median ms (quartiles)", "Time against ours", "chrF")
    sources, references = common.test_set(args.data, "en-de", args.count)
    shares = []
    for id_, own in folders.items():
        translator = common.translator(id_, threads=args.threads)
        for beam in 1, 4:
            engines = {"Crossglass": partial(ours, translator, "en-de", beam)}
            for n in sorted({1, args.threads}):
                engines[f"CTranslate2, threads: {n}"] = peers.ctranslate(*own, threads=n, beam=beam)
            if (id_, beam) == ("t5-small", 1):
                engines["transformers with attention"] = peers.with_attention(own[1])
            race(f"{id_}, beam {beam}", engines, sources, references)
        shares.append(share_of_bandwidth(translator, "en-de", sources[:5], args.threads))
    print("", *shares, "", sep="\n")


def gpt(args):
    common.heading("One sentence", "Engine", "Median ms (quartiles)", "Time against ours", "chrF")
    translator = common.translator("smollm2-360m", threads=args.threads)
    prompt = translator.library.entry("smollm2-360m").prompts(Pair.parse("de-en")).decoder
    engines = {"Crossglass": partial(ours, translator, "de-en", 1)}
    for flash in False, True:
        name = "llama.cpp" + ", flash attention" * flash
        engines[name] = peers.llama(args.gguf, prompt, threads=args.threads, flash=flash)
    sources, references = common.test_set(args.data, "de-en", args.count)
    race("smollm2-360m, greedy", engines, sources, references)
    print("", share_of_bandwidth(translator, "de-en", sources[:5], args.threads), "", sep="\n")


def share_of_bandwidth(translator, pair, lines, threads):
    arrays = [np.ones(1 << 25, np.int64) for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        best = min(common.timed(lambda: list(pool.map(np.max, arrays)))[1] for _ in range(5))
    limit = sum(array.nbytes for array in arrays) / best
    result = common.by_line(translator, lines, pair, decoding=Decoding(beam=1), attention=True)[0]
    step = np.median(np.concatenate([s.sentence.timings.tokens for s in result.segments]))
    folder = translator.load(translator.model).folder
    path = folder / graph_file("decoder", "", saturates(folder))
    graph = onnx.load(path, load_external_data=False)
    facts = (entry for tensor in graph.graph.initializer for entry in tensor.external_data)
    rate = sum(int(entry.value) for entry in facts if entry.key == "length") / step
    return f"A greedy step of {translator.model} reads weights at {rate / limit:.0%} of the {limit / 1e9:.0f} GB/s that memory gives."


def processes(title, id_, folders, lines, references, *, beam, rounds, peer_settings):
    """Whole commands, loading included. `peer_settings` holds CTranslate2's workers and batches."""
    options = "--from", "en", "--to", "de", "--model", id_, "--beam", beam, "--no-repair"
    commands = {"Crossglass": (*common.CROSSGLASS, "translate", "-", "--lines", *options)}
    if len(lines) == 1:
        commands["Crossglass, from an argument"] = *common.CROSSGLASS, "translate", *lines, *options
    for workers, batch in peer_settings:
        name = "CTranslate2" + f", batches of {batch}" * (batch > 1)
        commands[name] = sys.executable, peers.__file__, *folders[id_], workers, batch, beam
    runs = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(common.process(*command, text="\n".join(lines)))
    own = statistics.median(run.seconds for run in runs["Crossglass"])
    for name, done in runs.items():
        seconds = [run.seconds for run in done]
        common.row(
            title,
            name,
            common.spread(seconds, digits=2 if own < 2 else 1),
            f"{statistics.median(seconds) / own:.2f}×",
            round(statistics.median(run.megabytes for run in done)),
            common.scores(done[0].output.split("\n")[: len(lines)], references)[1],
        )


def main():
    parser = common.arguments(__doc__, 40)
    parser.add_argument("--document", type=int, default=1000, help="sentences in the batched run")
    parser.add_argument("--rounds", type=int, default=3, help="of the batched run")
    parser.add_argument("--beams", type=int, nargs="+", default=[1, 4], help="of the batched run")
    parser.add_argument("--gguf", type=Path, help="SmolLM2-360M-Instruct at Q8_0, for llama.cpp")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    library, args.threads = Library(), args.threads or default_threads()
    with tempfile.TemporaryDirectory() as temporary:
        folders = {}
        for id_ in ("t5-small", "t5-base") if set(args.only) != {"gpt"} else ():
            common.translator(id_).load(id_)
            folders[id_] = f"{temporary}/{id_}", library.checkpoint(library.entry(id_))
            peers.convert(*folders[id_][::-1])
        if "sentence" in args.only:
            sentences(args, folders)
        if "gpt" in args.only and args.gguf:
            gpt(args)
        common.heading("A command", "Engine", "Seconds", "Time against ours", "Peak MB", "chrF")
        if "process" in args.only:
            one = common.test_set(args.data, "en-de", 1)
            processes(
                "One sentence, t5-small, beam 4",
                "t5-small",
                folders,
                *one,
                beam=4,
                rounds=7,
                peer_settings=[(1, 1)],
            )
        many = common.test_set(args.data, "en-de", args.document)
        for id_, beam in product(folders if "document" in args.only else (), args.beams):
            settings = [(args.threads, batch) for batch in BATCHES[beam > 1]]
            title = f"{args.document} sentences, {id_}, beam {beam}"
            processes(
                title, id_, folders, *many, beam=beam, rounds=args.rounds, peer_settings=settings
            )


if __name__ == "__main__":
    main()
