"""Fitting models to labelled triples. Every fold keeps a subject's triples together."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import Fact
from kbox_lite.text.countries import COUNTRIES
from kbox_lite.text.tokens import name_key
from scorers.catsear import super_classifier
from scorers.default import background
from scorers.default.features import describe
from scorers.default.profile import Features, profile
from scorers.evidence.questions import Question, Researcher, chunks, grouped
from scorers.evidence.relations import Relation, relation
from scorers.evidence.scc import Path
from scorers.inputs import Label
from scorers.model import Model, shipped
from scorers.scorer import method_called

FOLDS = 10
FEWEST_SUBJECTS = 5
_INVERSE_PENALTIES = (0.03, 0.1, 0.3)
_RIDGE_PENALTY = 1e-8  # the paper's
# A labelled triple is seen in full, and for less in the situations that the labels do not cover.
_FEWER_SOURCES, _ASKED_ALONE, _FALSE_VALUE, _ANY_PREDICATE = 0.6, 0.15, 0.1, 0.15
_UNLABELLED = Relation("unlabelled", ("",), frozenset([""]))


class Example(NamedTuple):
    features: Features
    score: int
    weight: float
    subject: str


class Trainer:
    """Gathers the evidence once, and fits any part of the labels."""

    def __init__(self, graph: Graph, labels: Iterable[Label], method: str, learn_background: bool = False) -> None:
        self._labels = [Label(*label) for label in labels]
        self._method = method_called(method)
        if self._method not in ("default", "catsear"):
            raise InputError(f"the method {self._method} has nothing to learn: choose default or catsear")
        if bad := next((label for label in self._labels if label.score not in range(8)), None):
            raise InputError(f"{bad.subject} as {bad.value} has the score {bad.score}: scores are 0 to 7")
        if len({name_key(label.subject) for label in self._labels}) < FEWEST_SUBJECTS:
            raise InputError(f"training needs labels for {FEWEST_SUBJECTS} subjects or more")
        names = {
            predicate: relation(graph, predicate).name for predicate in {label.predicate for label in self._labels}
        }
        references = {
            name: sorted({label.value for label in self._labels if names[label.predicate] == name})
            for name in sorted(names.values())
        }
        self._blank = Model(
            method=self._method,
            about=f"Fitted to {len(self._labels)} labels, with {', '.join(d.name for d in graph.datasets)}",
            weights={},
            thresholds=[],
            references=references,
            background=_learned_background(graph) if learn_background else shipped().background,
        )
        truth = {label[:3]: label.score for label in self._labels}
        researcher = Researcher(graph, references, with_text=self._method == "default")
        asked = [question for chunk in chunks(graph, grouped(truth)) for question in researcher.questions(chunk)]
        self._examples = [
            example
            for question in asked
            for example in self._examples_of(
                question, [truth[question.subject, question.predicate, text] for text in question.texts], asked
            )
        ]

    def fit(self, without: frozenset[str] = frozenset()) -> Model:
        examples = [example for example in self._examples if example.subject not in without]
        weights, thresholds = (_fit_default if self._method == "default" else _fit_catsear)(examples)
        kept = {name: round(weight, 4) for name, weight in weights.items()}
        return msgspec.structs.replace(self._blank, weights=kept, thresholds=[round(each, 4) for each in thresholds])

    def folds(self, seed: int = 0) -> Iterator[tuple[Model, list[Label]]]:
        """Each part of the labels, with a model that was fitted and tuned without it."""
        subjects = [name_key(label.subject) for label in self._labels]
        for _, held_out in _splits(subjects, FOLDS, seed):
            yield self.fit(frozenset(subjects[at] for at in held_out)), [self._labels[at] for at in held_out]

    def _examples_of(self, question: Question, scores: list[int], others: Sequence[Question]) -> Iterator[Example]:
        subject, (*_, values, meant, dossier) = name_key(question.subject), question

        def examples(rows: Iterable[Features], weight: float) -> Iterator[Example]:
            return (Example(row, score, weight, subject) for row, score in zip(rows, scores, strict=True))

        if self._method == "catsear":
            yield from examples((super_classifier.features(dossier, value, meant) for value in values), 1)
            return
        whole = profile(dossier, meant, self._blank.background)
        yield from examples(describe(whole, values), 1)
        yield from examples((describe(whole, [value])[0] for value in values), _ASKED_ALONE)
        for source in dossier.sources:
            alone = profile(dossier.only([source]), meant, self._blank.background)
            yield from examples(describe(alone, values), _FEWER_SOURCES / len(dossier.sources))
        # Labelled triples are all true, but users also ask about false ones.
        chance = random.Random(subject)
        strangers = [
            value for other in chance.choices(others, k=6) if other.relation == meant for value in other.values
        ]
        false = [value for value in strangers if value not in values and not whole.mentions(value)][:1]
        for value in false if whole.definitions else ():
            yield Example(describe(whole, [value])[0], 0, _FALSE_VALUE * 2, subject)
            yield Example(describe(whole, [*values, value])[-1], 0, _FALSE_VALUE, subject)
        if meant.name == "profession":
            # Professions also stand in for predicates without labels, whose true values the graph states.
            stated = [Path((Fact("", "", "", ""),), value.names[0]) for value in values]
            for known in (dossier, dossier.only([])):
                other = profile(known._replace(paths=stated), _UNLABELLED, self._blank.background)
                yield from examples(describe(other, values), _ANY_PREDICATE)
                for value in false:
                    yield Example(describe(other, [*values, value])[-1], 0, _ANY_PREDICATE * 3, subject)


def train(graph: Graph, labels: Iterable[Label], method: str = "default", *, learn_background: bool = False) -> Model:
    return Trainer(graph, labels, method, learn_background).fit()


def _learned_background(graph: Graph) -> background.Background:
    return background.learn(
        graph.all_passages(), chain(*COUNTRIES.values(), *(country.demonyms for country in graph.countries))
    )


def _fit_default(examples: list[Example]) -> tuple[dict[str, float], list[float]]:
    """Seven logistic regressions, for `above 0` to `above 6`, that share their weights."""
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform([example.features for example in examples])
    scale = 10  # a large feature is hardly penalised, and thresholds should not be
    stacked = sparse.hstack(
        [sparse.kron(rows, np.ones((7, 1))), sparse.kron(np.ones((len(examples), 1)), -scale * np.eye(7))]
    ).tocsr()
    targets = (np.array([example.score for example in examples])[:, None] > np.arange(7)).ravel()
    weights = np.repeat([example.weight for example in examples], 7)
    subjects = np.repeat([example.subject for example in examples], 7)
    if len(set(targets)) < 2:
        raise InputError("the labels all have the same score, so there is nothing to learn")

    def fitted(inverse_penalty: float, part: Any) -> Any:
        regression = LogisticRegression(fit_intercept=False, solver="newton-cg", tol=1e-6)
        return regression.fit(stacked[part], targets[part], inverse_penalty * weights[part])

    def held_out_loss(inverse_penalty: float) -> float:
        return sum(
            weights[test]
            @ np.logaddexp(0, (1 - 2 * targets[test]) * fitted(inverse_penalty, rest).decision_function(stacked[test]))
            for rest, test in _splits(subjects, 3)
            if len(set(targets[rest])) == 2
        )

    coefficients = fitted(min(_INVERSE_PENALTIES, key=held_out_loss), slice(None)).coef_[0].tolist()
    return dict(zip(vectorizer.feature_names_, coefficients, strict=False)), sorted(
        scale * c for c in coefficients[-7:]
    )


def _fit_catsear(examples: list[Example]) -> tuple[dict[str, float], list[float]]:
    """Ridge regression, and the threshold at which its cross-validated answers are most often within 2."""
    names = list(super_classifier.MODULES)
    rows = np.array([[example.features[name] for name in names] for example in examples], float)
    scores = np.array([example.score for example in examples])
    predicted = np.zeros(len(examples))
    ridge = Ridge(_RIDGE_PENALTY, solver="svd")
    for rest, test in _splits([example.subject for example in examples], FOLDS):
        predicted[test] = ridge.fit(rows[rest], scores[rest]).predict(rows[test])

    def merit(threshold: float) -> tuple[float, float]:
        answers = np.where(predicted >= threshold, super_classifier.HIGH, super_classifier.LOW)
        return np.mean(np.abs(answers - scores) <= 2), -abs(threshold - 3.5)

    ridge.fit(rows, scores)
    weights = dict(zip(names, ridge.coef_.tolist(), strict=True)) | {super_classifier.BIAS: float(ridge.intercept_)}
    return weights, [max((tenth / 10 for tenth in range(71)), key=merit)]


def _splits(subjects: Any, folds: int, seed: int = 0) -> Any:
    return GroupKFold(min(folds, len(set(subjects))), shuffle=True, random_state=seed).split(subjects, groups=subjects)
