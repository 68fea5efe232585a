"""Commands that find and show entities."""

from typing import Annotated

import typer

from kbox_lite.cli.options import Format, FormatOption, HomeOption, KbOption, open_graph
from kbox_lite.cli.output import chosen, say, write_json, write_records
from kbox_lite.graph import Statement
from kbox_lite.rdf.terms import compact


def lookup(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="A name or an alias.")],
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many entities to show.")] = 10,
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Find entities by name or alias, the most prominent first."""
    name = " ".join(text)
    with open_graph(home, kb) as graph:
        matches = graph.lookup(name, limit)
    if not matches:
        searched = ", ".join(dataset.name for dataset in graph.datasets)
        say(f"Nothing is called '{name}', or anything like it. Searched: {searched}; --kb chooses others.")
    elif not matches[0].exact:
        say(f"Nothing is called '{name}'. Near misses:")
    write_records(
        matches,
        format,
        ("entity", "label", "matched", "links", "source"),
        lambda match: (compact(match.iri), match.label, match.name, match.degree, match.source),
        lambda match: (match.iri, match.label, match.name, match.degree, match.source),
    )


def describe(
    entity: Annotated[list[str], typer.Argument(metavar="ENTITY", help="A name, an alias or an IRI.")],
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Show an entity's facts with their labels, and the types that follow from its own."""
    with open_graph(home, kb) as graph:
        description = graph.describe(" ".join(entity))
    if format is Format.JSON:
        write_json(description)
        return
    if chosen(format) is Format.TABLE:
        say(f"{description.label}: {', '.join(map(compact, description.iris))}")
    write_records(description.facts, format, ("predicate", "object", "label", "source"), _cells, _tsv_cells)


def _cells(fact: Statement) -> tuple[str, ...]:
    source = fact.source + " (entailed)" * fact.entailed
    if fact.datatype:
        return (
            compact(fact.predicate),
            fact.object + (f" @{fact.language}" if fact.language else ""),
            "",
            source,
        )
    return compact(fact.predicate), compact(fact.object), fact.object_label, source


def _tsv_cells(fact: Statement) -> tuple[str, ...]:
    status = "entailed" if fact.entailed else "stated"
    return fact.subject, fact.predicate, fact.object, fact.object_label, fact.source, status
