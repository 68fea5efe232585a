"""The facts around entities, as they are stored: cheap to fetch by the thousand, and not yet worded."""

import re
from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple

from kbox_lite.graph import Graph
from kbox_lite.indexes.links import HUB_OUTGOING
from kbox_lite.rdf.terms import PREFIXES, Fact, compact, is_english, term_words, wikipedia_namespace
from ranker.candidates.profiles import Profile
from ranker.memory import Memory
from ranker.wording.relations import known_as, readable

_LONGEST_VALUE = 100
_LEAST_HUB = 0.35  # the prominence of a thousand links, beside an entity with hundreds of millions
# Lists, files and web addresses mean nothing to a reader.
_UNREADABLE = re.compile(r"/resource/(?:Lists?_of_|File:|Category:|Template:)|#.*#|\.(?:jpe?g|png|svg|html?|pdf)$")
_LAYOUT = re.compile(r"\b(?:id|see ?also|name|image|caption|website|homepage|url|align|colou?r|size|type|order)$|\d")


class Link(NamedTuple):
    """A fact as seen from `near`. Both ends are entities' ids, but for a literal `far`."""

    near: str
    far: str
    is_outgoing: bool
    label: str  # the predicate's
    fact: Fact

    @property
    def is_raw(self) -> bool:
        """Whether it is only as someone typed it into an infobox, under a key that may mean anything."""
        return self.fact.predicate.startswith(PREFIXES["dbp"])

    @property
    def is_obscure(self) -> bool:
        return self.is_raw and not known_as(self.label)

    def reversed(self) -> "Link":
        return Link(self.far, self.near, not self.is_outgoing, self.label, self.fact)


class Links:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._labels = Memory(self._predicate_labels)
        self._degrees = Memory(graph.degrees)
        self._sides = {
            is_outgoing: Memory(partial(self._fetch, is_outgoing), 150_000, len) for is_outgoing in (True, False)
        }

    def outgoing(self, entities: Iterable[Profile]) -> list[Link]:
        return [
            link for links in self._sides[True](each.iris for each in entities if each.iris).values() for link in links
        ]

    def incoming(self, entities: Iterable[Profile]) -> list[Link]:
        """For a hub, only those from its most prominent neighbours."""
        return [
            link for links in self._sides[False](each.iris for each in entities if each.iris).values() for link in links
        ]

    def from_hubs(self, entities: Collection[Profile]) -> list[Link]:
        """The facts that join two of the entities, which `outgoing` may miss for a hub."""
        degrees = self._degrees(iri for each in entities if each.prominence > _LEAST_HUB for iri in each.iris)
        hubs = [iri for iri, degree in degrees.items() if degree.outgoing > HUB_OUTGOING]
        return self.between((hub, iri) for hub in hubs for each in entities for iri in each.iris)

    def between(self, pairs: Iterable[tuple[str, str]]) -> list[Link]:
        return self._as_links(self._graph.facts_between(pairs))

    def _fetch(self, is_outgoing: bool, entities: list[tuple[str, ...]]) -> dict[tuple[str, ...], list[Link]]:
        owners = {iri: iris for iris in entities for iri in iris}
        found: dict[tuple[str, ...], list[Link]] = {iris: [] for iris in entities}
        for link in self._as_links(self._graph.neighbourhoods(owners, not is_outgoing)):
            seen = link if is_outgoing else link.reversed()
            if seen.near in owners:
                found[owners[seen.near]].append(seen)
        return found

    def _as_links(self, raw: Iterable[Fact]) -> list[Link]:
        facts = [fact for fact in self._graph.plain(list(raw)) if _is_readable(fact)]
        labels = self._labels(fact.predicate for fact in facts)
        facts = sorted((fact for fact in facts if labels[fact.predicate]), key=lambda fact: fact[:4])
        ids = self._graph.identities({fact.subject for fact in facts} | {f.object for f in facts if f.is_link})
        links = (
            Link(
                ids[fact.subject], ids[fact.object] if fact.is_link else fact.object, True, labels[fact.predicate], fact
            )
            for fact in facts
        )
        return [link for link in links if link.near != link.far]

    def _predicate_labels(self, predicates: list[str]) -> dict[str, str]:
        """Empty for a predicate that holds no knowledge."""

        def is_telling(iri: str, label: str) -> bool:
            is_layout = iri.startswith((PREFIXES["dbp"], PREFIXES["dbo"])) and (_LAYOUT.search(label) or len(label) < 4)
            return self._graph.vocabulary.is_knowledge(iri) and bool(known_as(label) or not is_layout)

        labels = self._graph.term_labels(predicates)
        # DBpedia's ontology has a few labels in the wrong language.
        labels |= {
            iri: term_words(iri)
            for iri in predicates
            if known_as(term_words(iri)) and not known_as(labels[iri]) and iri.startswith(PREFIXES["dbo"])
        }
        return {iri: readable(label) if is_telling(iri, label) else "" for iri, label in labels.items()}


def _is_readable(fact: Fact) -> bool:
    if _UNREADABLE.search(fact.subject):
        return False
    if fact.is_literal:
        return is_english(fact.language) and 0 < len(fact.object.strip()) <= _LONGEST_VALUE and "://" not in fact.object
    is_web_page = wikipedia_namespace(fact.subject) and compact(fact.object) == fact.object and "wiki" in fact.predicate
    return fact.is_link and not is_web_page and not _UNREADABLE.search(fact.object)
