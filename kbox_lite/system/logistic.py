"""The logistic model over named features, which the linker, the scorers and the ranker all fit."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Features = dict[str, float]


def total(weights: Mapping[str, float], features: Features) -> float:
    """A feature that was never seen in training has no weight."""
    return sum([weights[name] * value for name, value in features.items() if name in weights])


def sigmoid(totals: ArrayLike) -> NDArray[np.float64]:
    """By `tanh`, which cannot overflow."""
    chances: NDArray[np.float64] = 0.5 + 0.5 * np.tanh(np.asarray(totals, np.float64) / 2)
    return chances


def chances(weights: Mapping[str, float], rows: Sequence[Features]) -> NDArray[np.float64]:
    return sigmoid([total(weights, features) for features in rows])


def fit(
    rows: Sequence[Features], targets: ArrayLike, importance: ArrayLike = 1, *, penalty: float = 1
) -> dict[str, float]:
    """Targets may lie anywhere from 0 to 1. There is no intercept: give each row a constant feature for one."""
    from sklearn.feature_extraction import DictVectorizer  # slow to import

    columns = DictVectorizer()
    weights = fit_matrix(columns.fit_transform(rows), targets, importance, penalty=penalty)
    return dict(zip(columns.feature_names_, weights.tolist(), strict=True))


def fit_matrix(
    matrix: "csr_matrix | NDArray[np.float64]", targets: ArrayLike, importance: ArrayLike = 1, *, penalty: float = 1
) -> NDArray[np.float64]:
    """Each row is an example of both outcomes, in the shares that its target gives."""
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    shares = np.asarray(targets, np.float64)
    counts = np.concatenate([shares * np.asarray(importance), (1 - shares) * np.asarray(importance)])
    both = sparse.vstack([sparse.csr_matrix(matrix)] * 2, format="csr")
    regression = LogisticRegression(C=1 / penalty, fit_intercept=False, solver="newton-cg", tol=1e-6, max_iter=200)
    weights: NDArray[np.float64] = regression.fit(both, np.repeat([1, 0], len(shares)), sample_weight=counts).coef_[0]
    return weights
