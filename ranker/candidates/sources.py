"""All that the ranker reads from a graph, behind caches."""

import re
from collections.abc import Container, Sequence

from kbox_lite.graph import Graph
from kbox_lite.graph.topics import Topics
from kbox_lite.storage.manifest import Kind
from ranker.candidates.links import Link, Links
from ranker.candidates.pages import Pages
from ranker.candidates.profiles import Profile, Profiles, of_text
from ranker.candidates.statement import Statement
from ranker.candidates.ties import Tie, Ties
from ranker.memory import Memory
from ranker.relevance.rarity import Rarities
from ranker.wording import facts
from ranker.wording.names import QUALIFIER, in_prose
from ranker.wording.relations import RELATIONS
from ranker.wording.sorts import Sort

_TYPES = 3
_BROAD_CLASS = re.compile(
    r"w3\.org/|/dul/|(?i:wikicat)|urn:kbox:table| q\d+$| (?:thing|agent|person|human|place|location|entity|work|event"
    r"|organi[sz]ation|populated place|settlement|office holder)$"
)


class Sources:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.topics = graph, Topics(graph)
        self.profiles, self.links, self.rarities = Profiles(graph), Links(graph), Rarities(self.topics)
        self.ties, self.pages = Ties(self.profiles, self.links), Pages(graph, self.profiles, self.links)
        self.phrase_files = graph.only(each.id for each in graph.of_kind(Kind.TRIPLES))
        self.term_labels = Memory(graph.term_labels)

    def statement(self, subject: Profile, ties: Sequence[Tie], named: Container[str]) -> Statement:
        """A fact or a chain, in words. The entities in `named` need no qualifier, since the reader has met them."""
        text = facts.chained([self.sentence(tie, named) for tie in ties])
        sources = sorted({link.fact.source for tie in ties for link in tie.links})
        return Statement("triple", subject, text, tuple(sources), tuple(ties))

    def types(self, entity: Profile) -> list[Tie]:
        """What it is, by its stated types, but for those that everything has."""
        labels = self.term_labels(fact.object for fact in entity.types)
        telling = [fact for fact in entity.types if not _BROAD_CLASS.search(f"{fact.object} {labels[fact.object]}")]
        kinds = {labels[fact.object]: fact for fact in telling}
        return [
            Tie(entity, of_text(kind), RELATIONS["type"], [Link(entity.id, kind, True, "type", fact)])
            for kind, fact in list(kinds.items())[:_TYPES]
        ]

    def sentence(self, tie: Tie, named: Container[str]) -> str:
        are_namesakes = QUALIFIER.sub("", tie.first.label) == QUALIFIER.sub("", tie.second.label)

        def name(end: Profile) -> str:
            is_clear = end.id in named or (end.sort is Sort.PERSON and " " in QUALIFIER.sub("", end.label))
            return in_prose(end.label, qualified=are_namesakes or not is_clear) if end.iris else end.label

        fact = tie.link.fact
        labels = self.term_labels(detail.predicate for detail in fact.details)
        labels |= {
            iri: each.label
            for iri, each in self.profiles.of(d.object for d in fact.details if not d.is_literal).items()
        }
        return facts.sentence(tie.relation, name(tie.first), name(tie.second), fact, labels)
