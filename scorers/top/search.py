"""Ordering the entities that have some values."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import as_iri
from kbox_lite.storage.manifest import Kind
from scorers.default.judge import Judge
from scorers.evidence.answers import Score, TopScore
from scorers.evidence.dossier import Dossier
from scorers.evidence.questions import Researcher, Triple
from scorers.evidence.relations import NATIONALITY, PROFESSION, TYPE, Relation
from scorers.model import Model
from scorers.top.indexing import postings_of
from scorers.top.postings import Postings

Wanted = str | tuple[str, str]  # a value, `predicate=value`, or a predicate and a value

MOST_VALUES = 20
_STRICTNESS = 2  # the power of the score's share of 7: at 5 of 7, an entity needs twice the prominence
_LEAST_PROMINENCE = 0.02  # so that the scores still order a graph without links


class Condition(NamedTuple):
    predicate: str
    name: str
    postings: Postings
    rows: NDArray[Any]


class Top:
    def __init__(self, graph: Graph, model: Model, explained: Callable[[Iterable[Triple]], list[Score]]) -> None:
        if not graph.of_kind(Kind.RDF):
            raise NotFoundError("the top entities are a graph's, and none is in use: install one, or name it in --kb")
        self._graph, self._model, self._explained = graph, model, explained
        self._relation = Researcher(graph, {}, in_full=False).relation
        self._reader = Judge(graph, model, "closest").reader
        self._indexes: dict[Relation, Postings] = {}

    def find(
        self, wanted: Sequence[Wanted], predicate: str, limit: int, offset: int, explain: bool, jobs: int
    ) -> list[TopScore]:
        if not 0 < len(wanted) <= MOST_VALUES:
            raise InputError(f"give 1 to {MOST_VALUES} values, not {len(wanted)}")
        if limit < 1 or offset < 0:
            raise InputError("the limit must be 1 or more, and the offset 0 or more")
        pairs = [_with_predicate(each, predicate) for each in wanted]
        found = (condition for pair in pairs for condition in self._conditions(*pair, jobs))
        conditions = list({(self._relation(each.predicate), each.name): each for each in found}.values())
        rows = _shared([condition.rows for condition in conditions])
        shares = np.array([each["expected"] for each in rows], np.float32) / 7
        prominence = rows[0]["prominence"].astype(np.float32)
        merits = shares.prod(axis=0) ** _STRICTNESS * np.maximum(prominence, _LEAST_PROMINENCE)
        best = _best(merits, offset + limit)[offset:]
        entities = conditions[0].postings.entities(rows[0]["entity"][best].tolist())
        predicates = " + ".join(dict.fromkeys(condition.predicate for condition in conditions))
        asked = [[(iri, each.predicate, each.name) for iri, _ in entities] for each in conditions] if explain else []
        explained = list(map(self._explained, asked))
        return [
            TopScore(
                label,
                predicates,
                " + ".join(condition.name for condition in conditions),
                min(int(each["score"][row]) for each in rows),
                round(7 * float(shares[:, row].min()), 2),
                True,
                iri,
                [item for scores in explained for item in scores[place].evidence],
                round(float(prominence[row]), 3),
                round(float(merits[row]), 4),
            )
            for place, (row, (iri, label)) in enumerate(zip(best, entities, strict=True))
        ]

    def _conditions(self, predicate: str, text: str, jobs: int) -> list[Condition]:
        """`American actors` are two, unless a value is called so."""
        relation = self._relation(predicate)
        if relation not in self._indexes:
            self._indexes[relation] = postings_of(self._graph, self._model, predicate, relation, jobs)
        postings = self._indexes[relation]
        name = self._graph.labels([iri])[iri] if (iri := as_iri(text)) else text
        term = self._reader(relation)(Dossier("", None)).term(name)
        words = name.split()
        if relation.name == PROFESSION or (relation.name == TYPE and term not in postings.values):
            for length in () if term in postings.values else (3, 2, 1):
                if words[length:] and (country := self._graph.countries.called(" ".join(words[:length]))):
                    rest = self._conditions(predicate, " ".join(words[length:]), jobs)
                    return [*rest, *self._conditions(NATIONALITY, country.label, jobs)]
        if term not in postings.values:
            names = {span.name.lower(): span.name for span in postings.values.values()}
            near = " or ".join(f"'{names[each]}'" for each in difflib.get_close_matches(name.lower(), names))
            advice = f"did you mean {near}?" if near else "check the value and --predicate"
            raise NotFoundError(f"no entity has the {relation.name} '{text}': {advice}")
        return [Condition(predicate, postings.values[term].name, postings, postings.of(term))]


def _with_predicate(wanted: Wanted, usual: str) -> tuple[str, str]:
    if isinstance(wanted, str):
        predicate, is_named, value = wanted.partition("=")
        wanted = (predicate, value) if is_named and "?" not in predicate else (usual, wanted)
    if not wanted[1].strip():
        raise InputError("a value is empty: name one, such as Physicist")
    return wanted[0].strip(), wanted[1].strip()


def _shared(lists: list[NDArray[Any]]) -> list[NDArray[Any]]:
    """Of each, the rows of the entities that all have."""
    if len(lists) == 1:
        return lists
    all_keys = [np.ascontiguousarray(rows["key"]) for rows in lists]
    keys, *others = sorted(all_keys, key=len)
    for other in others:
        keys = keys[other[np.minimum(other.searchsorted(keys), len(other) - 1)] == keys]
    return [rows[own.searchsorted(keys)] for rows, own in zip(lists, all_keys, strict=True)]


def _best(merits: NDArray[Any], count: int) -> list[int]:
    """Equals stay in the order of their keys, so that pages never overlap."""
    least = np.partition(merits, -count)[-count] if count < len(merits) else 0
    contenders = np.flatnonzero(merits >= least)
    return [int(row) for row in contenders[np.argsort(-merits[contenders], kind="stable")][:count]]
