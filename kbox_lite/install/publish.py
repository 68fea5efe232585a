"""Installing and removing. Each happens under the name's lock, and takes effect in one step."""

import shutil
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.install.fetch.growing_file import Arrival, Superseded, arriving
from kbox_lite.install.fetch.sources import signature
from kbox_lite.install.kinds.files import copy_files
from kbox_lite.install.pack import is_pack, unpack
from kbox_lite.install.plan import TABLE_KINDS, Plan
from kbox_lite.progress import SILENT, Progress, readable_size
from kbox_lite.storage.dataset import REJECTS, RETIRED, STORE, Dataset, checksums, sha256
from kbox_lite.storage.home import Home
from kbox_lite.storage.manifest import Kind, Manifest
from kbox_lite.storage.workspace import check_space, drop_downloads, move_into_place, sweep, workspace

# Writes a dataset into a folder, given a scratch one, and returns the manifest's fields that only it knows.
Fill = Callable[[Path, Path], dict[str, Any]]


def install(home: Home, plan: Plan, strict: bool, force: bool, progress: Progress) -> Dataset:
    def present() -> Dataset | None:
        return None if force else _already_installed(home, plan, progress)

    def fill(folder: Path, scratch: Path) -> dict[str, Any]:
        if not force:
            check_space(
                home,
                plan.peak_bytes - _size(home.downloads(str(plan.reference))),
                can_force=True,
            )
        with arriving(plan.inputs, home.downloads(str(plan.reference)), force, progress) as files:
            while True:
                try:
                    fields = _filled(plan, files, folder, scratch, strict, progress)
                    return fields | {"sources": [file.source for file in files]}
                except Superseded:
                    progress.note("A download started over, so reading does too")
                    shutil.rmtree(scratch)
                    folder.mkdir(parents=True)

    if dataset := present():
        if len(home.builds()) > len(home.installed()) or any(home.staging("").glob("*")):
            sweep(home)
        drop_downloads(home, plan.reference)
        return dataset
    progress.note(f"Installing {plan}")
    return publish(home, plan, fill, progress, unless=present)


def _filled(
    plan: Plan, files: Sequence[Arrival], folder: Path, scratch: Path, strict: bool, progress: Progress
) -> dict[str, Any]:
    if plan.kind is Kind.FILES and not plan.is_pack:
        return {"counts": copy_files(files, folder, progress)}
    if len(files) == 1 and (plan.is_pack or (files[0].input.named and is_pack(files[0]))):
        return unpack(files[0], folder, progress)
    from kbox_lite.install.build import from_files  # a repeat, a pack or a removal need not wait for DuckDB
    from kbox_lite.install.kinds.spreadsheets.shapes import kind_of_files

    if plan.kind_is_open:
        plan = msgspec.structs.replace(plan, kind=kind_of_files(files, plan.columns))
    return {"kind": plan.kind, "counts": from_files(plan, files, folder, scratch, strict, progress)}


def publish(
    home: Home, plan: Plan, fill: Fill, progress: Progress, unless: Callable[[], Dataset | None] = lambda: None
) -> Dataset:
    """`unless` is asked once the lock is ours, since whoever held it may have done the job."""
    with workspace(home, plan.name, progress) as staging:
        if dataset := unless():
            return dataset
        folder = staging / "dataset"
        folder.mkdir()
        write_manifest(folder, plan.description_fields | fill(folder, staging))
        move_into_place(folder, home.next_build(plan.reference))
        shutil.rmtree(home.downloads(str(plan.reference)), ignore_errors=True)
        dataset = _current(home, str(plan.reference))[0]
        progress.note(_summary(dataset))
    return dataset


def write_manifest(folder: Path, fields: dict[str, Any]) -> None:
    for log in (folder / STORE).glob("LOG*"):  # a diary with our paths in it
        log.unlink()
    if "files" not in fields:
        fields["files"] = checksums(folder)
    fields.setdefault("sources", [])
    fields.update(disk_bytes=_size(folder), installed=datetime.now(UTC))
    Manifest(**fields).write(folder)


def remove(home: Home, dataset: Dataset) -> None:
    """The files go once the last reader has let go of them."""
    with workspace(home, dataset.name, SILENT):
        for current in _current(home, dataset.id) or [dataset]:
            if current.path.exists():
                (current.path / RETIRED).touch()
        shutil.rmtree(home.downloads(dataset.id), ignore_errors=True)


def _already_installed(home: Home, plan: Plan, progress: Progress) -> Dataset | None:
    for dataset in _current(home, str(plan.reference)):
        manifest = dataset.manifest
        known = {source.signature: source.sha256 for source in manifest.sources}
        wanted = {
            known.get(signature(given)) or (given.sha256 if given.is_remote else sha256(Path(given.location)))
            for given in plan.inputs
        }
        kinds = TABLE_KINDS if plan.kind_is_open else (plan.kind,)
        is_same_kind = manifest.kind in kinds or bool(manifest.packed_from)
        if wanted == {source.sha256 for source in manifest.sources} and is_same_kind:
            if plan.columns and plan.columns != manifest.columns:
                raise InputError(
                    f"{plan.reference} is already installed with other --columns: add --force to replace it"
                )
            progress.note(f"{plan.reference} is already installed.")
            return dataset
        if not (plan.sample and manifest.sample):  # else it is the sample of another release
            raise InputError(
                f"{plan.reference} is already installed from other data: add --force to replace it, "
                f"or keep both as {plan.name}@VERSION"
            )
    return None


def _current(home: Home, dataset_id: str) -> list[Dataset]:
    return [dataset for dataset in home.installed() if dataset.id == dataset_id]


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _summary(dataset: Dataset) -> str:
    counts = dataset.manifest.counts
    summary = f"Installed {dataset.id}: {counts}, {readable_size(dataset.manifest.disk_bytes)}."
    if counts.repaired_lines or counts.rejected_lines:
        summary += f" Lines mended: {counts.repaired_lines:,}. Lines rejected: {counts.rejected_lines:,}"
        summary += f", kept in {dataset.path / REJECTS}" if counts.rejected_lines else "."
    return summary
