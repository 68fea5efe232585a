"""`kbox top`."""

from typing import Annotated

import typer

from kbox_lite.cli.options import Format, FormatOption, HomeOption, JobsOption, KbOption, open_graph
from kbox_lite.cli.output import say, write_records
from kbox_lite.cli.score import ExplainOption, ModelOption, load_model, output_format, write_explained


def top(
    values: Annotated[
        list[str],
        typer.Argument(metavar="VALUE...", help="What they must all be. PREDICATE=VALUE names another predicate."),
    ],
    predicate: Annotated[
        str, typer.Option(help="profession, nationality, type, another predicate's name, or an IRI.")
    ] = "profession",
    limit: Annotated[int, typer.Option(min=1, help="How many entities.")] = 20,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    model: ModelOption = None,
    explain: ExplainOption = False,
    jobs: JobsOption = None,
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """List the entities that are most a value: the top physicists, or American actors."""
    from kbox_lite.system.machine import cores
    from scorers import TripleScorer

    format = output_format(format, explain)
    with open_graph(home, kb) as graph:
        scorer = TripleScorer(graph, model=load_model(model, home))
        rows = scorer.top(values, predicate, limit, offset=offset, explain=explain, jobs=jobs or cores())
    if explain and format is Format.TABLE:
        write_explained(rows)
    else:
        write_records(
            rows,
            format,
            ("entity", "value", "score", "prominence"),
            lambda row: (row.subject, row.value, row.score, row.prominence),
            lambda row: (row.subject, row.value, row.score),
        )
    if not rows:
        say("The list ends before that offset." if offset else "No entity has all of those values.")
