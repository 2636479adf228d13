"""What the benchmarks share. Each is a script that prints a Markdown table.

The data folder holds public sets, which are not part of Crossglass:

    eval/wmt14.de-en.{de,en}, wmt14.en-fr.{en,fr}, wmt16.en-ro.{en,ro}   Helsinki-NLP/OPUS-MT-testsets
    eval/wmt22.zh-en.{zh,en}                                             wmt-conference/wmt22-news-systems
    align/de-en.{de,en,gold}                                             lisasiyu/Cross-Align
    align/en-fr.{en,fr,gold}                                             neulab/awesome-align
    train/tatoeba.zh-en.{zh,en}.gz                                       tatoeba.org
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from crossglass.inference import Library, Translator
from crossglass.models.training.corpus import all_pairs

_MAIN = "import sys; from crossglass.app.cli import main; sys.exit(main(sys.argv[1:]))"
CROSSGLASS = sys.executable, "-c", _MAIN


def arguments(doc, count=None):
    parser = argparse.ArgumentParser(description=doc)
    parser.add_argument("data", type=Path, help="see common.py")
    parser.add_argument("--count", type=int, default=count, help="sentences")
    parser.add_argument("--threads", type=int)
    return parser


def test_set(data, pair, count=None):
    """Sources and references: the first `count` of a fixed shuffle of the set."""
    source, target = pair.split("-")
    (stem,) = {
        path.with_suffix("")
        for path in (data / "eval").iterdir()
        if {source, target} == set(path.suffixes[0][1:].split("-"))
    }
    sides = [
        Path(f"{stem}.{code}").read_text("utf-8").split("\n")[:-1] for code in (source, target)
    ]
    order = list(range(len(sides[0])))
    random.Random(0).shuffle(order)
    return [[side[n] for n in order[:count]] for side in sides]


def tatoeba(data, pair, count=None, share="0-3.5"):
    """The same, of the everyday sentences that are barred from a bridge's training."""
    files = ",".join(f"{data}/train/tatoeba.{pair}.{code}.gz" for code in pair.split("-"))
    pairs = list(dict(all_pairs(f"{files}@{share}")).items())
    random.Random(0).shuffle(pairs)
    return [list(side) for side in zip(*pairs[:count], strict=True)]


def translator(id_, **options):
    library = Library()
    if library.entry(id_) not in library.installed():
        library.install(id_)
    return Translator(id_, library=library, **options)


def by_line(translator, lines, pair, **options):
    """The whole translation, and each line's text."""
    source, target = pair.split("-")
    result = translator.translate(
        "\n".join(lines), source=source, target=target, lines=True, **options
    )
    return result, result.text.split("\n")


def scores(texts, references):
    import sacrebleu

    return sacrebleu.corpus_bleu(texts, [references], force=True).score, sacrebleu.corpus_chrf(
        texts, [references]
    ).score


def spread(values, unit=1.0, digits=0):
    """The median, and the quartiles around it."""
    low, middle, high = (
        unit * value for value in statistics.quantiles(values, n=4, method="inclusive")
    )
    return f"{middle:.{digits}f} ({low:.{digits}f}–{high:.{digits}f})"


def timed(work, *arguments):
    began = time.perf_counter()
    return work(*arguments), time.perf_counter() - began


class Finished(NamedTuple):
    seconds: float
    megabytes: float  # at its peak
    output: str


def process(*command, text=""):
    """Run a new process. A small one starts it, since a child's peak counts its parent's size."""
    starter = """import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stderr=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss / 1024, file=sys.stderr); sys.exit(bool(status))"""
    whole = sys.executable, "-c", starter, *map(str, command)
    done = subprocess.run(whole, input=text, capture_output=True, check=True, encoding="utf-8")
    return Finished(*map(float, done.stderr.split()), done.stdout)


def heading(*names):
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print(
        "| "
        + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
        + " |",
        flush=True,
    )
