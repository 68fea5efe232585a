"""Refitting the Super Classifier."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from scorers.catsear.super_classifier import BIAS, HIGH, LOW, MODULES
from scorers.folds import splits

_RIDGE_PENALTY = 1e-8  # the paper's


class Example(NamedTuple):
    features: dict[str, float]
    score: int
    subject: str


def fit(examples: Sequence[Example]) -> tuple[dict[str, float], float]:
    """Ridge regression, and the threshold at which its cross-validated answers are most often within 2."""
    rows = np.array([[example.features[name] for name in MODULES] for example in examples], float)
    scores = np.array([example.score for example in examples])
    predicted = np.zeros(len(examples))
    ridge = Ridge(_RIDGE_PENALTY, solver="svd")
    for rest, test in splits([example.subject for example in examples]):
        predicted[test] = ridge.fit(rows[rest], scores[rest]).predict(rows[test])

    def merit(threshold: float) -> tuple[float, float]:
        answers = np.where(predicted >= threshold, HIGH, LOW)
        return np.mean(np.abs(answers - scores) <= 2), -abs(threshold - 3.5)

    ridge.fit(rows, scores)
    weights = dict(zip(MODULES, ridge.coef_.tolist(), strict=True)) | {BIAS: float(ridge.intercept_)}
    return {name: round(weight, 4) for name, weight in weights.items()}, max((n / 10 for n in range(71)), key=merit)
