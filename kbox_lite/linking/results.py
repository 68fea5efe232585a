"""What the linker answers: mentions, or the same gathered by entity."""

from collections import defaultdict
from typing import NamedTuple

import msgspec

from kbox_lite.linking.identity import Entity


class Alternative(msgspec.Struct, frozen=True):
    iri: str
    label: str
    confidence: float


class Mention(NamedTuple):
    """`confidence` is the chance that the span means this entity."""

    start: int
    end: int
    entity: Entity
    confidence: float
    is_demonym: bool
    alternatives: tuple[Alternative, ...] = ()

    @property
    def node(self) -> str:
        return self.entity.id


class LinkedEntity(msgspec.Struct, frozen=True):
    """`confidence` and `alternatives` are those of its surest span. `confidences` has one for each span."""

    iri: str
    label: str
    spans: list[tuple[int, int]]
    confidence: float
    confidences: list[float]
    alternatives: list[Alternative]


def by_entity(mentions: list[Mention]) -> list[LinkedEntity]:
    gathered = defaultdict(list)
    for mention in mentions:
        gathered[mention.entity].append(mention)
    return [
        LinkedEntity(
            entity.id,
            entity.label,
            [(each.start, each.end) for each in own],
            (surest := max(own, key=lambda each: each.confidence)).confidence,
            [each.confidence for each in own],
            list(surest.alternatives),
        )
        for entity, own in gathered.items()
    ]
