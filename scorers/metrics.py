"""The WSDM Cup's measures."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from scorers.inputs import Label


class Measures(NamedTuple):
    triples: int
    acc: float  # the share within 2 of the truth
    asd: float  # the mean absolute difference
    tau: float  # the mean over subjects of a Kendall distance; lower is better


def measure(scored: Iterable[tuple[Label, int]]) -> Measures:
    by_subject = defaultdict(list)
    for label, score in scored:
        by_subject[label.predicate, label.subject].append((label.score, score))
    errors = [abs(truth - given) for pairs in by_subject.values() for truth, given in pairs]
    tau = fmean(map(_kendall_distance, by_subject.values()))
    return Measures(len(errors), fmean(error <= 2 for error in errors), fmean(errors), tau)


def _kendall_distance(scores: Sequence[tuple[int, int]]) -> float:
    """Swapped pairs cost 1, and pairs tied on one side only cost a half, as a share of the worst possible."""
    orders = [(_sign(a[0] - b[0]), _sign(a[1] - b[1])) for a, b in combinations(scores, 2)]
    worst = sum(1 + abs(truth) for truth, _ in orders)
    return sum(abs(truth - given) for truth, given in orders) / worst if worst else 0.0


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
