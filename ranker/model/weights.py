"""The ranker's fitted weights. `benchmarks/ranking_fit.py` makes them."""

from functools import cache
from pathlib import Path

import msgspec

from kbox_lite.system.logistic import Features as Features
from kbox_lite.system.logistic import sigmoid, total

SHIPPED = Path(__file__).with_name("weights.json")


class Weights(msgspec.Struct, frozen=True, kw_only=True):
    format: int = 1
    named: Features  # how much an entity that the document names matters to it
    unnamed: Features  # and one that it does not name
    utility: Features  # how useful a given candidate is


@cache
def shipped() -> Weights:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Weights)


def chance(weights: Features, features: Features) -> float:
    return float(sigmoid(total(weights, features)))
