"""`kbox train`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kbox_lite.cli.options import (
    ColumnsOption,
    ForceOption,
    HomeOption,
    KbOption,
    ReportFormat,
    ReportOption,
    open_graph,
)
from kbox_lite.cli.output import say, write_json
from kbox_lite.cli.score import model_path
from kbox_lite.errors import InputError

if TYPE_CHECKING:
    from scorers import Label

LabelsArgument = Annotated[
    list[str], typer.Argument(metavar="PREDICATE=FILE...", help="Rows of subject, value and a score from 0 to 7.")
]


def train(
    files: LabelsArgument,
    name: Annotated[str, typer.Option(metavar="NAME|FILE", help="A name for --model, or a path ending in .json.")],
    columns: ColumnsOption = None,
    method: Annotated[str, typer.Option(help="default or catsear.")] = "default",
    background: Annotated[
        bool, typer.Option("--learn-background", help="Also learn what is usual for each profession from the texts.")
    ] = False,
    force: ForceOption = False,
    kb: KbOption = None,
    format: ReportOption = ReportFormat.TEXT,
    home: HomeOption = None,
) -> None:
    """Fit a scoring model to labelled triples."""
    path, labels = model_path(name, home), labels_in(files, columns)
    if path.exists() and not force:
        raise InputError(f"the model {name} exists: add --force to replace it, or choose another --name")
    from scorers import training

    with open_graph(home, kb) as graph:
        model = training.train(graph, labels, method, learn_background=background)
    model.save(path)
    say(f"Trained on {len(labels):,} triples. Use it with `kbox score --model {name}`.")
    if format is ReportFormat.JSON:
        write_json({"name": name, "path": str(path), "method": model.method, "triples": len(labels)})


def labels_in(files: list[str], columns: str | None) -> "list[Label]":
    from scorers.inputs import read_labels, refuse_conflicts

    labels = []
    for given in files:
        predicate, _, path = given.partition("=")
        if not (predicate and path):
            raise InputError(f"'{given}' does not say its predicate: write it as in profession={given}")
        labels += read_labels(path, predicate, columns)
    refuse_conflicts(labels)
    return labels
