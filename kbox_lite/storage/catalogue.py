"""`datasets.toml` as frozen records."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.rdf.vocabulary import Role, Vocabulary
from kbox_lite.storage.manifest import Kind
from kbox_lite.system.machine import is_reserved

PACKAGE = Path(__file__).parents[1]
_NAME = re.compile(r"[a-z0-9](?:[a-z0-9._-]{0,62}[a-z0-9])?")


class Reference(NamedTuple):
    """`NAME[@VERSION]`. Both parts become part of a folder's name, hence the narrow alphabet."""

    name: str
    version: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Reference":
        parts = text.strip().lower().split("@", 1)
        if not all(map(_NAME.fullmatch, parts)):
            raise InputError(
                f"'{text}' is not a dataset name: use NAME or NAME@VERSION, each of up to 64 letters, digits, "
                "'.', '_' and '-' (files go after --from)"
            )
        if is_reserved(parts[0]):
            raise InputError(f"Windows keeps the name '{parts[0]}' for a device: choose another")
        return cls(*parts)

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name


class File(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    bytes: int | None = None
    sha256: Annotated[str, msgspec.Meta(pattern="^[0-9a-fA-F]{64}$")] | None = None
    mirrors: tuple[str, ...] = ()


class Release(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    files: tuple[File, ...] = ()
    download_bytes: int | None = None
    disk_bytes: int | None = None
    instructions: str | None = None
    requires: tuple[str, ...] = ()
    description: str = ""  # what this version is good for


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind
    licence: str
    default: str
    versions: dict[str, Release]
    description: str = ""
    homepage: str | None = None
    graph: str | None = None  # its name at the publisher's endpoint
    sample: bool = False
    roles: dict[Role, list[str]] = {}

    def __post_init__(self) -> None:
        if self.default not in self.versions:
            raise ValueError(f"the default version '{self.default}' is not among the versions")

    def describe(self, release: Release) -> str:
        """What the dataset is, then what this version of it is good for."""
        if not (self.description and release.description):
            return self.description or release.description
        return f"{self.description.removesuffix('.')}. {release.description}"


def read_catalogue() -> dict[str, Entry]:
    return parse_catalogue(_built_in(), "datasets.toml")


def parse_catalogue(path: Path, name: str) -> dict[str, Entry]:
    try:
        entries = {}
        for dataset, fields in tomllib.loads(path.read_text("utf-8-sig")).items():
            try:
                entry = entries[dataset] = msgspec.convert(fields, Entry)
            except msgspec.ValidationError as error:
                hint = '; a version with a dot needs quotes, as in "1.0"' * bool(re.search(r"field `\d", str(error)))
                raise ValueError(f"in [{dataset}], {error}{hint}") from error
            Vocabulary([entry.roles])
            for version, release in entry.versions.items():
                for text in (f"{dataset}@{version}", *release.requires):
                    if str(Reference.parse(text)) != text:
                        raise ValueError(f"'{text}' must be in lower case, without spaces")
    except UnicodeDecodeError as error:
        raise InputError(f"the catalogue {name} is not UTF-8 text: save it as UTF-8") from error
    except (OSError, ValueError, RecursionError, InputError, msgspec.ValidationError) as error:
        raise InputError(f"cannot read the catalogue {name}: {error}") from error
    if not entries:
        raise InputError(f"the catalogue {name} has no datasets")
    return entries


def _built_in() -> Path:
    """Inside the package in a wheel, beside it in a checkout."""
    packaged = PACKAGE / "datasets.toml"
    return packaged if packaged.exists() else PACKAGE.parent / "datasets.toml"
