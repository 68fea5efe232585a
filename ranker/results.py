"""What the ranker answers."""

from collections.abc import Iterable, Sequence

import msgspec
from scipy import sparse

from ranker.candidates.sources import Sources
from ranker.candidates.statement import Kind, Statement
from ranker.candidates.ties import Tie
from ranker.relevance.source_nodes import Reading
from ranker.wording.relations import EXTRACTED

Span = tuple[int, int]


class Edge(msgspec.Struct, frozen=True):
    """From the sd-node at this place in the ranking's `source_nodes`."""

    node: int
    text: str
    importance: float
    weight: float


class Step(msgspec.Struct, frozen=True):
    """One triple of a path, as it is stored, so that it may point backwards."""

    subject: str
    predicate: str
    object: str
    subject_label: str
    predicate_label: str
    object_label: str
    sentence: str
    source: str


class RankedFact(msgspec.Struct, frozen=True, omit_defaults=True):
    """`spans` are the places in the text that it explains. With a `path`, its terms are those of the last step."""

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
    kind: Kind
    path: list[Step] | None = None
    edges: list[Edge] | None = None


class NamedEntity(msgspec.Struct, frozen=True):
    iri: str
    label: str
    spans: list[Span]


class SourceNode(msgspec.Struct, frozen=True):
    text: str
    span: Span
    importance: float


class Ranking(msgspec.Struct, frozen=True, omit_defaults=True):
    facts: list[RankedFact]
    entities: list[NamedEntity]
    note: str | None = None
    source_nodes: list[SourceNode] | None = None


def summary(reading: Reading, facts: list[RankedFact], why_empty: str, explain: bool) -> Ranking:
    entities = [
        NamedEntity(node, named.entity.label, spans_of(reading, [node])) for node, named in reading.named.items()
    ]
    nodes = (SourceNode(node.text, (node.start, node.end), round(node.importance, 3)) for node in reading.source_nodes)
    return Ranking(facts, entities, None if facts else why_empty, list(nodes) if explain else None)


def fact_of(sources: Sources, statement: Statement, score: float, *, with_path: bool = False) -> RankedFact:
    subject, kind, text = statement.subject, statement.kind, statement.text
    steps = [_step(sources, statement, tie) for tie in statement.ties]
    last = steps[-1] if steps else Step(subject.id, kind, text, subject.label, kind, text, text, statement.sources[0])
    return RankedFact(
        **msgspec.structs.asdict(msgspec.structs.replace(last, sentence=text)),
        score=rounded(score),
        sources=list(statement.sources),
        spans=[],
        kind=kind,
        path=steps if with_path or len(steps) > 1 else None,
    )


def placed(fact: RankedFact, reading: Reading, nodes: Iterable[str], weights: sparse.csr_array | None) -> RankedFact:
    """With the spans of these entities, and the edges that have the `weights`, a column of one for each sd-node."""
    edges = None if weights is None else _edges(reading, weights.toarray().ravel().tolist())
    return msgspec.structs.replace(fact, spans=spans_of(reading, nodes), edges=edges)


def rounded(score: float) -> float:
    return float(f"{score:.4g}")


def spans_of(reading: Reading, nodes: Iterable[str]) -> list[Span]:
    named = (reading.named[node] for node in nodes if node in reading.named)
    return sorted({(mention.start, mention.end) for each in named for mention in each.mentions})


def _step(sources: Sources, statement: Statement, tie: Tie) -> Step:
    link, fact = tie.link, tie.link.fact
    subject, value = (tie.first, tie.second) if tie.first.id == link.near else (tie.second, tie.first)
    label = fact.predicate if tie.relation.id == EXTRACTED else sources.term_labels([fact.predicate])[fact.predicate]
    sentence = sources.sentence(tie, [statement.subject.id])
    return Step(fact.subject, fact.predicate, fact.object, subject.label, label, value.label, sentence, fact.source)


def _edges(reading: Reading, weights: Sequence[float]) -> list[Edge]:
    edges = [
        Edge(at, node.text, round(node.importance, 3), float(f"{weight:.3g}"))
        for at, (node, weight) in enumerate(zip(reading.source_nodes, weights, strict=True))
        if weight > 0
    ]
    return sorted(edges, key=lambda edge: -edge.importance * edge.weight)
