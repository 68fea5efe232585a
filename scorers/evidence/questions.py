"""Triples regrouped by subject, with the evidence that it takes to answer them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.graph import Entity, Graph
from scorers.catsear import skipgram
from scorers.evidence.dossier import Dossier, gather
from scorers.evidence.relations import PROFESSION, Relation, relation
from scorers.evidence.values import Value, values

CHUNK_SUBJECTS = 6000
_MOST_VALUES = 100_000

Triple = tuple[str, str, str]
Asked = Mapping[tuple[str, str], Sequence[str]]  # each predicate and subject's values
Chunk = tuple[str, Mapping[str, Sequence[str]]]  # a predicate, and its subjects' values


class Question(NamedTuple):
    subject: str
    predicate: str
    texts: Sequence[str]
    values: list[Value]
    relation: Relation
    dossier: Dossier


def grouped(triples: Iterable[Triple]) -> Asked:
    asked: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for subject, predicate, value in triples:
        if not (subject.strip() and value.strip()):
            raise InputError(f"the triple {subject, predicate, value} lacks its subject or its value")
        asked[predicate, subject][value] = None
    return {key: list(texts) for key, texts in asked.items()}


def chunks(graph: Graph, asked: Asked) -> Iterator[Chunk]:
    """A few thousand subjects at a time, so that memory holds only their dossiers."""
    for predicate in dict.fromkeys(predicate for predicate, _ in asked):
        subjects = graph.in_search_order(subject for other, subject in asked if other == predicate)
        for start in range(0, len(subjects), CHUNK_SUBJECTS):
            yield (
                predicate,
                {subject: asked[predicate, subject] for subject in subjects[start : start + CHUNK_SUBJECTS]},
            )


class Researcher:
    """Turns chunks into questions, and remembers the relations and values that it has met."""

    def __init__(self, graph: Graph, references: Mapping[str, Sequence[str]], in_full: bool) -> None:
        self._graph, self._references, self._in_full = graph, references, in_full
        self.relation = cache(partial(relation, graph))
        self._values: dict[bool, dict[str, Value]] = {True: {}, False: {}}  # countries, and the others

    def questions(self, chunk: Chunk) -> list[Question]:
        predicate, asked = chunk
        entities = self._graph.resolve(asked)
        return self.about(self.dossiers(predicate, {name: entities.get(name) for name in asked}), chunk)

    def dossiers(self, predicate: str, subjects: Mapping[str, Entity | None]) -> dict[str, Dossier]:
        return gather(self._graph, subjects, self.relation(predicate), self._in_full)

    def about(self, dossiers: Mapping[str, Dossier], chunk: Chunk) -> list[Question]:
        """Adds the subjects' vector similarities to the values that are asked about."""
        predicate, asked = chunk
        meant, references = self.relation(predicate), self._references
        usual = references.get(meant.name, references.get(PROFESSION, ())) if self._graph.vectors else ()
        known = self._values[meant.is_nationality]
        if len(known) > _MOST_VALUES:
            known.clear()
        if new := {*usual, *(text for texts in asked.values() for text in texts)} - known.keys():
            known |= values(self._graph, new, meant.is_nationality)
        batch = [(dossiers[name].page, [known[text] for text in texts]) for name, texts in asked.items()]
        by_vectors = [
            skipgram.similarities(vectors, batch, [known[text] for text in usual]) for vectors in self._graph.vectors
        ]
        questions = []
        for (name, texts), (_, own), *found in zip(asked.items(), batch, *by_vectors, strict=True):
            dossier = dossiers[name]._replace(similarities=list(filter(None, found))) if any(found) else dossiers[name]
            questions.append(Question(name, predicate, texts, own, meant, dossier))
        return questions
