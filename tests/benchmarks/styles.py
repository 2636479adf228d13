"""Latency, one sentence at a time and taking turns: by sentence length, and by strategy."""

from collections import defaultdict

import common
from quality import SETTINGS

MODELS = "smollm2-360m", "flan-t5-base", "t5-gpt"
STRATEGIES = "greedy", "beam", "sample", "paths", "virtual"


def main():
    args = common.arguments(__doc__, 30).parse_args()
    translators = {id_: common.translator(id_, threads=args.threads) for id_ in MODELS}
    runs = defaultdict(list)
    for n, line in enumerate(
        ["Das ist nur zum Aufwärmen.", *common.test_set(args.data, "de-en", args.count)[0]]
    ):
        for id_, translator in translators.items():
            for name in STRATEGIES if n else ["greedy"]:
                result = common.by_line(
                    translator, [line], "de-en", attention=True, **SETTINGS[name]
                )[0]
                timings = [
                    segment.sentence.timings for segment in result.segments if segment.sentence
                ]
                runs[id_, name] += [
                    (
                        len(line.split()),
                        sum(t.total for t in timings),
                        sum(len(t.tokens) for t in timings),
                    )
                ] * bool(n)
    common.heading(
        "Model",
        "Strategy",
        "Mean ms a sentence",
        "Tokens/s",
        "ms: 1–15 words",
        "16–30",
        "31 and more",
    )
    for (id_, name), own in runs.items():
        bands = [
            [seconds for words, seconds, _ in own if low <= words <= high]
            for low, high in ((0, 999), (1, 15), (16, 30), (31, 999))
        ]
        means = [round(1000 * sum(band) / max(len(band), 1)) for band in bands]
        common.row(
            id_, name, means[0], sum(tokens for *_, tokens in own) / sum(bands[0]), *means[1:]
        )


if __name__ == "__main__":
    main()
