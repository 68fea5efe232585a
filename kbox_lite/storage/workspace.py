"""Changing the home: under a lock, in a staging folder, and clearing up after those who were killed."""

import gc
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kbox_lite.errors import KBoxError
from kbox_lite.progress import Progress, readable_size
from kbox_lite.storage.catalogue import Reference
from kbox_lite.storage.dataset import RETIRED, Dataset
from kbox_lite.storage.home import Home
from kbox_lite.system import interrupts
from kbox_lite.system.machine import is_windows

_SCANNER_WAITS = (0.1, 0.2, 0.5, 1, 2, 4, 8, 15, 30)  # seconds


@contextmanager
def workspace(home: Home, name: str, progress: Progress, subject: str = "") -> Iterator[Path]:
    """An empty staging folder that is ours alone, and is gone afterwards."""
    lock, staging = FileLock(home.lock(name)), home.staging(name)
    try:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress.note(f"Waiting for another process that is changing {subject or name}")
            lock.acquire()
        try:
            sweep(home)
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir(parents=True)
            with interrupts.remembered():
                yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            lock.release()
            sweep(home)
    except OSError as error:
        advice = "see to the disk and its permissions, or choose another --home"
        raise KBoxError(
            f"cannot change {subject or name} in {home.root} ({error}); nothing was changed: {advice}"
        ) from error


def check_space(home: Home, needed: int, *, can_force: bool = False) -> None:
    existing = next(folder for folder in (home.root, *home.root.parents) if folder.exists())
    if (free := shutil.disk_usage(existing).free) < needed:
        raise KBoxError(
            f"{home.root} has {readable_size(free)} free, and this needs about {readable_size(needed)}: "
            f"free some space, or choose another --home{', or add --force to try anyway' * can_force}"
        )


def move_into_place(folder: Path, target: Path) -> None:
    """On disk first, so that a power cut cannot leave a published folder with empty files."""
    for path in (*folder.rglob("*"), folder):
        sync(path)
    interrupts.repeat_if_swallowed()
    target.parent.mkdir(exist_ok=True)
    _rename_patiently(folder, target)
    sync(target.parent)


def _rename_patiently(folder: Path, target: Path) -> Path:
    """Virus scanners open new files, and Windows renames no folder meanwhile."""
    for seconds in _SCANNER_WAITS if is_windows() else ():
        with suppress(PermissionError):
            return folder.rename(target)
        time.sleep(seconds)
    return folder.rename(target)


def sweep(home: Home) -> None:
    """Deletes what no one can open any more, unless a reader or a writer still has it."""
    with suppress(OSError, Timeout), FileLock(home.lock(".sweep"), timeout=30):
        for folder in home.staging("").glob("*"):
            with suppress(Timeout), FileLock(home.lock(folder.name), blocking=False):
                shutil.rmtree(folder, ignore_errors=True)
        # Unions are listed first and builds before what is current, so that nothing published meanwhile looks stale.
        unions, builds, current = home.unions(), home.builds(), home.installed()
        paths, fingerprints = {dataset.path for dataset in current}, {dataset.fingerprint for dataset in current}
        blocked = set()
        for dataset in builds:  # oldest first, so that an interruption never brings a superseded build back
            if dataset.path not in paths and (dataset.id in blocked or not _delete(home, dataset)):
                blocked.add(dataset.id)
        for union in unions:
            with suppress(KBoxError):
                if (union.path / RETIRED).exists() or not fingerprints.issuperset(union.manifest.members):
                    _delete(home, union)


def drop_downloads(home: Home, reference: Reference) -> None:
    """Unless an install of that name is using them."""
    if (folder := home.downloads(str(reference))).exists():
        with suppress(OSError, Timeout), FileLock(home.lock(reference.name), blocking=False):
            shutil.rmtree(folder)


def _delete(home: Home, dataset: Dataset) -> bool:
    gc.collect()  # a graph that was dropped unclosed holds its datasets until then
    if not dataset.hold(exclusively=True):
        return False
    trash = home.staging(".trash")
    trash.parent.mkdir(exist_ok=True)
    try:
        dataset.path.rename(trash)
    except PermissionError:  # as Windows says that a reader has it
        return False
    finally:
        dataset.close()
    shutil.rmtree(trash)
    return True


def sync(path: Path) -> None:
    """Windows opens no folder, and flushes a file only for one who may write to it."""
    with suppress(PermissionError):
        descriptor = os.open(path, os.O_RDWR if is_windows() else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
