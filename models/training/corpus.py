"""Reading training text, and choosing the part of it that teaches the most words."""

import gzip
import heapq
import re
import zlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

Pair = tuple[str, str]


def read_lines(path: Path) -> list[str]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [line.strip() for line in lines]


def read_pairs(spec: str, barred: Container[str] = ()) -> list[Pair]:
    """The pairs of `spec` that are fit to learn from. `barred` holds the `gist` of sentences."""
    return [
        pair
        for pair in all_pairs(spec)
        if _sound(*pair) and not any(gist(side) in barred for side in pair)
    ]


def all_pairs(spec: str) -> list[Pair]:
    """The pairs named by `FILE.tsv` or `SOURCE_FILE,TARGET_FILE`. The two may be one file.

    `@20-60` after either takes that percent range of a hash of the target sentence, so slices
    that do not overlap share no target, even across corpora.
    """
    names, _, share = spec.partition("@")
    low, high = map(float, (share or "0-100").split("-"))
    sides = [read_lines(Path(name)) for name in names.split(",")]
    rows = zip(*sides, strict=True) if len(sides) == 2 else (r.split("\t") for r in sides[0])
    pairs = dict.fromkeys((" ".join(a.split()), " ".join(b.split())) for a, b in rows)
    return [pair for pair in pairs if low <= _percent(pair[1]) < high]


def gist(sentence: str) -> str:
    """The same for sentences that differ only in case, spacing and punctuation."""
    return re.sub(r"\W", "", sentence.lower())


def barred_by(specs: Iterable[str]) -> set[str]:
    return {gist(side) for spec in specs for pair in all_pairs(spec) for side in pair}


def _percent(sentence: str) -> float:
    return zlib.crc32(gist(sentence).encode()) / 2**32 * 100


def _sound(source: str, target: str) -> bool:
    """Back-translation has faults of its own, which the bridge must not learn."""
    a, b = len(source.encode()), len(target.encode())
    if "<unk>" in source or not (0 < b < 400 and 0.6 * b - 12 < a < 1.7 * b + 12):
        return False
    return sorted(re.findall(r"\d", source)) == sorted(re.findall(r"\d", target))


def by_coverage(sentences: Sequence[str], seen: Sequence[str] = ()) -> Iterator[int]:
    """Yield every index, those first whose sentences add the most common, still unseen words.

    This is feature decay: a word's worth halves each time a chosen sentence holds it. Only
    lower-case words count, since names are copied and need no teaching.
    """
    words = [set(re.findall(r"\b[a-z]{3,}\b", sentence)) for sentence in sentences]
    frequency = Counter(word for held in words for word in held)
    uses = Counter(word for sentence in seen for word in set(re.findall(r"\w+", sentence)))

    def worth(index: int) -> float:
        gain = sum(min(frequency[w], 64) ** 0.5 * 0.5 ** min(uses[w], 30) for w in words[index])
        return gain / (len(sentences[index]) + 40)

    queue = [(-worth(index), index) for index in range(len(sentences))]
    heapq.heapify(queue)
    while queue:
        _, index = heapq.heappop(queue)
        now = -worth(index)
        if queue and now > queue[0][0] * 0.98:  # stale by more than 2%: queue it again
            heapq.heappush(queue, (now, index))
            continue
        uses.update(words[index])
        yield index
