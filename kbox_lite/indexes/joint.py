"""Indexes of several datasets together, such as every entity's scores. They lie with the first graph's own."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from kbox_lite.indexes.cache import Index, Opened, Site
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind

_MEMBERS = "members.txt"


def joint_index(
    datasets: Sequence[Dataset],
    name: str,
    version: int,
    key: Sequence[str],
    build: Callable[[Path], None],
    open: Callable[[Path], Opened],
) -> Opened:
    """Opens the folder that `build` has filled for these datasets and this `key`. A damaged one is built again."""
    digest = hashlib.sha256("\n".join([*(dataset.fingerprint for dataset in datasets), *key]).encode()).hexdigest()
    owner = next((dataset for dataset in datasets if dataset.manifest.kind is Kind.RDF), datasets[0])

    def fill(site: Site) -> None:
        build(site.folder)
        (site.folder / _MEMBERS).write_text("\n".join(dataset.path.name for dataset in datasets), "utf-8")

    index = Index(f"{name}.{digest[:12]}", version, tuple(Kind), fill, lambda folder, _: folder, room=10)
    if found := index.find(owner):
        with suppress(OSError, ValueError, EOFError, msgspec.DecodeError):
            return open(found)
    folder = index.make(owner, replace=found is not None)
    _clear_stale(folder.parent.glob(f"{name}.*"), version, owner.path.parent)
    return open(folder)


def _clear_stale(folders: Iterable[Path], version: int, installed: Path) -> None:
    """Those of an older version, or with a member that has been removed or replaced."""
    for folder in list(folders):
        with suppress(OSError, ValueError):
            members = (folder / _MEMBERS).read_text("utf-8").split("\n")
            own_version = int(folder.name.rpartition("-")[2].partition(".")[0])
            if own_version < version or not all((installed / each).exists() for each in members):
                shutil.rmtree(folder)
