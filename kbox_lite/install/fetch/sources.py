"""From an input to a local file whose checksum is known."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from kbox_lite.errors import DownloadError
from kbox_lite.install.fetch.watcher import Follower
from kbox_lite.install.plan import Input
from kbox_lite.progress import Progress
from kbox_lite.storage.dataset import sha256
from kbox_lite.storage.manifest import Source


class Fetched(NamedTuple):
    path: Path
    source: Source


def fetch(wanted: Input, downloads: Path, recheck: bool, progress: Progress, follower: Follower) -> Fetched:
    """From its address, or else from the first of its mirrors that has the right bytes."""
    for at, location in enumerate((wanted.location, *wanted.mirrors)):
        follower.check()
        try:
            here = msgspec.structs.replace(wanted, location=location)
            path, source = _checked(here, downloads, recheck, progress, follower)
            return Fetched(path, msgspec.structs.replace(source, signature=signature(wanted)))
        except DownloadError as error:
            if at == len(wanted.mirrors):
                raise
            progress.note(f"{str(error).rpartition(': ')[0]}; trying a mirror")
    raise AssertionError


def _checked(wanted: Input, downloads: Path, recheck: bool, progress: Progress, follower: Follower) -> Fetched:
    if wanted.is_remote:
        from kbox_lite.install.fetch.http import download  # httpx is slow to import

        path = download(wanted, downloads, recheck, progress, follower)
    elif not (path := Path(wanted.location)).is_file():
        raise DownloadError(f"{wanted.location} does not exist: check the catalogue")
    follower.expect(path, size := path.stat().st_size)
    checksum = sha256(path)
    follower.check()
    problem = None
    if wanted.is_remote and wanted.bytes not in (None, size):
        problem = f"has {size:,} bytes, not the catalogue's {wanted.bytes:,}"
    if wanted.sha256 not in (None, checksum):
        problem = f"has the SHA-256 checksum {checksum}, not the catalogue's {wanted.sha256}"
    if problem:
        if wanted.is_remote:
            path.unlink()
        raise DownloadError(f"{wanted.public_location} {problem}: try again, or use --from if you trust the change")
    return Fetched(path, Source(wanted.public_location, size, checksum, bool(wanted.sha256)))


def signature(wanted: Input) -> str:
    """A quick way to know an input again: a URL is taken to keep its content, and a file until it is touched."""
    status = Path(wanted.location).stat() if not wanted.is_remote and Path(wanted.location).exists() else None
    details = (status.st_size, status.st_mtime_ns, status.st_ctime_ns) if status else wanted.sha256
    return hashlib.sha256(ascii((wanted.location, details)).encode()).hexdigest()[:16]
