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
from scorers import read_labels, training
from scorers.model import ANY, SHIPPED, Scale

# None of those that are measured, so that their figures show what a new predicate can expect.
TEACHERS = ("instrument", "party", "field", "sport", "language", "religion", "format", "product", "battle", "position")
STATED = 3.0  # lifts a value that nothing else supports to about 5
SOFTENED = 0.8  # the odds of being true spread over the scores a little wider than in proportion


def cup_labels(folder: Path):
    return [label for name in ("profession", "nationality") for label in read_labels(folder / f"{name}.train", name)]


def any_scale(graph) -> Scale:
    """The odds that a value is true, from even odds. A score is about seven times the chance."""
    rows, targets, importance = [], [], []
    for predicate in TEACHERS:
        for trial in trials(graph, predicate):
            rows += [row | {"bias": 1} for row in trial.rows]
            targets += [1] + [0] * (len(trial.rows) - 1)
            importance += [1] + [2 / max(len(trial.rows) - 1, 1)] * (len(trial.rows) - 1)
    weights = logistic.fit(rows, targets, importance, penalty=3)
    bias = weights.pop("bias")
    steps = [math.log((score + 0.5) / (6.5 - score)) for score in range(7)]
    weights = {name: round(SOFTENED * weight, 3) for name, weight in weights.items()} | {"stated": STATED}
    return Scale(weights, tuple(round(step - SOFTENED * bias, 3) for step in steps))


if __name__ == "__main__":
    with KBox().open() as graph:
        model = training.train(graph, cup_labels(Path(sys.argv[1])), learn_background="--learn-background" in sys.argv)
        msgspec.structs.replace(model, scales=model.scales | {ANY: any_scale(graph)}).save(SHIPPED)
