"""Ranking a document's own candidates, which may be facts that no installed graph has."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import as_iri, term_words, title
from kbox_lite.system.logistic import Features, chances
from kbox_lite.text.hit_index import HitIndex
from kbox_lite.text.tokens import content_words, short_name
from ranker import selection
from ranker.model import utility
from ranker.model.utility import Triple
from ranker.relevance import slides
from ranker.relevance.source_nodes import Reading
from ranker.relevance.web_jaccard import web_jaccard
from ranker.results import RankedFact, placed, rounded
from ranker.wording import relations
from ranker.wording.names import in_prose
from ranker.wording.sorts import Sort


def rank(
    graph: Graph, reading: Reading, given: Sequence[Triple], method: str, weights: Features, top: int, explain: bool
) -> list[RankedFact]:
    triples = sorted({(subject, predicate, value) for subject, predicate, value in given})
    if not triples:
        return []
    labels = [_labels(triple) for triple in triples]
    links = _links(graph, reading, labels) if explain or method != "default" else None
    if method == "default" or links is None:
        chosen = selection.best(chances(weights, utility.features(graph, reading, triples)).tolist(), top)
    else:
        unconnected = sparse.csr_array((len(triples), len(triples)))
        chosen = selection.relative(selection.best(slides.relevance(method, reading, links, unconnected), top))
    ids = graph.identities(term for at, _ in chosen for term in triples[at][::2] if as_iri(term) == term)
    return [
        placed(
            RankedFact(
                *triples[at],
                rounded(score),
                "candidates",
                ["candidates"],
                *labels[at],
                _sentence(labels[at]),
                [],
                "triple",
            ),
            reading,
            [ids[term] for term in triples[at][::2] if term in ids],
            links[:, [at]] if explain and links is not None else None,
        )
        for at, score in chosen
    ]


def _sentence(labels: Triple) -> str:
    relation = relations.between(labels[1], Sort.UNKNOWN, Sort.UNKNOWN)
    ends = [in_prose(label, qualified=True) for label in labels[::2]]
    return relation.sentence(*(reversed(ends) if relation.is_inverse else ends))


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
