"""All that the installed sources say about each subject, fetched in batches."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import quote

from kbox_lite.graph import Entity, Graph
from kbox_lite.graph.reader import Concept
from kbox_lite.rdf.terms import WIKIPEDIA_PAGES, Fact, as_iri, title, wikipedia_namespace, wikipedia_title
from kbox_lite.rdf.vocabulary import BOOKKEEPING_ROLES, Role
from kbox_lite.text.sentences import Passage, sentences, unmarked
from scorers.catsear.skipgram import Similarities
from scorers.evidence import scc
from scorers.evidence.relations import TYPE, Relation
from scorers.evidence.scc import Path

SENTENCES = 120  # of each corpus: a biography says early on what someone is, and features must not grow with it
_MOST_NEIGHBOURS = 50
_LONGEST_TRAIT = 60  # characters of a literal


class Dossier(NamedTuple):
    """`paths` speak to the relation. Where it is not built in, `types` and `facts` are the subject's others,
    and `neighbours` lead through those facts to the relation's values.
    """

    title: str
    entity: Entity | None
    page: str = ""  # its name in corpora, concepts and vectors, unless a namesake has that
    paths: Sequence[Path] = ()
    passages: Sequence[Passage] = ()
    concepts: Sequence[Concept] = ()
    similarities: Sequence[Similarities] = ()
    types: Sequence[Path] = ()
    facts: Sequence[Fact] = ()
    neighbours: Sequence[Path] = ()

    @property
    def sources(self) -> list[str]:
        return sorted({item.source for items in self[3:] for item in items})

    @property
    def is_empty(self) -> bool:
        return not any(self[3:])

    @property
    def found(self) -> bool:
        return self.entity is not None or any(self[3:])

    def only(self, sources: Collection[str]) -> "Dossier":
        """As it would be with only these datasets installed."""
        return Dossier._make((*self[:3], *([item for item in items if item.source in sources] for items in self[3:])))


def gather(
    graph: Graph, subjects: Mapping[str, Entity | None], relation: Relation, in_full: bool = True
) -> dict[str, Dossier]:
    """Unless `in_full`, only what Catsear reads."""
    entities = {entity for entity in subjects.values() if entity}
    titles = {name: _title(name, entity) for name, entity in subjects.items()}
    taken = _taken(graph, entities)
    pages = {name: "" if entity in taken else titles[name] for name, entity in subjects.items()}
    paths = scc.paths(graph, entities, relation.predicates)
    concepts = graph.concepts(filter(None, pages.values()))
    abstracts = graph.abstracts(iri for entity in entities for iri in entity.iris) if in_full else {}
    corpus = graph.passages_about(filter(None, pages.values()), SENTENCES) if in_full else {}
    others = entities if in_full and not relation.is_built_in else ()
    types = scc.paths(graph, others, set(graph.vocabulary.predicates(Role.TYPE)) - relation.direct)
    facts = _other_facts(graph, others, relation)
    links = {entity: [fact for fact in own if fact.is_link][:_MOST_NEIGHBOURS] for entity, own in facts.items()}
    neighbours = scc.onward(graph, links, relation.direct) if links and relation.name != TYPE else {}

    def dossier(called: str, entity: Entity | None, page: str) -> Dossier:
        in_corpus = _own(corpus[page], page) if page in corpus else []
        if entity is None:
            return Dossier(called, None, page, (), in_corpus, concepts.get(page, ()))
        passages = [
            Passage(called, position, sentence, source)
            for iri in entity.iris
            for text, source in abstracts.get(iri, ())
            for position, sentence in enumerate(sentences(text))
        ]
        dossier = Dossier(called, entity, page, paths[entity], passages + in_corpus, concepts.get(page, ()))
        if not others:
            return dossier
        return dossier._replace(types=types[entity], facts=facts[entity], neighbours=neighbours.get(entity, ()))

    return {name: dossier(titles[name], entity, pages[name]) for name, entity in subjects.items()}


def _taken(graph: Graph, entities: Collection[Entity]) -> set[Entity]:
    """Those whose label is another entity's Wikipedia title, as a user's accountant's may be a prime minister's."""
    untitled = (entity for entity in entities if not any(map(wikipedia_namespace, entity.iris)))
    pages = {entity: WIKIPEDIA_PAGES[0] + quote(entity.label.replace(" ", "_")) for entity in untitled}
    bearers = graph.identities(pages.values())
    return {entity for entity, page in pages.items() if bearers[page] not in (page, entity.id)}


def _own(passages: list[Passage], page: str) -> list[Passage]:
    """A corpus that spells the title exactly means someone else by `Beowülf` than by `Beowulf`."""
    exact = {passage.source for passage in passages if passage.title == page}
    return [
        Passage(page, position, unmarked(text), source)
        for called, position, text, source in sorted(passages, key=attrgetter("source", "position"))
        if called == page or source not in exact
    ]


def _other_facts(graph: Graph, entities: Collection[Entity], relation: Relation) -> dict[Entity, list[Fact]]:
    if not entities:
        return {}
    unwanted = {*graph.vocabulary.predicates(*BOOKKEEPING_ROLES), *relation.direct}
    by_iri = defaultdict(list)
    for fact in graph.plain(graph.neighbourhoods((iri for each in entities for iri in each.iris), incoming=False)):
        if fact.predicate not in unwanted and (fact.is_link or (fact.is_literal and len(fact.object) < _LONGEST_TRAIT)):
            by_iri[fact.subject].append(fact)
    return {entity: [fact for iri in entity.iris for fact in by_iri[iri]] for entity in entities}


def _title(name: str, entity: Entity | None) -> str:
    """Its Wikipedia title, if it has one."""
    if entity:
        return wikipedia_title(entity.iris) or entity.label
    return title(iri) if ":" in name and (iri := as_iri(name)) else " ".join(name.replace("_", " ").split())
