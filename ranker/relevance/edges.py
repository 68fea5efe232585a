"""The default method's edges between sd-nodes and bk-nodes: shared entities, and shared topic words."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from kbox_lite.text.tokens import stem_set
from ranker.candidates.statement import Statement
from ranker.relevance.story import Story

_ENTITY = 0.5  # the weight of a wholly salient entity, against that of the whole topic


def by_story(story: Story, statements: Sequence[Statement]) -> sparse.csr_array:
    """Each entity's and word's weight is shared among the sd-nodes that have it, so repeats add little."""
    reading = story.reading
    weights = story.theme | {node: _ENTITY * story.parts[node].salience for node in reading.named}
    columns = {term: at for at, term in enumerate(weights)}
    sources = incidence([stem_set(node.text) | node.entities for node in reading.source_nodes], columns)
    targets = incidence([each.stems | story.entities_of(each) for each in statements], columns)
    shares = np.array(list(weights.values())) / np.maximum(reading.importance @ sources, 1e-9)
    return sparse.csr_array(sources @ sparse.diags_array(shares) @ targets.T)


def incidence(rows: Sequence[Iterable[str]], columns: Mapping[str, int]) -> sparse.csr_array:
    cells = [(at, columns[term]) for at, terms in enumerate(rows) for term in terms if term in columns]
    places = tuple(np.array(cells, np.int64).reshape(-1, 2).T)
    return sparse.csr_array((np.ones(len(cells)), places), shape=(len(rows), len(columns)))
