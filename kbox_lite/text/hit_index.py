"""The local search engine: which of a corpus's passages hold all the words of a phrase?

Words are hashed into rows of one sparse matrix, so the index is two arrays that can be memory-mapped.
"""

from array import array
from collections.abc import Iterable
from functools import lru_cache, reduce
from itertools import islice
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from kbox_lite.text.tokens import content_words

MAX_PASSAGES = 2_000_000  # only ratios of counts are used, so a sample of a larger corpus does
_STARTS, _POSTINGS = "hit-starts.npy", "hit-postings.npy"

Hits = NDArray[np.int32]


class HitIndex:
    def __init__(self, starts: Hits, postings: Hits) -> None:
        self._starts, self._postings = starts[:-1], postings
        self.passages = int(starts[-1])
        self.hits = lru_cache(maxsize=20_000)(self._hits)

    @classmethod
    def of(cls, passages: Iterable[str]) -> "HitIndex":
        codes, lengths = array("I"), array("i")
        for passage in islice(passages, MAX_PASSAGES):
            lengths.append(len(found := _codes(passage)))
            codes.extend(found)
        size = 16 * len(lengths) + 65_521  # enough rows for two words to share one rarely
        rows = (np.frombuffer(codes, np.uint32) % size).astype(np.int32)
        postings = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[np.argsort(rows, kind="stable")]
        starts = np.concatenate([[0], np.bincount(rows, minlength=size).cumsum(), [len(lengths)]])
        return cls(starts.astype(np.int32), postings)

    @classmethod
    def load(cls, folder: Path) -> "HitIndex":
        return cls(*(np.asarray(np.load(folder / name, mmap_mode="r")) for name in (_STARTS, _POSTINGS)))

    def save(self, folder: Path) -> None:
        np.save(folder / _STARTS, np.append(self._starts, np.int32(self.passages)))
        np.save(folder / _POSTINGS, self._postings)

    def _hits(self, phrase: str) -> Hits:
        rows = (code % (len(self._starts) - 1) for code in _codes(phrase))
        lists = sorted((self._postings[self._starts[row] : self._starts[row + 1]] for row in rows), key=len)
        return reduce(_also_in, lists) if lists else self._postings[:0]


def _codes(text: str) -> set[int]:
    return {crc32(word.encode()) for word in content_words(text)}


def _also_in(few: Hits, many: Hits) -> Hits:
    return few[many[np.minimum(np.searchsorted(many, few), len(many) - 1)] == few] if len(few) else few
