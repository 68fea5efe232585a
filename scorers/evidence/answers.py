"""What a method answers for one triple."""

from typing import NamedTuple

import msgspec


class Evidence(msgspec.Struct, frozen=True):
    """What one source says, and its `effect`: how far it moved the expected score."""

    source: str
    effect: float
    triples: list[tuple[str, str, str]] = []
    sentences: list[str] = []
    concepts: list[str] = []
    similarity: float | None = None
    module: str | None = None


class Verdict(NamedTuple):
    score: int
    expected: float
    evidence: list[Evidence]
