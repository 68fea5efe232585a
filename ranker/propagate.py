"""Relevance propagation: a random walk that keeps returning to the document."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vector = NDArray[np.float64]
RESTART = 0.5
_TOLERANCE = 1e-10


def propagate(edges: list[tuple[int, int]], importance: Vector) -> Vector:
    """Each node's share of a walk over undirected edges that restarts in proportion to `importance`."""
    size = len(importance)
    first, second = np.array(edges, dtype=np.int64).reshape(-1, 2).T
    links = sparse.coo_array((np.ones(len(edges)), (first, second)), shape=(size, size))
    links = (links + links.T).tocsr()
    degree = np.maximum(links.sum(axis=0), 1)
    restart: Vector = importance / importance.sum()
    relevance = restart
    while True:
        updated: Vector = RESTART * restart + (1 - RESTART) * (links @ (relevance / degree))
        if np.abs(updated - relevance).sum() < _TOLERANCE:
            return updated
        relevance = updated
