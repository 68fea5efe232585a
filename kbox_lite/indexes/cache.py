"""An index is a cache: it has a version, and one that is missing or old is built when it is first needed.

It lies in the dataset's folder, or in the user's cache if that is read-only. Like a dataset, it is built in a staging
folder under a lock and appears by one rename.
"""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, cast

import msgspec

from kbox_lite.errors import KBoxError
from kbox_lite.progress import Report
from kbox_lite.storage.dataset import INDEXES, TABLES, Dataset, checksums, damage
from kbox_lite.storage.home import Home, can_write, spare_homes
from kbox_lite.storage.manifest import Kind, StoredFile

if TYPE_CHECKING:
    from kbox_lite.storage.side_tables import SideTables
    from kbox_lite.storage.workbench import Workbench

Opened = TypeVar("Opened")

CONTENTS = "contents.json"
_OWNER = "dataset.txt"  # in a spare home: the path of the dataset that these indexes are of


class Site(NamedTuple):
    """What a builder gets. The tables of the indexes that it needs are on the bench as `NAME.table`, and the
    dataset's own as `kept.table`.
    """

    dataset: Dataset
    folder: Path
    bench: "Workbench"
    report: Report


@dataclass(eq=False)
class Index(Generic[Opened]):
    """Raise `version` whenever `build` would write something else. `room` is its peak on disk, in bytes a triple."""

    name: str
    version: int
    kinds: tuple[Kind, ...]
    build: Callable[[Site], None]
    open: Callable[[Path, Dataset], Opened]
    needs: "tuple[Index[Any], ...]" = ()
    room: int = 50

    @property
    def versions(self) -> tuple[int, int]:
        """Its own, and a number that grows with that of any index that it is made from."""
        return self.version, sum(sum(need.versions) for need in self.needs)

    @property
    def folder_name(self) -> str:
        return f"{self.name}-{'.'.join(map(str, self.versions))}"

    def of(self, dataset: Dataset) -> Opened:
        """Open until the dataset is closed."""
        if self not in dataset.indexes:
            dataset.indexes[self] = self.open(self.folder(dataset), dataset)
        return cast(Opened, dataset.indexes[self])

    def folder(self, dataset: Dataset) -> Path:
        return self.find(dataset) or self.make(dataset)

    def find(self, dataset: Dataset) -> Path | None:
        return next((folder for _, shelf in _shelves(dataset) if (folder := shelf / self.folder_name).exists()), None)

    def is_whole(self, dataset: Dataset) -> bool:
        with suppress(OSError, msgspec.DecodeError):
            return (folder := self.find(dataset)) is not None and not damage(folder, contents(folder))
        return False

    def make(self, dataset: Dataset, *, replace: bool = False) -> Path:
        from kbox_lite.storage.workbench import workbench
        from kbox_lite.storage.workspace import check_space, move_into_place, workspace

        for need in self._needs_of(dataset):
            need.folder(dataset)
        home, shelf = next(place for place in _shelves(dataset) if _is_writable(*place))
        target, progress = shelf / self.folder_name, dataset.progress
        with (
            progress.step(f"Indexing {dataset.id}: {self.name}") as report,
            workspace(home, f".{self.name}-{dataset.name}", progress, f"the indexes of {dataset.id}") as staging,
        ):
            if replace or not target.exists():  # else whoever had the lock has built it
                check_space(home, self.room * dataset.manifest.counts.triples)
                with workbench(staging) as bench:
                    self.write(Site(dataset, staging / "index", bench, report))
                if home.root != dataset.home:
                    _claim(shelf, dataset)
                if target.exists():
                    target.rename(staging / "replaced")
                move_into_place(staging / "index", target)
                self._clear_older(shelf, staging)
        return target

    def write(self, site: Site) -> None:
        """Builds it into a new folder, with no lock and no rename."""
        site.folder.mkdir(parents=True)
        folders = {need.name: need.folder(site.dataset) for need in self._needs_of(site.dataset)}
        if site.dataset.manifest.kind is not Kind.RDF:
            folders["kept"] = site.dataset.path
        for name, folder in folders.items():
            if (folder / TABLES).exists():
                site.bench.read(name, folder / TABLES)
        self.build(site)
        (site.folder / CONTENTS).write_bytes(msgspec.json.encode(checksums(site.folder)))

    def _needs_of(self, dataset: Dataset) -> "list[Index[Any]]":
        return [need for need in self.needs if dataset.manifest.kind in need.kinds]

    def _clear_older(self, shelf: Path, trash: Path) -> None:
        for folder in shelf.glob(f"{self.name}-[0-9]*"):
            with suppress(OSError, ValueError):  # Windows keeps one that is open
                if tuple(map(int, folder.name.rpartition("-")[2].split("."))) < self.versions:
                    folder.rename(trash / folder.name)


@contextmanager
def readable(dataset: Dataset) -> Iterator[None]:
    """Around the opening of an index's files."""
    try:
        yield
    except (OSError, ValueError, EOFError) as error:
        raise KBoxError(f"cannot read {dataset.name} ({error}): run `kbox reindex {dataset.id}`") from error


def side_tables(folder: Path, dataset: Dataset) -> "SideTables":
    """Opens an index that is one DuckDB file."""
    from kbox_lite.storage.side_tables import SideTables  # SQLAlchemy takes longer to import than a query to run

    return SideTables(folder / TABLES, dataset.name, f"run `kbox reindex {dataset.id}`")


def contents(folder: Path) -> dict[str, StoredFile]:
    return msgspec.json.decode((folder / CONTENTS).read_bytes(), type=dict[str, StoredFile])


def _shelves(dataset: Dataset) -> Iterator[tuple[Home, Path]]:
    """The folders that may hold the dataset's indexes, each with the home to build them in."""
    yield Home(dataset.home), dataset.path / INDEXES
    key = hashlib.sha256(dataset.fingerprint.encode()).hexdigest()[:16]
    for home in spare_homes():
        yield home, home.root / INDEXES / key


def _is_writable(home: Home, shelf: Path) -> bool:
    return all(map(can_write, (shelf, home.root, home.staging(""), home.lock("").parent)))


def _claim(shelf: Path, dataset: Dataset) -> None:
    """Nothing tells a spare home when a dataset is removed, so each build there looks for the indexes of lost ones."""
    shelf.mkdir(parents=True, exist_ok=True)
    (shelf / _OWNER).write_bytes(os.fsencode(dataset.path))
    for owner in shelf.parent.glob(f"*/{_OWNER}"):
        with suppress(OSError):
            if not Path(os.fsdecode(owner.read_bytes())).exists():
                shutil.rmtree(owner.parent)
