"""What the ranker answers."""

from collections.abc import Sequence

import msgspec
from scipy import sparse

from kbox_lite.graph import Graph
from ranker.model.salience import Scene
from ranker.relevance.source_nodes import Reading
from ranker.wording import phrasing

Span = tuple[int, int]


class Edge(msgspec.Struct, frozen=True):
    """From the sd-node at this place in the ranking's `source_nodes`."""

    node: int
    text: str
    importance: float
    weight: float


class RankedFact(msgspec.Struct, frozen=True, omit_defaults=True):
    """`score` is relative to the best fact's. `spans` are the places in the text that the fact explains."""

    subject: str
    predicate: str
    object: str
    score: float
    source: str
    sources: list[str]
    subject_label: str
    predicate_label: str
    object_label: str
    sentence: str
    spans: list[Span]
    edges: list[Edge] | None = None


class LinkedEntity(msgspec.Struct, frozen=True):
    iri: str
    label: str
    spans: list[Span]


class SourceNode(msgspec.Struct, frozen=True):
    text: str
    span: Span
    importance: float


class Ranking(msgspec.Struct, frozen=True, omit_defaults=True):
    facts: list[RankedFact]
    entities: list[LinkedEntity]
    note: str | None = None
    source_nodes: list[SourceNode] | None = None


def summary(reading: Reading, facts: list[RankedFact], why_empty: str, explain: bool) -> Ranking:
    entities = [
        LinkedEntity(named.entity.iris[0], named.entity.label, spans_of(reading, [node]))
        for node, named in reading.named.items()
    ]
    nodes = (SourceNode(node.text, (node.start, node.end), round(node.importance, 3)) for node in reading.source_nodes)
    return Ranking(facts, entities, None if facts else why_empty, list(nodes) if explain else None)


def present(
    graph: Graph, scene: Scene, chosen: Sequence[tuple[int, float]], links: sparse.csr_array | None
) -> list[RankedFact]:
    counts = graph.predicate_counts
    candidates = [scene.candidates[at] for at, _ in chosen]
    facts = [max(each.spellings, key=lambda fact: counts[fact.predicate]) for each in candidates]
    stored = [fact for fact, each in zip(facts, candidates, strict=True) if each.merit is None]
    classes = [fact.object for fact, each in zip(facts, candidates, strict=True) if each.is_value and fact.is_link]
    labels = graph.labels([fact.subject for fact in stored] + [fact.object for fact in stored if fact.is_link])
    labels |= graph.term_labels([*classes, *(fact.predicate for fact in stored)])
    known = {named.entity.label.lower(): named.entity.label for named in scene.reading.named.values()}
    results = []
    for (at, score), candidate, fact in zip(chosen, candidates, facts, strict=True):
        subject, predicate, value = (labels.get(term, term) for term in fact[:3])
        if candidate.merit is not None:  # ReVerb's files are in lower case
            subject, value = known.get(subject, subject), known.get(value, value)
        said = candidate.phrasing if candidate.merit is not None else phrasing.of_predicate(fact.predicate, predicate)
        results.append(
            RankedFact(
                *fact[:3],
                score=relative(score, chosen[0][1]),
                source=fact.source,
                sources=sorted({spelling.source for spelling in candidate.spellings}),
                subject_label=subject,
                predicate_label=predicate,
                object_label=value,
                sentence=said.sentence(subject, value),
                spans=spans_of(scene.reading, candidate.ends),
                edges=None if links is None else edges_of(scene.reading, links[:, [at]].toarray().ravel().tolist()),
            )
        )
    return results


def relative(score: float, best: float) -> float:
    return float(f"{score / best:.4g}") if best else 0.0


def spans_of(reading: Reading, nodes: Sequence[str]) -> list[Span]:
    named = (reading.named[node] for node in nodes if node in reading.named)
    return sorted({(mention.start, mention.end) for each in named for mention in each.mentions})


def edges_of(reading: Reading, weights: Sequence[float]) -> list[Edge]:
    edges = [
        Edge(at, node.text, round(node.importance, 3), float(f"{weight:.3g}"))
        for at, (node, weight) in enumerate(zip(reading.source_nodes, weights, strict=True))
        if weight > 0
    ]
    return sorted(edges, key=lambda edge: -edge.importance * edge.weight)
