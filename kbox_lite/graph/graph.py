"""The Python API of queries, lookups and descriptions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import msgspec

from kbox_lite.errors import NotFoundError
from kbox_lite.graph import passages
from kbox_lite.graph.description import Description, describe
from kbox_lite.graph.plain import PlainFacts
from kbox_lite.graph.reader import Reader
from kbox_lite.graph.search import Hit, search
from kbox_lite.indexes.hits import HITS
from kbox_lite.indexes.open_triples import OpenFact
from kbox_lite.indexes.profiles import Sort
from kbox_lite.linking import meanings
from kbox_lite.linking.candidates import Candidates
from kbox_lite.linking.countries import Countries
from kbox_lite.linking.identity import Entity
from kbox_lite.linking.meanings import Meaning
from kbox_lite.linking.profiles import sort_of
from kbox_lite.rdf.terms import Fact, as_iri, title
from kbox_lite.rdf.vocabulary import PLUMBING_ROLES, Role
from kbox_lite.sparql import engine
from kbox_lite.sparql.results import Rows
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind
from kbox_lite.text.sentences import Passage

if TYPE_CHECKING:
    from kbox_lite.graph.vectors import Vectors
    from kbox_lite.sparql.timed import TimedQueries
    from kbox_lite.text.hit_index import HitIndex


class Match(msgspec.Struct, frozen=True):
    """An entity that goes by `name`. Unless `exact`, what was asked for is only a part of that name, or like it."""

    iri: str
    label: str
    name: str
    degree: int
    source: str
    exact: bool


class Graph(Reader):
    """If the datasets are `ordered`, an earlier one's entity goes before a later one's namesake."""

    def __init__(
        self, datasets: Sequence[Dataset], combine: Callable[[Sequence[Dataset]], Dataset], ordered: bool = False
    ) -> None:
        super().__init__(datasets, ordered)
        self._combine = combine

    def __reduce__(self) -> tuple[object, ...]:
        return Graph, (self.datasets, self._combine, self.ordered)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if timed := self.__dict__.pop("_timed", None):
            timed.close()
        for mapped in ("candidates", "_identities"):
            self.__dict__.pop(mapped, None)
        for dataset in (*self.datasets, *filter(None, [self.__dict__.pop("queried", None)])):
            dataset.close()

    def only(self, ids: Iterable[str]) -> "Graph":
        """A view of some of the datasets, which stay this graph's to close."""
        datasets = {dataset.id: dataset for dataset in self.datasets}
        chosen = tuple(datasets[each] for each in ids)
        return Graph(chosen, self._combine, self.ordered or chosen != self.datasets)

    def query(self, sparql: str, *, timeout: float | None = None) -> Rows | bool:
        """Rows for SELECT, CONSTRUCT and DESCRIBE, and a bool for ASK. Past `timeout` seconds, a `TimeLimitError`."""
        return self.evaluate(sparql, timeout=timeout).rows()

    def evaluate(self, sparql: str, *, timeout: float | None = None) -> engine.Results:
        """As `query`, but the results can also be written in the W3C's formats."""
        if len(self.datasets) > 1 and "queried" not in self.__dict__:
            engine.check_syntax(sparql)  # before a union is built for it
        return engine.run(self.queried, sparql) if timeout is None else self._timed.run(sparql, timeout)

    @cached_property
    def _timed(self) -> "TimedQueries":
        from kbox_lite.sparql.timed import TimedQueries

        return TimedQueries(self.queried)

    @cached_property
    def queried(self) -> Dataset:
        """The one dataset, or the union of those that have triples, which is built when first needed."""
        members = [each for each in self.datasets if each.manifest.kind not in (Kind.VECTORS, Kind.FILES)]
        return self._combine(members) if len(members) > 1 else (members or self.datasets)[0]

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates(self._identities)

    @property
    def countries(self) -> Countries:
        return self.candidates.countries

    def lookup(self, text: str, limit: int = 10, *, near: bool = True) -> list[Match]:
        """Entities by name, code or IRI. With `near`, also by a name's words, their beginnings, and with slips."""
        from kbox_lite.linking.lookup import lookup  # a query need not wait for NumPy

        identities = self._identities
        return [
            Match(
                (entity := identities.entity(hit.thing)).id,
                entity.label,
                hit.name or entity.label,
                identities.degree(hit.thing),
                self._graphs[hit.thing.records[0][0]].name,
                hit.is_exact,
            )
            for hit in lookup(self.candidates, text, limit, near)
        ]

    def search(self, text: str, limit: int = 10) -> list[Hit]:
        """Entities by the words of their names, abstracts and corpus pages, the best first."""
        return search(self, text, limit)

    def suggestion(self, text: str) -> str:
        """The next step for someone whose name was not found."""
        near = " or ".join(dict.fromkeys(f"'{match.label}'" for match in self.lookup(text, 3)))
        return f"did you mean {near}?" if near else "try `kbox lookup` with a part of the name"

    def resolve(self, texts: Iterable[str], *, namesakes: bool = False) -> dict[str, Entity]:
        """The entity that each name, alias or IRI means. Unknown ones are left out.

        With `namesakes`, `Kevin Scott` may mean `Kevin Scott (footballer)`.
        """
        things = {text: meanings.exactly(self.candidates, text, namesakes) for text in texts}
        return {text: self._identities.entity(thing) for text, thing in things.items() if thing}

    def meanings(self, text: str) -> list[Meaning]:
        """All that a name or a part of one may mean, the likeliest first."""
        return meanings.meanings(self.candidates, text)

    def favourite(self, text: str) -> Entity | None:
        """What the name clearly means. If namesakes are close, an `InputError` lists them."""
        return meanings.favourite(self.candidates, text)

    def entities(self, iris: Iterable[str]) -> dict[str, Entity]:
        """Each IRI with its twins. An entity is equal whichever of its IRIs led to it."""
        at, entity = self._identities.at, self._identities.entity
        return {iri: entity(thing) if (thing := at(iri)) else Entity(title(iri), (iri,)) for iri in iris}

    def identities(self, iris: Iterable[str]) -> dict[str, str]:
        return {iri: entity.id for iri, entity in self.entities(iris).items()}

    def prominence(self, iris: Iterable[str]) -> dict[str, float]:
        """From 0 to 1: the logarithm of an entity's weight, against that of the weightiest in its graph."""
        identities = self._identities
        return {iri: identities.prominence(thing) if (thing := identities.at(iri)) else 0 for iri in iris}

    def is_person(self, entity: Entity) -> bool:
        thing = self._identities.at(entity.id)
        return thing is not None and sort_of(self._identities, thing) is Sort.PERSON

    def plain_facts(self, subjects: Iterable[str], predicates: Iterable[str] | None = None) -> list[Fact]:
        """As `facts`, but read through helper nodes. Of plumbing, only what is asked for by its predicate."""
        if predicates is None:
            role = self.vocabulary.role
            return self.plain(fact for fact in self.facts(subjects) if role(fact.predicate) not in PLUMBING_ROLES)
        wanted = dict.fromkeys(predicates)
        found = self.plain(self.facts(subjects, wanted | dict.fromkeys(self.vocabulary.predicates(Role.PERIOD))))
        return [fact for fact in found if fact.predicate in wanted]

    def plain(self, facts: Iterable[Fact]) -> list[Fact]:
        """A fact to a helper node becomes those that it holds, and a fact from one becomes its owner's."""
        return PlainFacts(self).of(facts)

    def abstracts(self, iris: Iterable[str]) -> dict[str, list[tuple[str, str]]]:
        return passages.abstracts(self, iris)

    def passages_about(self, titles: Iterable[str], limit: int) -> dict[str, list[Passage]]:
        return passages.passages_about(self, titles, limit)

    def open_triples(self, keys: Iterable[str], limit: int) -> list[OpenFact]:
        return passages.open_triples(self, keys, limit)

    @cached_property
    def hit_indexes(self) -> "list[HitIndex]":
        return [HITS.of(dataset) for dataset in self.of_kind(Kind.CORPUS)]

    def all_passages(self) -> Iterator[Passage]:
        return passages.all_passages(self)

    @cached_property
    def vectors(self) -> "list[Vectors]":
        from kbox_lite.graph.vectors import Vectors  # a query need not wait for NumPy

        return [Vectors(dataset) for dataset in self.of_kind(Kind.VECTORS)]

    def describe(self, text: str) -> Description:
        entity = meanings.favourite(self.candidates, text, or_likeliest=True)
        if entity is None and (iri := as_iri(text.strip())) and any(self.facts([iri])):  # a helper node
            entity = self.entities([iri])[iri]
        if entity is None:
            raise NotFoundError(f"no entity is called '{text}': {self.suggestion(text)}")
        return describe(self, entity)
