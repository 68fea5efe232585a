"""A document as sd-nodes: its triples, and the mentions that fall in none."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from kbox_lite.extraction import extract
from kbox_lite.graph import Entity
from kbox_lite.linking import Mention
from kbox_lite.text.claims import asserted, doubts
from kbox_lite.text.sentences import sentence_spans
from kbox_lite.text.tokens import stem_set, stems


class SourceNode(NamedTuple):
    text: str
    start: int
    end: int
    entities: frozenset[str]
    importance: float = 0


class Named(NamedTuple):
    entity: Entity
    mentions: list[Mention]
    sentences: frozenset[int]
    is_concept: bool  # written in lower case, as `malaria` is


class Reading:
    """All that the ranker takes from a document's text."""

    def __init__(self, text: str, mentions: list[Mention]) -> None:
        self.text = text
        self._asserted: dict[int, frozenset[str]] = {}
        self.sentences = list(sentence_spans(text))
        self.stems = frozenset(stems(text))
        starts = [start for start, _ in self.sentences]
        by_node = defaultdict(list)
        for mention in mentions:
            by_node[mention.node].append(mention)
        self.named = {
            node: Named(
                each[0].entity,
                each,
                frozenset(bisect_right(starts, mention.start) - 1 for mention in each),
                any(text[mention.start : mention.end].islower() for mention in each),
            )
            for node, each in by_node.items()
        }
        self.name_stems = frozenset(
            word for m in mentions for word in stem_set(f"{m.entity.label} {text[m.start : m.end]}")
        )
        self.source_nodes = _weighed(_source_nodes(text, mentions), starts)
        self.importance = np.array([node.importance for node in self.source_nodes])

    def between(self, one: Mention, other: Mention) -> str:
        return self.text[min(one.end, other.end) : max(one.start, other.start)][:200]

    def around(self, one: Mention, other: Mention, reach: int) -> str:
        """The words near two mentions that are near each other in one sentence."""
        start, end = min(one.start, other.start), max(one.end, other.end)
        first, last = self.sentences[bisect_right(self.sentences, (start, len(self.text))) - 1]
        if end > last or len(self.between(one, other)) > 2 * reach:
            return ""
        return self.text[max(start - reach, first) : min(end + reach, last)]

    def stems_of(self, sentence: int) -> frozenset[str]:
        return stem_set(self.text[slice(*self.sentences[sentence])])

    def asserted_in(self, sentence: int) -> frozenset[str]:
        """Its stems, without those of what it denies or wonders about. News does report what it takes to be so."""
        if sentence not in self._asserted:
            text = self.text[slice(*self.sentences[sentence])]
            is_open = any(doubt.stance != "reported" for doubt in doubts(text))
            self._asserted[sentence] = stem_set(asserted(text) if is_open else text)
        return self._asserted[sentence]


def _source_nodes(text: str, mentions: list[Mention]) -> list[SourceNode]:
    nodes, covered, starts = [], set[Mention](), [mention.start for mention in mentions]
    for found in extract(text):
        inside = {
            mention
            for start, end in found.spans
            for mention in mentions[bisect_right(starts, start - 1) : bisect_right(starts, end - 1)]
        }
        covered |= inside
        words = f"{found.subject} | {found.relation} | {found.object}"
        nodes.append(SourceNode(words, found.spans[0][0], found.spans[2][1], frozenset(m.node for m in inside)))
    alone = (mention for mention in mentions if mention not in covered)
    nodes += [SourceNode(text[m.start : m.end], m.start, m.end, frozenset([m.node])) for m in alone]
    if not nodes and text.strip():  # a query without a verb or a known name
        nodes = [SourceNode(text[:200].strip(), 0, len(text), frozenset())]
    return sorted(nodes, key=lambda node: node[1:3])


def _weighed(nodes: list[SourceNode], sentence_starts: list[int]) -> list[SourceNode]:
    """By position, by how often its entities come up, and by how many other sd-nodes share its words."""
    entities = Counter(entity for node in nodes for entity in node.entities)
    words = Counter(word for node in nodes for word in stem_set(node.text))

    def importance(node: SourceNode) -> float:
        position = 0.3 + 0.7 / math.sqrt(bisect_right(sentence_starts, node.start) or 1)
        frequency = 1 + math.log(max((entities[entity] for entity in node.entities), default=1)) / 4
        centrality = 1 + math.log1p(sum(words[word] > 1 for word in stem_set(node.text))) / 8
        return position * frequency * centrality

    return [node._replace(importance=importance(node)) for node in nodes]
