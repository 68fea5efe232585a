"""Average precision, P@N and nDCG@N, as trec_eval computes them. Its Python bindings lack wheels for Arm.

A grade of 1 or more is relevant, and is the gain. What is not judged has the grade 0.
"""

from array import array
from collections.abc import Iterable, Mapping
from math import log2
from statistics import fmean

Grades = Mapping[str, int]
Scores = Mapping[str, float]


def means(grades: Mapping[str, Grades], run: Mapping[str, Scores], top: int) -> dict[str, float]:
    """Over the judged queries. One that the run leaves out counts as 0, as with `trec_eval -c`."""
    rows = [_measures(judged, run.get(query, {}), top) for query, judged in grades.items()]
    return dict(zip(("MAP", f"P@{top}", f"nDCG@{top}"), map(fmean, zip(*rows, strict=True)), strict=True))


def _measures(grades: Grades, scores: Scores, top: int) -> tuple[float, float, float]:
    # trec_eval compares scores in single precision, and puts the greater id first in a tie.
    ranking = sorted(zip(array("f", scores.values()), scores, strict=True), reverse=True)
    gains = [max(grades.get(item, 0), 0) for _, item in ranking]
    ideal = sorted((grade for grade in grades.values() if grade > 0), reverse=True)
    if not ideal:
        return 0, 0, 0
    places = [place for place, gain in enumerate(gains, 1) if gain]
    return (
        sum(found / place for found, place in enumerate(places, 1)) / len(ideal),
        sum(place <= top for place in places) / top,
        _discounted(gains[:top]) / _discounted(ideal[:top]),
    )


def _discounted(gains: Iterable[int]) -> float:
    return sum(gain / log2(place + 1) for place, gain in enumerate(gains, 1))
