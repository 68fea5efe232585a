"""Triples regrouped by subject, with the evidence that it takes to answer them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from scorers.evidence.dossier import Dossier, gather
from scorers.evidence.relations import Relation, relation
from scorers.evidence.synonyms import Value, values

_CHUNK_SUBJECTS = 4000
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
        for start in range(0, len(subjects), _CHUNK_SUBJECTS):
            yield (
                predicate,
                {subject: asked[predicate, subject] for subject in subjects[start : start + _CHUNK_SUBJECTS]},
            )


class Researcher:
    """Turns chunks into questions, and remembers the relations and values that it has met."""

    def __init__(self, graph: Graph, references: Mapping[str, Sequence[str]], with_text: bool) -> None:
        self._graph, self._references, self._with_text = graph, references, with_text
        self._relation = cache(partial(relation, graph))
        self._values: dict[str, Value] = {}

    def questions(self, chunk: Chunk) -> list[Question]:
        predicate, asked = chunk
        meant = self._relation(predicate)
        usual = self._references.get(meant.name, self._references.get("profession", ())) if self._graph.vectors else ()
        if len(self._values) > _MOST_VALUES:
            self._values = {}
        known = self._values
        known |= values(self._graph, {*usual, *(text for texts in asked.values() for text in texts)} - known.keys())
        batch = {subject: [known[text] for text in texts] for subject, texts in asked.items()}
        dossiers = gather(self._graph, batch, meant, [known[text] for text in usual], self._with_text)
        return [Question(name, predicate, asked[name], batch[name], meant, dossiers[name]) for name in batch]
