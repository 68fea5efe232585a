"""`kbox sparql`."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Annotated

import typer
from pyoxigraph import Literal, NamedNode, QueryResultsFormat, RdfFormat

from kbox_lite import KBox
from kbox_lite.cli.options import HomeOption, dataset_names, stop_at_once
from kbox_lite.cli.output import say, write_table
from kbox_lite.cli.progress import ConsoleProgress
from kbox_lite.errors import InputError
from kbox_lite.rdf.terms import compact
from kbox_lite.sparql import engine
from kbox_lite.sparql.results import plain
from kbox_lite.system.streams import read_text


class ResultFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"
    XML = "xml"
    TURTLE = "turtle"
    NT = "nt"


_FOR_SOLUTIONS = {
    ResultFormat.TSV: QueryResultsFormat.TSV,
    ResultFormat.CSV: QueryResultsFormat.CSV,
    ResultFormat.JSON: QueryResultsFormat.JSON,
    ResultFormat.XML: QueryResultsFormat.XML,
}
_FOR_TRIPLES = {
    ResultFormat.NT: RdfFormat.N_TRIPLES,
    ResultFormat.TURTLE: RdfFormat.TURTLE,
    ResultFormat.JSON: RdfFormat.JSON_LD,
    ResultFormat.XML: RdfFormat.RDF_XML,
}


def sparql(
    query: Annotated[str, typer.Argument(metavar="QUERY|FILE|-", help="A query, its file, or - for stdin.")] = "-",
    kb: Annotated[
        list[str] | None,
        typer.Option("--kb", metavar="A,B", help="One dataset, or several for their union. Default: the only graph."),
    ] = None,
    format: Annotated[
        ResultFormat | None,
        typer.Option(case_sensitive=False, help="Default: a table on a terminal, else TSV or N-Triples."),
    ] = None,
    server: Annotated[str | None, typer.Option(metavar="URL", help="A remote endpoint to ask instead.")] = None,
    timeout: Annotated[
        float | None, typer.Option(min=0.001, max=1e6, metavar="S", help="Stop after S seconds.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Run a SELECT, ASK, CONSTRUCT or DESCRIBE query. The usual prefixes are predeclared."""
    stop_at_once()
    if server and kb:
        raise InputError("--server and --kb each say where to ask: give one of them")
    if server:
        from kbox_lite.sparql.remote import query_server

        text = _query_text(query)
        with _time_limit(timeout), query_server(server, text) as results:
            _write(engine.Results(results), format)
        return
    box = KBox(home)
    with (
        box.open(*dataset_names(kb), progress=ConsoleProgress())
        if kb
        else box.open_only_graph(progress=ConsoleProgress()) as graph
    ):
        text = _query_text(query)
        if len(graph.datasets) > 1:
            with _time_limit(timeout):
                engine.check_syntax(text)
        engine.prepare(graph.queried)  # building a union is not the query's time
        with _time_limit(timeout):
            _write(engine.run(graph.queried, text), format)


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    """Ends the process, since nothing can interrupt the store."""

    def give_up() -> None:
        say(f"error: the query ran past --timeout {seconds:g}, and any results above are incomplete")
        os._exit(1)

    timer = threading.Timer(seconds or 0, give_up)
    if seconds:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _write(results: engine.Results, format: ResultFormat | None) -> None:
    if format is ResultFormat.TABLE or (format is None and sys.stdout.isatty()):
        _write_table(results)
    else:
        _serialize(results, format)


def _query_text(given: str) -> str:
    if given == "-" and sys.stdin.isatty():
        say("Type a query, then Ctrl-D.")
    # Every query has a space or a bracket. Unlike Path's, this test of a file takes a name of any length.
    if os.path.isfile(given) or not set(given) & set(" \t\n{<"):  # noqa: PTH113
        return read_text(given)
    return given


def _serialize(results: engine.Results, format: ResultFormat | None) -> None:
    offered = _FOR_TRIPLES if results.has_triples else _FOR_SOLUTIONS
    format = format or next(iter(offered))
    if format not in offered:
        raise InputError(f"this kind of query has no {format} format: choose table, {', '.join(offered)}")
    sys.stdout.flush()
    results.write(sys.stdout.buffer, offered[format])
    if format in (ResultFormat.JSON, ResultFormat.XML) or results.is_boolean:
        print()


def _write_table(results: engine.Results) -> None:
    if isinstance(rows := results.rows(), bool):
        print(str(rows).lower())
        return
    write_table(rows.columns, ([_readable(term) for term in row] for row in rows))


def _readable(term: object) -> str | None:
    if isinstance(term, NamedNode):
        return compact(term.value)
    if isinstance(term, Literal) and term.language:
        return f"{term.value} @{term.language}"
    return None if term is None else plain(term)
