"""All that the installed sources say about each subject, fetched in batches."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from kbox_lite.graph import Entity, Graph
from kbox_lite.graph.reader import Concept
from kbox_lite.rdf.terms import as_iri, title, wikipedia_namespace
from kbox_lite.text.sentences import Passage, sentences, unmarked
from scorers.catsear import skipgram
from scorers.catsear.skipgram import Similarities
from scorers.evidence import scc
from scorers.evidence.relations import Relation
from scorers.evidence.scc import Path
from scorers.evidence.synonyms import Value

SENTENCES = 120  # of each corpus: a biography says early on what someone is, and features must not grow with it


class Dossier(NamedTuple):
    title: str
    entity: Entity | None
    paths: Sequence[Path]
    passages: Sequence[Passage]
    concepts: Sequence[Concept]
    similarities: Sequence[Similarities]

    @property
    def sources(self) -> list[str]:
        return sorted({item.source for items in self[2:] for item in items})

    @property
    def found(self) -> bool:
        return self.entity is not None or any(self[2:])

    def only(self, sources: Collection[str]) -> "Dossier":
        """As it would be with only these datasets installed."""
        return Dossier._make((*self[:2], *([item for item in items if item.source in sources] for items in self[2:])))


def gather(
    graph: Graph,
    asked: Mapping[str, Sequence[Value]],
    relation: Relation,
    references: Sequence[Value],
    with_text: bool = True,
) -> dict[str, Dossier]:
    """A dossier for each subject, with its vector similarities to the values asked about."""
    entities = graph.resolve(asked)
    paths = scc.paths(graph, set(entities.values()), relation)
    titles = {name: _title(name, entities.get(name)) for name in asked}
    concepts = graph.concepts(titles.values())
    abstracts = graph.abstracts(iri for entity in entities.values() for iri in entity.iris) if with_text else {}
    corpus = graph.passages_about(titles.values(), SENTENCES) if with_text else {}
    questions = [(titles[name], values) for name, values in asked.items()]
    by_vectors = [skipgram.similarities(vectors, questions, references) for vectors in graph.vectors]

    def dossier(at: int, name: str) -> Dossier:
        entity, called = entities.get(name), titles[name]
        passages = [
            Passage(called, position, sentence, source)
            for iri in (entity.iris if entity else ())
            for text, source in abstracts.get(iri, ())
            for position, sentence in enumerate(sentences(text))
        ]
        in_corpus = sorted(corpus.get(called, ()), key=lambda passage: (passage.source, passage.position))
        passages += [Passage(called, position, unmarked(text), source) for _, position, text, source in in_corpus]
        similarities = [found for each in by_vectors if (found := each[at])]
        return Dossier(
            called, entity, paths[entity] if entity else [], passages, concepts.get(called, []), similarities
        )

    return {name: dossier(at, name) for at, name in enumerate(asked)}


def _title(name: str, entity: Entity | None) -> str:
    """What corpora, concepts and vectors call the subject: its Wikipedia title, if it has one."""
    if entity:
        return next((title(iri) for iri in entity.iris if wikipedia_namespace(iri)), entity.label)
    return title(iri) if (iri := as_iri(name)) else " ".join(name.replace("_", " ").split())
