"""The `paper` and `baseline` methods, as the slides have them: triples only, and edges by WebJaccard."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from kbox_lite.graph import Graph
from kbox_lite.text.hit_index import HitIndex
from kbox_lite.text.tokens import short_name
from ranker.candidates.statement import Statement
from ranker.relevance import propagation
from ranker.relevance.edges import incidence
from ranker.relevance.source_nodes import Reading
from ranker.relevance.web_jaccard import web_jaccard


def edges(graph: Graph, reading: Reading, triples: Sequence[Statement]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """To the sd-nodes, the mean over a fact's ends of their WebJaccard with the nearest entity; and among facts."""
    labels = {node: named.entity.label for node, named in reading.named.items()}
    labels |= {end.id: end.label for each in triples for end in each.ends if end.iris}
    columns, names = {node: at for at, node in enumerate(labels)}, [short_name(label) for label in labels.values()]
    jaccard = web_jaccard(graph.hit_indexes or [_entity_pages(triples)], names[: len(reading.named)], names)
    np.fill_diagonal(jaccard, 1)  # even where no passage has the name
    rows = ([columns[entity] for entity in node.entities] for node in reading.source_nodes)
    nearness = np.array([jaccard[each].max(axis=0, initial=0) for each in rows])
    ends = incidence([[end.id for end in each.ends] for each in triples], columns)
    unnamed = ends[:, len(reading.named) :]
    among = (unnamed @ unnamed.T / 2).tolil()
    among.setdiag(0)
    return sparse.csr_array(nearness @ ends.T / 2), among.tocsr()


def relevance(method: str, reading: Reading, to_sources: sparse.csr_array, among: sparse.csr_array) -> list[float]:
    if method == "paper":
        return list(propagation.average(to_sources, reading.importance, among).tolist())
    return list(propagation.accumulate(to_sources).tolist())


def _entity_pages(triples: Sequence[Statement]) -> HitIndex:
    """Without a corpus, each entity around the document is a page: its name, its abstracts and its facts."""
    entities = {end.id: end for each in triples for end in each.ends if end.iris}
    pages = {node: [each.label, *(fact.object for fact in each.abstracts)] for node, each in entities.items()}
    for tie in (tie for each in triples for tie in each.ties if tie.link.near in pages):
        pages[tie.link.near].append(tie.other(tie.link.near).label)
    return HitIndex.of(" ".join(parts) for parts in pages.values())
