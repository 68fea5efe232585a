"""The entities around a document, named or not, and how much each matters to it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import Fact, title, wikipedia_namespace
from kbox_lite.text.tokens import short_name, stem_set
from ranker.candidates.collector import Candidate
from ranker.candidates.neighbours import Neighbours, node_of_iri
from ranker.model.weights import Features, Weights, chance
from ranker.relevance.source_nodes import Reading
from ranker.relevance.web_jaccard import entity_pages, web_jaccard

SHORTLIST = 150  # entities that the document does not name


class Scene:
    """`candidates` are those whose ends are named, are values, or are among the likeliest unnamed entities."""

    def __init__(
        self,
        graph: Graph,
        neighbours: Neighbours,
        reading: Reading,
        collected: tuple[list[Candidate], list[Fact]],
        weights: Weights,
    ) -> None:
        candidates, facts = collected
        self.reading, named = reading, reading.named
        # For each entity, the named ones that it is linked to, and among how many like it.
        self._ties: dict[str, dict[str, int]] = defaultdict(dict)
        self._relations: dict[str, set[str]] = defaultdict(set)
        self._is_value_of = set[str]()
        iris = self._survey(candidates)
        nodes = reading.nodes_by_iri
        links = {
            (nodes.get(fact.subject) or node_of_iri(fact.subject), nodes.get(fact.object) or node_of_iri(fact.object))
            for fact in facts
            if fact.is_link
        }
        self._linked_from = defaultdict(set)
        for subject, value in links:
            self._linked_from[value].add(subject)

        degrees = neighbours.degrees(nodes)
        self._abstracts = neighbours.abstracts({node: each.entity.iris for node, each in named.items()})
        self.degrees = {node: sum(sum(degrees[iri]) for iri in each.entity.iris) for node, each in named.items()}
        self.features = {node: self._named_features(node, degree) for node, degree in self.degrees.items()}
        self.salience = {node: chance(weights.named, features) for node, features in self.features.items()}

        unnamed = sorted(self._ties.keys() - named.keys(), key=lambda node: (-self._promise(node, iris), node))[
            :SHORTLIST
        ]
        main_iris = {node: each.entity.iris[0] for node, each in named.items()}
        main_iris |= {node: min(iris[node]) for node in unnamed if iris[node]}
        stated = graph.labels(iri for iri in main_iris.values() if not wikipedia_namespace(iri))
        self.labels = {node: node for node in unnamed} | {
            node: stated.get(iri) or title(iri) for node, iri in main_iris.items()
        }
        self._abstracts |= neighbours.abstracts({node: sorted(iris[node]) for node in unnamed})
        self.columns = {node: at for at, node in enumerate([*named, *unnamed])}
        names = [short_name(self.labels[node]) for node in self.columns]
        indexes = graph.hit_indexes or [entity_pages(self.labels, self._abstracts, links)]
        self.jaccard = web_jaccard(indexes, names[: len(named)], names)  # a row for each named entity

        degrees = neighbours.degrees({iri for node in unnamed for iri in iris[node]})
        closeness = [self.salience[node] for node in named] @ self.jaccard**0.5
        for node in unnamed:
            degree = sum(sum(degrees[iri]) for iri in iris[node])
            self.features[node] = self._unnamed_features(node, degree, closeness[self.columns[node]])
            self.salience[node] = chance(weights.unnamed, self.features[node])
        self.candidates = [
            candidate
            for candidate in candidates
            if candidate.ends[0] in self.columns and (candidate.is_value or candidate.ends[1] in self.columns)
        ]

    def _survey(self, candidates: Sequence[Candidate]) -> dict[str, set[str]]:
        """Finds the ties, and returns each entity's IRIs."""
        iris = defaultdict(set)
        named = self.reading.named
        sides = [side for candidate in candidates if not candidate.is_value for side in _sides(candidate)]
        alike = Counter((near, pattern, is_subject) for near, _, pattern, is_subject in sides)
        for near, far, pattern, is_subject in sides:
            if near in named:
                self._ties[far][near] = min(alike[near, pattern, is_subject], self._ties[far].get(near, 1 << 30))
        for candidate in candidates:
            if candidate.phrasing.is_curated:
                for end, slot in zip(candidate.ends, ("s", "o"), strict=True):
                    self._relations[end].add(f"{slot} in {candidate.phrasing.pattern}")
            for fact in candidate.spellings if not candidate.is_value and candidate.merit is None else ():
                for iri in (fact.subject, fact.object):
                    iris[node_of_iri(iri)].add(iri)
                self._is_value_of.add(node_of_iri(fact.object))
        return iris

    def _promise(self, node: str, iris: dict[str, set[str]]) -> float:
        ties = sum(self.salience[near] / math.sqrt(alike) for near, alike in self._ties[node].items())
        is_value = node in self._is_value_of  # as a class or a country is, more often than its members
        return (
            ties
            * (1 + 5 * self._overlap(node))
            * (1 + len(self._linked_from[node]))
            * (1 + len(iris[node]))
            * (1 + is_value)
        )

    def _overlap(self, name: str) -> float:
        """The share of the name's words that the document has, other than in the names of other entities."""
        words = stem_set(name) - self.reading.name_stems
        return len(words & self.reading.stems) / len(words) if words else 0

    def _abstract_overlap(self, node: str) -> float:
        words = stem_set(self._abstracts[node]) - stem_set(node)
        return len(words & self.reading.stems) / math.sqrt((len(words) + 10) * (len(self.reading.stems) + 10)) * 10

    def _abstracts_naming(self, node: str, label: str) -> list[str]:
        name = short_name(label)
        return [near for near in self.reading.named if near != node and name in self._abstracts[near]]

    def _named_features(self, node: str, degree: int) -> Features:
        reading, named = self.reading, self.reading.named[node]
        return {
            "bias": 1,
            "mentions": math.log(len(named.mentions)),
            "sentences": math.log(len(named.sentences)),
            "first sentence": math.log1p(min(named.sentences)),
            "opens": min(named.sentences) == 0,
            "only a demonym": all(mention.is_demonym for mention in named.mentions),
            "prominence": math.log1p(degree) / 3,
            "ties": math.log1p(len(self._ties[node])),
            "close ties": math.log1p(sum(1 / math.sqrt(alike) for alike in self._ties[node].values())),
            "several words": " " in named.entity.label,
            "length": math.log(len(reading.sentences)),
            "abstract in the text": self._abstract_overlap(node),
            "opening ties": math.log1p(sum(0 in reading.named[near].sentences for near in self._ties[node])),
            "in other abstracts": math.log1p(len(self._abstracts_naming(node, named.entity.label))),
            "mention share": len(named.mentions) / max(len(each.mentions) for each in reading.named.values()),
            "spread": (max(named.sentences) - min(named.sentences)) / len(reading.sentences),
            "rivals": math.log(len(reading.named)),
        }

    def _unnamed_features(self, node: str, degree: int, closeness: float) -> Features:
        ties = self._ties[node]
        naming = self._abstracts_naming(node, self.labels[node])
        return dict.fromkeys(self._relations[node], 1.0) | {
            "abstract in the text": self._abstract_overlap(node),
            "in abstracts": math.log1p(3 * sum(self.salience[near] for near in naming)),
            "links back": math.log1p(3 * sum(self.salience[near] for near in ties if node in self._linked_from[near])),
            "rivals": math.log(len(self.reading.named)),
            "bias": 1,
            "ties": math.log(len(ties)),
            "tie strength": math.log(sum(self.salience[near] / math.sqrt(alike) for near, alike in ties.items())),
            "fewest alike": math.log(min(ties.values())),
            "linked from": math.log1p(
                sum(self.salience[near] for near in self._linked_from[node] if near in self.reading.named)
            ),
            "is a value": node in self._is_value_of,
            "prominence": math.log1p(degree) / 3,
            "words in the text": self._overlap(short_name(self.labels[node])),
            "shares a name": bool(stem_set(self.labels[node]) & self.reading.name_stems),
            "hits together": math.log1p(closeness),
            "length": math.log(len(self.reading.sentences)),
        }


def _sides(candidate: Candidate) -> Iterator[tuple[str, str, str, bool]]:
    first, second = candidate.ends
    yield first, second, candidate.phrasing.pattern, True
    yield second, first, candidate.phrasing.pattern, candidate.phrasing.is_symmetric
