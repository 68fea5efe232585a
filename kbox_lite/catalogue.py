"""`datasets.toml` as frozen records."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.manifest import Kind
from kbox_lite.vocabulary import Role

PACKAGE = Path(__file__).parent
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
        return cls(*parts)

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name


class File(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    bytes: int | None = None
    sha256: Annotated[str, msgspec.Meta(pattern="^[0-9a-fA-F]{64}$")] | None = None


class Release(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    files: tuple[File, ...] = ()
    download_bytes: int | None = None
    disk_bytes: int | None = None
    instructions: str | None = None


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind
    licence: str
    default: str
    versions: dict[str, Release]
    description: str = ""
    homepage: str | None = None
    sample: bool = False
    roles: dict[Role, list[str]] = {}

    def __post_init__(self) -> None:
        if self.default not in self.versions:
            raise ValueError(f"the default version '{self.default}' is not among the versions")


def read_catalogue(path: Path | None = None) -> dict[str, Entry]:
    path = path or _built_in()
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), dict[str, Entry])
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise InputError(f"cannot read the catalogue {path}: {error}") from error


def _built_in() -> Path:
    """Inside the package in a wheel, beside it in a checkout."""
    packaged = PACKAGE / "datasets.toml"
    return packaged if packaged.exists() else PACKAGE.parent / "datasets.toml"
