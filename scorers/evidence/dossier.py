"""All that the installed sources say about each subject, fetched in batches."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from kbox_lite.graph import Entity, Graph
from kbox_lite.graph.reader import Concept
from kbox_lite.rdf.terms import Fact, as_iri, title, wikipedia_namespace
from kbox_lite.rdf.vocabulary import BOOKKEEPING_ROLES, Role
from kbox_lite.text.sentences import Passage, sentences, unmarked
from scorers.catsear.skipgram import Similarities
from scorers.evidence import scc
from scorers.evidence.relations import Relation
from scorers.evidence.scc import Path

SENTENCES = 120  # of each corpus: a biography says early on what someone is, and features must not grow with it
_LONGEST_TRAIT = 60  # characters of a literal


class Dossier(NamedTuple):
    """`paths` speak to the relation. Where it is not built in, `types` and `facts` are the subject's others."""

    title: str
    entity: Entity | None
    paths: Sequence[Path] = ()
    passages: Sequence[Passage] = ()
    concepts: Sequence[Concept] = ()
    similarities: Sequence[Similarities] = ()
    types: Sequence[Path] = ()
    facts: Sequence[Fact] = ()

    @property
    def sources(self) -> list[str]:
        return sorted({item.source for items in self[2:] for item in items})

    @property
    def is_empty(self) -> bool:
        return not any(self[2:])

    @property
    def found(self) -> bool:
        return self.entity is not None or any(self[2:])

    def only(self, sources: Collection[str]) -> "Dossier":
        """As it would be with only these datasets installed."""
        return Dossier._make((*self[:2], *([item for item in items if item.source in sources] for items in self[2:])))


def gather(
    graph: Graph, subjects: Mapping[str, Entity | None], relation: Relation, in_full: bool = True
) -> dict[str, Dossier]:
    """Unless `in_full`, only what Catsear reads."""
    entities = {entity for entity in subjects.values() if entity}
    titles = {name: _title(name, entity) for name, entity in subjects.items()}
    paths = scc.paths(graph, entities, relation.predicates)
    concepts = graph.concepts(titles.values())
    abstracts = graph.abstracts(iri for entity in entities for iri in entity.iris) if in_full else {}
    corpus = graph.passages_about(titles.values(), SENTENCES) if in_full else {}
    others = entities if in_full and not relation.is_built_in else ()
    types = scc.paths(graph, others, set(graph.vocabulary.predicates(Role.TYPE)) - relation.direct)
    facts = _other_facts(graph, others, relation)

    def dossier(called: str, entity: Entity | None) -> Dossier:
        in_corpus = [
            Passage(called, passage.position, unmarked(passage.text), passage.source)
            for passage in sorted(corpus.get(called, ()), key=lambda passage: (passage.source, passage.position))
        ]
        if entity is None:
            return Dossier(called, None, (), in_corpus, concepts.get(called, ()))
        passages = [
            Passage(called, position, sentence, source)
            for iri in entity.iris
            for text, source in abstracts.get(iri, ())
            for position, sentence in enumerate(sentences(text))
        ]
        own = paths[entity], passages + in_corpus, concepts.get(called, ())
        return Dossier(called, entity, *own, types=types.get(entity, ()), facts=facts.get(entity, ()))

    return {name: dossier(titles[name], entity) for name, entity in subjects.items()}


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
    """What corpora, concepts and vectors call the subject: its Wikipedia title, if it has one."""
    if entity:
        return next((title(iri) for iri in entity.iris if wikipedia_namespace(iri)), entity.label)
    return title(iri) if ":" in name and (iri := as_iri(name)) else " ".join(name.replace("_", " ").split())
