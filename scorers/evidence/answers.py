"""What a method answers for one triple."""

from typing import NamedTuple

import msgspec


class Evidence(msgspec.Struct, frozen=True):
    """What one source says, and its `effect`: how far it moved the expected score. `reason` puts it in words."""

    source: str
    effect: float
    triples: list[tuple[str, str, str]] = []
    sentences: list[str] = []
    concepts: list[str] = []
    similarity: float | None = None
    module: str | None = None
    reason: str = ""


class Verdict(NamedTuple):
    score: int
    expected: float
    evidence: list[Evidence]


class Score(msgspec.Struct, frozen=True):
    """`expected` is the score before rounding. Unless the subject was `found`, it is only a prior."""

    subject: str
    predicate: str
    value: str
    score: int
    expected: float
    found: bool
    entity: str | None
    evidence: list[Evidence]


class TopScore(Score, frozen=True):
    """`merit` joins the score with the entity's `prominence`. Both are from 0 to 1."""

    prominence: float
    merit: float
