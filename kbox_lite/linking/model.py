"""Fitted weights: one logistic model chooses among a span's options, and another whether to link at all."""

from functools import cache
from pathlib import Path

import msgspec

SHIPPED = Path(__file__).with_name("model.json")


class Model(msgspec.Struct, frozen=True):
    """`benchmarks/linking_fit.py` makes one."""

    choice: dict[str, float]
    acceptance: dict[str, float]
    format: int = 1


@cache
def shipped() -> Model:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Model)
