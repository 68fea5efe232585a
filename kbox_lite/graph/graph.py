"""The Python API of queries, lookups and descriptions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import msgspec

from kbox_lite.errors import NotFoundError
from kbox_lite.graph import entities, passages
from kbox_lite.graph.entities import Entity, Match
from kbox_lite.graph.reader import Reader
from kbox_lite.graph.search import Hit, search
from kbox_lite.indexes.hits import HITS
from kbox_lite.indexes.open_triples import OpenFact
from kbox_lite.sparql import engine
from kbox_lite.sparql.results import Rows
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind
from kbox_lite.text.sentences import Passage

if TYPE_CHECKING:
    from kbox_lite.graph.vectors import Vectors
    from kbox_lite.sparql.timed import TimedQueries
    from kbox_lite.text.hit_index import HitIndex


class Statement(msgspec.Struct, frozen=True):
    """One fact of a description, with the labels of its predicate and object."""

    subject: str
    predicate: str
    object: str
    predicate_label: str
    object_label: str
    datatype: str | None
    language: str | None
    source: str
    entailed: bool


class Description(msgspec.Struct, frozen=True):
    """An entity's Semantic Connected Component: its facts, its entailed types, and their labels."""

    label: str
    iris: tuple[str, ...]
    facts: list[Statement]


class Graph(Reader):
    def __init__(self, datasets: Sequence[Dataset], combine: Callable[[Sequence[Dataset]], Dataset]) -> None:
        super().__init__(datasets)
        self._combine = combine

    def __reduce__(self) -> tuple[object, ...]:
        return Graph, (self.datasets, self._combine)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if timed := self.__dict__.pop("_timed", None):
            timed.close()
        for dataset in (*self.datasets, *filter(None, [self.__dict__.pop("queried", None)])):
            dataset.close()

    def only(self, ids: Iterable[str]) -> "Graph":
        """A view of some of the datasets, which stay this graph's to close."""
        datasets = {dataset.id: dataset for dataset in self.datasets}
        return Graph([datasets[each] for each in ids], self._combine)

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

    def lookup(self, text: str, limit: int = 10, *, near: bool = True) -> list[Match]:
        """Entities by name or alias, the most prominent first; near misses when nothing matches."""
        return entities.lookup(self, text, limit, near)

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
        return entities.resolve(self, texts, namesakes)

    def entities(self, iris: Iterable[str]) -> dict[str, Entity]:
        return entities.entities(self, iris, {})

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
        entity = self.resolve([text], namesakes=True).get(text)
        if entity is None:
            raise NotFoundError(f"no entity is called '{text}': {self.suggestion(text)}")
        stated = list(self.facts(entity.iris))
        entailed = set(self.entailed_types(stated))
        facts = [*stated, *entailed]
        classes = {fact.object for fact in entailed}
        labels = self.labels(fact.object for fact in stated if fact.is_link)
        terms = self.term_labels(classes | {fact.predicate for fact in facts})
        statements = [
            Statement(
                *fact[:3],
                predicate_label=terms[fact.predicate],
                object_label=(terms.get(fact.object) or labels[fact.object]) if fact.is_link else fact.object,
                datatype=fact.datatype,
                language=fact.language,
                source=fact.source,
                entailed=fact in entailed,
            )
            for fact in facts
        ]
        statements.sort(key=lambda fact: (fact.source, fact.predicate, fact.entailed, fact.object))
        return Description(entity.label, entity.iris, statements)
