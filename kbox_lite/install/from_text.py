"""Datasets that are made from an installed one: vectors, and concepts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from kbox_lite.errors import InputError
from kbox_lite.install.plan import LOCAL_VERSION, Plan
from kbox_lite.install.publish import publish
from kbox_lite.progress import Progress
from kbox_lite.storage.catalogue import Reference
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.home import Home
from kbox_lite.storage.manifest import Counts, Kind
from kbox_lite.text.sentences import Passage


def embed(
    home: Home,
    source: Dataset,
    passages: Iterable[Passage],
    name: Reference,
    dimensions: int,
    epochs: int,
    progress: Progress,
) -> Dataset:
    from kbox_lite.install.kinds.vectors import store_vectors, train_skip_gram
    from kbox_lite.storage.workbench import workbench

    def fill(folder: Path, scratch: Path) -> dict[str, Any]:
        texts = ((passage.title, passage.text) for passage in passages)
        vectors = train_skip_gram(texts, dimensions, epochs, scratch, progress)
        with workbench(scratch) as bench:
            return {"counts": Counts(vectors=store_vectors(vectors, folder, bench))}

    return publish(home, _plan(source, name, Kind.VECTORS, "Skip-Gram vectors trained on"), fill, progress)


def derive_concepts(
    home: Home, source: Dataset, passages: Iterable[Passage], name: Reference, progress: Progress
) -> Dataset:
    from kbox_lite.install.build import from_definitions

    plan = _plan(source, name, Kind.CONCEPTS, "Is-a pairs found by pattern in")

    def fill(folder: Path, scratch: Path) -> dict[str, Any]:
        return {"counts": from_definitions(plan, passages, folder, scratch, progress)}

    return publish(home, plan, fill, progress)


def _plan(source: Dataset, name: Reference, kind: Kind, made_how: str) -> Plan:
    about = source.manifest
    if about.kind not in (Kind.RDF, Kind.CORPUS):
        raise InputError(f"{source.id} is of kind {about.kind}: name a corpus, or a graph with abstracts")
    return Plan(
        name=name.name,
        version=name.version or LOCAL_VERSION,
        kind=kind,
        description=f"{made_how} {source.id}",
        licence=about.licence,
        homepage=None,
        sample=about.sample,
        roles={},
        inputs=[],
        download_bytes=0,
        disk_bytes=None,
    )
