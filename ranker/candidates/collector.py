"""The bk-nodes: facts about the document's entities, from the graphs and from extracted triples."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations

from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import Fact, compact, is_english, term_words, wikipedia_namespace
from kbox_lite.rdf.vocabulary import BOOKKEEPING_ROLES, Role
from kbox_lite.text.tokens import argument_key, name_key, pair_key
from ranker.candidates.neighbours import Neighbours, node_of_iri
from ranker.relevance.source_nodes import Reading
from ranker.wording import phrasing
from ranker.wording.phrasing import Phrasing

OPEN_TRIPLES_PER_KEY = 6
_PAIRED_ENTITIES = 25  # the most mentioned, for which extracted triples are also sought by pair
_LONGEST_VALUE = 100
# Lists, helper nodes, files and web addresses mean nothing to a reader.
_UNREADABLE = re.compile(r"__|/resource/(?:Lists?_of_|File:|Category:|Template:)|#.*#|\.(?:jpe?g|png|svg|html?|pdf)$")
_BROAD_CLASS = re.compile(
    r"w3\.org/|wikidata\.org/|/dul/|(?i:wikicat)|(?i:[/_#](?:thing|agent|person|place|location|entity|work|event|organi[sz]ation"
    r"|populated_?place|settlement|country|office_?holder)(?:_?\d+)?)$"
)
_BOOKKEEPING_WORDS = re.compile(
    r"\b(?:id|code|see also|name|image|caption|website|homepage|url|align|colou?r|size|type|order)$|\d"
)


@dataclass
class Candidate:
    """One fact, in all its spellings. `ends` are nodes; the first is the sentence pattern's subject."""

    ends: tuple[str, str]
    phrasing: Phrasing
    spellings: list[Fact] = field(default_factory=list)
    merit: float | None = None  # of an extracted triple

    @property
    def is_value(self) -> bool:
        return self.ends[1].startswith('"')


class Collector:
    def __init__(self, graph: Graph, neighbours: Neighbours) -> None:
        self._graph, self._neighbours = graph, neighbours
        self._excluded = set(graph.vocabulary.predicates(*BOOKKEEPING_ROLES))
        self._types = set(graph.vocabulary.predicates(Role.TYPE))
        self._phrasings: dict[str, Phrasing | None] = {}

    def collect(self, reading: Reading) -> tuple[list[Candidate], list[Fact]]:
        """The candidates, and all the facts around the document's entities."""
        nodes = reading.nodes_by_iri
        facts = sorted(self._neighbours.around(nodes), key=lambda fact: fact[:4])
        self._learn({fact.predicate for fact in facts})
        merged: dict[tuple[str, str, str], Candidate] = {}
        for fact in facts:
            if (said := self._phrasings[fact.predicate]) and _is_readable(fact):
                if fact.predicate in self._types and (fact.subject not in nodes or _BROAD_CLASS.search(fact.object)):
                    continue
                subject = nodes.get(fact.subject) or node_of_iri(fact.subject)
                value = f'"{fact.object}"' if fact.is_literal else nodes.get(fact.object) or node_of_iri(fact.object)
                value = f'"{term_words(fact.object)}"' if fact.predicate in self._types else value
                first, second = (value, subject) if said.is_inverse and not fact.is_literal else (subject, value)
                key = (*sorted((first, second)), said.pattern) if said.is_symmetric else (first, second, said.pattern)
                if first != second:
                    merged.setdefault((key[0], key[1], key[2]), Candidate((first, second), said)).spellings.append(fact)
        return [*merged.values(), *self._extracted(reading)], facts

    def _learn(self, predicates: set[str]) -> None:
        for iri, label in self._graph.term_labels(predicates - self._phrasings.keys()).items():
            said = phrasing.of_predicate(iri, label)
            is_noise = (iri not in self._types and (iri in self._excluded or said.pattern == "{s} is a {o}")) or (
                not said.is_curated and _BOOKKEEPING_WORDS.search(term_words(iri))
            )
            self._phrasings[iri] = None if is_noise else said

    def _extracted(self, reading: Reading) -> Iterable[Candidate]:
        named = sorted(reading.named, key=lambda node: -len(reading.named[node].mentions))
        keys = {argument_key(reading.named[node].entity.label): node for node in reversed(named)}
        paired = [argument_key(reading.named[node].entity.label) for node in named[:_PAIRED_ENTITIES]]
        wanted = [*keys, *(pair_key(*pair) for pair in combinations(paired, 2))]
        merged: dict[tuple[str, str, str], Candidate] = {}
        for found in sorted(self._graph.open_triples(wanted, OPEN_TRIPLES_PER_KEY)):
            subject = keys.get(argument_key(found.subject))
            if not subject and found.key.startswith(argument_key(found.subject)):
                subject = keys.get(found.key)  # the article's title has a qualifier that its text has not
            value = keys.get(argument_key(found.object)) or _named_in(found.object, keys, subject)
            ends = subject or argument_key(found.subject), value or f'"{name_key(found.object)}"'
            if ends[0] != ends[1] and len(found.object) <= _LONGEST_VALUE:
                said = phrasing.of_relation(found.relation)
                candidate = merged.setdefault((*ends, said.pattern), Candidate(ends, said, [], found.merit))
                fact = Fact(found.subject, found.relation, found.object, found.source, datatype="")
                candidate.merit = max(candidate.merit or 0, found.merit)
                candidate.spellings += [fact] * (fact not in candidate.spellings)
        return merged.values()


def _named_in(phrase: str, keys: dict[str, str], other: str | None) -> str | None:
    """The document's entity with which the phrase ends, as in `the capital of Iraq`."""
    key = f" {name_key(phrase)}"
    return next((node for name, node in keys.items() if node != other and key.endswith(f" {name}")), None)


@lru_cache(maxsize=200_000)
def _is_readable(fact: Fact) -> bool:
    if fact.subject.startswith("_:") or _UNREADABLE.search(fact.subject):
        return False
    if fact.is_literal:
        return is_english(fact.language) and 1 < len(fact.object) <= _LONGEST_VALUE and "://" not in fact.object
    is_web_page = wikipedia_namespace(fact.subject) and compact(fact.object) == fact.object
    return fact.is_link and not is_web_page and not _UNREADABLE.search(fact.object)
