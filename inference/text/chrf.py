"""chrF, the overlap of character n-grams with a reference (Popović 2015), from 0 to 100."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

ORDER, BETA = 6, 2


def chrf(translations: Iterable[str], references: Iterable[str]) -> float:
    counts = np.zeros((ORDER, 3))  # for each length: n-grams shared, written, and wanted
    for pair in zip(translations, references, strict=True):
        texts = ["".join(text.split()) for text in pair]
        for n in range(1, ORDER + 1):
            ours, theirs = (Counter(t[i : i + n] for i in range(len(t) - n + 1)) for t in texts)
            if theirs:
                counts[n - 1] += (ours & theirs).total(), ours.total(), theirs.total()
    counts = counts[counts[:, 1] > 0]
    if not counts[:, 0].any():
        return 0.0
    precision, recall = (counts[:, :1] / counts[:, 1:]).mean(0)
    return float(100 * (1 + BETA**2) * precision * recall / (BETA**2 * precision + recall))
