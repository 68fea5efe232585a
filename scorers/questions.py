"""Triples regrouped by subject, with the evidence that it takes to answer them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from scorers.dossier import Dossier, gather
from scorers.relations import Relation, relation
from scorers.wording import Value, values

_BATCH_SUBJECTS = 4000

Triple = tuple[str, str, str]
Asked = Mapping[tuple[str, str], Sequence[str]]  # each predicate and subject's values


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


def questions(
    graph: Graph, asked: Asked, references: Mapping[str, Sequence[str]], with_text: bool
) -> Iterator[list[Question]]:
    """In batches, so that memory holds only a few thousand dossiers at a time."""
    for predicate in dict.fromkeys(predicate for predicate, _ in asked):
        meant = relation(graph, predicate)
        subjects = [subject for other, subject in asked if other == predicate]
        usual = references.get(meant.name, references.get("profession", ())) if graph.vectors else ()
        known = values(graph, {*usual, *(text for subject in subjects for text in asked[predicate, subject])})
        for start in range(0, len(subjects), _BATCH_SUBJECTS):
            batch = {
                subject: [known[text] for text in asked[predicate, subject]]
                for subject in subjects[start : start + _BATCH_SUBJECTS]
            }
            dossiers = gather(graph, batch, meant, [known[text] for text in usual], with_text)
            yield [
                Question(subject, predicate, asked[predicate, subject], batch[subject], meant, dossiers[subject])
                for subject in batch
            ]
