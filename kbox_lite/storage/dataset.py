"""One installed dataset: an immutable folder, opened read-only and only as far as needed."""

import hashlib
import os
import sys
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import Store

from kbox_lite.errors import KBoxError
from kbox_lite.rdf.terms import ENTITY_NAMESPACES
from kbox_lite.storage.manifest import MANIFEST, Kind, Manifest, parse_manifest
from kbox_lite.system.machine import is_windows

if sys.platform != "win32":
    import fcntl

if TYPE_CHECKING:
    from kbox_lite.storage.side_tables import Tables

STORE = "store"
TABLES = "tables.duckdb"
VECTORS = "vectors.npy"
FILES = "files"
REJECTS = "rejects.jsonl"
RETIRED = "retired"  # marks a removed dataset that a reader still holds
_REMEDY = "install it again with --force"


class Dataset:
    def __init__(self, name: str, version: str, build: int, path: Path) -> None:
        self.name, self.version, self.build, self.path = name, version, build, path
        self._releases: list[Callable[[], object]] = []

    def __repr__(self) -> str:
        return f"<Dataset {self.id}>"

    def __reduce__(self) -> tuple[object, ...]:
        """Another process opens the folder for itself."""
        return Dataset, (self.name, self.version, self.build, self.path)

    @property
    def id(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def fingerprint(self) -> str:
        """Differs between any two installs, even where a build number is used again."""
        try:
            return f"{self.path.name}/{self.manifest.installed.isoformat()}"
        except KBoxError:
            return self.path.name

    @cached_property
    def manifest(self) -> Manifest:
        try:
            return parse_manifest((self.path / MANIFEST).read_bytes(), self.id, _REMEDY)
        except OSError as error:
            raise KBoxError(f"cannot read {self.id} ({error}): {_REMEDY}") from error

    def hold(self, exclusively: bool = False) -> bool:
        """Keeps the folder from being deleted until `close`. False if it is gone, or if others hold it."""
        if is_windows():  # which renames no folder that has an open file, so one is as good as a lock
            if not exclusively:
                with suppress(FileNotFoundError):
                    self._keep_open(self.path / MANIFEST)
            return self.path.exists()
        try:
            descriptor = self._keep_open(self.path)
        except FileNotFoundError:
            return False
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusively else fcntl.LOCK_SH)
            return self.path.exists()
        return False

    def _keep_open(self, path: Path) -> int:
        descriptor = os.open(path, os.O_RDONLY)
        self._releases.append(weakref.finalize(self, os.close, descriptor))
        return descriptor

    def verify(self) -> None:
        def fault(name: str) -> str | None:
            path, stored = self.path / name, self.manifest.files[name]
            if not path.is_file():
                return f"{name} is missing"
            return (
                None if (path.stat().st_size, sha256(path)) == (stored.bytes, stored.sha256) else f"{name} has changed"
            )

        with ThreadPoolExecutor() as pool:
            if faults := list(filter(None, pool.map(fault, self.manifest.files))):
                more = f", and {len(faults) - 1} more files" if len(faults) > 1 else ""
                raise KBoxError(f"{self.id} is damaged ({faults[0]}{more}): {_REMEDY}")

    @cached_property
    def store(self) -> Store:
        if self.manifest.kind in (Kind.VECTORS, Kind.FILES):
            raise KBoxError(f"{self.id} holds {self.manifest.kind}, not triples: name another dataset")
        allow_many_open_files()
        try:
            return Store.read_only(str(self.path / STORE))
        except (OSError, RuntimeError) as error:
            raise KBoxError(f"cannot open {self.id} ({error}): {_REMEDY}") from error

    @cached_property
    def tables(self) -> "Tables":
        from kbox_lite.storage.side_tables import Tables  # SQLAlchemy takes longer to import than a query takes to run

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
        while self._releases:
            self._releases.pop()()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def allow_many_open_files() -> None:
    """A store keeps all its files open, and macOS allows a process 256 until it asks for more."""
    with suppress(ImportError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else hard
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
