"""Fits the shipped model, scorers/model.json, with every installed dataset.

    python benchmarks/scoring_fit.py FOLDER [--learn-background]

FOLDER has the cup's `profession.train` and `nationality.train`.
"""

import math
import sys
from pathlib import Path

import msgspec
from held_out import trials

from kbox_lite import KBox
from kbox_lite.system import logistic
from scorers import Label, read_labels, training
from scorers.default import profiles
from scorers.evidence.questions import Researcher, chunks, grouped
from scorers.model import ANY, SHIPPED, Scale, shipped

# None of those that are measured, so that their figures show what a new predicate can expect.
TEACHERS = ("instrument", "party", "field", "sport", "language", "religion", "format", "product", "battle", "position")
LABEL_WEIGHT = 8  # against a hidden value's 1: the sample alone shows how much a true value matters
SAMPLE = Path(__file__).with_name("scoring_sample.tsv")


def cup_labels(folder: Path):
    return [label for name in ("profession", "nationality") for label in read_labels(folder / f"{name}.train", name)]


def sample_labels():
    rows = (line.split("\t") for line in SAMPLE.read_text("utf-8").splitlines()[1:])
    return [Label(subject, predicate, value, int(score)) for subject, predicate, value, score in rows]


def hidden_examples(graph):
    """Features, target and importance. A value that nothing is known of is true one time in four."""
    return [
        (row, 0, 3 / (len(trial.rows) - 1)) if at else (row, 1, 1)
        for predicate in TEACHERS
        for trial in trials(graph, predicate)
        for at, row in enumerate(trial.rows)
    ]


def sample_examples(graph, labels):
    truth = {label[:3]: label.score for label in labels}
    researcher, found = Researcher(graph, {}, in_full=True), []
    for chunk in chunks(graph, grouped(truth)):
        questions = researcher.questions(chunk)
        read = profiles.reader(graph, questions[0].relation, shipped().background)
        for question in questions:
            profile = read(question.dossier)
            for text in question.texts:
                score = truth[question.subject, question.predicate, text]
                found.append((profile.features(profile.term(text)), score / 7, LABEL_WEIGHT))
    return found


def any_scale(examples) -> Scale:
    """A logistic model, whose chance is the score's share of 7."""
    rows, targets, importance = zip(*examples, strict=True)
    weights = logistic.fit([row | {"bias": 1} for row in rows], targets, importance, penalty=5)
    bias = weights.pop("bias")
    steps = (round(math.log((score + 0.5) / (6.5 - score)) - bias, 3) for score in range(7))
    return Scale({name: round(weight, 3) for name, weight in weights.items()}, tuple(steps))


if __name__ == "__main__":
    with KBox().open() as graph:
        model = training.train(graph, cup_labels(Path(sys.argv[1])), learn_background="--learn-background" in sys.argv)
        scale = any_scale(hidden_examples(graph) + sample_examples(graph, sample_labels()))
        msgspec.structs.replace(model, scales=model.scales | {ANY: scale}).save(SHIPPED)
