"""How much a dataset uses each predicate, class and namespace."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kbox_lite.indexes.cache import Index, Site, side_tables
from kbox_lite.indexes.triples import TRIPLES, with_role
from kbox_lite.rdf.terms import ENTITY_NAMESPACES
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.storage.dataset import TABLES, Dataset
from kbox_lite.storage.manifest import STORE_KINDS
from kbox_lite.storage.table import Table, quoted


class Use(NamedTuple):
    iri: str
    triples: int


_PREDICATES, _CLASSES, _NAMESPACES = (Table(name, Use) for name in ("predicates", "classes", "namespaces"))


class Counts:
    def __init__(self, folder: Path, dataset: Dataset) -> None:
        self._tables = side_tables(folder, dataset)
        self.close = self._tables.close

    @cached_property
    def predicates(self) -> dict[str, int]:
        """The most used first."""
        return dict(self._tables.scan(_PREDICATES))

    @cached_property
    def foreign_namespaces(self) -> tuple[str, ...]:
        """Of DBpedia's and YAGO's namespaces, those in which the dataset has no IRI."""
        return tuple(set(ENTITY_NAMESPACES) - {use.iri for use in self._tables.scan(_NAMESPACES)})

    def top_predicates(self, limit: int) -> dict[str, int]:
        return dict(self._tables.query(f"FROM predicates LIMIT {limit:d}"))

    def top_classes(self, limit: int) -> dict[str, int]:
        return dict(self._tables.query(f"FROM classes LIMIT {limit:d}"))


def _build(site: Site) -> None:
    bench = site.bench
    with bench.writing(site.folder / TABLES):
        bench.fill(_PREDICATES, "FROM triples.predicates ORDER BY triples DESC, iri")
        bench.fill(
            _CLASSES,
            f"""SELECT text AS iri, triples FROM triples.iris JOIN (
                    SELECT object, count(*) AS triples FROM triples.triples
                    WHERE {with_role(site, Role.TYPE)} GROUP BY object) ON id = object
                ORDER BY triples DESC, iri""",
        )
        bench.fill(
            _NAMESPACES,
            f"""SELECT iri, count(*) AS triples FROM unnest([{quoted(*ENTITY_NAMESPACES)}]) AS namespaces(iri)
                JOIN triples.nodes ON starts_with(text, iri) GROUP BY iri ORDER BY iri""",
        )


COUNTS = Index("counts", 1, STORE_KINDS, _build, Counts, needs=(TRIPLES,), room=10)
