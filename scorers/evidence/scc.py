"""The part of each subject's Semantic Connected Component that speaks to one relation."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from kbox_lite.graph import Entity, Graph
from kbox_lite.rdf.terms import Fact, is_english
from kbox_lite.rdf.vocabulary import Role


class Path(NamedTuple):
    """One or two facts that lead away from the subject, and the label at their end."""

    facts: tuple[Fact, ...]
    label: str

    @property
    def source(self) -> str:
        return self.facts[0].source


def paths(graph: Graph, subjects: Collection[Entity], predicates: Iterable[str]) -> dict[Entity, list[Path]]:
    if not subjects:
        return {}
    stated = _readable(graph.plain_facts((iri for subject in subjects for iri in subject.iris), predicates))
    first = stated + graph.entailed_types(stated)
    birth_places = set(graph.vocabulary.predicates(Role.BIRTH_PLACE))
    places = [fact for fact in stated if fact.is_link and fact.predicate in birth_places]
    chains = [*((fact,) for fact in first), *_extended(graph, places, graph.vocabulary.predicates(Role.COUNTRY))]

    types = set(graph.vocabulary.predicates(Role.TYPE))
    ends = [chain[-1] for chain in chains if chain[-1].is_link]
    labels = graph.labels(end.object for end in ends if end.predicate not in types)
    labels |= graph.term_labels(end.object for end in ends if end.predicate in types)
    by_iri = defaultdict(list)
    for chain in sorted(chains, key=lambda chain: [fact[:4] for fact in chain]):
        end = chain[-1]
        by_iri[chain[0].subject].append(Path(chain, labels[end.object] if end.is_link else end.object))
    return {subject: [path for iri in subject.iris for path in by_iri[iri]] for subject in subjects}


def onward(graph: Graph, links: Mapping[Entity, list[Fact]], predicates: Iterable[str]) -> dict[Entity, list[Path]]:
    """The paths that go on from each subject's links through one of the predicates."""
    chains = _extended(
        graph, [fact for own in links.values() for fact in own if fact.object != fact.subject], predicates
    )
    labels = graph.labels(end.object for _, end in chains if end.is_link)
    by_link = defaultdict(list)
    for link, end in dict.fromkeys(chains):
        by_link[link].append(Path((link, end), labels[end.object] if end.is_link else end.object))
    return {subject: [path for link in own for path in by_link[link]] for subject, own in links.items()}


def _extended(graph: Graph, first: list[Fact], predicates: Iterable[str]) -> list[tuple[Fact, ...]]:
    beyond = defaultdict(list)
    for fact in _readable(graph.facts((fact.object for fact in first), predicates)):
        beyond[fact.subject].append(fact)
    return [(fact, second) for fact in first for second in beyond[fact.object]]


def _readable(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if fact.is_link or (fact.is_literal and is_english(fact.language))]
