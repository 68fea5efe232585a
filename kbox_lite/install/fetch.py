"""From an input to a local file whose checksum is known."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from kbox_lite.errors import DownloadError
from kbox_lite.install.plan import Input
from kbox_lite.manifest import Source
from kbox_lite.progress import Progress


class Fetched(NamedTuple):
    input: Input
    path: Path
    source: Source

    def distrust(self) -> None:
        """Drops a download that proved unreadable, unless a checksum says that it is as published."""
        if self.input.is_remote and not self.source.verified:
            self.path.unlink(missing_ok=True)


def fetch(wanted: Input, downloads: Path, recheck: bool, progress: Progress) -> Fetched:
    if wanted.is_remote:
        from kbox_lite.install.download import download  # httpx is slow to import

        path = download(wanted, downloads, recheck, progress)
    else:
        path = Path(wanted.location)
    status, checksum = path.stat(), sha256(path)
    problem = None
    if wanted.is_remote and wanted.bytes not in (None, status.st_size):
        problem = f"has {status.st_size:,} bytes, not the catalogue's {wanted.bytes:,}"
    if wanted.sha256 not in (None, checksum):
        problem = f"has the SHA-256 checksum {checksum}, not the catalogue's {wanted.sha256}"
    if problem:
        if wanted.is_remote:
            path.unlink()
        raise DownloadError(
            f"{wanted.public_location} {problem}: try again, or pass the URL to --from if you trust the change"
        )
    stamp = signature(wanted)
    return Fetched(wanted, path, Source(wanted.public_location, status.st_size, checksum, bool(wanted.sha256), stamp))


def signature(wanted: Input) -> str:
    """A quick way to know an input again: a URL is taken to keep its content, and a file until it is touched."""
    status = None if wanted.is_remote else Path(wanted.location).stat()
    details = (status.st_size, status.st_mtime_ns, status.st_ctime_ns) if status else wanted.sha256
    return hashlib.sha256(ascii((wanted.location, details)).encode()).hexdigest()[:16]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
