"""The ranker's fitted weights. `benchmarks/ranking_fit.py` makes them."""

from functools import cache
from pathlib import Path

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.system.logistic import Features
from ranker.candidates.statement import KINDS
from ranker.model import answering, salience, usefulness, utility
from ranker.wording.relations import RELATION_IDS

SHIPPED = Path(__file__).with_name("weights.json")

_USEFUL = (*usefulness.SubjectSigns._fields, *usefulness.Signs._fields)
_RELATIONS = [f"{prefix}:{name}" for prefix in ("relation", "joining") for name in RELATION_IDS]
_KEYS = {
    "salience": {*salience.Signs._fields},
    "usefulness": {*_USEFUL, *(f"{kind}:{name}" for kind in KINDS for name in _USEFUL), *_RELATIONS},
    "answering": {*answering.Signs._fields},
    "utility": {*utility.Signs._fields, *_RELATIONS},
}


class Weights(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A key is the name of one of a model's signs or the id of a relation, never a wording; or `word:` and a stem."""

    format: int = 2
    salience: Features
    usefulness: Features
    answering: Features
    utility: Features

    def __post_init__(self) -> None:
        for model, known in _KEYS.items():
            for key in getattr(self, model):
                if key not in known and not key.startswith("word:"):
                    raise InputError(f"the {model} weights have the unknown key '{key}': fit them again")


@cache
def shipped() -> Weights:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Weights)
