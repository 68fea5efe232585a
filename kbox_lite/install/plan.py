"""What an install will fetch, what it will cost and under which licence."""

from collections.abc import Sequence
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import msgspec

from kbox_lite import documents
from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.install.parse.syntaxes import LOOSE_SUFFIXES, RDF_SUFFIXES
from kbox_lite.progress import readable_size
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.storage.catalogue import PACKAGE, Entry, File, Reference, Release
from kbox_lite.storage.manifest import STORE_KINDS, Counts, Kind, Manifest
from kbox_lite.system.streams import files_under, is_notice, public_url, suffix
from kbox_lite.text.delimited import WORKBOOK_SUFFIXES

LOCAL_VERSION = "local"
VECTOR_SUFFIXES = (".vec", ".w2v", ".bin")
TABLE_KINDS = (Kind.RDF, Kind.TRIPLES, Kind.CONCEPTS)
_MAYBE_RDF = {*RDF_SUFFIXES, *LOOSE_SUFFIXES, ".zip", ".tar", ".tgz"} - {".json", ".xml"}
_OWN_DATA = Entry(Kind.RDF, "not stated", LOCAL_VERSION, {LOCAL_VERSION: Release()})
# Bytes on disk for each byte of input, as measured on DBpedia and YAGO.
_GROWTH_OF_PACKED, _GROWTH_OF_PLAIN = 22, 1.7
_PEAK = 2  # times the final size, while the store compacts and the indexes spill
_GROWTH_OF_SPREADSHEET = 24  # a few bytes of a cell become a triple


class Input(msgspec.Struct, frozen=True):
    """A URL or an absolute path. One that the user did not name came out of a folder, and may be a README."""

    location: str
    bytes: int | None = None
    sha256: str | None = None
    in_folder: str | None = None  # its path there
    mirrors: tuple[str, ...] = ()
    most_bytes: int | None = None

    @property
    def named(self) -> bool:
        return self.in_folder is None

    @property
    def is_remote(self) -> bool:
        return self.location.lower().startswith(("http://", "https://"))

    @property
    def name(self) -> str:
        path = unquote(urlsplit(self.location).path) if self.is_remote else self.location
        return Path(path).name or self.public_location

    @property
    def public_location(self) -> str:
        return public_url(self.location)


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    version: str
    kind: Kind
    kind_is_open: bool = False  # the tables' headers will settle it
    columns: list[str] = []
    description: str
    licence: str
    homepage: str | None
    sample: bool
    roles: dict[Role, list[str]]
    requires: tuple[str, ...] = ()
    inputs: list[Input]
    download_bytes: int | None
    disk_bytes: int | None

    @property
    def reference(self) -> Reference:
        return Reference(self.name, self.version)

    @property
    def description_fields(self) -> dict[str, Any]:
        """What the manifest takes from the plan."""
        return {name: getattr(self, name) for name in Manifest.__struct_fields__ if hasattr(self, name)}

    def manifest(self) -> Manifest:
        """Of the dataset while it has no files yet."""
        empty: dict[str, Any] = {"sources": [], "counts": Counts(), "disk_bytes": 0, "files": {}}
        return Manifest(**self.description_fields | empty, installed=datetime.now(UTC))

    @property
    def is_pack(self) -> bool:
        return any(given.named and given.name.lower().endswith(".kbox") for given in self.inputs)

    @property
    def peak_bytes(self) -> int:
        """The most disk that the install takes at once, its downloads included."""
        is_built = self.kind in STORE_KINDS and not self.is_pack
        return (self.download_bytes or 0) + int((self.disk_bytes or 0) * (_PEAK if is_built else 1))

    def __str__(self) -> str:
        def about(size: int | None) -> str:
            return "unknown" if size is None else f"about {readable_size(size)}" if size else "nothing"

        meanwhile = f", and {readable_size(self.peak_bytes)} while it installs" * ((self.disk_bytes or 0) > 10**8)
        files = f"{len(self.inputs)} file{'s' * (len(self.inputs) != 1)}"
        return (
            f"{self.reference} ({files}). Download: {about(self.download_bytes)}. "
            f"Disk: {about(self.disk_bytes)}{meanwhile}. Licence: {self.licence}."
            + f" It requires {', '.join(self.requires)}."
            * bool(self.requires)
        )


def make_plan(
    catalogue: dict[str, Entry],
    wanted: Reference,
    locations: Sequence[str],
    kind: Kind | str | None,
    columns: Sequence[str] = (),
) -> Plan:
    entry = catalogue.get(wanted.name, _OWN_DATA)
    if locations:
        version, release = wanted.version or LOCAL_VERSION, Release(tuple(map(File, locations)))
    else:
        version, release = _release(catalogue, wanted)
    inputs = list(
        {
            found.location: found
            for file in release.files
            for found in inputs_of(file, hidden=(kind or entry.kind) == Kind.FILES)
        }.values()
    )
    downloads = [found.bytes for found in inputs if found.is_remote]
    settled_kind = _kind(wanted.name, entry, kind, inputs)
    if columns and settled_kind not in TABLE_KINDS:
        raise InputError(f"--columns is for tables, and this is {settled_kind} data: leave it out, or name the --kind")
    return Plan(
        name=wanted.name,
        version=version,
        kind=settled_kind,
        kind_is_open=settled_kind is Kind.TRIPLES and kind is None and entry is _OWN_DATA,
        columns=list(columns),
        description=entry.describe(release),
        licence=entry.licence,
        homepage=entry.homepage,
        sample=entry.sample and not locations,
        roles=entry.roles,
        requires=release.requires,
        inputs=inputs,
        download_bytes=release.download_bytes if None in downloads else sum(filter(None, downloads)),
        disk_bytes=release.disk_bytes or _disk_estimate(inputs, settled_kind),
    )


def requirements(catalogue: dict[str, Entry], plan: Plan, installed: set[str]) -> list[Plan]:
    """A requirement without a version is met by any version."""
    ordered: dict[str, Plan] = {}

    def visit(dependent: Plan, chain: tuple[str, ...]) -> None:
        for text in dependent.requires:
            if not any(text in (each, each.partition("@")[0]) for each in (*installed, *ordered)):
                required = make_plan(catalogue, Reference.parse(text), (), None)
                if (name := str(required.reference)) in chain:
                    raise InputError(f"the catalogue's requirements go round in a circle: {' > '.join((*chain, name))}")
                visit(required, (*chain, name))
                ordered[name] = required

    visit(plan, (str(plan.reference),))
    return list(ordered.values())


def _release(catalogue: dict[str, Entry], wanted: Reference) -> tuple[str, Release]:
    if wanted.name not in catalogue:
        guesses = get_close_matches(wanted.name, catalogue, 1)
        advice = f"did you mean {guesses[0]}? Otherwise" if guesses else "see `kbox list`, or"
        raise NotFoundError(f"the catalogue has no '{wanted.name}': {advice} give your own files with --from")
    entry = catalogue[wanted.name]
    version = wanted.version or entry.default
    if version not in entry.versions:
        raise NotFoundError(f"the catalogue has no {wanted}: choose one of {', '.join(entry.versions)}")
    release = entry.versions[version]
    if not release.files:
        advice = release.instructions or "give your own copy with --from"
        raise InputError(f"{wanted.name} (licence: {entry.licence}) cannot be downloaded: {advice}")
    return version, release


def _kind(name: str, entry: Entry, asked: Kind | str | None, inputs: list[Input]) -> Kind:
    if asked is None:
        return _kind_by_names(inputs) if entry is _OWN_DATA else entry.kind
    if asked not in tuple(Kind):
        raise InputError(f"'{asked}' is not a kind of dataset: choose one of {', '.join(Kind)}")
    if entry is not _OWN_DATA and asked != entry.kind:
        raise InputError(f"{name} is of kind {entry.kind} in the catalogue: choose another name for {asked}")
    return Kind(asked)


def _kind_by_names(inputs: list[Input]) -> Kind:
    """RDF, unless every file with a telling name says otherwise."""
    endings = {suffix(given.name) for given in inputs if not is_notice(given.name)}
    for kind, suffixes in (
        (Kind.TRIPLES, (".tsv", ".csv", ".tab", *WORKBOOK_SUFFIXES)),
        (Kind.CORPUS, documents.SUFFIXES),
        (Kind.VECTORS, VECTOR_SUFFIXES),
    ):
        if endings & set(suffixes) and not endings & _MAYBE_RDF:
            return kind
    return Kind.RDF


def inputs_of(file: File, most_bytes: int | None = None, hidden: bool = False) -> list[Input]:
    mirrors = tuple(url if "://" in url and not url.startswith("file:") else str(_path(url)) for url in file.mirrors)
    given = Input(file.url, file.bytes, file.sha256 and file.sha256.lower(), None, mirrors, most_bytes)
    if given.is_remote:
        try:
            host, _ = urlsplit(file.url).hostname, urlsplit(file.url).port
        except ValueError:
            host = None
        if not host:
            raise InputError(f"'{given.public_location}' is not a valid URL")
        return [given]
    path = _path(file.url)
    if path.is_file() or (mirrors and not path.exists()):
        return [
            msgspec.structs.replace(given, location=str(path), bytes=path.stat().st_size if path.exists() else None)
        ]
    if not path.is_dir():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{given.public_location} {problem}: --from takes files, folders and http(s) URLs")
    if not (files := files_under(path, hidden)):
        raise InputError(f"the folder {file.url} has no files")
    return [
        Input(str(member), member.stat().st_size, in_folder=member.relative_to(path).as_posix()) for member in files
    ]


def _path(location: str) -> Path:
    if location.startswith("bundled:"):
        return PACKAGE / location.removeprefix("bundled:")
    if location.startswith("file:"):
        return Path(url2pathname(urlsplit(location).path))
    if not location.strip():
        raise InputError("--from is empty: it takes files, folders and http(s) URLs")
    return Path(location).expanduser().resolve()


def _disk_estimate(inputs: list[Input], kind: Kind) -> int | None:
    total = 0.0
    for found in inputs:
        if found.bytes is None:
            return None
        last_suffix = Path(found.name).suffix.lower()
        is_packed = last_suffix != suffix(found.name) or last_suffix in (".zip", ".tgz", ".tbz2", ".txz")
        if kind in (Kind.FILES, Kind.VECTORS) or last_suffix == ".kbox":
            total += found.bytes * (1 + (is_packed or last_suffix == ".kbox"))
        elif kind is not Kind.CONCEPTS and suffix(found.name) in (".csv", *WORKBOOK_SUFFIXES):
            total += found.bytes * _GROWTH_OF_SPREADSHEET
        else:
            total += found.bytes * (_GROWTH_OF_PACKED if is_packed else _GROWTH_OF_PLAIN)
    return int(total) + 1_000_000
