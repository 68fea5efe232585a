"""What `list` and `info` report."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from kbox_lite.errors import KBoxError
from kbox_lite.indexes.counts import COUNTS
from kbox_lite.storage.catalogue import Entry
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind, Source

_TOP = 10


class Listing(msgspec.Struct, frozen=True):
    name: str
    version: str
    installed: bool
    kind: Kind | None = None
    licence: str = ""
    description: str = ""
    triples: int | None = None
    disk_bytes: int | None = None


class Info(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    version: str
    kind: Kind
    description: str
    licence: str
    homepage: str | None
    installed: datetime
    path: str
    format: int
    disk_bytes: int
    triples: int
    quads: int
    sentences: int
    vectors: int
    files: int
    repaired_lines: int
    rejected_lines: int
    sources: list[Source]
    packed_from: list[Source]
    top_classes: dict[str, int]
    top_predicates: dict[str, int]


def listings(installed: Sequence[Dataset], unions: Sequence[Dataset], catalogue: dict[str, Entry]) -> list[Listing]:
    present = {dataset.id for dataset in installed}
    offered = [
        Listing(name, version, False, entry.kind, entry.licence, entry.describe(release), None, release.disk_bytes)
        for name, entry in catalogue.items()
        for version, release in entry.versions.items()
        if f"{name}@{version}" not in present
    ]
    return [*map(_listing, sorted(installed, key=lambda dataset: dataset.id)), *map(_listing, unions), *offered]


def describe_installed(dataset: Dataset) -> Info:
    manifest = dataset.manifest
    counts = COUNTS.of(dataset) if manifest.kind in COUNTS.kinds else None
    fields = msgspec.structs.asdict(manifest) | msgspec.structs.asdict(manifest.counts)
    return Info(
        **{name: value for name, value in fields.items() if name in Info.__struct_fields__},
        path=str(dataset.path),
        top_classes=counts.top_classes(_TOP) if counts else {},
        top_predicates=counts.top_predicates(_TOP) if counts else {},
    )


def _listing(dataset: Dataset) -> Listing:
    try:
        about = dataset.manifest
    except KBoxError as error:  # one unreadable dataset must not hide the others
        return Listing(dataset.name, dataset.version, True, description=str(error))
    details = about.kind, about.licence, about.description, about.counts.triples, about.disk_bytes
    return Listing(about.name, about.version, True, *details)
