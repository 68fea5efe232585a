"""Installing and removing. Each happens under the name's lock, and takes effect in one rename."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from kbox_lite.dataset import REJECTS, Dataset
from kbox_lite.errors import InputError, KBoxError
from kbox_lite.home import Home
from kbox_lite.install.fetch import fetch, sha256, signature
from kbox_lite.install.plan import Plan
from kbox_lite.manifest import Counts, Kind, Manifest, Source
from kbox_lite.progress import SILENT, Progress, readable_size

Fill = Callable[[Path, Path], tuple[list[Source], Counts]]  # writes a dataset into a folder, given a scratch one


def install(home: Home, plan: Plan, strict: bool, force: bool, progress: Progress) -> Dataset:
    def present() -> Dataset | None:
        return None if force else _already_installed(home, plan, progress)

    def fill(folder: Path, scratch: Path) -> tuple[list[Source], Counts]:
        from kbox_lite.install.build import Build  # a repeat or a removal need not wait for SQLAlchemy

        files = [fetch(given, home.downloads(plan.name), force, progress) for given in plan.inputs]
        return [file.source for file in files], Build(plan, folder, scratch, strict, progress).from_files(files)

    if dataset := present():
        return dataset
    if plan.kind is Kind.FILES:
        raise InputError(f"{plan.name} is of kind {plan.kind}, which kbox does not install")
    progress.note(f"Installing {plan}")
    return publish(home, plan, fill, progress, unless=present)


def publish(
    home: Home, plan: Plan, fill: Fill, progress: Progress, unless: Callable[[], Dataset | None] = lambda: None
) -> Dataset:
    """`unless` is asked once the lock is ours, since whoever held it may have done the job."""
    with _workspace(home, plan.name, progress) as staging:
        if dataset := unless():
            return dataset
        folder = staging / "dataset"
        folder.mkdir()
        _write_manifest(plan, folder, *fill(folder, staging))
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


def _write_manifest(plan: Plan, folder: Path, sources: list[Source], counts: Counts) -> None:
    about = {name: getattr(plan, name) for name in Manifest.__struct_fields__ if hasattr(plan, name)}
    about["disk_bytes"] = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    Manifest(**about, installed=datetime.now(UTC).replace(microsecond=0), sources=sources, counts=counts).write(folder)


def _builds(home: Home, dataset_id: str) -> list[Dataset]:
    return [dataset for dataset in home.builds() if dataset.id == dataset_id]


def _discard(builds: list[Dataset], staging: Path) -> None:
    """Oldest first, so that an interruption never brings a superseded build back."""
    for dataset in builds:
        dataset.path.rename(staging / dataset.path.name)


def _summary(dataset: Dataset) -> str:
    counts = dataset.manifest.counts
    summary = f"Installed {dataset.id}: {counts}, {readable_size(dataset.manifest.disk_bytes)}."
    if counts.repaired_lines or counts.rejected_lines:
        summary += f" Lines mended: {counts.repaired_lines:,}. Lines rejected: {counts.rejected_lines:,}"
        summary += f", kept in {dataset.path / REJECTS}" if counts.rejected_lines else "."
    return summary
