"""The scorers' facade."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from kbox_lite.terms import as_iri, title
from scorers import scc, starpath
from scorers.relations import relation

METHODS = ("starpath",)
_BATCH = 20_000

Triple = tuple[str, str, str]


class Score(msgspec.Struct, frozen=True):
    """`entity` is the IRI that the subject was taken for; without one, the score rests on no evidence."""

    subject: str
    predicate: str
    value: str
    score: int
    entity: str | None
    evidence: list[str]


class TripleScorer:
    def __init__(self, graph: Graph, method: str = "starpath") -> None:
        if method not in METHODS:
            raise InputError(f"'{method}' is not a scoring method: choose {', '.join(METHODS)}")
        self._graph = graph

    def score(self, triples: Iterable[Triple]) -> list[Score]:
        """A score for each (subject, predicate, value), in the same order."""
        return list(self.stream(triples))

    def stream(self, triples: Iterable[Triple]) -> Iterator[Score]:
        triples = iter(triples)
        while batch := list(islice(triples, _BATCH)):
            by_predicate = defaultdict(list)
            for triple in batch:
                by_predicate[triple[1]].append(triple)
            scored = {name: self._scored(name, group) for name, group in by_predicate.items()}
            yield from (next(scored[predicate]) for _, predicate, _ in batch)

    def _scored(self, predicate: str, triples: Sequence[Triple]) -> Iterator[Score]:
        subjects = self._graph.resolve({subject for subject, _, _ in triples})
        paths = scc.paths(self._graph, set(subjects.values()), relation(self._graph, predicate))
        spellings = self._spellings({value for _, _, value in triples})
        for subject, _, value in triples:
            entity = subjects.get(subject)
            matches = (starpath.match(paths[entity] if entity else (), name) for name in spellings[value])
            path_score, winners = max(matches, key=lambda found: found[0])
            evidence = [path.label for path in winners]
            yield Score(subject, predicate, value, starpath.level(path_score), entity and entity.iris[0], evidence)

    def _spellings(self, values: set[str]) -> dict[str, list[str]]:
        """Each value as given and as the graph labels it: `USA` is also `United States`."""
        known = self._graph.resolve(values)
        given = {value: title(iri) if (iri := as_iri(value)) else value for value in values}
        return {value: [given[value], *([known[value].label] if value in known else [])] for value in values}
