"""The files inside an input, streamed out of its compression and archives."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from kbox_lite.errors import InputError
from kbox_lite.install.fetch.growing_file import Arrival
from kbox_lite.install.fetch.metered import open_reported
from kbox_lite.install.kinds.model_files import refuse_model
from kbox_lite.progress import Report
from kbox_lite.system.streams import BUFFER_BYTES, Stream, buffered, decompressed, is_hidden, reading

MAX_ARCHIVE_DEPTH = 4


class Member(NamedTuple):
    name: str
    stream: Stream
    named: bool  # by the user or the catalogue, so it cannot be passed over as a README can
    base_iri: str


def read_members(file: Arrival, report: Report, read: Callable[[Member], None]) -> None:
    """Calls `read` on each file inside, in order."""
    given = file.input
    base_iri = (
        quote(given.public_location, safe=":/%@!$&'()*+,;=[]") if given.is_remote else Path(given.location).as_uri()
    )
    with open_reported(file, report) as stream:
        for member in _unpacked(Member(given.name, stream, given.named, base_iri), MAX_ARCHIVE_DEPTH):
            with reading(member.name):
                read(member)


def archive_entries(stream: Stream, name: str, links: bool = False) -> Iterator[tuple[str, Any]] | None:
    """The names and contents of a zip's or a tar's files, or None for anything else.

    With `links`, a link to another member gives that member's content.
    """
    head = stream.peek()
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zipped(stream, name)
    return _tarred(stream, links) if head[257:263] in (b"ustar\0", b"ustar ") else None


def _unpacked(member: Member, depth_left: int) -> Iterator[Member]:
    stream = decompressed(member.stream)
    if member.named:
        refuse_model(member.name, stream.peek())
    if (entries := archive_entries(stream, member.name)) is None:
        yield member._replace(stream=stream)
        return
    if not depth_left:
        raise InputError(f"{member.name}: archives nest more than {MAX_ARCHIVE_DEPTH} deep, which is the limit")
    for name, file in entries:
        if not is_hidden(name):
            inner = Member(f"{member.name}/{name}", buffered(file), False, f"{member.base_iri}/{quote(name)}")
            yield from _unpacked(inner, depth_left - 1)


def _zipped(stream: Stream, name: str) -> Iterator[tuple[str, Any]]:
    try:
        with zipfile.ZipFile(stream) as archive:
            entries = archive.infolist()
            # zipfile lists only the last of two joined archives, and takes entries for a comment of damaged length.
            start = min((entry.header_offset for entry in entries), default=archive.start_dir)
            if start or any(b"PK\x01\x02" in entry.comment for entry in entries):
                raise zipfile.BadZipFile("its list of files leaves some out")
            for entry in entries:
                if not entry.is_dir():
                    yield entry.filename, archive.open(entry)
    except RuntimeError as error:  # a password, or a version or a compression method that Python lacks
        raise InputError(f"cannot unpack {name} ({error}): unpack it yourself") from error


def _tarred(stream: Stream, links: bool) -> Iterator[tuple[str, Any]]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        linked = []
        for entry in archive:
            if entry.isfile():
                yield entry.name, archive.extractfile(entry)
            elif entry.issym() or entry.islnk():
                linked.append(entry)
        for entry in linked if links else ():
            try:
                file = archive.extractfile(entry)
            except (KeyError, RecursionError):
                file = None
            if file is None:
                raise InputError(f"the member {entry.name} is a link to no file of the archive: unpack it yourself")
            yield entry.name, file
        if links:
            stream.seek(archive.offset + tarfile.BLOCKSIZE)
    # tarfile takes a missing or damaged header for the end. A real end is zeros, and checksums come last.
    if not (rest := stream.read(BUFFER_BYTES)):
        raise EOFError("the archive has no end mark")
    while rest:
        if rest.strip(b"\0"):
            raise tarfile.ReadError("a header is damaged")
        rest = stream.read(BUFFER_BYTES)
