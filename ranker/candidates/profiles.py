"""What the ranker knows of an entity, fetched in batches and remembered, since documents keep naming the same ones."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from kbox_lite.graph import Entity, Graph
from kbox_lite.rdf.terms import Fact, is_english
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.text.definitions import definition, kinds
from kbox_lite.text.sentences import sentences
from kbox_lite.text.tokens import short_name, stem_set
from ranker.memory import Memory
from ranker.wording.sorts import Sort, sort_of

_ABSTRACT_CHARACTERS = 3000


@dataclass(frozen=True, eq=False)
class Profile:
    """An entity; or, without `iris`, a corpus page that no graph knows, a literal or an extracted phrase."""

    id: str
    label: str
    sort: Sort
    iris: tuple[str, ...] = ()
    prominence: float = 0
    abstracts: tuple[Fact, ...] = ()
    types: tuple[Fact, ...] = ()
    classes: frozenset[str] = frozenset()  # the names of its types

    @cached_property
    def name_stems(self) -> frozenset[str]:
        return stem_set(short_name(self.label))

    @cached_property
    def abstract_stems(self) -> frozenset[str]:
        return frozenset().union(*(stem_set(fact.object) for fact in self.abstracts))

    @cached_property
    def kind_stems(self) -> frozenset[str]:
        """The words for what it is."""
        phrases = (definition(self.label, fact.object[:400]) for fact in self.abstracts)
        return stem_set(" ".join([*self.classes, *(kind for phrase in phrases for kind in kinds(phrase))]))


def of_text(text: str) -> Profile:
    return Profile(f'"{text}"', text, Sort.TEXT)


def of_page(title: str, opening: str) -> Profile:
    return Profile(title, title, sort_of(title, (), kinds(definition(title, opening)), opening))


class Profiles:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._roles = {iri: role for role in (Role.ABSTRACT, Role.TYPE) for iri in graph.vocabulary.predicates(role)}
        self.ancestors = Memory(self._ancestors)
        self.of = Memory(self._fetch)

    def _fetch(self, iris: Iterable[str]) -> dict[str, Profile]:
        entities = self._graph.entities(iris)
        owners = {iri: entity.id for entity in entities.values() for iri in entity.iris}
        known: dict[tuple[str, Role], list[Fact]] = defaultdict(list)
        for fact in sorted(self._graph.facts(owners, self._roles), key=lambda fact: fact[:4]):
            role = self._roles[fact.predicate]
            if fact.is_literal and is_english(fact.language) if role is Role.ABSTRACT else fact.is_link:
                known[owners[fact.subject], role].append(fact._replace(object=fact.object[:_ABSTRACT_CHARACTERS]))
        names = self._graph.term_labels(
            f.object for (_, role), facts in known.items() if role is Role.TYPE for f in facts
        )
        prominence = self._graph.prominence(entity.id for entity in entities.values())
        profiles = {}
        for iri, entity in entities.items():
            abstracts, types = tuple(known[entity.id, Role.ABSTRACT]), tuple(known[entity.id, Role.TYPE])
            classes = frozenset(names[fact.object].lower() for fact in types)
            sort = self._sort(entity, classes, abstracts)
            profiles[iri] = Profile(
                entity.id, entity.label, sort, entity.iris, prominence[entity.id], abstracts, types, classes
            )
        unsorted = {iri: each for iri, each in profiles.items() if each.sort is Sort.UNKNOWN}
        above = self.ancestors(fact.object for each in unsorted.values() for fact in each.types)
        for iri, each in unsorted.items():
            entailed = [name for fact in each.types for name in above[fact.object]]
            profiles[iri] = replace(each, sort=sort_of(each.label, entailed, (), ""))
        return profiles

    def _sort(self, entity: Entity, classes: frozenset[str], abstracts: Iterable[Fact]) -> Sort:
        if self._graph.countries.of(entity.id):
            return Sort.COUNTRY
        if self._graph.is_person(entity):
            return Sort.PERSON
        openings = [first for fact in abstracts for first in sentences(fact.object[:500])[:1]]
        defined = (kind for text in openings for kind in kinds(definition(entity.label, text)))
        return sort_of(entity.label, classes, defined, " ".join(openings))

    def _ancestors(self, classes: list[str]) -> dict[str, list[str]]:
        """The names of each class's superclasses."""
        above = self._graph.superclasses(classes)
        labels = self._graph.term_labels(iri for ancestors in above.values() for iri in ancestors)
        return {iri: [labels[each].lower() for each in ancestors] for iri, ancestors in above.items()}
