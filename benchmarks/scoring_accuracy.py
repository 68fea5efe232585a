"""The accuracy tables of docs/scoring.md.

    python benchmarks/scoring_accuracy.py FOLDER

FOLDER has the cup's `profession.train` and `nationality.train`. Every installed dataset is used.
"""

import sys
from pathlib import Path
from statistics import fmean

from kbox_lite import KBox
from scorers import read_labels
from scorers.catsear.super_classifier import MODULES
from scorers.evaluation import evaluate, evaluate_folds
from scorers.training import Trainer

SEEDS = range(5)


def default_figures(graph, foldings):
    """For each part: its size, ACC under `within-2`, and ASD and TAU under `closest`, for each folding."""
    parts = {}
    for folds in foldings:
        both = (evaluate_folds(graph, folds, "default", objective) for objective in ("within-2", "closest"))
        for wide, close in zip(*both, strict=True):
            parts.setdefault(f"{wide.part} ({wide.triples})", []).append((wide.acc, close.asd, close.tau))
    return parts


def print_mean(name, figures):
    print(f"| {name} |", " | ".join(f"{fmean(column):.3f}" for column in zip(*figures, strict=True)), "|", flush=True)


def main(folder: Path) -> None:
    box = KBox()
    labels = [label for name in ("profession", "nationality") for label in read_labels(folder / f"{name}.train", name)]
    graph = box.open()
    print("ACC for nationality and profession; then ACC, ASD and TAU over both")
    for method, cv in (*((module, False) for module in MODULES), ("catsear", False), ("catsear", True)):
        parts = {result.part: result for result in evaluate(graph, labels, method, cv=cv)}
        whole = parts["all"]
        figures = parts["nationality"].acc, parts["profession"].acc, whole.acc, whole.asd, whole.tau
        print_mean(method + ", refitted" * cv, [figures])

    trainer = Trainer(graph, labels, "default")
    foldings = [list(trainer.folds(seed)) for seed in SEEDS]
    print("\nThe default method: ACC, ASD and TAU")
    parts = default_figures(graph, foldings)
    for part, figures in parts.items():
        print_mean(part, figures)
    print("Each folding:", [[round(figure, 3) for figure in each] for each in next(iter(parts.values()))])

    print("\nThe same models, with fewer sources")
    names = [dataset.name for dataset in graph.datasets]
    choices = {f"{name} alone": [name] for name in names}
    choices |= {f"without {name}": [other for other in names if other != name] for name in names}
    for title, chosen in choices.items():
        print_mean(title, next(iter(default_figures(box.open(*chosen), foldings).values())))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
