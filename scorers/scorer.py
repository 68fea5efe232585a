"""The scorers' facade."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from kbox_lite.batch import cluster
from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.graph import Graph
from kbox_lite.progress import SILENT
from kbox_lite.storage.manifest import Kind
from scorers.catsear import super_classifier
from scorers.default.decision import OBJECTIVES
from scorers.default.judge import Judge
from scorers.evidence.answers import Score, TopScore, Verdict
from scorers.evidence.questions import CHUNK_SUBJECTS, Chunk, Question, Researcher, Triple, chunks, grouped
from scorers.evidence.relations import PROFESSION
from scorers.model import Model, shipped

if TYPE_CHECKING:
    from scorers.top.search import Top, Wanted

METHODS = ("default", "catsear", *super_classifier.MODULES)
_NEEDS = {
    "graph-cross": (Kind.CONCEPTS, "run `kbox concepts GRAPH`, or install the Concept Graph"),
    "skipgram": (Kind.VECTORS, "run `kbox embed CORPUS`, or install a word2vec file"),
}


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
        if objective not in OBJECTIVES:
            raise InputError(f"'{objective}' is not an objective: choose {' or '.join(OBJECTIVES)}")
        if model and model.method != self._method:
            raise InputError(f"that model is for the method {model.method}, not {self._method}")
        for family, (kind, advice) in _NEEDS.items():
            if self._method.startswith(family) and not graph.of_kind(kind):
                raise NotFoundError(f"the method {self._method} needs {kind}, and none are in use: {advice}")
        self._model = model or (super_classifier.published() if self._method == "catsear" else shipped())
        self._researcher = Researcher(graph, self._model.references, in_full=self._method == "default")
        self._judge = Judge(graph, self._model, objective)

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
        asked = grouped(triples)
        for predicate in {predicate for predicate, _ in asked} if self._method == "default" and not scheduler else ():
            self._judge.reader(self._researcher.relation(predicate))  # learns it once, before any worker needs it
        scores: dict[Triple, Score] = {}
        total = sum(map(len, asked.values()))
        progress = self._graph.datasets[0].progress if len(asked) > CHUNK_SUBJECTS else SILENT
        with progress.tally(f"Scoring {total:,} triples") as report:
            for rows in cluster.run(partial(_prepared, self, explain), chunks(self._graph, asked), jobs, scheduler):
                scores.update(((row.subject, row.predicate, row.value), row) for row in rows)
                report(len(scores), total)
        return [scores[subject, predicate, value] for subject, predicate, value in triples]

    def score_subject(
        self, subject: str, predicate: str, values: Sequence[str], *, explain: bool = False
    ) -> list[Score]:
        """For a name that someone has typed: its clear favourite comes before an obscure bearer of that very name."""
        meant = subject
        with suppress(InputError):  # no favourite is clear
            stated, favourite = self._graph.resolve([subject]).get(subject), self._graph.favourite(subject)
            if stated and favourite and stated != favourite:
                meant = f"<{favourite.id}>"
        scores = self.score([(meant, predicate, value) for value in values], explain=explain)
        return [msgspec.structs.replace(score, subject=subject) for score in scores]

    def rank(self, subject: str, predicate: str, *, explain: bool = False) -> list[Score]:
        """Finds the subject's values, and scores them, best first. A name means its clear favourite."""
        researcher = Researcher(self._graph, {}, in_full=True)
        dossiers = researcher.dossiers(predicate, {subject: self._graph.favourite(subject)})
        if not dossiers[subject].found:
            raise NotFoundError(f"no source knows '{subject}': {self._graph.suggestion(subject)}")
        found = sorted(self._judge.reader(researcher.relation(predicate))(dossiers[subject]).suggestions.values())
        questions = self._researcher.about(dossiers, (predicate, {subject: found})) if found else []
        return sorted(self._answers(questions, explain), key=lambda score: (-score.score, -score.expected, score.value))

    def top(
        self,
        values: "Wanted | Sequence[Wanted]",
        predicate: str = PROFESSION,
        limit: int = 20,
        *,
        offset: int = 0,
        explain: bool = False,
        jobs: int = 1,
    ) -> list[TopScore]:
        """The entities that are most all of the values, by score and prominence.

        A value may name its own predicate, as `nationality=France` or as a pair in the list. The first call for a
        predicate scores every entity, on `jobs` processes, and keeps an index.
        """
        if self._method != "default":
            raise InputError(f"the top entities are found by the default method only, not {self._method}")
        return self._top.find([values] if isinstance(values, str) else values, predicate, limit, offset, explain, jobs)

    @cached_property
    def _top(self) -> "Top":
        from scorers.top.search import Top

        return Top(self._graph, self._model, partial(self.score, explain=True))

    def _scores(self, explain: bool, chunk: Chunk) -> list[Score]:
        return self._answers(self._researcher.questions(chunk), explain)

    def _answers(self, questions: list[Question], explain: bool) -> list[Score]:
        return [
            Score(
                question.subject,
                question.predicate,
                text,
                verdict.score,
                round(verdict.expected, 3),
                question.dossier.found,
                question.dossier.entity and question.dossier.entity.id,
                verdict.evidence if explain else [],
            )
            for question, verdicts in zip(questions, self._judged(questions, explain), strict=True)
            for text, verdict in zip(question.texts, verdicts, strict=True)
        ]

    def _judged(self, questions: list[Question], explain: bool) -> Iterator[list[Verdict]]:
        if self._method == "default":
            yield from self._judge.verdicts(questions, explain)
            return
        for *_, values, relation, dossier in questions:
            if self._method == "catsear":
                yield [super_classifier.judge(self._model, dossier, value, relation, explain) for value in values]
            else:
                yield [super_classifier.judge_by_module(self._method, dossier, value, relation) for value in values]


def _prepared(scorer: TripleScorer, explain: bool) -> Callable[[Chunk], list[Score]]:
    return partial(scorer._scores, explain)


def method_called(name: str) -> str:
    """Forgives `graph_cross` and `Skip-Gram`."""
    for method in METHODS:
        if "".join(filter(str.isalpha, name.lower())) == method.replace("-", ""):
            return method
    raise InputError(f"'{name}' is not a scoring method: choose one of {', '.join(METHODS)}")
