"""Where things live. Asking for a path never creates it."""

import os
from pathlib import Path

from platformdirs import user_data_path

from kbox_lite.catalogue import Reference
from kbox_lite.dataset import Dataset


class Home:
    """`datasets/NAME@VERSION+BUILD` folders, and the scratch space of installs.

    A reinstall publishes the next build beside the old one, so that replacing a dataset is one rename too.
    """

    def __init__(self, root: str | Path | None = None) -> None:
        chosen = root or os.environ.get("KBOX_HOME") or user_data_path("kbox-lite", appauthor=False)
        self.root = Path(chosen).expanduser().absolute()

    def builds(self) -> list[Dataset]:
        """Every published folder, superseded ones included, oldest first."""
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
        return sorted(current.values(), key=lambda dataset: dataset.build)

    def next_build(self, reference: Reference) -> Path:
        build = max((dataset.build for dataset in self.builds()), default=0) + 1
        return self.root / "datasets" / f"{reference}+{build}"

    def model(self, name: str) -> Path:
        return self.root / "models" / f"{name}.json"

    def staging(self, name: str) -> Path:
        return self.root / "staging" / name

    def downloads(self, name: str) -> Path:
        return self.root / "downloads" / name

    def lock(self, name: str) -> Path:
        return self.root / "locks" / f"{name}.lock"
