"""Installed word vectors. Reading them needs no gensim."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from kbox_lite.storage.dataset import VECTORS, Dataset
from kbox_lite.storage.kept_tables import WORDS
from kbox_lite.text.tokens import words

Matrix = NDArray[np.float32]
_NOT_FOUND = (None, None, None)
_READ_PER_SEARCH = 10  # words
_MOST_HELD = 1_000_000  # words, of about 130 bytes each


class Vectors:
    """Each method gives a unit row for each text, and a row of zeros for an unknown one."""

    def __init__(self, dataset: Dataset) -> None:
        self.source = dataset.name
        self._dataset = dataset
        self._matrix = np.load(dataset.path / VECTORS, mmap_mode="r")
        self._asked = 0

    def of_entities(self, titles: Iterable[str]) -> Matrix:
        tokens = ["_".join(title.split()) for title in titles]
        # A single word in lower case is the word, not the person: `Prince` is no prince.
        spellings = tokens, [f"ENTITY/{token}" for token in tokens], [each.lower() * ("_" in each) for each in tokens]
        rows = self._rows(filter(None, chain(*spellings)))
        found = zip(*(map(rows.get, each) for each in spellings), strict=True)
        return self._means(
            [() if each == _NOT_FOUND else [row for row in each if row is not None][:1] for each in found]
        )

    def of_phrases(self, phrases: Iterable[str]) -> Matrix:
        """The mean of the words."""
        spellings = [[(word, word.capitalize()) for word in words(phrase)] for phrase in phrases]
        rows = self._rows(spelling for phrase in spellings for word in phrase for spelling in word)
        found = [[rows.get(word, rows.get(capital)) for word, capital in phrase] for phrase in spellings]
        return self._means([[row for row in phrase if row is not None] for phrase in found])

    def _rows(self, tokens: Iterable[str]) -> dict[str, int]:
        """Searches, until the searches have cost as much as reading every word would."""
        tokens = list(tokens)
        self._asked += len(tokens)
        if len(self._matrix) <= min(self._asked * _READ_PER_SEARCH, _MOST_HELD):
            return self._all_rows
        return dict(self._dataset.tables.find(WORDS, tokens))

    @cached_property
    def _all_rows(self) -> dict[str, int]:
        return dict(self._dataset.tables.scan(WORDS))

    def _means(self, groups: Sequence[Sequence[int]]) -> Matrix:
        known = [at for at, group in enumerate(groups) if group]
        sums = np.zeros((len(known), self._matrix.shape[1]), np.float32)
        for place in range(max(map(len, groups), default=0)):
            present = [row for row, at in enumerate(known) if len(groups[at]) > place]
            sums[present] += self._matrix[[groups[known[row]][place] for row in present]]
        unit = np.zeros((len(groups), self._matrix.shape[1]), np.float32)
        unit[known] = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
        return unit
