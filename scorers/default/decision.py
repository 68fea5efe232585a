"""From each score's probability to the scores with the least expected loss, the loss of a wrong order included."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_SCORES = np.arange(8)
_ERRORS = np.abs(_SCORES[:, None] - _SCORES)
# Each objective's loss for a score, and for a subject whose values are all in the wrong order.
OBJECTIVES = {"closest": (_ERRORS, 2.0), "within-2": (_ERRORS > 2, 0.1)}
_MOST_TOGETHER = 100  # values: beyond that, no one pair's order is worth a point
_ROUNDS = 4


def decide(above: NDArray[np.float64], sizes: Sequence[int], objective: str) -> list[int]:
    """`above` has the chances of a score above 0 to 6 for each value, and `sizes` each subject's number of values."""
    losses, disorder = OBJECTIVES[objective]
    chances = -np.diff(above, axis=1, prepend=1, append=0)
    expected = chances @ losses
    scores = expected.argmin(axis=1)
    counts = np.array(sizes, int)
    starts = counts.cumsum() - counts
    for size in {size for size in sizes if 1 < size <= _MOST_TOGETHER}:
        rows = starts[counts == size, None] + np.arange(size)
        for part in np.array_split(rows, 1 + len(rows) * size * size // 1_000_000):
            scores[part] = _together(expected[part], disorder * _order_losses(chances[part]))
    return [int(score) for score in scores]


def _order_losses(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each subject's pairs, the expected Kendall distance if the first is put below, level with or above."""
    size = chances.shape[1]
    pairs = size * (size - 1) / 2
    higher = chances @ (chances.cumsum(axis=2) - chances).swapaxes(1, 2)
    level = chances @ chances.swapaxes(1, 2)
    # Values are rivals, so their order is surer than it would be if they were independent: the fewer, the surer.
    higher, level = (np.maximum(each, 1e-12) ** (size / (size - 1)) for each in (higher, level))
    whole = higher + level + higher.swapaxes(1, 2)
    higher, level = higher / whole, level / whole
    broken_tie = level * 0.5 * pairs / (pairs - 0.5)  # a true tie also makes the worst possible distance smaller
    losses = np.stack([higher + broken_tie, 0.5 * (1 - level), higher.swapaxes(1, 2) + broken_tie], axis=3)
    weighted: NDArray[np.float64] = losses * (1 - np.eye(size))[:, :, None] / pairs
    return weighted


def _together(expected: NDArray[np.float64], order_losses: NDArray[np.float64]) -> NDArray[np.intp]:
    """Moves one score at a time while that lowers the loss, the lowest first, whatever order they were asked in."""
    subjects = len(expected)
    scores: NDArray[np.intp] = expected.argmin(axis=2)
    each = np.arange(subjects)
    turns = np.argsort(expected[:, :, 0] - expected[:, :, 7], axis=1).T
    for _ in range(_ROUNDS):
        before = scores.copy()
        for turn in turns:
            sides = np.sign(_SCORES - scores[:, :, None]) + 1
            disorder = np.take_along_axis(order_losses[each, turn], sides, axis=2).sum(axis=1)
            scores[each, turn] = (expected[each, turn] + disorder).argmin(axis=1)
        if (scores == before).all():
            break
    return scores
