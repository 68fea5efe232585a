"""Fitting one relation's scale to labels. The features and the penalty are chosen among the same labels' folds."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise, product
from typing import Any, NamedTuple

import msgspec
import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer

from kbox_lite.errors import InputError
from kbox_lite.system import logistic
from kbox_lite.system.logistic import Features
from kbox_lite.text.tokens import name_key
from scorers.default.features import describe, identity
from scorers.default.profiles import Reader
from scorers.default.profiles.base import COMPARED
from scorers.evidence.questions import Question
from scorers.folds import splits
from scorers.model import Scale

# A subject is seen in full, and for less in the situations that the labels do not cover.
_FEWER_SOURCES, _ASKED_ALONE, _FALSE_VALUE = 0.3, 0.1, 0.15
_ORDER = 4  # the weight of a value's comparisons with its rivals, where each of its seven thresholds has 1
_PENALTIES = (4, 10)
_UNPENALISED = 10  # a large feature is hardly penalised
_INHERITED = "the inherited scale"
_FEATURE_SETS: tuple[Callable[[str], bool], ...] = (
    lambda name: not name.startswith(identity("")) and not name.endswith(COMPARED),
    lambda name: not name.startswith(identity("")),
    lambda name: True,
)


class Example(NamedTuple):
    """Some of a subject's values."""

    rows: list[Features]
    scores: Sequence[int]
    weight: float
    subject: str


def examples(read: Reader, question: Question, scores: Sequence[int], others: Sequence[Question]) -> Iterator[Example]:
    subject, values, dossier = name_key(question.subject), question.values, question.dossier
    whole = read(dossier)
    yield Example(describe(whole, values), scores, 1, subject)
    for value, score in zip(values, scores, strict=True):
        yield Example(describe(whole, [value]), [score], _ASKED_ALONE, subject)
    for source in dossier.sources:
        rows = describe(read(dossier.only([source])), values)
        yield Example(rows, scores, _FEWER_SOURCES / len(dossier.sources), subject)
    # Labelled triples are all true, but users also ask about false ones.
    strangers = [value for other in random.Random(subject).choices(others, k=6) for value in other.values]
    false = [
        value for value in strangers if value not in values and not any(whole.findings(whole.term(value.names[0])))
    ]
    for value in false[:1] if whole.texts.definitions else ():
        yield Example(describe(whole, [value]), [0], _FALSE_VALUE, subject)


def fit(examples: Sequence[Example], inherited: Scale | None = None) -> Scale:
    """Seven logistic regressions, for `above 0` to `above 6`, and one for each pair's order, all with the same weights.

    An `inherited` scale, learned without these labels, is the starting point.
    """
    if len({score for example in examples for score in example.scores}) < 2:
        raise InputError("the labels all have the same score, so there is nothing to learn")
    rows = [row for example in examples for row in example.rows]
    if inherited:
        rows = [row | {_INHERITED: logistic.total(inherited.weights, row)} for row in rows]
    vectorizer = DictVectorizer()
    matrix, targets, importance, subjects = _stacked(examples, vectorizer.fit_transform(rows))
    names: list[str] = vectorizer.feature_names_

    def fitted(keeps: Callable[[str], bool], penalty: float, part: Any) -> Any:
        kept = sparse.diags_array([float(keeps(name)) for name in names] + [1.0] * 7)
        return logistic.fit_matrix(matrix[part] @ kept, targets[part], importance[part], penalty=penalty)

    def held_out_loss(choice: tuple[Callable[[str], bool], float]) -> float:
        totals = np.zeros(len(targets))
        for rest, test in splits(subjects, 3):
            totals[test] = matrix[test] @ fitted(*choice, rest)
        return float(importance @ (np.logaddexp(0, totals) - targets * totals))

    choices = list(product(_FEATURE_SETS, _PENALTIES))
    solution = fitted(*(min(choices, key=held_out_loss) if len(set(subjects)) > 2 else choices[0]), slice(None))
    weights = dict(zip(names, solution[:-7].tolist(), strict=True))
    share = weights.pop(_INHERITED, 0)
    for name, weight in inherited.weights.items() if inherited else ():
        weights[name] = weights.get(name, 0) + share * weight
    kept = {name: round(weight, 3) for name, weight in weights.items() if round(weight, 3)}
    thresholds = np.sort(solution[-7:] * _UNPENALISED).round(3).tolist()
    return msgspec.convert({"weights": kept, "thresholds": thresholds, "has_floors": not inherited}, Scale)


def _stacked(examples: Sequence[Example], rows: Any) -> tuple[Any, Any, Any, Any]:
    """A row for each value and threshold, then one for each pair; with their targets, importance and subjects."""
    owners = [example for example in examples for _ in example.rows]
    scores = np.array([score for example in examples for score in example.scores])
    starts = np.cumsum([0, *(len(example.rows) for example in examples)])
    pairs = [pair for span in pairwise(starts) for pair in combinations(range(*span), 2)]
    first, second = np.array(pairs, int).reshape(-1, 2).T
    levels = [sparse.kron(rows, np.ones((7, 1))), sparse.kron(np.ones((len(owners), 1)), -_UNPENALISED * np.eye(7))]
    orders = [rows[first] - rows[second], sparse.csr_matrix((len(pairs), 7))]
    weights, subjects = np.array([each.weight for each in owners]), np.array([each.subject for each in owners])
    rivals = np.array([len(each.rows) - 1 for each in owners])
    return (
        sparse.bmat([levels, orders], format="csr"),
        np.concatenate([(scores[:, None] > np.arange(7)).ravel(), (np.sign(scores[first] - scores[second]) + 1) / 2]),
        np.concatenate([weights.repeat(7), _ORDER * weights[first] / rivals[first]]),
        np.concatenate([subjects.repeat(7), subjects[first]]),
    )
