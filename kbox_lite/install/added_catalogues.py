"""Catalogues that the user has added. Each is copied into the home, so that reading it needs no network."""

import re
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from urllib.parse import urljoin

import msgspec

from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.progress import SILENT
from kbox_lite.storage.catalogue import Entry, File, Reference, parse_catalogue
from kbox_lite.storage.home import Home
from kbox_lite.system.machine import is_reserved
from kbox_lite.system.streams import replacing

MAX_CATALOGUE_BYTES = 10 << 20


class Catalogue(msgspec.Struct, frozen=True, kw_only=True):
    format: int = 1
    name: str
    location: str
    added: datetime
    entries: dict[str, Entry]


def added(home: Home) -> list[Catalogue]:
    """Oldest first. A later one has a name of an earlier one only if the user said so."""
    catalogues = []
    for path in home.catalogues.glob("*.json"):
        try:
            catalogues.append(msgspec.json.decode(path.read_bytes(), type=Catalogue))
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is damaged ({error}): run `kbox catalogue remove {path.stem}`") from error
    return sorted(catalogues, key=lambda catalogue: catalogue.added)


def add(home: Home, built_in: dict[str, Entry], location: str, name: str | None, override: bool) -> Catalogue:
    import tempfile

    from kbox_lite.install.fetch.sources import fetch
    from kbox_lite.install.fetch.watcher import Follower
    from kbox_lite.install.plan import inputs_of
    from kbox_lite.storage.workspace import workspace

    given, *more = inputs_of(File(location), MAX_CATALOGUE_BYTES)
    if more or not given.named:
        raise InputError(f"{location} is a folder: name the catalogue's file")
    with tempfile.TemporaryDirectory() as folder:
        path = fetch(given, Path(folder), False, SILENT, Follower()).path
        entries = parse_catalogue(path, given.public_location)
    base = given.location if given.is_remote else path.as_uri()
    entries = {dataset: _resolved(entry, base, given.is_remote) for dataset, entry in entries.items()}
    with workspace(home, ".catalogues", SILENT):
        earlier = added(home)
        same = next((each for each in earlier if each.location == given.public_location), None)
        name = Reference.parse(name).name if name else same.name if same else _unused_name(given.name, earlier)
        if any(each.name == name and each is not same for each in earlier):
            raise InputError(f"another catalogue is called {name}: choose another --name, or remove that one")
        owners = dict.fromkeys(built_in, "the built-in catalogue")
        owners |= {dataset: each.name for each in earlier for dataset in each.entries}
        taken = [
            f"{dataset} (from {owners[dataset]})"
            for dataset in entries
            if owners.get(dataset, name) not in (name, same and same.name)
        ]
        if taken and not override:
            raise InputError(f"{given.public_location} would take over {', '.join(taken)}: add --override to let it")
        catalogue = Catalogue(name=name, location=given.public_location, added=datetime.now(UTC), entries=entries)
        home.catalogues.mkdir(exist_ok=True)
        with replacing(home.catalogues / f"{name}.json") as file:
            file.write(msgspec.json.encode(catalogue))
        if same and same.name != name:
            remove(home, same.name)
    return catalogue


def remove(home: Home, name: str) -> None:
    try:
        (home.catalogues / f"{Reference.parse(name).name}.json").unlink()
    except FileNotFoundError:
        raise NotFoundError(f"no catalogue called {name} was added: see `kbox catalogue list`") from None


def _resolved(entry: Entry, base: str, is_remote: bool) -> Entry:
    """Addresses are relative to the catalogue's own."""

    def absolute(url: str) -> str:
        joined = urljoin(base, url)
        if not joined.lower().startswith(("http://", "https://") if is_remote else ("http://", "https://", "file:")):
            raise InputError(f"the catalogue names '{url}', and one from a server may only name http(s) addresses")
        return joined

    def resolved(file: File) -> File:
        return msgspec.structs.replace(file, url=absolute(file.url), mirrors=tuple(map(absolute, file.mirrors)))

    versions = {
        version: msgspec.structs.replace(release, files=tuple(map(resolved, release.files)))
        for version, release in entry.versions.items()
    }
    return msgspec.structs.replace(entry, versions=versions)


def _unused_name(file_name: str, earlier: list[Catalogue]) -> str:
    stem = "-".join(re.findall("[a-z0-9]+", file_name.lower().removesuffix(".toml")))[:50].strip("-") or "catalogue"
    names = (stem + f"-{number}" * (number > 1) for number in count(1))
    return next(name for name in names if name not in {each.name for each in earlier} and not is_reserved(name))
