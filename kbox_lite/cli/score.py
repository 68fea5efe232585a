"""`kbox score`."""

from typing import Annotated

import typer

from kbox_lite.cli.options import FormatOption, HomeOption, KbOption, open_graph
from kbox_lite.cli.output import say, write_records


def score(
    subject: Annotated[
        str,
        typer.Argument(metavar="FILE|SUBJECT", help="A subject, or a file of subjects and values (- for stdin)."),
    ],
    predicate: Annotated[str, typer.Option(help="profession, nationality, another predicate's name, or an IRI.")],
    values: Annotated[list[str] | None, typer.Argument(metavar="[VALUE]...", help="The subject's values.")] = None,
    method: Annotated[str, typer.Option(help="The scoring method.")] = "starpath",
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Score type-like facts from 0 to 7: how much is Einstein a physicist?"""
    from scorers import TripleScorer
    from scorers.inputs import read_pairs

    pairs = [(subject, value) for value in values] if values else list(read_pairs(subject))
    with open_graph(home, kb) as graph:
        scores = TripleScorer(graph, method).score((name, predicate, value) for name, value in pairs)
    write_records(
        scores,
        format,
        ("subject", predicate, "score", "evidence"),
        lambda row: (
            row.subject,
            row.value,
            row.score,
            "; ".join(row.evidence) if row.entity else "subject not found",
        ),
        lambda row: (row.subject, row.value, row.score),
    )
    if unknown := list(dict.fromkeys(row.subject for row in scores if not row.entity)):
        others = f" and {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
        say(f"Not found, so scored without evidence: {unknown[0]}{others}.")
