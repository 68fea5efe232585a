"""The ranker's fitted weights. `benchmarks/ranking_fit.py` makes them."""

from functools import cache
from pathlib import Path

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.system.logistic import Features
from ranker.model import answering, salience, usefulness, utility
from ranker.wording.relations import RELATION_IDS

SHIPPED = Path(__file__).with_name("weights.json")

_SIGNS = {
    "salience": salience.Signs,
    "usefulness": usefulness.Signs,
    "answering": answering.Signs,
    "utility": utility.Signs,
}


class Weights(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A key is the name of one of a model's signs, `relation:` and a relation's id, or `word:` and a stem."""

    format: int = 2
    salience: Features
    usefulness: Features
    answering: Features
    utility: Features

    def __post_init__(self) -> None:
        relations = {f"relation:{name}" for name in RELATION_IDS}
        for model, signs in _SIGNS.items():
            for key in getattr(self, model):
                if key not in signs._fields and key not in relations and not key.startswith("word:"):
                    raise InputError(f"the {model} weights have the unknown key '{key}': fit them again")


@cache
def shipped() -> Weights:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Weights)
