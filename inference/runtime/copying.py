"""A hybrid's copy path: how its GPT would spell what each encoder token covers."""

import numpy as np

from ..alignment.words import overlaps
from .model import Source

COPIES = 4


def copyable(source: Source) -> np.ndarray:
    """[encoder tokens, COPIES]: the ids of the prompt's tokens that overlap each; 0 for none."""
    read, prompt = source.read.spans, source.prompt
    overlap = overlaps(read, prompt.spans) > 0
    ids = np.zeros((len(read), COPIES), np.int64)
    rank = overlap.cumsum(1) - 1
    rows, columns = np.nonzero(overlap & (rank < COPIES))
    ids[rows, rank[rows, columns]] = prompt.ids[columns]
    return ids
