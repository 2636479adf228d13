"""BLEU and chrF of models under named settings, and the faults that are left.

quality.py DATA t5-small:en-de --settings greedy float32
"""

import json
import re
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import common
import numpy as np

from crossglass.inference import Decoding, Pair
from crossglass.inference.decoding.driver import Task, decode, finish
from crossglass.inference.runtime import run

GREEDY = Decoding(beam=1)
SETTINGS = {
    "default": {},
    "bare": {"bare": True},  # the default beam, with no text pipeline in front of it
    "greedy": {"decoding": GREEDY, "repair": False},
    # Greedy again, with the graphs for short texts.
    "short": {"decoding": GREEDY, "repair": False, "patch": ("translator.BULK", 10**9)},
    "float32": {"decoding": GREEDY, "repair": False, "precision": "float32"},
    "int4": {"decoding": GREEDY, "repair": False, "precision": "int4"},
    "beam": {"repair": False},
    "sample": {"decoding": Decoding(strategy="sample", seed=0)},
    "paths": {"decoding": Decoding(strategy="paths"), "repair": False},
    "virtual": {"decoding": Decoding(strategy="virtual")},
    "no-bridge": {"decoding": replace(GREEDY, bridge=0)},
    "mean-source": {"decoding": replace(GREEDY, mean_source=True)},
    "wrong-source": {"bare": True, "decoding": GREEDY, "shuffled": True},
}


def bare(translator, lines, pair, decoding=Decoding(), shuffled=False):  # noqa: B008
    """Each line straight to the model. If `shuffled`, its encoder reads another line."""
    model = translator.load(translator.model)
    prompts = model.entry.prompts(Pair.parse(pair))
    sources, texts = [model.source(prompts, line) for line in lines], {}
    order = sorted(range(len(lines)), key=lambda n: len(sources[n].read))
    size = 12 if decoding.width > 1 else 24
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        real = run.encode
        if shuffled:  # the next sentence in the batch lends its states
            run.encode = lambda *a, real=real, **k: {
                name: np.roll(value, 1, 0) for name, value in real(*a, **k).items()
            }
        searches = finish(decode(model, [Task(sources[n]) for n in batch], decoding))
        run.encode = real
        texts |= {
            n: model.vocabulary.spell(s.best.tokens, model.ends)[0]
            for n, s in zip(batch, searches, strict=True)
        }
    return [texts[n] for n in range(len(lines))]


def translate(id_, pair, lines, setting, threads, known):
    """Each line's text and kinds of flag; and its bare text, where the pipeline left the model's
    input and choice alone. The "bare" setting decodes only the lines that are not `known` so."""
    options = dict(SETTINGS[setting])
    translator = common.translator(id_, precision=options.pop("precision", None), threads=threads)
    flags, untouched = [[] for _ in lines], [None] * len(lines)
    if options.pop("bare", False):
        rest = iter(
            bare(
                translator,
                [line for line, text in zip(lines, known, strict=True) if text is None],
                pair,
                **options,
            )
        )
        return {"texts": [next(rest) if text is None else text for text in known], "flags": flags}
    name, value = options.pop("patch", (None, None))
    with patch(f"crossglass.inference.{name}", value) if name else nullcontext():
        result, texts = common.by_line(translator, lines, pair, **options)
    for (start, _), _, sentence in result.segments:
        if sentence:
            n = result.source.count("\n", 0, start)
            flags[n] += [flag.kind for flag in sentence.flags]
            if sentence.prepared.text == lines[n] and not sentence.repaired:
                untouched[n] = sentence.target.vocabulary.spell(
                    sentence.target.ids.tolist(), frozenset(sentence.architecture.ends)
                )[0]
    return {"texts": texts, "flags": flags, "untouched": untouched}


def kept_result(folder, name, count):
    """The start of an earlier run that was at least as long."""
    for path in folder.glob(f"{name}.*.json") if folder else ():
        if int(path.suffixes[-2][1:]) >= count:
            return {key: values[:count] for key, values in json.loads(path.read_text()).items()}
    return None


# These two judge the output by their own rules, and share no code with the pipeline's checks.
def loops(text, *models):
    """Whether it repeats itself where neither source nor reference does."""

    def has(of):
        return bool(
            re.search(
                r"(?<!\S)((?:\S+ ){2,12})\1|(?<!\S)(\S+ )\2\2",
                re.sub(r"[^\w\s]", "", of.lower()) + " ",
            )
        )

    return has(text) and not any(map(has, models))


def numbers(text):
    return {
        digits.lstrip("0")
        for digits in re.findall(r"\d+", re.sub(r"(?<=\d)[., \xa0](?=\d{3}\b)", "", text))
    } - {""}


def names(text):
    return set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}", text))


def kept(find, sources, references, texts):
    """The share kept of what source and reference have in common."""
    wanted = [
        (item, text)
        for s, r, text in zip(sources, references, texts, strict=True)
        for item in find(r)
        if item in (numbers(s) if find is numbers else s)
    ]
    return 100 * float(
        np.mean([item in (numbers(text) if find is numbers else text) for item, text in wanted])
    )


def main():
    parser = common.arguments(__doc__, 1000)
    parser.add_argument("models", nargs="+", metavar="ID:PAIR")
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=["default"])
    parser.add_argument("--tatoeba", action="store_true", help="everyday sentences, and not news")
    parser.add_argument(
        "--by-length", action="store_true", help="a row for short, middling and long sentences"
    )
    parser.add_argument(
        "--keep",
        type=Path,
        help="a folder in which to keep translations, and from which to reuse them",
    )
    args = parser.parse_args()
    common.heading(
        "Model",
        "Setting",
        "Sentences",
        "BLEU",
        "chrF",
        "Numbers kept, %",
        "Names kept, %",
        "Loops",
        "Numbers lost unflagged",
        "Flagged",
    )
    for id_, pair in (model.split(":") for model in args.models):
        read = common.tatoeba if args.tatoeba else common.test_set
        sources, references = read(args.data, pair, args.count)
        for setting in args.settings:
            name, count = f"{id_}.{pair}.{setting}{'-tatoeba' * args.tatoeba}", len(sources)
            if not (result := kept_result(args.keep, name, count)):
                default = setting == "bare" and kept_result(
                    args.keep, name.replace("bare", "default"), count
                )
                result = translate(
                    id_,
                    pair,
                    sources,
                    setting,
                    args.threads,
                    default["untouched"] if default else [None] * count,
                )
                if args.keep:
                    (args.keep / f"{name}.{count}.json").write_text(json.dumps(result))
            for low, high in [(0, 999)] + [(1, 15), (16, 30), (31, 999)] * args.by_length:
                rows = [
                    r
                    for r in zip(sources, references, result["texts"], result["flags"], strict=True)
                    if low <= len(r[0].split()) <= high
                ]
                own, wanted, texts, flags = zip(*rows, strict=True)
                lost = sum(
                    bool(numbers(s) & numbers(r) - numbers(t)) and "number" not in f
                    for s, r, t, f in rows
                )
                common.row(
                    f"{id_} {pair}",
                    f"{low}–{high} words" if low else setting,
                    len(rows),
                    *common.scores(list(texts), list(wanted)),
                    *(kept(find, own, wanted, texts) for find in (numbers, names)),
                    sum(map(loops, texts, own, wanted)),
                    lost,
                    sum(map(bool, flags)),
                )


if __name__ == "__main__":
    main()
