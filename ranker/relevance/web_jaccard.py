"""WebJaccard, with a local search engine."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kbox_lite.text.hit_index import HitIndex

Matrix = NDArray[np.float64]

PASSAGES_PER_CHANCE_HIT = 1_000_000  # sets the slides' C: this many passages hold one meeting that means nothing


def web_jaccard(indexes: Sequence[HitIndex], rows: Sequence[str], columns: Sequence[str]) -> Matrix:
    """H(p and q) / H(p or q) for each pair of phrases, and 0 where H(p and q) is C or less."""
    both, either = np.zeros((2, len(rows), len(columns)))
    for index in indexes:
        hits = [index.hits(phrase) for phrase in columns]
        counts = np.array([len(each) for each in hits], np.int64)
        joined, owners = np.concatenate([np.zeros(0, np.int32), *hits]), np.repeat(np.arange(len(columns)), counts)
        for at, phrase in enumerate(rows):
            is_hit = np.zeros(index.passages, bool)
            is_hit[index.hits(phrase)] = True
            shared = np.bincount(owners[is_hit[joined]], minlength=len(columns))
            both[at] += shared
            either[at] += len(index.hits(phrase)) + counts - shared
    chance = sum(index.passages for index in indexes) / PASSAGES_PER_CHANCE_HIT
    return np.where(both > chance, both / np.maximum(either, 1), 0)
