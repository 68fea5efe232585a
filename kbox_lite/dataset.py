"""One installed dataset: an immutable folder, opened read-only and only as far as needed."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import Store

from kbox_lite.errors import KBoxError
from kbox_lite.manifest import Kind, Manifest, read_manifest
from kbox_lite.terms import ENTITY_NAMESPACES

if TYPE_CHECKING:
    from kbox_lite.tables import Tables

STORE = "store"
TABLES = "tables.duckdb"
VECTORS = "vectors.npy"
REJECTS = "rejects.jsonl"


class Dataset:
    def __init__(self, name: str, version: str, build: int, path: Path) -> None:
        self.name, self.version, self.build, self.path = name, version, build, path

    def __repr__(self) -> str:
        return f"<Dataset {self.id}>"

    def __reduce__(self) -> tuple[object, ...]:
        """Another process opens the folder for itself."""
        return Dataset, (self.name, self.version, self.build, self.path)

    @property
    def id(self) -> str:
        return f"{self.name}@{self.version}"

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.path, self.id)

    @cached_property
    def store(self) -> Store:
        if self.manifest.kind in (Kind.VECTORS, Kind.FILES):
            raise KBoxError(f"{self.id} holds {self.manifest.kind}, not triples: choose a graph with --kb")
        allow_many_open_files()
        try:
            return Store.read_only(str(self.path / STORE))
        except (OSError, RuntimeError) as error:
            raise KBoxError(f"cannot open {self.id} ({error}): install it again with --force") from error

    @cached_property
    def tables(self) -> "Tables":
        from kbox_lite.tables import Tables  # SQLAlchemy takes longer to import than a query takes to run

        return Tables(self.path / TABLES, self.id)

    @cached_property
    def predicate_counts(self) -> dict[str, int]:
        return self.tables.predicate_counts()

    @cached_property
    def foreign_namespaces(self) -> tuple[str, ...]:
        """Of DBpedia's and YAGO's namespaces, those in which this dataset has no IRI."""
        return tuple(set(ENTITY_NAMESPACES) - set(self.tables.namespaces()))

    def close(self) -> None:
        self.__dict__.pop("store", None)  # a store closes with its last reference
        if tables := self.__dict__.pop("tables", None):
            tables.close()


def allow_many_open_files() -> None:
    """A store keeps all its files open, and macOS allows a process 256 until it asks for more."""
    with suppress(ImportError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else hard
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
