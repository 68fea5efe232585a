"""What an installed dataset says about itself."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path

import msgspec

from kbox_lite.errors import DamagedError, KBoxError
from kbox_lite.rdf.vocabulary import Role

FORMAT_VERSION = 2  # in 1, a graph's indexes were part of its data; those tables are not read
MANIFEST = "manifest.json"


class Kind(StrEnum):
    RDF = "rdf"
    CONCEPTS = "concepts"
    TRIPLES = "triples"
    CORPUS = "corpus"
    VECTORS = "vectors"
    FILES = "files"


STORE_KINDS = (Kind.RDF, Kind.CONCEPTS, Kind.TRIPLES, Kind.CORPUS)


class Source(msgspec.Struct, frozen=True):
    """One file that went into a dataset. `verified` says that a catalogue's checksum vouched for it."""

    location: str
    bytes: int
    sha256: str
    verified: bool = False
    signature: str = ""


class Counts(msgspec.Struct):
    triples: int = 0
    quads: int = 0
    sentences: int = 0
    vectors: int = 0
    files: int = 0
    repaired_lines: int = 0
    rejected_lines: int = 0

    def __str__(self) -> str:
        sizes = {"sentences": self.sentences, "vectors": self.vectors, "triples": self.triples, "files": self.files}
        return ", ".join(f"{size:,} {unit}" for unit, size in sizes.items() if size)


class StoredFile(msgspec.Struct, frozen=True, array_like=True):
    bytes: int
    sha256: str


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT_VERSION
    name: str
    version: str
    kind: Kind
    description: str
    licence: str
    homepage: str | None = None
    sample: bool = False
    roles: dict[Role, list[str]] = {}
    columns: list[str] = []  # as `--columns` gave them
    installed: datetime
    sources: list[Source]
    packed_from: list[Source] = []  # what went into the pack that it was installed from
    members: list[str] = []  # of a union: their fingerprints
    counts: Counts
    disk_bytes: int
    files: dict[str, StoredFile]

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(self)))


class _AnyFormat(msgspec.Struct):
    format: int


def parse_manifest(content: bytes, name: str, remedy: str) -> Manifest:
    try:
        version = msgspec.json.decode(content, type=_AnyFormat).format
        if version > FORMAT_VERSION:
            newest = f"this kbox reads up to {FORMAT_VERSION}"
            raise KBoxError(f"{name} is stored in format {version}, and {newest}: upgrade kbox-lite")
        return msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise DamagedError(f"{name} is damaged ({error}): {remedy}") from error
