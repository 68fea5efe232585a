"""The facts around entities, fetched by SPARQL and remembered, since documents keep naming the same ones."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from kbox_lite.graph import Entity, Graph
from kbox_lite.graph.reader import Degree
from kbox_lite.indexes.links import HUB_OUTGOING
from kbox_lite.rdf.names import identity
from kbox_lite.rdf.terms import Fact, wikipedia_namespace

_ABSTRACT_CHARACTERS = 500
_MOST_REMEMBERED = 300_000  # facts or degrees


class Neighbours:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._sides: tuple[dict[str, list[Fact]], ...] = ({}, {})
        self._size = 0
        self._degrees: dict[str, Degree] = {}

    def outgoing(self, iris: Collection[str]) -> dict[str, list[Fact]]:
        return self._side(iris, incoming=False)

    def around(self, iris: Collection[str]) -> set[Fact]:
        """Every fact that joins two of the entities, and their other facts as far as they are no hubs."""
        hubs = [iri for iri, degree in self.degrees(iris).items() if degree.outgoing > HUB_OUTGOING]
        facts = set(self._graph.facts_between((hub, iri) for hub in hubs for iri in iris))
        return facts.union(*self._side(iris, False).values(), *self._side(iris, True).values())

    def abstracts(self, iris: Mapping[str, Sequence[str]]) -> dict[str, str]:
        """The start of the longest text about each node."""
        found = self._graph.abstracts(iri for each in iris.values() for iri in each)
        texts = {node: [text for iri in each for text, _ in found.get(iri, ())] for node, each in iris.items()}
        return {node: max(each, key=len, default="")[:_ABSTRACT_CHARACTERS] for node, each in texts.items()}

    def degrees(self, iris: Collection[str]) -> dict[str, Degree]:
        if len(self._degrees) > _MOST_REMEMBERED:
            self._degrees = {}
        known = self._degrees
        known |= self._graph.degrees(iri for iri in iris if iri not in known)
        return {iri: known[iri] for iri in iris}

    def _side(self, iris: Collection[str], incoming: bool) -> dict[str, list[Fact]]:
        if self._size > _MOST_REMEMBERED:
            self._sides, self._size = ({}, {}), 0
        known, missing = self._sides[incoming], set(iris) - self._sides[incoming].keys()
        found = defaultdict(list)
        for fact in self._graph.neighbourhoods(missing, incoming):
            found[fact.object if incoming else fact.subject].append(fact)
        known |= {iri: found[iri] for iri in missing}
        self._size += len(missing) + sum(map(len, found.values()))
        return {iri: known[iri] for iri in iris}


@lru_cache(maxsize=_MOST_REMEMBERED)
def node_of_iri(iri: str) -> str:
    """A name for the entity that DBpedia and YAGO share."""
    return identity(iri, "") if wikipedia_namespace(iri) else iri


def node_of(entity: Entity) -> str:
    return min((node_of_iri(iri) for iri in entity.iris), key=lambda node: (":" in node, node))
