"""What many people's descriptions say of each profession."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import msgspec
import numpy as np
from numpy.typing import NDArray

from scorers.evidence.wording import RANKS, endings, listed_above

DIMENSIONS = 32


class Term(msgspec.Struct, frozen=True, array_like=True):
    """Something that people are called.

    `primacy` is the logarithm of how much more often than by chance, of a person's several terms, it is the one
    that their title or their shortest description keeps.
    """

    wording: str
    per_million: float  # people described by it
    primacy: float
    is_profession: bool
    vector: list[int]  # close for terms whose people are written about in the same words


class Background(msgspec.Struct, dict=True, eq=False):
    terms: dict[str, Term]

    def known(self, phrase: str) -> str:
        """The longest ending of a standard phrase that is a term, or nothing."""
        return next((ending for ending in endings(phrase) if ending in self.terms), "")

    def profession(self, phrase: str) -> str:
        """The longest ending that is a profession, or nothing. A rank stands for the profession above it."""
        found = next((end for end in endings(phrase) if end in self.terms and self.terms[end].is_profession), "")
        if found and found not in RANKS:
            return found
        return min((term for term in listed_above(phrase) if term in self.terms and term not in RANKS), default="")

    def vector(self, phrase: str) -> NDArray[np.float64]:
        """A unit vector: the term's, moved towards the phrase's other words. Zeros if none is known."""
        known = self.known(phrase)
        others = [word for word in phrase.removesuffix(known).split() if word in self.terms]
        total = np.zeros(DIMENSIONS)
        for term, weight in ((known, 1), *((word, 0.7) for word in others)):
            if term and (vector := self.terms[term].vector):
                total += weight * np.array(vector)
        return total / max(float(np.linalg.norm(total)), 1e-9)

    @cached_property
    def similarity(self) -> Callable[[str, str], float]:
        vector = lru_cache(maxsize=20_000)(self.vector)
        return lru_cache(maxsize=100_000)(lambda first, second: float(vector(first) @ vector(second)))
