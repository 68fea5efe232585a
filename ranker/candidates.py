"""The facts that might be a document's background, fetched by SPARQL."""

from collections.abc import Collection
from itertools import chain

from kbox_lite.graph import Graph
from kbox_lite.terms import Fact, is_english
from kbox_lite.vocabulary import Role

HUB_DEGREE = 1000
_LONGEST_LITERAL = 100
_NOT_BACKGROUND = (
    Role.PLUMBING,
    Role.LABEL,
    Role.NAME,
    Role.ALIAS,
    Role.REDIRECT,
    Role.PAGE,
    Role.DEMONYM,
    Role.ABSTRACT,
    Role.TYPE,
    Role.SUBCLASS,
)


def candidates(graph: Graph, iris: Collection[str]) -> list[Fact]:
    """Every fact that joins two of the entities, and each one's other facts on a side where it is no hub."""
    degrees = graph.degrees(iris)
    hubs = [iri for iri in iris if degrees[iri].outgoing > HUB_DEGREE]
    facts = chain(
        graph.facts(iri for iri in iris if degrees[iri].outgoing <= HUB_DEGREE),
        graph.facts_pointing_at(iri for iri in iris if degrees[iri].incoming <= HUB_DEGREE),
        graph.facts_between((hub, iri) for hub in hubs for iri in iris),
    )
    excluded = set(graph.vocabulary.predicates(*_NOT_BACKGROUND))
    kept = {fact for fact in facts if fact.predicate not in excluded and _is_readable(fact)}
    return sorted(kept, key=lambda fact: fact[:4])


def _is_readable(fact: Fact) -> bool:
    if fact.is_literal:
        is_short = 0 < len(fact.object) <= _LONGEST_LITERAL
        return is_short and is_english(fact.language) and not fact.subject.startswith("_:")
    return fact.is_link
