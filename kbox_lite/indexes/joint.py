"""Indexes of several datasets together, such as every entity's scores. They lie with the first dataset's own."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from kbox_lite.indexes.cache import Index, Site
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind

_MEMBERS = "members.txt"


def joint_index(
    datasets: Sequence[Dataset], name: str, version: int, key: Sequence[str], build: Callable[[Path], None]
) -> Path:
    """The folder that `build` has filled for these datasets and this `key`, now or earlier."""
    digest = hashlib.sha256("\n".join([*(dataset.fingerprint for dataset in datasets), *key]).encode()).hexdigest()
    owner = next((dataset for dataset in datasets if dataset.manifest.kind is Kind.RDF), datasets[0])

    def fill(site: Site) -> None:
        build(site.folder)
        (site.folder / _MEMBERS).write_text("\n".join(dataset.path.name for dataset in datasets), "utf-8")

    index = Index(f"{name}.{digest[:12]}", version, tuple(Kind), fill, lambda folder, _: folder, room=10)
    if not (folder := index.find(owner)):
        folder = index.make(owner)
        _clear_orphans(folder.parent, owner.path.parent)
    return folder


def _clear_orphans(shelf: Path, installed: Path) -> None:
    """Those with a member that has been removed or replaced."""
    for members in shelf.glob(f"*/{_MEMBERS}"):
        with suppress(OSError):
            if not all((installed / name).exists() for name in members.read_text("utf-8").split("\n")):
                shutil.rmtree(members.parent)
