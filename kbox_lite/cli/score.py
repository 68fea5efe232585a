"""`kbox score`."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kbox_lite import Graph, KBox
from kbox_lite.cli.options import (
    ColumnsOption,
    Format,
    FormatOption,
    HomeOption,
    JobsOption,
    KbOption,
    SchedulerOption,
    open_graph,
)
from kbox_lite.cli.output import chosen, printable, say, write_records
from kbox_lite.errors import InputError
from kbox_lite.rdf.terms import compact

if TYPE_CHECKING:
    from scorers import Model, Score
    from scorers.evidence.answers import Evidence

MethodOption = Annotated[
    str | None,
    typer.Option(help="default, catsear, starpath, graph-cross, graph-cross-demonyms, skipgram or skipgram-demonyms."),
]
ModelOption = Annotated[str | None, typer.Option(metavar="NAME|FILE", help="A model from `kbox train`.")]
ExplainOption = Annotated[bool, typer.Option("--explain", help="Say how each score came about.")]


def score(
    subject: Annotated[
        str, typer.Argument(metavar="FILE|SUBJECT", help="A subject, or a file of subjects and values (- for stdin).")
    ],
    predicate: Annotated[str, typer.Option(help="profession, nationality, another predicate's name, or an IRI.")],
    values: Annotated[
        list[str] | None, typer.Argument(metavar="[VALUE]...", help="Default: those that the sources suggest.")
    ] = None,
    columns: ColumnsOption = None,
    method: MethodOption = None,
    objective: Annotated[str, typer.Option(help="closest, or within-2: the likeliest to be within 2.")] = "closest",
    model: ModelOption = None,
    explain: ExplainOption = False,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Score type-like facts from 0 to 7: how much is Einstein a physicist?"""
    from kbox_lite.system.machine import cores
    from scorers import TripleScorer
    from scorers.inputs import read_pairs

    format = output_format(format, explain)
    with open_graph(home, kb, scheduler) as graph:
        scorer = TripleScorer(graph, method, objective=objective, model=load_model(model, home))
        if not values and _is_file(subject):
            triples = read_pairs(subject, predicate, columns)
            scores = scorer.score(triples, explain=explain, jobs=jobs or cores(), scheduler=scheduler)
        elif scheduler is not None or columns:
            option = "--columns" if columns else "--scheduler"
            raise InputError(f"{option} is for a file of subjects and values: leave it out for one subject")
        elif values:
            scores = scorer.score_subject(subject, predicate, values, explain=explain)
        else:
            scores = scorer.rank(subject, predicate, explain=explain)
        if explain and format is Format.TABLE:
            write_explained(scores)
        else:
            headings = ("subject", predicate, "score", "note")[: 3 if all(row.found for row in scores) else 4]
            write_records(
                scores, format, headings, lambda row: _cells(row)[: len(headings)], lambda row: _cells(row)[:3]
            )
        _say_who_was_found(graph, scores, f"The sources suggest no {predicate} for {subject}: name the values.")


def output_format(format: Format | None, explain: bool) -> Format:
    if explain and format is Format.TSV:
        raise InputError("the cup's TSV has no room for --explain: choose --format table or json")
    return chosen(format, piped=Format.TABLE if explain else Format.TSV)


def load_model(name: str | None, home: Path | None) -> "Model | None":
    from scorers import Model

    return None if name is None else Model.load(model_path(name, home))


def model_path(name: str, home: Path | None) -> Path:
    return Path(name) if name.endswith(".json") or os.sep in name else KBox(home).model_path(name)


def _is_file(text: str) -> bool:
    is_named_so = re.search(r"(?i)\.(tsv|csv|xlsx|txt|train|test|gz|bz2|xz|zst)$|^\.{0,2}/", text)
    return text == "-" or bool(is_named_so) or (os.path.exists(text) and not os.path.isdir(text))  # noqa: PTH110, PTH112


def _cells(row: "Score") -> tuple[object, ...]:
    return row.subject, row.value, row.score, "" if row.found else "not found: only a prior"


def write_explained(scores: "Iterable[Score]") -> None:
    for row in scores:
        subject, value, score, note = _cells(row)
        print(printable(f"{subject} as {value}: {score} (expected {row.expected:.1f}) {note}".rstrip()))
        for item in row.evidence:
            first, *more = [*filter(None, [item.reason]), *_details(item)] or [""]
            if item.source == "prior":
                print(printable(f"  Starts at {item.effect:.1f}. {first}"))
            elif item.module:
                print(printable(f"  {item.effect:+5.1f}  {item.module}  {first}".rstrip()))
            else:
                print(printable(f"  {item.effect:+5.1f}  {first}" + f" [{item.source}]" * bool(more)))
            for line in more:
                print(printable(f"           {line}"))


def _details(item: "Evidence") -> list[str]:
    return [
        *(" ".join(map(compact, triple)) for triple in item.triples),
        *(f'"{sentence}"' for sentence in item.sentences),
        *([f"is a: {', '.join(item.concepts)}"] if item.concepts else []),
        *([f"cosine {item.similarity}"] if item.similarity is not None else []),
    ]


def _say_who_was_found(graph: Graph, scores: "list[Score]", if_empty: str) -> None:
    subjects = {row.subject: row for row in scores}
    unknown = [name for name, row in subjects.items() if not row.found]
    if not scores:
        say(if_empty)
    elif len(subjects) > 1:
        if unknown:
            others = f" and {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
            say(f"Not found, so the scores are only priors: {unknown[0]}{others}.")
    elif unknown:
        say(f"'{unknown[0]}' was not found, so the scores are only priors: {graph.suggestion(unknown[0])}")
    elif (entity := scores[0].entity) and scores[0].subject.strip("<>") not in (entity, compact(entity)):
        own = graph.entities([entity])[entity].iris
        namesakes = [match.iri for match in graph.lookup(scores[0].subject, 5, near=False) if match.iri not in own]
        also = f" Others of that name: {', '.join(map(compact, namesakes[:3]))}." if namesakes else ""
        say(f"Took '{scores[0].subject}' for {compact(entity)}.{also}")
