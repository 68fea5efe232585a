"""The facade: one home, one catalogue, and a method for each command."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from kbox_lite.catalogue import Reference, read_catalogue
from kbox_lite.dataset import Dataset
from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.graph import Graph
from kbox_lite.home import Home
from kbox_lite.inventory import Info, Listing, describe_installed, listings
from kbox_lite.manifest import Kind
from kbox_lite.progress import SILENT, Progress

if TYPE_CHECKING:
    from kbox_lite.install.plan import Plan

Sources = str | Path | Iterable[str | Path]


class KBox:
    """The home is `home`, else `KBOX_HOME`, else the platform's folder for user data."""

    def __init__(self, home: str | Path | None = None, catalogue: str | Path | None = None) -> None:
        self.home = Home(home)
        self.catalogue = read_catalogue(Path(catalogue) if catalogue else None)

    def plan(self, name: str, sources: Sources = (), *, kind: Kind | str | None = None) -> "Plan":
        """What installing would fetch and cost. Touches neither the network nor the home."""
        from kbox_lite.install.plan import make_plan

        locations = [str(sources)] if isinstance(sources, str | Path) else [str(source) for source in sources]
        return make_plan(self.catalogue, Reference.parse(name), locations, kind)

    def install(
        self,
        name: str,
        sources: Sources = (),
        *,
        kind: Kind | str | None = None,
        strict: bool = False,
        force: bool = False,
        progress: Progress = SILENT,
    ) -> Dataset:
        """Installs from the catalogue, or from files, folders and URLs. A repeat does nothing."""
        from kbox_lite.install.publish import install

        return install(self.home, self.plan(name, sources, kind=kind), strict, force, progress)

    def embed(
        self,
        source: str,
        name: str | None = None,
        *,
        dimensions: int = 300,
        epochs: int = 5,
        force: bool = False,
        progress: Progress = SILENT,
    ) -> Dataset:
        """Trains Skip-Gram vectors on a corpus or on a graph's abstracts, and installs them as `SOURCE-vectors`."""
        from kbox_lite.install.derived import embed

        with self.open(source) as graph:
            (dataset,) = graph.datasets
            target = self._new_name(name or f"{dataset.name}-vectors", force)
            return embed(self.home, dataset, graph.all_passages(), target, dimensions, epochs, progress)

    def derive_concepts(
        self, source: str, name: str | None = None, *, force: bool = False, progress: Progress = SILENT
    ) -> Dataset:
        """Finds is-a pairs in a corpus or in a graph's abstracts, and installs them as `SOURCE-concepts`."""
        from kbox_lite.install.derived import derive_concepts

        with self.open(source) as graph:
            (dataset,) = graph.datasets
            target = self._new_name(name or f"{dataset.name}-concepts", force)
            return derive_concepts(self.home, dataset, graph.all_passages(), target, progress)

    def model_path(self, name: str) -> Path:
        """Where the trained model of this name is, or would be, kept."""
        return self.home.model(str(Reference.parse(name)))

    def remove(self, name: str) -> str:
        """Removes one version, and returns its id."""
        from kbox_lite.install.publish import remove

        versions = self._versions(name)
        if len(versions) > 1:
            raise InputError(f"say which to remove: {', '.join(dataset.id for dataset in versions)}")
        remove(self.home, versions[0])
        return versions[0].id

    def list(self, pattern: str = "") -> list[Listing]:
        """What is installed, then what the catalogue offers. `pattern` is a part of a name, or a glob."""
        glob = f"*{pattern.lower()}*" if not set(pattern) & set("*?[") else pattern.lower()
        return [
            row
            for row in listings(self.home.installed(), self.catalogue)
            if fnmatchcase(row.name, glob) or fnmatchcase(f"{row.name}@{row.version}", glob)
        ]

    def info(self, name: str) -> Info:
        return describe_installed(self.dataset(name))

    def locate(self, name: str) -> Path:
        return self.dataset(name).path

    def open(self, *names: str) -> Graph:
        """The named datasets, or else one version of everything, without the demo if there is real data."""
        if names:
            return Graph(tuple({dataset.id: dataset for dataset in map(self.dataset, names)}.values()))
        everything = [self.dataset(name) for name in sorted({found.name for found in self.home.installed()})]
        if not everything:
            raise NotFoundError("nothing is installed: run `kbox demo`, or `kbox install dbpedia`")
        return Graph([dataset for dataset in everything if not dataset.manifest.sample] or everything)

    def open_only_graph(self) -> Graph:
        """The graph that a SPARQL query means when it names none."""
        datasets = self.open().datasets
        graphs = [dataset for dataset in datasets if dataset.manifest.kind is Kind.RDF] or datasets
        if len(graphs) > 1:
            names = ", ".join(dataset.name for dataset in graphs)
            raise InputError(f"several graphs are installed: choose one of {names} with --kb")
        return Graph(graphs)

    def dataset(self, name: str) -> Dataset:
        """Without a version: the catalogue's default if that is installed, else the latest install."""
        versions = self._versions(name)
        entry = self.catalogue.get(versions[0].name)
        return next((found for found in versions if entry and found.version == entry.default), versions[-1])

    def _new_name(self, name: str, force: bool) -> Reference:
        reference = Reference.parse(name)
        if not force and any(found.name == reference.name for found in self.home.installed()):
            raise InputError(f"{reference.name} is already installed: add --force to replace it, or choose a --name")
        return reference

    def _versions(self, name: str) -> tuple[Dataset, ...]:
        wanted = Reference.parse(name)
        installed = self.home.installed()
        versions = tuple(
            found for found in installed if found.name == wanted.name and wanted.version in (None, found.version)
        )
        if versions:
            return versions
        present = ", ".join(dataset.id for dataset in installed) or "nothing"
        source = "" if wanted.name in self.catalogue else " --from PATH"
        raise NotFoundError(f"{wanted} is not installed (installed: {present}): run `kbox install {wanted}{source}`")
