"""The linker's mentions, with the ranker's own names for their nodes."""

from typing import NamedTuple

from kbox_lite import linking
from kbox_lite.graph import Entity, Graph
from ranker.candidates.neighbours import Neighbours, node_of


class Mention(NamedTuple):
    start: int
    end: int
    entity: Entity
    node: str
    is_demonym: bool


class Linker:
    def __init__(self, graph: Graph, neighbours: Neighbours) -> None:
        self._linker = linking.Linker(graph)

    def link(self, text: str) -> list[Mention]:
        found = self._linker.link(text)
        return [Mention(each.start, each.end, each.entity, node_of(each.entity), each.is_demonym) for each in found]
