"""From a document to its ranked background facts: link, fetch, propagate, choose."""

import math
from collections import Counter, defaultdict

import msgspec
import numpy as np

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from kbox_lite.names import identity
from kbox_lite.terms import Fact, term_words, wikipedia_namespace
from kbox_lite.text import stem_set
from ranker.candidates import candidates
from ranker.link import Mention, link
from ranker.propagate import propagate

MAX_DOCUMENT_CHARACTERS = 1_000_000


class RankedFact(msgspec.Struct, frozen=True):
    subject: str
    predicate: str
    object: str
    score: float
    source: str
    subject_label: str
    predicate_label: str
    object_label: str


class Ranker:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def rank(self, text: str, top: int = 10) -> list[RankedFact]:
        """The facts that the text most takes for granted, best first, one for each pair of entities."""
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise InputError(f"the document is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters: split it")
        mentions = link(self._graph, text)
        node_of = {iri: _node(mention) for mention in mentions for iri in mention.entity.iris}
        by_pair = defaultdict(list)
        for fact in candidates(self._graph, node_of):
            ends = {node_of.get(fact.subject) or _unnamed_node(fact.subject), _object_node(fact, node_of)}
            if len(ends) == 2:
                by_pair[tuple(sorted(ends))].append(fact)
        if not by_pair:
            return []

        importance = _importance(mentions, len(text))
        nodes = {node: at for at, node in enumerate(sorted({*importance, *(end for pair in by_pair for end in pair)}))}
        edges = [(nodes[first], nodes[second]) for first, second in by_pair]
        relevance = propagate(edges, np.array([importance.get(node, 0.0) for node in nodes]))
        # A fact is as relevant as its two ends together, and the harmonic mean needs both to matter.
        scores = {
            pair: round(float(2 / (1 / relevance[first] + 1 / relevance[second])), 9)
            for pair, (first, second) in zip(by_pair, edges, strict=True)
        }
        best = sorted(scores, key=lambda pair: (-scores[pair], pair))[: max(top, 0)]
        return self._labelled([(self._spokesman(by_pair[pair]), scores[pair]) for pair in best])

    def _spokesman(self, facts: list[Fact]) -> Fact:
        """Of the facts that join one pair: the relation with the most spellings, in its commonest one."""
        votes = Counter(stem_set(term_words(fact.predicate)) for fact in facts)
        counts = self._graph.predicate_counts
        return max(facts, key=lambda fact: (votes[stem_set(term_words(fact.predicate))], counts[fact.predicate]))

    def _labelled(self, scored: list[tuple[Fact, float]]) -> list[RankedFact]:
        facts = [fact for fact, _ in scored]
        labels = self._graph.labels([fact.subject for fact in facts] + [fact.object for fact in facts if fact.is_link])
        predicates = self._graph.term_labels(fact.predicate for fact in facts)
        return [
            RankedFact(
                *fact[:3],
                score=score,
                source=fact.source,
                subject_label=labels[fact.subject],
                predicate_label=predicates[fact.predicate],
                object_label=labels[fact.object] if fact.is_link else fact.object,
            )
            for fact, score in scored
        ]


def _importance(mentions: list[Mention], length: int) -> dict[str, float]:
    """Entities that are mentioned often, and early."""
    counts = Counter(map(_node, mentions))
    first = {_node(mention): mention.start for mention in reversed(mentions)}
    return {node: (1 + math.log(count)) * (1 - 0.6 * first[node] / length) for node, count in counts.items()}


def _node(mention: Mention) -> str:
    return identity(mention.entity.iris[0], mention.entity.label)


def _unnamed_node(iri: str) -> str:
    return identity(iri, "") if wikipedia_namespace(iri) else iri


def _object_node(fact: Fact, node_of: dict[str, str]) -> str:
    if fact.is_literal:
        return f'{fact.subject} "{fact.object}"'
    return node_of.get(fact.object) or _unnamed_node(fact.object)
