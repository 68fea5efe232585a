"""`kbox search`."""

from typing import Annotated

import typer

from kbox_lite.cli.options import FormatOption, HomeOption, KbOption, open_graph
from kbox_lite.cli.output import say, write_records
from kbox_lite.rdf.terms import compact


def search(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="Words that describe what you are after.")],
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many entities to show.")] = 10,
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Find entities by the words of their names, abstracts and corpus pages."""
    with open_graph(home, kb) as graph:
        hits = graph.search(" ".join(text), limit)
    if not hits:
        searched = ", ".join(dataset.name for dataset in graph.datasets)
        say(f"No text has any of these words. Searched: {searched}; `kbox lookup` forgives a misspelled name.")
    write_records(
        hits,
        format,
        ("entity", "label", "snippet", "source"),
        lambda hit: (hit.iri and compact(hit.iri), hit.label, hit.snippet, hit.source),
        lambda hit: (hit.iri, hit.label, hit.snippet, hit.score, hit.source),
    )
