"""The scorers' facade."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import msgspec

from kbox_lite.batch import cluster
from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.graph import Graph
from kbox_lite.storage.manifest import Kind
from scorers.catsear import super_classifier
from scorers.default import ordinal
from scorers.default.profile import profile
from scorers.evidence.answers import Evidence, Verdict
from scorers.evidence.questions import Chunk, Question, Researcher, Triple, chunks, grouped
from scorers.model import Model, shipped
from scorers.suggestions import candidates

METHODS = ("default", "catsear", *super_classifier.MODULES)
_NEEDS = {
    "graph-cross": (Kind.CONCEPTS, "run `kbox concepts GRAPH`, or install the Concept Graph"),
    "skipgram": (Kind.VECTORS, "run `kbox embed CORPUS`, or install a word2vec file"),
}


class Score(msgspec.Struct, frozen=True):
    """`expected` is the score before rounding. Unless the subject was `found`, it is only a prior."""

    subject: str
    predicate: str
    value: str
    score: int
    expected: float
    found: bool
    entity: str | None
    evidence: list[Evidence]


class TripleScorer:
    def __init__(
        self,
        graph: Graph,
        method: str | None = None,
        *,
        objective: str = "closest",
        model: Model | str | Path | None = None,
    ) -> None:
        model = Model.load(model) if isinstance(model, str | Path) else model
        self._graph = graph
        self._method = method_called(method or (model.method if model else "default"))
        self._objective, self._given_model = objective, model
        if objective not in ordinal.OBJECTIVES:
            raise InputError(f"'{objective}' is not an objective: choose {' or '.join(ordinal.OBJECTIVES)}")
        if model and model.method != self._method:
            raise InputError(f"that model is for the method {model.method}, not {self._method}")
        for family, (kind, advice) in _NEEDS.items():
            if self._method.startswith(family) and not graph.of_kind(kind):
                raise NotFoundError(f"the method {self._method} needs {kind}, and none are in use: {advice}")
        self._model = model or (super_classifier.published() if self._method == "catsear" else shipped())
        self._researcher = Researcher(graph, self._model.references, with_text=self._method == "default")

    def __reduce__(self) -> tuple[object, ...]:
        """Another process makes its own, without our caches."""
        return partial(TripleScorer, objective=self._objective, model=self._given_model), (self._graph, self._method)

    def score(
        self, triples: Iterable[Triple], *, explain: bool = False, jobs: int = 1, scheduler: str | None = None
    ) -> list[Score]:
        """A score for each (subject, predicate, value), in the same order.

        One subject's values are weighed against each other, wherever they stand in the input.
        Large inputs can use `jobs` processes, or the Dask cluster at `scheduler`.
        """
        triples = list(triples)
        results = cluster.run(partial(_prepared, self, explain), chunks(self._graph, grouped(triples)), jobs, scheduler)
        scores = {(row.subject, row.predicate, row.value): row for rows in results for row in rows}
        return [scores[subject, predicate, value] for subject, predicate, value in triples]

    def rank(self, subject: str, predicate: str, *, explain: bool = False) -> list[Score]:
        """Finds the subject's values, and scores them, best first."""
        (question,) = Researcher(self._graph, {}, with_text=True).questions((predicate, {subject: []}))
        if not question.dossier.found:
            raise NotFoundError(f"no source knows '{subject}': {self._graph.suggestion(subject)}")
        found = candidates(self._graph, profile(question.dossier, question.relation, self._model.background))
        scores = self.score(((subject, predicate, value) for value in found), explain=explain)
        return sorted(scores, key=lambda score: (-score.score, -score.expected, score.value))

    def _scores(self, explain: bool, chunk: Chunk) -> list[Score]:
        questions = self._researcher.questions(chunk)
        return [
            Score(
                question.subject,
                question.predicate,
                text,
                verdict.score,
                round(verdict.expected, 3),
                question.dossier.found,
                question.dossier.entity and question.dossier.entity.iris[0],
                verdict.evidence if explain else [],
            )
            for question, verdicts in zip(questions, self._judged(questions, explain), strict=True)
            for text, verdict in zip(question.texts, verdicts, strict=True)
        ]

    def _judged(self, questions: list[Question], explain: bool) -> Iterator[list[Verdict]]:
        model = self._model
        if self._method == "default":
            yield from self._by_default(questions, explain)
            return
        for *_, values, relation, dossier in questions:
            if self._method == "catsear":
                yield [super_classifier.judge(model, dossier, value, relation, explain) for value in values]
            else:
                yield [super_classifier.judge_by_module(self._method, dossier, value, relation) for value in values]

    def _by_default(self, questions: list[Question], explain: bool) -> Iterator[list[Verdict]]:
        model = self._model
        totals = [
            total for asked in questions for total in ordinal.totals(model, asked.dossier, asked.values, asked.relation)
        ]
        chances = ordinal.above(model.thresholds, totals)
        decided = zip(ordinal.decide(chances, self._objective), chances.sum(axis=1).tolist(), strict=True)
        for *_, values, relation, dossier in questions:
            evidence = ordinal.explain(model, dossier, values, relation) if explain else [[] for _ in values]
            yield [Verdict(*next(decided), items) for items in evidence]


def _prepared(scorer: TripleScorer, explain: bool) -> Callable[[Chunk], list[Score]]:
    return partial(scorer._scores, explain)


def method_called(name: str) -> str:
    """Forgives `graph_cross` and `Skip-Gram`."""
    for method in METHODS:
        if "".join(filter(str.isalpha, name.lower())) == method.replace("-", ""):
            return method
    raise InputError(f"'{name}' is not a scoring method: choose one of {', '.join(METHODS)}")
