"""Where things live. Asking for a path never creates it."""

import atexit
import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from kbox_lite.storage.catalogue import Reference
from kbox_lite.storage.dataset import RETIRED, Dataset

UNION = "union"


class Home:
    """`datasets/NAME@VERSION+BUILD` folders, what is made from them, and the scratch space of installs.

    A reinstall publishes the next build beside the old one, so that replacing a dataset is one rename too.
    """

    def __init__(self, root: str | Path | None = None) -> None:
        chosen = root or os.environ.get("KBOX_HOME") or user_data_path("kbox-lite", appauthor=False)
        self.root = Path(chosen).expanduser().absolute()
        self.catalogues = self.root / "catalogues"

    def builds(self) -> list[Dataset]:
        """Every published folder, superseded and removed ones included, oldest first."""
        found = []
        for folder in (self.root / "datasets").glob("*@*+*"):
            reference, _, build = folder.name.rpartition("+")
            name, _, version = reference.partition("@")
            if build.isdecimal():
                found.append(Dataset(name, version, int(build), folder))
        return sorted(found, key=lambda dataset: dataset.build)

    def installed(self) -> list[Dataset]:
        """The current build of each version, oldest first."""
        current = {dataset.id: dataset for dataset in self.builds()}
        present = (dataset for dataset in current.values() if not (dataset.path / RETIRED).exists())
        return sorted(present, key=lambda dataset: dataset.build)

    def next_build(self, reference: Reference) -> Path:
        build = max((dataset.build for dataset in self.builds()), default=0) + 1
        return self.root / "datasets" / f"{reference}+{build}"

    def unions(self) -> list[Dataset]:
        return [Dataset(UNION, folder.name, 0, folder) for folder in sorted((self.root / "unions").glob("*"))]

    def union(self, members: Iterable[Dataset]) -> Dataset:
        key = hashlib.sha256(" ".join(sorted(member.fingerprint for member in members)).encode()).hexdigest()[:16]
        return Dataset(UNION, key, 0, self.root / "unions" / key)

    def model(self, name: str) -> Path:
        return self.root / "models" / f"{name}.json"

    def staging(self, name: str) -> Path:
        return self.root / "staging" / name

    def downloads(self, name: str) -> Path:
        return self.root / "downloads" / name

    def lock(self, name: str) -> Path:
        return self.root / "locks" / f"{name}.lock"


def spare_homes() -> Iterator[Home]:
    """For the indexes of a read-only home: the user's cache, and failing that a folder that goes with the process."""
    yield (lasting := Home(user_cache_path("kbox-lite", appauthor=False)))
    if not can_write(lasting.root):
        yield Home(_temporary_folder())


def can_write(folder: Path) -> bool:
    """Or create it."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK)  # noqa: PTH112


@cache
def _temporary_folder() -> str:
    import tempfile

    folder = tempfile.TemporaryDirectory(prefix="kbox-lite-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    return folder.name
