"""The facade: one home, one catalogue, and a method for each command."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from kbox_lite.errors import InputError, KBoxError, NotFoundError
from kbox_lite.graph import Graph
from kbox_lite.indexes import indexes_of
from kbox_lite.install import added_catalogues
from kbox_lite.install.added_catalogues import Catalogue
from kbox_lite.install.inventory import Info, Listing, describe_installed, listings
from kbox_lite.progress import SILENT, Progress
from kbox_lite.storage.catalogue import Entry, Reference, read_catalogue
from kbox_lite.storage.dataset import FILES, RETIRED, Dataset
from kbox_lite.storage.home import UNION, Home
from kbox_lite.storage.manifest import Kind
from kbox_lite.text.delimited import Columns, column_list

if TYPE_CHECKING:
    from kbox_lite.install.plan import Plan

Sources = str | Path | Iterable[str | Path]


class KBox:
    """Without a `home`, it uses `KBOX_HOME` if that is set, and otherwise the platform's folder for user data."""

    def __init__(self, home: str | Path | None = None) -> None:
        self.home = Home(home)

    @cached_property
    def catalogue(self) -> dict[str, Entry]:
        """The built-in entries, and those of the catalogues that were added."""
        return read_catalogue() | {name: entry for each in self.catalogues() for name, entry in each.entries.items()}

    def catalogues(self) -> list[Catalogue]:
        return added_catalogues.added(self.home)

    def add_catalogue(self, location: str | Path, name: str | None = None, *, override: bool = False) -> Catalogue:
        """Adds a `datasets.toml` by path or URL. It gets a name that is taken only with `override`."""
        self.__dict__.pop("catalogue", None)
        return added_catalogues.add(self.home, read_catalogue(), str(location), name, override)

    def remove_catalogue(self, name: str) -> None:
        self.__dict__.pop("catalogue", None)
        added_catalogues.remove(self.home, name)

    def plan(
        self, name: str, sources: Sources = (), *, kind: Kind | str | None = None, columns: Columns = None
    ) -> "Plan":
        """What installing would fetch and cost. Touches neither the network nor the home."""
        from kbox_lite.install.plan import make_plan

        locations = [str(sources)] if isinstance(sources, str | Path) else [str(source) for source in sources]
        return make_plan(self.catalogue, Reference.parse(name), locations, kind, column_list(columns))

    def install(
        self,
        name: str,
        sources: Sources = (),
        *,
        kind: Kind | str | None = None,
        columns: Columns = None,
        strict: bool = False,
        force: bool = False,
        progress: Progress = SILENT,
    ) -> Dataset:
        """Installs from the catalogue, or from files, folders and URLs. A repeat does nothing."""
        from kbox_lite.install.publish import install

        plan = self.plan(name, sources, kind=kind, columns=columns)
        for required in self.requirements(plan):
            install(self.home, required, strict, False, progress)
        return install(self.home, plan, strict, force, progress)

    def requirements(self, plan: "Plan") -> "list[Plan]":
        """What must be installed before it, in order."""
        from kbox_lite.install.plan import requirements

        return requirements(self.catalogue, plan, {dataset.id for dataset in self.home.installed()})

    def verify(self, name: str) -> Dataset:
        """Raises an error if any file differs from what was installed."""
        with self.open(name) as graph:
            _verify(graph.datasets[0])
            return graph.datasets[0]

    def reindex(self, *names: str, force: bool = False, progress: Progress = SILENT) -> dict[str, Sequence[str]]:
        """Builds each index that is missing, old or damaged, and returns their names by dataset."""
        built: dict[str, Sequence[str]] = {}
        for name in names or [dataset.id for dataset in self.home.installed()]:
            with self.open(name, progress=progress) as graph:
                (dataset,) = graph.datasets
                wanting = [index for index in indexes_of(dataset) if force or not index.is_whole(dataset)]
                for index in wanting:
                    index.make(dataset, replace=force or bool(index.find(dataset)))
                built[dataset.id] = [index.name for index in wanting]
        return built

    def pack(
        self, name: str, path: str | Path | None = None, *, force: bool = False, progress: Progress = SILENT
    ) -> Path:
        """Writes the dataset as one file, which `install` takes as a source."""
        from kbox_lite.install.pack import pack

        with self.open(name) as graph:
            (dataset,) = graph.datasets
            target = Path(path or f"{dataset.name}.kbox")
            if target.exists() and not force:
                raise InputError(f"{target} exists: add --force to replace it, or choose another --output")
            _verify(dataset)
            pack(dataset, target, progress)
        return target

    def export(self, name: str, output: IO[bytes], format: str | None = None) -> None:
        from kbox_lite.graph.export import export

        with self.open(name) as graph:
            export(graph.datasets[0], output, format)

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
        from kbox_lite.install.from_text import embed

        with self.open(source, progress=progress) as graph:
            (dataset,) = graph.datasets
            target = self._new_name(name or f"{dataset.name}-vectors", force)
            return embed(self.home, dataset, graph.all_passages(), target, dimensions, epochs, progress)

    def derive_concepts(
        self, source: str, name: str | None = None, *, force: bool = False, progress: Progress = SILENT
    ) -> Dataset:
        """Finds is-a pairs in a corpus or in a graph's abstracts, and installs them as `SOURCE-concepts`."""
        from kbox_lite.install.from_text import derive_concepts

        with self.open(source, progress=progress) as graph:
            (dataset,) = graph.datasets
            target = self._new_name(name or f"{dataset.name}-concepts", force)
            return derive_concepts(self.home, dataset, graph.all_passages(), target, progress)

    def model_path(self, name: str) -> Path:
        """Where the trained model of this name is, or would be, kept."""
        return self.home.model(str(Reference.parse(name)))

    def remove(self, name: str) -> str:
        """Removes one version, or the union `A,B`, and returns its id."""
        from kbox_lite.install.publish import remove

        if "," in name:
            union = self.home.union(map(self.dataset, name.removesuffix(f"@{UNION}").split(",")))
            if not union.path.exists():
                raise NotFoundError(f"there is no union of {name}: see `kbox list`")
            remove(self.home, union)
            return name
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
            for row in listings(self.home.installed(), self._current_unions(), self.catalogue)
            if fnmatchcase(row.name, glob) or fnmatchcase(f"{row.name}@{row.version}", glob)
        ]

    def info(self, name: str, *, progress: Progress = SILENT) -> Info:
        with self.open(name, progress=progress) as graph:
            return describe_installed(graph.datasets[0])

    def locate(self, name: str) -> Path:
        """The dataset's folder. For plain files: their folder, or the file if there is one."""
        dataset = self.dataset(name)
        if dataset.manifest.kind is not Kind.FILES:
            return dataset.path
        files = list(dataset.manifest.files)
        return dataset.path / (files[0] if len(files) == 1 else FILES)

    def open(self, *names: str, progress: Progress = SILENT) -> Graph:
        """The named datasets, or else one version of everything, without the demo if there is real data.

        They stay readable until the graph is closed, even if they are replaced or removed meanwhile.
        """
        while True:
            datasets = {dataset.id: dataset for dataset in (map(self.dataset, names) if names else self._everything())}
            if all(dataset.hold() for dataset in datasets.values()):
                for dataset in datasets.values():
                    dataset.progress = progress
                return Graph(tuple(datasets.values()), partial(_union, self.home, progress), ordered=bool(names))

    def open_only_graph(self, *, progress: Progress = SILENT) -> Graph:
        """The graph that a SPARQL query means when it names none."""
        datasets = self._everything()
        graphs = [dataset for dataset in datasets if dataset.manifest.kind is Kind.RDF] or datasets
        if len(graphs) > 1:
            names = ", ".join(dataset.name for dataset in graphs)
            raise InputError(f"several graphs are installed: choose one of {names} with --kb")
        return self.open(graphs[0].id, progress=progress)

    def dataset(self, name: str) -> Dataset:
        """Without a version: the catalogue's default if that is installed, else the latest install."""
        versions = self._versions(name)
        entry = self.catalogue.get(versions[0].name)
        return next((found for found in versions if entry and found.version == entry.default), versions[-1])

    def _everything(self) -> Sequence[Dataset]:
        everything = [self.dataset(name) for name in sorted({found.name for found in self.home.installed()})]
        if not everything:
            raise NotFoundError("nothing is installed: run `kbox demo`, or `kbox install dbpedia`")
        held = [dataset for dataset in everything if dataset.hold()]
        if len(held) < len(everything):  # replaced just now
            return self._everything()
        knowledge = [dataset for dataset in held if dataset.manifest.kind is not Kind.FILES] or held
        return [dataset for dataset in knowledge if not dataset.manifest.sample] or knowledge

    def _current_unions(self) -> Sequence[Dataset]:
        current = {dataset.fingerprint for dataset in self.home.installed()}
        unions = (union for union in self.home.unions() if not (union.path / RETIRED).exists())
        return [union for union in unions if "/" in union.fingerprint and current.issuperset(union.manifest.members)]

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


def _verify(dataset: Dataset) -> None:
    dataset.verify()
    for index in indexes_of(dataset):
        if index.find(dataset) and not index.is_whole(dataset):
            raise KBoxError(f"the {index.name} index of {dataset.id} is damaged: run `kbox reindex {dataset.id}`")


def _union(home: Home, progress: Progress, members: Sequence[Dataset]) -> Dataset:
    from kbox_lite.install.union import union

    combined = union(home, members, progress)
    combined.progress = progress
    return combined
