"""How close a method comes to people's labels."""

from collections.abc import Iterable, Sequence

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from scorers.default.decision import OBJECTIVES
from scorers.evidence.answers import Score
from scorers.inputs import Label, refuse_conflicts
from scorers.metrics import measure
from scorers.model import Model
from scorers.scorer import TripleScorer, method_called

Fold = tuple[Model | None, Sequence[Label]]


class Result(msgspec.Struct, frozen=True):
    method: str
    objective: str | None
    part: str
    triples: int
    acc: float
    asd: float
    tau: float
    unmatched: int = 0  # labels whose subject was not found


def evaluate(
    graph: Graph,
    labels: Iterable[Label],
    method: str | None = None,
    *,
    objective: str | None = None,
    model: Model | None = None,
    cv: bool = False,
    seed: int = 0,
) -> list[Result]:
    """With `cv`, each tenth of the subjects is scored by a model that was fitted and tuned on the rest."""
    labels = [Label(*label) for label in labels]
    refuse_conflicts(labels)
    method = method_called(method or (model.method if model else "default"))
    if cv and model:
        raise InputError("--cv trains models of its own: leave out --model")
    if not labels:
        raise InputError("there are no labels to evaluate against")
    folds: Sequence[Fold] = [(model, labels)]
    if cv and method in ("default", "catsear"):
        from scorers.training import Trainer  # scikit-learn is slow to import

        folds = list(Trainer(graph, labels, method).folds(seed))
    objectives: Sequence[str | None] = [None] if method != "default" else [objective] if objective else [*OBJECTIVES]
    return [result for each in objectives for result in evaluate_folds(graph, folds, method, each)]


def evaluate_folds(graph: Graph, folds: Sequence[Fold], method: str, objective: str | None) -> list[Result]:
    """The whole first, then each predicate, then the subjects that were found and those that were not."""
    scored: list[tuple[Label, Score]] = []
    for model, labels in folds:
        scorer = TripleScorer(graph, method, objective=objective or "closest", model=model)
        scored += zip(labels, scorer.score(label[:3] for label in labels), strict=True)
    parts = {"all": scored}
    for predicate in dict.fromkeys(label.predicate for label, _ in scored):
        parts[predicate] = [pair for pair in scored if pair[0].predicate == predicate]
    for part, found in (("found", True), ("not found", False)):
        parts[part] = [pair for pair in scored if pair[1].found == found]
    return [
        Result(
            method,
            objective,
            part,
            *measure((label, score.score) for label, score in pairs),
            sum(not score.found for _, score in pairs),
        )
        for part, pairs in parts.items()
        if part == "all" or 0 < len(pairs) < len(scored)
    ]
