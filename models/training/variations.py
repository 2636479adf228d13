"""Make the kinds of pair that a corpus of short everyday sentences lacks, out of its own pairs.

They teach the bridge to copy names, stand-ins and numbers, and to go on after a first clause.
"""

import argparse
import random
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from .corpus import Pair, barred_by, read_lines, read_pairs


def renamed(
    pairs: Sequence[Pair], people: dict[str, str], names: Sequence[str], draw: random.Random
) -> Iterator[Pair]:
    """`people` maps a name in the source language to its English."""
    for pair in pairs:
        source, target = pair
        present = sorted(
            (p for p in people if p in source and people[p] in target), key=source.find
        )
        marked = draw.random() < 0.35
        for number, person in enumerate(present, 1):
            name = f"X{number}" if marked else draw.choice(names)
            gap = " " * (draw.random() < 0.3)
            source = source.replace(person, gap + name + gap).strip()
            target = target.replace(people[person], name)
        if present:
            yield source, target


def renumbered(pairs: Sequence[Pair], draw: random.Random) -> Iterator[Pair]:
    def other(number: str) -> str:
        kept = number[:2] if len(number) == 4 else ""  # a year stays a year
        fresh = draw.choices("0123456789", k=len(number) - len(kept))
        return str(max(int(kept + "".join(fresh)), 2))

    for pair in pairs:
        numbers = re.findall(r"\d+", pair[0])
        if numbers and numbers == re.findall(r"\d+", pair[1]) and "1" not in numbers:
            new = {number: other(number) if number[0] != "0" else number for number in numbers}
            source, target = (re.sub(r"\d+", lambda m: new[m[0]], side) for side in pair)  # noqa: B023
            yield source, target


def joined(pairs: Sequence[Pair], draw: random.Random) -> Iterator[Pair]:
    """Chinese joins with a comma what English would often make two sentences."""
    common = {word for _, target in pairs for word in target.split() if word.islower()}
    statements = [pair for pair in pairs if pair[0].endswith("。") and pair[1].endswith(".")]
    for source, target in pairs:
        before, english = draw.choice(statements)
        if target.split()[0].lower() in common and not re.match(r"I\b", target):
            target = target[0].lower() + target[1:]
        yield f"{before[:-1]}，{source}", f"{english[:-1]}, {target}"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", required=True, help="as for --bridge-data")
    parser.add_argument("--barred", nargs="+", default=[], help="held-out and test pairs")
    parser.add_argument("--people", nargs="+", required=True, metavar="汤姆=Tom")
    parser.add_argument("--english", type=Path, required=True, help="text to take names from")
    parser.add_argument("--count", type=int, default=2000, help="of each kind, at most")
    parser.add_argument("--out", type=Path, required=True, help="a .tsv file")
    args = parser.parse_args(argv)
    draw = random.Random(0)
    pairs = read_pairs(args.pairs, barred_by(args.barred))
    draw.shuffle(pairs)
    text = " ".join(read_lines(args.english))
    names = sorted(set(re.findall(r"(?<=[a-z] )[A-Z][A-Za-z]{2,}(?: [A-Z][a-z]{2,})?", text)))
    people = dict(person.split("=") for person in args.people)
    kinds = renamed(pairs, people, names, draw), renumbered(pairs * 3, draw), joined(pairs, draw)
    made = chain.from_iterable(list(kind)[: args.count] for kind in kinds)
    args.out.write_text("".join(f"{source}\t{target}\n" for source, target in made), "utf-8")


if __name__ == "__main__":
    main()
