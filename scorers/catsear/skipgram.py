"""Skip-Gram: how close is the subject's vector to the value's? (Catsear, section 3.3)"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kbox_lite.graph.vectors import Matrix, Vectors
from scorers.evidence.values import Value


class Cosines(NamedTuple):
    """A subject's cosine with each value asked about that has a vector, and its spread over the usual values."""

    of: dict[str, float]
    lowest: float
    highest: float
    mean: float
    deviation: float

    def scaled(self, value: Value) -> float | None:
        """Equation 8: from 2 for the farthest value to 7 for the nearest."""
        if value.names[0] not in self.of:
            return None
        lowest, highest = min(self.lowest, *self.of.values()), max(self.highest, *self.of.values())
        return 2 + 5 * (self.of[value.names[0]] - lowest) / (highest - lowest) if highest > lowest else None

    def standardised(self, value: Value) -> float | None:
        cosine = self.of.get(value.names[0])
        return None if cosine is None or not self.deviation else (cosine - self.mean) / self.deviation


class Similarities(NamedTuple):
    to_names: Cosines
    to_demonyms: Cosines  # each country's nearest
    source: str


def similarities(
    vectors: Vectors, questions: Sequence[tuple[str, Sequence[Value]]], references: Sequence[Value]
) -> list[Similarities | None]:
    """For each subject and its values; None where the subject has no vector."""
    subjects = vectors.of_entities(title for title, _ in questions)
    known = np.flatnonzero(subjects.any(axis=1)).tolist()
    asked = [questions[at][1] for at in known]
    values = {value.names[0]: value for values in (references, *asked) for value in values}
    usual = {value.names[0] for value in references}
    to_names = _cosines(vectors, subjects[known], asked, usual, {name: (name,) for name in values})
    to_demonyms = _cosines(vectors, subjects[known], asked, usual, {name: v.demonyms for name, v in values.items()})
    found = {at: Similarities(to_names[row], to_demonyms[row], vectors.source) for row, at in enumerate(known)}
    return [found.get(at) for at in range(len(questions))]


def _cosines(
    vectors: Vectors,
    subjects: Matrix,
    asked: list[Sequence[Value]],
    usual: set[str],
    phrases: dict[str, tuple[str, ...]],
) -> list[Cosines]:
    owners = [name for name, each in phrases.items() for _ in each]
    matrix = vectors.of_phrases(phrase for each in phrases.values() for phrase in each)
    rows: dict[str, list[int]] = {}
    for row in np.flatnonzero(matrix.any(axis=1)).tolist():
        rows.setdefault(owners[row], []).append(row)

    spread = [(np.inf, -np.inf, 0.0, 0.0)] * len(subjects)
    if groups := [each for name, each in rows.items() if name in usual]:
        starts = np.cumsum([0, *map(len, groups[:-1])])
        nearest = np.maximum.reduceat(subjects @ matrix[np.concatenate(groups)].T, starts, axis=1)
        spread = np.stack([nearest.min(1), nearest.max(1), nearest.mean(1), nearest.std(1)], axis=1).tolist()

    pairs = [
        (at, v.names[0], row) for at, values in enumerate(asked) for v in values for row in rows.get(v.names[0], ())
    ]
    cosines = np.einsum("ij,ij->i", subjects[[at for at, _, _ in pairs]], matrix[[row for _, _, row in pairs]])
    results = [Cosines({}, *numbers) for numbers in spread]
    for (at, name, _), cosine in zip(pairs, cosines.tolist(), strict=True):
        results[at].of[name] = max(cosine, results[at].of.get(name, -1.0))
    return results
