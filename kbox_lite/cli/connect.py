"""`kbox connect`."""

from typing import Annotated

import typer

from kbox_lite.cli.options import FormatOption, HomeOption, KbOption, open_graph
from kbox_lite.cli.output import say, write_records

EntityArgument = Annotated[str, typer.Argument(metavar="ENTITY", help="A name or an IRI.")]


def connect(
    first: EntityArgument,
    second: EntityArgument,
    top: Annotated[int, typer.Option(min=1, max=100, help="At most this many paths.")] = 5,
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Tell how two entities are related: the most telling paths between them, as sentences."""
    from ranker import Ranker

    with open_graph(home, kb) as graph:
        paths = Ranker(graph).connect(first, second, top)
    if not paths:
        say(f"No path of up to three facts joins '{first}' and '{second}'.")
    write_records(
        paths, format, ("score", "path", "sources"), lambda path: (path.score, path.sentence, ", ".join(path.sources))
    )
