"""A pack is an installed dataset as one file: a tar, compressed with zstd, that opens with its manifest."""

import hashlib
import io
import tarfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from kbox_lite.dataset import Dataset
from kbox_lite.errors import InputError
from kbox_lite.install.fetch import Fetched
from kbox_lite.install.files import inside
from kbox_lite.install.members import archive_entries, open_reported
from kbox_lite.manifest import Manifest, parse_manifest
from kbox_lite.parallel import cores
from kbox_lite.progress import Progress
from kbox_lite.streams import BUFFER_BYTES, decompressed, reading, replacing, zstd

_MANIFEST = "kbox-pack.json"
_LARGEST_MANIFEST = 64 << 20
_CARRIED_OVER = ("kind", "description", "licence", "homepage", "sample", "roles", "counts", "files")


def pack(dataset: Dataset, target: Path, progress: Progress) -> None:
    manifest = dataset.manifest
    # Where the files lay on this machine is no business of whoever gets the pack.
    sources = [
        msgspec.structs.replace(
            each, location=each.location if "://" in each.location else Path(each.location).name, signature=""
        )
        for each in manifest.packed_from or manifest.sources
    ]
    header = msgspec.json.encode(msgspec.structs.replace(manifest, sources=sources, packed_from=[]))
    options: dict[int, int] = {
        zstd.CompressionParameter.checksum_flag: 1,
        zstd.CompressionParameter.nb_workers: cores(),
    }
    with (
        progress.step(f"Packing {dataset.id}") as report,
        replacing(target) as file,
        zstd.open(file, "wb", options=options) as packed,
        tarfile.open(fileobj=packed, mode="w|", bufsize=BUFFER_BYTES) as archive,
    ):
        archive.copybufsize = BUFFER_BYTES  # type: ignore[attr-defined]
        archive.addfile(_entry(_MANIFEST, len(header)), io.BytesIO(header))
        done = 0
        for name, stored in manifest.files.items():
            with (dataset.path / name).open("rb") as content:
                archive.addfile(_entry(name, stored.bytes), content)
            report(done := done + stored.bytes, manifest.disk_bytes)


def is_pack(path: Path) -> bool:
    with path.open("rb") as file, suppress(zstd.ZstdError, EOFError):
        return zstd.open(file).read(len(_MANIFEST)) == _MANIFEST.encode()
    return False


def unpack(file: Fetched, folder: Path, progress: Progress) -> dict[str, Any]:
    """Writes the dataset's files, and returns what its new manifest takes from the old."""
    name = file.input.name
    try:
        with progress.step(f"Unpacking {name}") as report, reading(name), open_reported(file.path, report) as stream:
            entries = archive_entries(decompressed(stream), name)
            first, header = next(entries or iter(()), ("", None))
            if first != _MANIFEST or entries is None or header is None:
                raise InputError(f"{name} is not a pack: make one with `kbox pack`")
            manifest = parse_manifest(header.read(_LARGEST_MANIFEST), name, "get a fresh copy")
            unpacked = {member for member, content in entries if _copied(manifest, member, content, folder, name)}
        if missing := manifest.files.keys() - unpacked:
            raise InputError(f"{name} is damaged ({min(missing)} is missing): get a fresh copy")
    except InputError:
        file.distrust()
        raise
    origin = manifest.sources or [file.source]
    return {field: getattr(manifest, field) for field in _CARRIED_OVER} | {"packed_from": origin}


def _copied(manifest: Manifest, member: str, content: Any, folder: Path, name: str) -> bool:
    target, stored, checksum = inside(folder, member, name), manifest.files.get(member), hashlib.sha256()
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as copy:
        while stored and copy.tell() <= stored.bytes and (block := content.read(BUFFER_BYTES)):
            checksum.update(block)
            copy.write(block)
    if not stored or checksum.hexdigest() != stored.sha256:
        raise InputError(f"{name} is damaged ({member} has the wrong checksum): get a fresh copy")
    return True


def _entry(name: str, size: int) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.size = size
    return entry
