"""From the sd-nodes' importance and the edges' weights to each bk-node's relevance.

`edges` has a row for each sd-node and a column for each bk-node.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vector = NDArray[np.float64]
RESTART = 0.5
_TOLERANCE = 1e-12


def accumulate(edges: sparse.csr_array) -> Vector:
    """The slides' baseline: the sum of a fact's relevance to the sd-nodes."""
    total: Vector = edges.sum(axis=0)
    return total


def average(edges: sparse.csr_array, importance: Vector, among_facts: sparse.csr_array) -> Vector:
    """The slides' iteration, in which each score becomes the weighted mean of its neighbours'.

    Run freely, it would make all scores equal, so the sd-nodes are held at their importance.
    """
    inflow = edges.T @ importance
    degree = np.maximum(edges.sum(axis=0) + among_facts.sum(axis=0), 1e-300)
    return _converged(lambda scores: (inflow + among_facts.T @ scores) / degree, np.zeros(edges.shape[1]))


def walk(edges: sparse.csr_array, importance: Vector) -> Vector:
    """The time that a walk spends at each bk-node, if it keeps restarting at the sd-nodes by their importance.

    It takes each edge with a chance in proportion to that edge's weight alone, and otherwise restarts. Dividing
    by each node's own degree would punish a fact for the richness of the entity that it is about.
    """
    links = sparse.block_array([[None, edges], [edges.T, None]], format="csr")
    step = links * ((1 - RESTART) / max(links.sum(axis=0).max(), 1e-300))
    restart = np.concatenate([importance / importance.sum(), np.zeros(edges.shape[1])])
    return _converged(lambda visits: restart + step @ visits, restart)[len(importance) :]


def _converged(step: Callable[[Vector], Vector], scores: Vector) -> Vector:
    for _ in range(10_000):
        previous, scores = scores, step(scores)
        if np.abs(scores - previous).max() < _TOLERANCE:
            break
    return scores
