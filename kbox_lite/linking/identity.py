"""Which IRIs are one entity. It takes evidence: the same IRI, `owl:sameAs`, or exactly the same Wikipedia title."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from kbox_lite.indexes.arrays import digest
from kbox_lite.indexes.entities import ENTITIES, Trait, title_mark
from kbox_lite.rdf.terms import title, wikipedia_namespace
from kbox_lite.storage.dataset import Dataset

_MOST_TWINS = 50  # more than this have been joined by a placeholder, such as `owl:sameAs :unknown`
_REMEMBERED = 100_000

Record = tuple[int, int]  # a graph's place among those that are open, and a row of its index of entities


class Entity(NamedTuple):
    """One thing, with its IRI in each graph that knows it. The preferred graph's comes first."""

    label: str
    iris: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.iris[0]


class Thing(Struct, frozen=True, gc=False, cache_hash=True):
    """An entity before its texts are read. `share` is its part of the whole weight, in the graph where that is most.

    The caches hold many of these small records, so they are kept out of the garbage collector's way.
    """

    records: tuple[Record, ...]
    weight: float
    share: float
    is_term: bool
    is_bare: bool
    is_titled: bool


class Identities:
    """Unless the graphs are `ordered` by preference, an IRI and label that come with a Wikipedia title go first."""

    def __init__(self, graphs: Sequence[Dataset], ordered: bool) -> None:
        self.graphs, self.ordered = graphs, ordered
        self._indexes = [ENTITIES.of(graph) for graph in graphs]
        self.thing = lru_cache(_REMEMBERED)(self._thing)
        self.entity = lru_cache(_REMEMBERED)(self._entity)
        self.at = lru_cache(_REMEMBERED)(self._at)

    def titled(self, text: str) -> Thing | None:
        return self._first(self._bearing(title_mark(text)))

    def prominence(self, thing: Thing) -> float:
        heaviest = ((self._indexes[graph].weights, row) for graph, row in thing.records)
        return max(math.log1p(weights[row]) / math.log1p(weights[0] or 1) for weights, row in heaviest)

    def weight(self, record: Record) -> float:
        return self._indexes[record[0]].weights[record[1]]

    def degree(self, thing: Thing) -> int:
        return sum(self._indexes[graph].degrees[row] for graph, row in thing.records)

    def iri(self, record: Record) -> str:
        return self._indexes[record[0]].iris[record[1]]

    def label(self, records: Sequence[Record], traits: Sequence[Trait] = (Trait.ENGLISH, Trait.LABELLED)) -> str | None:
        """The first that is stated with the first of the traits."""
        for trait in traits:
            for graph, row in records:
                if self._indexes[graph].traits[row] & trait:
                    return self._indexes[graph].labels[row]
        return None

    def own_records(self, iri: str) -> list[Record]:
        return [record for record in self._bearing(digest(iri)) if self.iri(record) == iri]

    def _at(self, iri: str) -> Thing | None:
        """What the IRI stands for, also if it is a redirect, or a page or a twin that no graph describes."""
        records = self._bearing(digest(iri))
        if len(records) > 1:
            records.sort(key=lambda record: self.iri(record) != iri)
        if not records and wikipedia_namespace(iri):
            return self.titled(title(iri))
        return self._first(records)

    def _first(self, records: list[Record]) -> Thing | None:
        return self.thing(records[0]) if records else None

    def _bearing(self, mark: int) -> list[Record]:
        return [
            (graph, row)
            for graph, index in enumerate(self._indexes)
            for row in index.bearers.find(mark, _MOST_TWINS + 1)
        ]

    def _thing(self, record: Record) -> Thing:
        records = self._twins(record)
        traits = [self._indexes[graph].traits[row] for graph, row in records]
        if not self.ordered and len(records) > 1:
            untitled = {record for record, own in zip(records, traits, strict=True) if not own & Trait.TITLED}
            records.sort(key=untitled.__contains__)
        weight = share = 0.0
        for graph, row in records:
            index = self._indexes[graph]
            weight += index.weights[row]
            share = max(share, index.weights[row] / (index.total_weight or 1))
        return Thing(
            tuple(records),
            weight,
            share,
            is_term=all(own & Trait.TERM for own in traits),
            is_bare=all(own & Trait.BARE for own in traits),
            is_titled=any(own & Trait.TITLED for own in traits),
        )

    def _twins(self, record: Record) -> list[Record]:
        """`owl:sameAs` is not followed where it would join two of DBpedia's entities, or two of YAGO's."""
        found, marks, unread = {record}, set[int](), [record]
        while unread and len(found) <= _MOST_TWINS:
            graph, row = unread.pop()
            for mark in self._indexes[graph].marks[row]:
                if mark not in marks:
                    marks.add(mark)
                    unread += (new := [other for other in self._bearing(mark) if other not in found])
                    found.update(new)
        if len(found) == 1:
            return [record]
        if len(found) > _MOST_TWINS or self._has_two_pages(found):
            iri = self.iri(record)
            same_title = self._bearing(title_mark(title(iri))) if wikipedia_namespace(iri) else []
            found = {*self.own_records(iri), *(other for other in same_title if title(self.iri(other)) == title(iri))}
        return sorted(found)

    def _has_two_pages(self, records: set[Record]) -> bool:
        if len({graph for graph, _ in records}) == len(records):
            return False
        described = ((graph, row) for graph, row in records if not self._indexes[graph].traits[row] & Trait.BARE)
        places = [
            (record[0], namespace) for record in described if (namespace := wikipedia_namespace(self.iri(record)))
        ]
        return len(set(places)) < len(places)

    def _entity(self, thing: Thing) -> Entity:
        iris = tuple(dict.fromkeys(map(self.iri, thing.records)))
        return Entity(self.label(thing.records) or title(iris[0]), iris)
