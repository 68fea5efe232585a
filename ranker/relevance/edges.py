"""The edges between sd-nodes and bk-nodes."""

import numpy as np
from scipy import sparse

from ranker.model.salience import Scene

_VALUE_SALIENCE = 0.3  # of a date, a number or a phrase, against the likeliest entity that is not named
_HITS = 0.5


def by_hits(scene: Scene) -> sparse.csr_array:
    """The slides' weights: the mean over a fact's ends of their WebJaccard with the sd-node's nearest entity."""
    return sparse.csr_array(_nearness(scene) @ _ends(scene).T / 2)


def among_facts(scene: Scene) -> sparse.csr_array:
    """Facts that share an entity which the document does not name."""
    ends = _ends(scene)[:, len(scene.reading.named) :]
    shared = (ends @ ends.T / 2).tolil()
    shared.setdiag(0)
    return shared.tocsr()


def by_salience(scene: Scene) -> sparse.csr_array:
    """An sd-node leads to the facts of its entities, the more so where the fact's other end matters too.

    Each entity's salience is shared among the sd-nodes that mention it, so repeats have diminishing returns.
    """
    mentions = _mentions(scene)
    importance = np.array([node.importance for node in scene.reading.source_nodes])
    named, salience = len(scene.reading.named), np.array([scene.salience[node] for node in scene.columns])
    salience = np.append(salience, _VALUE_SALIENCE * salience[named:].max(initial=0.01))
    shares = mentions @ sparse.diags_array(salience[:named] / (importance @ mentions))
    near, far, fact = np.array(
        [
            (scene.columns[end], scene.columns.get(other, -1), at)
            for at, candidate in enumerate(scene.candidates)
            for end, other in (candidate.ends, candidate.ends[::-1])
            if end in scene.reading.named
        ]
    ).T
    closeness = np.where(far >= 0, scene.jaccard[near, far], 0)
    weights = salience[far] * (1 + _HITS * np.sqrt(closeness))
    return sparse.csr_array(shares @ sparse.csr_array((weights, (near, fact)), shape=(named, len(scene.candidates))))


def _mentions(scene: Scene) -> sparse.csr_array:
    nodes = scene.reading.source_nodes
    cells = [(row, scene.columns[entity]) for row, node in enumerate(nodes) for entity in node.entities]
    return _incidence(cells, (len(nodes), len(scene.reading.named)))


def _ends(scene: Scene) -> sparse.csr_array:
    cells = [
        (row, scene.columns[end])
        for row, each in enumerate(scene.candidates)
        for end in each.ends
        if end in scene.columns
    ]
    return _incidence(cells, (len(scene.candidates), len(scene.columns)))


def _nearness(scene: Scene) -> np.ndarray:
    jaccard = scene.jaccard.copy()
    np.fill_diagonal(jaccard, 1)  # even where no passage has the name
    rows = ([scene.columns[entity] for entity in node.entities] for node in scene.reading.source_nodes)
    return np.array([jaccard[each].max(axis=0, initial=0) for each in rows])


def _incidence(cells: list[tuple[int, int]], shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(cells)), tuple(np.array(cells, np.int64).reshape(-1, 2).T)), shape=shape)
