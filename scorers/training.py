"""Fitting models to labelled triples. Every fold keeps a subject's triples together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from kbox_lite.text.tokens import name_key
from scorers.catsear import fitting as catsear_fitting
from scorers.catsear import super_classifier
from scorers.default import fitting, profiles
from scorers.distant import people
from scorers.distant.background import Background
from scorers.evidence.questions import Question, Researcher, chunks, grouped
from scorers.evidence.relations import BUILT_IN, Relation, relation
from scorers.folds import FOLDS, splits
from scorers.inputs import Label
from scorers.model import ANY, Model, Scale, shipped
from scorers.scorer import method_called

FEWEST_SUBJECTS = 5


class Trainer:
    """Gathers the evidence once, and fits any part of the labels."""

    def __init__(
        self, graph: Graph, labels: Iterable[Label], method: str, background: Background | None = None
    ) -> None:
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
            references=references,
            background=background or shipped().background,
        )
        self._truth = {label[:3]: label.score for label in self._labels}
        researcher = Researcher(graph, references, in_full=self._method == "default")
        self._asked = [each for chunk in chunks(graph, grouped(self._truth)) for each in researcher.questions(chunk)]
        self._examples = self._default_examples(graph) if self._method == "default" else {}

    def fit(self, without: frozenset[str] = frozenset()) -> Model:
        if self._method == "catsear":
            weights, threshold = catsear_fitting.fit(list(self._catsear_examples(without)))
            return msgspec.structs.replace(self._blank, weights=weights, thresholds=[threshold])
        scales: dict[str, Scale] = {}
        for names, examples in self._examples.items():
            # With nothing to learn from, a fold must not fall back on the shipped scale, which may have seen it.
            if not (kept := [example for example in examples if example.subject not in without]):
                raise InputError(f"cross-validation needs labels of {names[0]} for more subjects")
            scales |= dict.fromkeys(names, fitting.fit(kept, None if names[0] in BUILT_IN else shipped().scales[ANY]))
        return msgspec.structs.replace(self._blank, scales=scales)

    def folds(self, seed: int = 0) -> Iterator[tuple[Model, list[Label]]]:
        """Each part of the labels, with a model whose features, penalty and weights were all chosen without it."""
        subjects = [name_key(label.subject) for label in self._labels]
        for _, held_out in splits(subjects, FOLDS, seed):
            yield self.fit(frozenset(subjects[at] for at in held_out)), [self._labels[at] for at in held_out]

    def _scores(self, question: Question) -> list[int]:
        return [self._truth[question.subject, question.predicate, text] for text in question.texts]

    def _default_examples(self, graph: Graph) -> dict[tuple[str, ...], list[fitting.Example]]:
        """By the relations that share a scale, as professions and nationalities do."""
        by_relation: dict[Relation, list[Question]] = defaultdict(list)
        for question in self._asked:
            by_relation[question.relation].append(question)
        built_in = tuple(sorted(meant.name for meant in by_relation if meant.is_built_in))
        found: dict[tuple[str, ...], list[fitting.Example]] = defaultdict(list)
        for meant, questions in by_relation.items():
            read = profiles.reader(graph, meant, self._blank.background)
            for question in questions:
                own = fitting.examples(read, question, self._scores(question), questions)
                found[built_in if meant.is_built_in else (meant.name,)] += own
        return found

    def _catsear_examples(self, without: frozenset[str]) -> Iterator[catsear_fitting.Example]:
        for question in self._asked:
            if (subject := name_key(question.subject)) not in without:
                for value, score in zip(question.values, self._scores(question), strict=True):
                    features = super_classifier.features(question.dossier, value, question.relation)
                    yield catsear_fitting.Example(features, score, subject)


def train(graph: Graph, labels: Iterable[Label], method: str = "default", *, learn_background: bool = False) -> Model:
    return Trainer(graph, labels, method, learned_background(graph) if learn_background else None).fit()


def learned_background(graph: Graph) -> Background:
    return people.learn(graph.all_passages(), (each for country in graph.countries for each in country.demonyms))
