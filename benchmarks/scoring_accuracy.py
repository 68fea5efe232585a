"""The accuracy tables of docs/scoring.md.

    python benchmarks/scoring_accuracy.py FOLDER [papers] [cup] [any] [read]

FOLDER has the cup's `profession.train` and `nationality.train`. Every installed dataset is used.
"""

import sys
from pathlib import Path
from statistics import fmean

import msgspec
import scoring_fit
from held_out import trials

from kbox_lite import KBox
from kbox_lite.system.logistic import total
from scorers import TripleScorer
from scorers.catsear.super_classifier import MODULES
from scorers.evaluation import evaluate, evaluate_folds
from scorers.model import ANY, shipped
from scorers.training import Trainer

SEEDS = range(5)
OTHERS = ("genre", "industry", "type")
SUBJECTS = Path(__file__).with_name("scoring_subjects.txt")
PROFESSIONS = "Physicist Actor Politician Painter Composer Philosopher Poet Singer Footballer Mathematician"


def print_mean(name, figures):
    print(f"| {name} |", " | ".join(f"{fmean(column):.3f}" for column in zip(*figures, strict=True)), "|", flush=True)


def papers(graph, labels):
    print("ACC for nationality and profession; then ACC, ASD and TAU over both")
    for method, cv in (*((module, False) for module in MODULES), ("catsear", False), ("catsear", True)):
        parts = {result.part: result for result in evaluate(graph, labels, method, cv=cv)}
        whole = parts["all"]
        figures = parts["nationality"].acc, parts["profession"].acc, whole.acc, whole.asd, whole.tau
        print_mean(method + ", refitted" * cv, [figures])


def default_figures(graph, foldings):
    """For each part and folding: ACC under `within-2`, then ACC, ASD and TAU under `closest`."""
    parts = {}
    for folds in foldings:
        both = (evaluate_folds(graph, folds, "default", objective) for objective in ("within-2", "closest"))
        for wide, close in zip(*both, strict=True):
            parts.setdefault(f"{wide.part} ({wide.triples})", []).append((wide.acc, close.acc, close.asd, close.tau))
    return parts


def cup(graph, labels):
    trainer = Trainer(graph, labels, "default")
    foldings = [list(trainer.folds(seed)) for seed in SEEDS]
    print("The default method: ACC under `within-2`; ACC, ASD and TAU under `closest`")
    parts = default_figures(graph, foldings)
    for part, figures in parts.items():
        print_mean(part, figures)
    print("Each folding:", [[round(figure, 3) for figure in each] for each in next(iter(parts.values()))])
    for names in (["dbpedia"], ["dbpedia", "yago"]):
        print_mean(" and ".join(names), next(iter(default_figures(KBox().open(*names), foldings[:1]).values())))


def any_predicate(graph, _):
    """Each predicate is measured with a scale that has seen neither its hidden values nor its labels."""
    hidden, sample = scoring_fit.hidden_examples(graph), scoring_fit.sample_labels()
    print("The hidden value first of ten, for all subjects and for those with a text; ACC, ASD and TAU on the sample")
    for predicate in OTHERS:
        others = scoring_fit.sample_examples(graph, [label for label in sample if label.predicate != predicate])
        scale, firsts = scoring_fit.any_scale(hidden + others), []
        for trial in trials(graph, predicate):
            totals = [total(scale.weights, row) for row in trial.rows]
            firsts.append(((totals[0] == max(totals)) / totals.count(max(totals)), trial.has_text))
        with_text = [first for first, has_text in firsts if has_text]
        model = msgspec.structs.replace(shipped(), scales={ANY: scale, predicate: scale})
        own = [label for label in sample if label.predicate == predicate]
        whole, *_ = evaluate(graph, own, objective="closest", model=model)
        figures = (
            fmean(first for first, _ in firsts),
            fmean(with_text or [float("nan")]),
            whole.acc,
            whole.asd,
            whole.tau,
        )
        print_mean(f"{predicate} ({len(firsts)}, {len(with_text)}, {len(own)})", [figures])


def read(graph, _):
    """For a reader to judge: the suggestions that score 3 or more, and the top twenty of ten professions."""
    scorer = TripleScorer(graph)
    for line in SUBJECTS.read_text("utf-8").splitlines():
        predicates, _, names = line.partition(": ")
        for subject in names.split("; "):
            for predicate in predicates.split():
                values = [f"{row.value} {row.score}" for row in scorer.rank(subject, predicate) if row.score >= 3]
                print(f"{subject}, {predicate}: {', '.join(values)}")
    for profession in PROFESSIONS.split():
        print(f"{profession}: {', '.join(row.subject for row in scorer.top(profession))}")


if __name__ == "__main__":
    parts = {"papers": papers, "cup": cup, "any": any_predicate, "read": read}
    with KBox().open() as graph:
        for part in sys.argv[2:] or parts:
            parts[part](graph, scoring_fit.cup_labels(Path(sys.argv[1])))
