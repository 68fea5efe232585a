"""Trained models, kept as versioned JSON."""

import hashlib
from functools import cache, cached_property
from pathlib import Path

import msgspec

from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.system.streams import replacing
from scorers.distant.background import Background

FORMAT_VERSION = 2
SHIPPED = Path(__file__).with_name("model.json")
ANY = "*"  # the relations that have no scale of their own


class Scale(msgspec.Struct, frozen=True):
    """A weighted sum of named features, and the totals at which a score above 0, 1 ... 6 has even odds."""

    weights: dict[str, float]
    thresholds: tuple[float, float, float, float, float, float, float]
    has_floors: bool = True  # not where labels have said what a stated value is worth


class Model(msgspec.Struct, frozen=True, kw_only=True, dict=True):
    """The default method has a scale for each relation. Catsear has `weights` and one threshold.

    `references` holds each relation's usual values, against which a vector similarity is judged.
    """

    format: int = FORMAT_VERSION
    method: str
    about: str = ""
    scales: dict[str, Scale] = {}
    weights: dict[str, float] = {}
    thresholds: list[float] = []
    references: dict[str, list[str]]
    background: Background

    def scale(self, relation: str) -> Scale:
        """The shipped model stands in for a relation that this one was not trained on."""
        return self.scales.get(relation) or shipped().scales.get(relation) or shipped().scales[ANY]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()

    def save(self, path: str | Path) -> None:
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(msgspec.json.encode(self).replace(b"]],", b"]],\n") + b"\n")

    @staticmethod
    def load(path: str | Path) -> "Model":
        try:
            fields = msgspec.json.decode(Path(path).read_bytes(), type=dict)
            version = fields.get("format", 1)
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise InputError(f"{path} is a model of format {version}, which needs a newer kbox-lite")
            if version == 1:
                from scorers.migration import from_format_1  # which needs this module

                model = from_format_1(fields)
            else:
                model = msgspec.convert(fields, Model)
        except FileNotFoundError as error:
            raise NotFoundError(f"there is no model at {path}: make one with `kbox train`") from error
        except (OSError, msgspec.DecodeError) as error:
            raise InputError(f"{path} is not a model ({error}): train it again") from error
        if not {"default": model.scales, "catsear": len(model.thresholds) == 1}.get(model.method):
            raise InputError(f"{path} is not a model (its thresholds do not fit its method): train it again")
        return model


@cache
def shipped() -> Model:
    return Model.load(SHIPPED)
