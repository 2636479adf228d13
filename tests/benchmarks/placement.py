"""Do URLs and the like come out in the right place?

In each sentence, a name that the model copies is swapped for something protected. The place is
right if a neighbouring word is one that stood beside the name in the plain translation.
"""

import re
from itertools import cycle

import common

THINGS = [
    "https://example.org/a?b=1",
    "{user_name}",
    "AB-20931",
    "茶道",
    "kim@example.org",
    "/etc/app.conf",
]


def neighbours(text, part):
    before, _, after = text.partition(part)
    words = [re.findall(r"\w+", side.lower()) for side in (before, after)]
    return {("before", *words[0][-1:]), ("after", *words[1][:1])}


def main():
    parser = common.arguments(__doc__, 100)
    parser.add_argument("models", nargs="+", metavar="ID:PAIR")
    args = parser.parse_args()
    common.heading("Model", "Sentences", "Survived, %", "Copied by the model, %", "Right place, %")
    for id_, pair in (model.split(":") for model in args.models):
        translator, cases = common.translator(id_, threads=args.threads), []
        for source, reference in zip(*common.test_set(args.data, pair), strict=True):
            names = [
                name
                for name in re.findall(r"(?<=[a-z] )[A-Z][a-z]{3,}(?= [a-z]|[,.])", source)
                if source.count(name) == reference.count(name) == 1
            ]
            if names and len(source) < 140 and len(cases) < args.count:
                cases.append((source, names[0]))
        plain = common.by_line(translator, [source for source, _ in cases], pair)[1]
        usable = [
            (*case, text, thing)
            for case, text, thing in zip(cases, plain, cycle(THINGS))
            if case[1] in text
        ]
        result, texts = common.by_line(
            translator, [source.replace(name, thing) for source, name, _, thing in usable], pair
        )
        rows = list(zip(usable, texts, strict=True))
        survived = sum(text.count(thing) == 1 for (*_, thing), text in rows)
        right = sum(
            bool(neighbours(text, thing) & neighbours(before, name))
            for (_, name, before, thing), text in rows
        )
        copied = len(rows) - sum(flag.kind == "placed" for flag in result.flags)
        common.row(
            id_, len(rows), *(100 * count / len(rows) for count in (survived, copied, right))
        )


if __name__ == "__main__":
    main()
