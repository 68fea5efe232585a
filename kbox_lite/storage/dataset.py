"""One installed dataset: a folder whose data never changes, opened read-only and only as far as needed."""

import hashlib
import os
import sys
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import Store

from kbox_lite.errors import KBoxError
from kbox_lite.progress import SILENT
from kbox_lite.storage.manifest import MANIFEST, STORE_KINDS, Manifest, StoredFile, parse_manifest
from kbox_lite.system.machine import is_windows

if sys.platform != "win32":
    import fcntl

if TYPE_CHECKING:
    from kbox_lite.storage.side_tables import SideTables

STORE = "store"
TABLES = "tables.duckdb"
INDEXES = "indexes"
VECTORS = "vectors.npy"
FILES = "files"
REJECTS = "rejects.jsonl"
RETIRED = "retired"  # marks a removed dataset that a reader still holds
_REMEDY = "install it again with --force"


class Dataset:
    def __init__(self, name: str, version: str, build: int, path: Path) -> None:
        self.name, self.version, self.build, self.path = name, version, build, path
        self.progress = SILENT  # told of indexes that are built on first need
        self.indexes: dict[object, Any] = {}  # those that are open
        self._releases: list[Callable[[], object]] = []

    def __repr__(self) -> str:
        return f"<Dataset {self.id}>"

    def __reduce__(self) -> tuple[object, ...]:
        """Another process opens the folder for itself."""
        return Dataset, (self.name, self.version, self.build, self.path), {"progress": self.progress}

    @property
    def id(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def home(self) -> Path:
        return self.path.parent.parent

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

    def on_close(self, release: Callable[[], object]) -> None:
        self._releases.append(release)

    def _keep_open(self, path: Path) -> int:
        descriptor = os.open(path, os.O_RDONLY)
        self._releases.append(weakref.finalize(self, os.close, descriptor))
        return descriptor

    def verify(self) -> None:
        if fault := damage(self.path, self.manifest.files):
            raise KBoxError(f"{self.id} is damaged ({fault}): {_REMEDY}")

    @cached_property
    def store(self) -> Store:
        if self.manifest.kind not in STORE_KINDS:
            raise KBoxError(f"{self.id} holds {self.manifest.kind}, not triples: name another dataset")
        allow_many_open_files()
        try:
            return Store.read_only(str(self.path / STORE))
        except (OSError, RuntimeError) as error:
            raise KBoxError(f"cannot open {self.id} ({error}): {_REMEDY}") from error

    @cached_property
    def tables(self) -> "SideTables":
        """What a store cannot hold: a corpus's sentences, the words of vectors, the counts of concepts."""
        from kbox_lite.storage.side_tables import SideTables  # SQLAlchemy takes longer to import than a query to run

        return SideTables(self.path / TABLES, self.name, _REMEDY)

    def close(self) -> None:
        self.__dict__.pop("store", None)  # a store closes with its last reference
        for opened in (self.__dict__.pop("tables", None), *self.indexes.values()):
            if hasattr(opened, "close"):
                opened.close()
        self.indexes.clear()
        while self._releases:
            self._releases.pop()()


def checksums(folder: Path) -> dict[str, StoredFile]:
    """Of the files in it, but for a dataset's indexes, which have their own."""
    names = (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*")) if path.is_file())
    own = [name for name in names if not name.startswith(f"{INDEXES}/")]
    with ThreadPoolExecutor() as pool:
        return dict(zip(own, pool.map(_stored, (folder / name for name in own)), strict=True))


def damage(folder: Path, files: dict[str, StoredFile]) -> str:
    """In words, or nothing."""

    def fault(name: str) -> str:
        if not (folder / name).is_file():
            return f"{name} is missing"
        return "" if _stored(folder / name) == files[name] else f"{name} has changed"

    with ThreadPoolExecutor() as pool:
        first, *more = list(filter(None, pool.map(fault, files))) or [""]
    return f"{first}, and {len(more)} more files" if more else first


def _stored(path: Path) -> StoredFile:
    return StoredFile(path.stat().st_size, sha256(path))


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
