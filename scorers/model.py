"""Trained models, kept as versioned JSON."""

from functools import cache
from pathlib import Path

import msgspec

from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.system import logistic
from kbox_lite.system.streams import replacing
from scorers.default.background import Background

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("model.json")


class Model(msgspec.Struct, frozen=True, kw_only=True):
    """A weighted sum of named features, and the thresholds that turn it into a score.

    `references` holds each relation's usual values, against which a vector similarity is judged.
    """

    format: int = FORMAT_VERSION
    method: str
    about: str = ""
    weights: dict[str, float]
    thresholds: list[float]
    references: dict[str, list[str]]
    background: Background

    def total(self, features: dict[str, float]) -> float:
        return logistic.total(self.weights, features)

    def save(self, path: str | Path) -> None:
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(msgspec.json.encode(self).replace(b"]],", b"]],\n") + b"\n")

    @staticmethod
    def load(path: str | Path) -> "Model":
        try:
            fields = msgspec.json.decode(Path(path).read_bytes(), type=dict)
            if isinstance(fields.get("format"), int) and fields["format"] > FORMAT_VERSION:
                raise InputError(f"{path} is a model of format {fields['format']}, which needs a newer kbox-lite")
            model = msgspec.convert(fields, Model)
        except FileNotFoundError as error:
            raise NotFoundError(f"there is no model at {path}: make one with `kbox train`") from error
        except (OSError, msgspec.DecodeError) as error:
            raise InputError(f"{path} is not a model ({error}): train it again") from error
        if len(model.thresholds) != {"default": 7, "catsear": 1}.get(model.method):
            raise InputError(f"{path} is not a model (its thresholds do not fit its method): train it again")
        return model


@cache
def shipped() -> Model:
    return Model.load(SHIPPED)
