"""Alignment error rate of `crossglass align` against gold links, and how long choosing the heads takes."""

import re
import time

import common

from crossglass.app.cli.align import word_links
from crossglass.inference import Pair
from crossglass.inference.alignment.calibrate import calibrate


def main():
    parser = common.arguments(__doc__)
    parser.add_argument("models", nargs="+", metavar="ID:PAIR")
    args = parser.parse_args()
    common.heading("Model", "Pair", "AER, %", "Precision", "Recall", "Seconds to choose heads")
    for id_, name in (model.split(":") for model in args.models):
        translator, pair = common.translator(id_, threads=args.threads), Pair.parse(name)
        sides = [
            (args.data / "align" / f"{name}.{part}").read_text("utf-8").splitlines()
            for part in (*name.split("-"), "gold")
        ]
        found = sure = found_sure = found_possible = 0
        for source, target, gold in zip(*sides, strict=True):
            marked = [
                ((int(i) - 1, int(j) - 1), kind)
                for i, kind, j in re.findall(r"(\d+)([-p])(\d+)", gold)
            ]
            links, certain = (
                set(word_links(translator, source, target, pair)),
                {link for link, kind in marked if kind == "-"},
            )
            found, sure = found + len(links), sure + len(certain)
            found_sure += len(links & certain)
            found_possible += len(links & {link for link, _ in marked})
        model, began = translator.load(id_), time.perf_counter()
        calibrate(
            model, {own: model.entry.prompts(own) for own in map(Pair.parse, model.entry.pairs)}
        )
        error = 100 * (1 - (found_sure + found_possible) / (found + sure))
        common.row(
            id_,
            name,
            error,
            100 * found_possible / found,
            100 * found_sure / sure,
            time.perf_counter() - began,
        )


if __name__ == "__main__":
    main()
