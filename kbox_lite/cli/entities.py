"""Commands that find and show entities."""

from typing import Annotated

import typer

from kbox_lite.cli.options import Format, FormatOption, HomeOption, KbOption, open_graph
from kbox_lite.cli.output import chosen, say, write_json, write_records
from kbox_lite.graph import Statement
from kbox_lite.rdf.terms import compact, term_words
from kbox_lite.text.tokens import name_key

_WORTH_NAMING = 0.1  # a namesake's share of the name


def lookup(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="A name, a part of one, a code or an IRI.")],
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many entities to show.")] = 10,
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Find entities by name, also half typed or misspelled, the likeliest first."""
    name = " ".join(text)
    with open_graph(home, kb) as graph:
        matches = graph.lookup(name, limit)
    if not matches:
        searched = ", ".join(dataset.name for dataset in graph.datasets)
        say(f"Nothing is called '{name}', or anything like it. Searched: {searched}; --kb chooses others.")
    elif not any(match.exact for match in matches):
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
        description = graph.describe(name := " ".join(entity))
        others = [each.entity for each in graph.meanings(name)[1:4] if each.share >= _WORTH_NAMING]
    if others:
        listed = ", ".join(f"{other.label} ({compact(other.id)})" for other in others)
        say(f"Taking '{name}' for {description.label}. It could also be {listed}.")
    if format is Format.JSON:
        write_json(description)
        return
    if chosen(format) is Format.TABLE:
        say(f"{description.label}: {', '.join(map(compact, description.iris))}")
    write_records(description.facts, format, ("predicate", "object", "label", "source"), _cells, _tsv_cells)


def _cells(fact: Statement) -> tuple[str, ...]:
    source = fact.source + " (entailed)" * fact.entailed
    if fact.datatype:
        value = " ".join(filter(None, (fact.object, fact.unit, fact.language and f"@{fact.language}")))
        return _predicate(fact), value, _circumstances(fact), source
    return _predicate(fact), compact(fact.object), f"{fact.object_label} {_circumstances(fact)}".strip(), source


def _predicate(fact: Statement) -> str:
    """With its label, unless the IRI says the same."""
    is_telling = name_key(term_words(fact.predicate)) == name_key(fact.predicate_label)
    return compact(fact.predicate) + ("" if is_telling else f" ({fact.predicate_label})")


def _circumstances(fact: Statement) -> str:
    details = [f"{each.predicate_label}: {each.object_label} {each.unit}".strip() for each in fact.details]
    return f"({'; '.join(details + fact.dates)})" if details or fact.dates else ""


def _tsv_cells(fact: Statement) -> tuple[str, ...]:
    status = "entailed" if fact.entailed else "stated"
    return fact.subject, fact.predicate, fact.object, fact.object_label, fact.source, status
