"""What the commands share."""

import logging
import os
import signal
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kbox_lite import Graph, KBox


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    TSV = "tsv"


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


HomeOption = Annotated[
    Path | None, typer.Option("--home", envvar="KBOX_HOME", help="The folder that holds the datasets.")
]
KbOption = Annotated[
    list[str] | None,
    typer.Option("--kb", metavar="A,B", help="The datasets to use. Default: all, and the demo only if it is alone."),
]
FormatOption = Annotated[
    Format | None,
    typer.Option("--format", case_sensitive=False, help="Default: a table on a terminal, else TSV."),
]
ReportOption = Annotated[ReportFormat, typer.Option("--format", case_sensitive=False, help="Words, or JSON.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace what has that name.")]
JobsOption = Annotated[
    int | None, typer.Option(min=1, max=256, help="Processes for a large input. Default: all cores.")
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on the Dask cluster there, whose workers have the same packs."),
]
ColumnsOption = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="Which columns of the table to read: their headings, or their numbers from 1."),
]
NameArgument = Annotated[str, typer.Argument(metavar="NAME[@VERSION]", help="A dataset.")]


def dataset_names(kb: list[str] | None) -> list[str]:
    return [name for given in kb or () for name in given.strip(", ").split(",")]


def open_graph(home: Path | None, kb: list[str] | None, scheduler: str | None = None) -> Graph:
    if scheduler is None:  # else a closed socket would end the process without a word
        stop_at_once()
    else:
        logging.disable(logging.ERROR)  # Dask logs a traceback for each failure that we report in a line
    from kbox_lite.cli.progress import ConsoleProgress  # which imports this module

    return KBox(home).open(*dataset_names(kb), progress=ConsoleProgress())


def stop_at_once() -> None:
    """Lets Ctrl-C and a closed pipe end the process, as Python's handlers cannot while the store computes."""
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # which clears up after our workers
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
