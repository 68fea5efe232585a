"""Installing and removing. Each happens under the name's lock, and takes effect in one rename."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from kbox_lite.dataset import REJECTS, Dataset
from kbox_lite.errors import InputError, KBoxError
from kbox_lite.home import Home
from kbox_lite.install.fetch import Fetched, fetch, sha256, signature
from kbox_lite.install.plan import Plan
from kbox_lite.manifest import Kind, Manifest
from kbox_lite.progress import SILENT, Progress, readable_size


def install(home: Home, plan: Plan, strict: bool, force: bool, progress: Progress) -> Dataset:
    if not force and (present := _already_installed(home, plan, progress)):
        return present
    if plan.kind not in (Kind.RDF, Kind.CONCEPTS):
        raise InputError(f"{plan.name} is of kind {plan.kind}, and kbox installs the kinds rdf and concepts")
    progress.note(f"Installing {plan}")
    with _workspace(home, plan.name, progress) as staging:
        if not force and (present := _already_installed(home, plan, progress)):  # by whoever held the lock
            return present
        folder = _built(plan, staging, home.downloads(plan.name), strict, progress)
        superseded = _builds(home, str(plan.reference))
        target = home.next_build(plan.reference)
        target.parent.mkdir(exist_ok=True)
        folder.rename(target)
        _discard(superseded, staging)
        shutil.rmtree(home.downloads(plan.name), ignore_errors=True)
        dataset = _builds(home, str(plan.reference))[-1]
    progress.note(_summary(dataset))
    return dataset


def remove(home: Home, dataset: Dataset) -> None:
    with _workspace(home, dataset.name, SILENT) as staging:
        _discard(_builds(home, dataset.id), staging)


def _already_installed(home: Home, plan: Plan, progress: Progress) -> Dataset | None:
    builds = _builds(home, str(plan.reference))
    if not builds:
        return None
    manifest = builds[-1].manifest
    checksums = {source.signature: source.sha256 for source in manifest.sources}
    wanted = {
        checksums.get(signature(given)) or (given.sha256 if given.is_remote else sha256(Path(given.location)))
        for given in plan.inputs
    }
    if wanted != {source.sha256 for source in manifest.sources} or plan.kind != manifest.kind:
        if plan.sample and manifest.sample:  # that of another release
            return None
        raise InputError(
            f"{plan.reference} is already installed from other data: add --force to replace it, "
            f"or keep both as {plan.name}@VERSION"
        )
    progress.note(f"{plan.reference} is already installed.")
    return builds[-1]


@contextmanager
def _workspace(home: Home, name: str, progress: Progress) -> Iterator[Path]:
    """An empty staging folder that is ours alone, and is gone afterwards."""
    lock, staging = FileLock(home.lock(name)), home.staging(name)
    try:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress.note(f"Waiting for another process that is changing {name}")
            lock.acquire()
        try:
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir(parents=True)
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            lock.release()
    except OSError as error:
        raise KBoxError(f"cannot change {name} in {home.root} ({error}): nothing was changed") from error


def _built(plan: Plan, staging: Path, downloads: Path, strict: bool, progress: Progress) -> Path:
    from kbox_lite.install.build import Build  # a repeat or a removal need not wait for SQLAlchemy

    files: list[Fetched] = [fetch(given, downloads, progress) for given in plan.inputs]
    folder = staging / "dataset"
    folder.mkdir()
    counts = Build(plan, folder, staging, strict, progress).run(files)
    about = {name: value for name, value in msgspec.structs.asdict(plan).items() if name in Manifest.__struct_fields__}
    about["disk_bytes"] = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    installed = datetime.now(UTC).replace(microsecond=0)
    Manifest(**about, installed=installed, sources=[file.source for file in files], counts=counts).write(folder)
    return folder


def _builds(home: Home, dataset_id: str) -> list[Dataset]:
    return [dataset for dataset in home.builds() if dataset.id == dataset_id]


def _discard(builds: list[Dataset], staging: Path) -> None:
    """Oldest first, so that an interruption never brings a superseded build back."""
    for dataset in builds:
        dataset.path.rename(staging / dataset.path.name)


def _summary(dataset: Dataset) -> str:
    counts = dataset.manifest.counts
    summary = f"Installed {dataset.id}: {counts.triples:,} triples, {readable_size(dataset.manifest.disk_bytes)}."
    if counts.repaired_lines or counts.rejected_lines:
        summary += f" Lines mended: {counts.repaired_lines:,}. Lines rejected: {counts.rejected_lines:,}"
        summary += f", kept in {dataset.path / REJECTS}" if counts.rejected_lines else "."
    return summary
