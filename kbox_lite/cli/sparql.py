"""`kbox sparql`."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from enum import StrEnum
from pathlib import Path
from typing import IO, Annotated, cast

import typer
from pyoxigraph import QueryResultsFormat, RdfFormat

from kbox_lite import KBox
from kbox_lite.cli.options import HomeOption, dataset_names, stop_at_once
from kbox_lite.cli.output import printable, say, write_table
from kbox_lite.cli.progress import ConsoleProgress
from kbox_lite.errors import InputError
from kbox_lite.progress import Report
from kbox_lite.sparql import engine
from kbox_lite.sparql.results import Rows, readable
from kbox_lite.system.streams import read_text, replacing


class ResultFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"
    XML = "xml"
    TURTLE = "turtle"
    NT = "nt"
    PARQUET = "parquet"


_ENDINGS = {"ttl": "turtle", "jsonld": "json", "srj": "json", "srx": "xml", "rdf": "xml"}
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
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, whose ending chooses the format. Default: stdout.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Say which engine would run the query, and why.")] = False,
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
    if server and explain:
        raise InputError("--explain tells of local queries: leave out --server")
    format = format or (_format_of(output) if output else None)
    clock = _Clock(timeout)
    if server:
        from kbox_lite.sparql.remote import query_server

        text = _query_text(query)
        with clock.running(), query_server(server, text) as results, clock.writing(output) as file:
            _write(engine.Results(results), format, file)
        return
    box = KBox(home)
    with box.open(*dataset_names(kb), progress=clock) if kb else box.open_only_graph(progress=clock) as graph:
        text = _query_text(query)
        if len(graph.datasets) > 1:
            with clock.running():
                engine.check_syntax(text)
        engine.prepare(graph.queried)
        with clock.running():
            prepared = engine.plan(graph.queried, text)
            while prepared.graphs.notices:
                say(f"note: {prepared.graphs.notices.pop(0)}")
            if explain:
                print(*map(printable, str(prepared.plan).split("\n")), sep="\n")
                return
            with clock.writing(output) as file:
                _write(prepared.run(), format, file)


class _Clock(ConsoleProgress):
    """Ends the process at the time limit, since nothing can interrupt the store. Building an index does not count."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds, self._file = seconds, ""
        self._timer: threading.Timer | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        self._start()
        try:
            yield
        finally:
            self._stop()

    @contextmanager
    def step(self, title: str) -> Iterator[Report]:
        was_running = self._stop()
        with super().step(title) as report:
            yield report
        if was_running:
            self._start()

    @contextmanager
    def writing(self, path: Path | None) -> Iterator[IO[bytes] | None]:
        with replacing(path) if path else nullcontext() as file:
            self._file = file.name if file else ""
            yield file

    def _start(self) -> None:
        if self._seconds:
            self._timer = threading.Timer(self._seconds, self._give_up)
            self._timer.start()

    def _stop(self) -> bool:
        timer, self._timer = self._timer, None
        if timer:
            timer.cancel()
        return timer is not None

    def _give_up(self) -> None:
        say(f"error: the query ran past --timeout {self._seconds:g}, and any results above are incomplete")
        with suppress(OSError):
            Path(self._file).unlink()
        os._exit(1)


def _format_of(path: Path) -> ResultFormat:
    ending = path.suffix.lower().removeprefix(".")
    if (ending := _ENDINGS.get(ending, ending)) not in set(ResultFormat) - {ResultFormat.TABLE}:
        raise InputError(f"the ending of {path.name} names no format: give --format")
    return ResultFormat(ending)


def _write(results: engine.Results, format: ResultFormat | None, file: IO[bytes] | None) -> None:
    if format is ResultFormat.PARQUET:
        _write_parquet(results, file)
    elif format is ResultFormat.TABLE and file:
        raise InputError("a table is for reading on the screen: choose another --format for a file")
    elif format is ResultFormat.TABLE or (format is None and sys.stdout.isatty()):
        _write_table(results)
    else:
        _serialize(results, format, file or sys.stdout.buffer)


def _write_parquet(results: engine.Results, file: IO[bytes] | None) -> None:
    from kbox_lite.sparql.frames import write_parquet

    if results.is_boolean:
        raise InputError("an ASK query has no parquet format: choose json")
    if not file and sys.stdout.isatty():
        raise InputError("Parquet is not text: give a file with -o")
    rows = cast(Rows, results.rows())
    write_parquet(rows.columns, rows, file or sys.stdout.buffer)


def _query_text(given: str) -> str:
    if given == "-" and sys.stdin.isatty():
        say("Type a query, then Ctrl-D.")
    # Every query has a space or a bracket. Unlike Path's, this test of a file takes a name of any length.
    if os.path.isfile(given) or not set(given) & set(" \t\n{<"):  # noqa: PTH113
        return read_text(given)
    return given


def _serialize(results: engine.Results, format: ResultFormat | None, file: IO[bytes]) -> None:
    offered = _FOR_TRIPLES if results.has_triples else _FOR_SOLUTIONS
    format = format or next(iter(offered))
    if format not in offered:
        raise InputError(f"this kind of query has no {format} format: choose table, {', '.join(offered)}")
    sys.stdout.flush()
    results.write(file, offered[format])
    if format in (ResultFormat.JSON, ResultFormat.XML) or results.is_boolean:
        file.write(b"\n")


def _write_table(results: engine.Results) -> None:
    if isinstance(rows := results.rows(), bool):
        print(str(rows).lower())
        return
    write_table(rows.columns, ([readable(term) for term in row] for row in rows))
