"""Ranking a document's own candidates, which may be facts that no installed graph has."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import as_iri, term_words, title
from kbox_lite.text.hit_index import HitIndex
from kbox_lite.text.tokens import content_words, short_name
from ranker.candidates.neighbours import node_of_iri
from ranker.model import utility
from ranker.model.utility import Triple
from ranker.model.weights import Features, Weights, chance
from ranker.relevance import propagation
from ranker.relevance.source_nodes import Reading
from ranker.relevance.web_jaccard import web_jaccard
from ranker.results import RankedFact, edges_of, relative, spans_of
from ranker.wording import phrasing


def describe(graph: Graph, reading: Reading, triples: Sequence[Triple]) -> list[Features]:
    linked = frozenset(reading.nodes_by_iri)
    degrees = graph.degrees(value for _, _, value in triples if as_iri(value) == value)
    return utility.describe(reading.text, triples, linked, degrees, graph.predicate_counts)


def rank(
    graph: Graph, reading: Reading, given: Sequence[Triple], method: str, weights: Weights, top: int, explain: bool
) -> list[RankedFact]:
    triples = list(dict.fromkeys((subject, predicate, value) for subject, predicate, value in given))
    if not triples:
        return []
    labels = [_labels(triple) for triple in triples]
    links = _links(graph, reading, labels) if explain or method != "default" else None
    if method == "default" or links is None:
        scores = [chance(weights.utility, features) for features in describe(graph, reading, triples)]
    elif method == "paper":
        importance = np.array([node.importance for node in reading.source_nodes])
        scores = propagation.average(links, importance, sparse.csr_array((len(triples), len(triples)))).tolist()
    else:
        scores = propagation.accumulate(links).tolist()
    best = sorted(range(len(triples)), key=lambda at: (-round(scores[at], 9), triples[at]))[:top]
    return [
        RankedFact(
            *triples[at],
            relative(scores[at], scores[best[0]]),
            "candidates",
            ["candidates"],
            *labels[at],
            sentence=phrasing.of_predicate(triples[at][1], labels[at][1]).sentence(labels[at][0], labels[at][2]),
            spans=spans_of(reading, [node_of_iri(term) for term in triples[at][::2]]),
            edges=edges_of(reading, links[:, [at]].toarray().ravel().tolist())
            if explain and links is not None
            else None,
        )
        for at in best
    ]


def _labels(triple: Triple) -> Triple:
    subject, predicate, value = (as_iri(term) for term in triple)
    is_entity = value and not triple[2].startswith("<")
    return (
        title(subject) if subject else triple[0],
        term_words(predicate) if predicate else triple[1],
        title(value) if value and is_entity else triple[2],
    )


def _links(graph: Graph, reading: Reading, labels: Sequence[Triple]) -> sparse.csr_array:
    """The mean over a fact's ends of their WebJaccard with the sd-node's nearest word."""
    indexes = graph.hit_indexes or [HitIndex.of(" ".join(triple) for triple in labels)]
    words = sorted({word for node in reading.source_nodes for word in content_words(node.text)})
    jaccard = web_jaccard(indexes, words, [short_name(end) for triple in labels for end in triple[::2]])
    rows = {word: at for at, word in enumerate(words)}
    nearest = [
        jaccard[[rows[word] for word in content_words(node.text)]].max(axis=0, initial=0)
        for node in reading.source_nodes
    ]
    return sparse.csr_array(np.array(nearest).reshape(len(nearest), len(labels), 2).mean(axis=2))
