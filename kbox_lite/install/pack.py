"""A pack is a dataset and its indexes as one file: a tar, compressed with zstd, that opens with its manifest."""

import io
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from kbox_lite.errors import DamagedError, InputError
from kbox_lite.indexes import indexes_of
from kbox_lite.install.fetch.archives import archive_entries
from kbox_lite.install.fetch.growing_file import Arrival
from kbox_lite.install.fetch.metered import open_reported
from kbox_lite.install.kinds.files import create, inside
from kbox_lite.progress import Progress
from kbox_lite.storage.dataset import INDEXES, Dataset, checksums, sha256
from kbox_lite.storage.manifest import parse_manifest
from kbox_lite.storage.workspace import sync
from kbox_lite.system.machine import cores
from kbox_lite.system.streams import BUFFER_BYTES, ZSTD, decompressed, replacing, zstd

_MANIFEST = "kbox-pack.json"
_LARGEST_MANIFEST = 64 << 20
_CARRIED_OVER = ("kind", "description", "licence", "homepage", "sample", "roles", "counts", "format")


def pack(dataset: Dataset, target: Path, progress: Progress) -> None:
    manifest = dataset.manifest
    # Where the files lay on this machine is no business of whoever gets the pack.
    sources = [
        msgspec.structs.replace(
            each, location=each.location if "://" in each.location else Path(each.location).name, signature=""
        )
        for each in manifest.packed_from or manifest.sources
    ]
    paths, files = {name: dataset.path / name for name in manifest.files}, dict(manifest.files)
    for folder in filter(None, (index.find(dataset) for index in indexes_of(dataset))):
        for name, stored in checksums(folder).items():
            member = f"{INDEXES}/{folder.name}/{name}"
            paths[member], files[member] = folder / name, stored
    header = msgspec.json.encode(msgspec.structs.replace(manifest, sources=sources, packed_from=[], files=files))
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
        done, total = 0, sum(stored.bytes for stored in files.values())
        for name, stored in files.items():
            with paths[name].open("rb") as content:
                archive.addfile(_entry(name, stored.bytes), content)
            report(done := done + stored.bytes, total)


def is_pack(file: Arrival) -> bool:
    with suppress(zstd.ZstdError, EOFError):
        head = file.peek()
        return bool(ZSTD.match(head.read_at(0, 4))) and zstd.open(head).read(len(_MANIFEST)) == _MANIFEST.encode()
    return False


def unpack(file: Arrival, folder: Path, progress: Progress) -> dict[str, Any]:
    """Writes the dataset's files, and returns what its new manifest takes from the old."""
    name = file.input.name
    with (
        progress.step(f"Unpacking {name}") as report,
        open_reported(file, report) as stream,
        ThreadPoolExecutor() as pool,
    ):
        entries = archive_entries(decompressed(stream), name)
        first, header = next(entries or iter(()), ("", None))
        if first != _MANIFEST or entries is None or header is None:
            raise InputError(f"{name} is not a pack: make one with `kbox pack`")
        manifest = parse_manifest(header.read(_LARGEST_MANIFEST), name, "get a fresh copy")
        saved = {}
        for member, content in entries:
            target, stored = inside(folder, member, name), manifest.files.get(member)
            if not stored or member in saved:
                raise DamagedError(f"{name} is damaged ({member} does not belong in it): get a fresh copy")
            with create(target, member) as copy:
                while copy.tell() <= stored.bytes and (block := content.read(BUFFER_BYTES)):
                    copy.write(block)
            saved[member] = pool.submit(_saved_checksum, target)
        for member, stored in manifest.files.items():
            if member not in saved or saved[member].result() != stored.sha256:
                fault = "has the wrong checksum" if member in saved else "is missing"
                raise DamagedError(f"{name} is damaged ({member} {fault}): get a fresh copy")
    own = {member: stored for member, stored in manifest.files.items() if not member.startswith(f"{INDEXES}/")}
    origin = manifest.sources or [file.source]
    return {field: getattr(manifest, field) for field in _CARRIED_OVER} | {"packed_from": origin, "files": own}


def _saved_checksum(path: Path) -> str:
    """Publishing waits until every file is on the disk, so the disk starts on each as early as it can."""
    sync(path)
    return sha256(path)


def _entry(name: str, size: int) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.size = size
    return entry
