"""Commands that check, hand on and offer datasets."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kbox_lite import KBox
from kbox_lite.cli.options import (
    ForceOption,
    FormatOption,
    HomeOption,
    NameArgument,
    ReportFormat,
    ReportOption,
    stop_at_once,
)
from kbox_lite.cli.output import say, write_json, write_records
from kbox_lite.cli.progress import ConsoleProgress
from kbox_lite.progress import readable_size

catalogue = typer.Typer(no_args_is_help=True, help="Add, list and remove catalogues of datasets.")


def verify(name: NameArgument, format: ReportOption = ReportFormat.TEXT, home: HomeOption = None) -> None:
    """Check every file of an installed dataset against its checksum."""
    dataset = KBox(home).verify(name)
    _report(format, f"{dataset.id} is whole.", {"verified": dataset.id, "files": len(dataset.manifest.files)})


def pack(
    name: NameArgument,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: NAME.kbox.")] = None,
    force: ForceOption = False,
    format: ReportOption = ReportFormat.TEXT,
    home: HomeOption = None,
) -> None:
    """Write an installed dataset as one file, which installs without loading."""
    from kbox_lite.storage.dataset import sha256

    path = KBox(home).pack(name, output, force=force, progress=ConsoleProgress())
    size, checksum = path.stat().st_size, sha256(path)
    message = f"Wrote {path}: {readable_size(size)}, SHA-256 {checksum}."
    _report(format, message, {"path": str(path), "bytes": size, "sha256": checksum})


def export(
    name: NameArgument,
    format: Annotated[
        str | None, typer.Option(help="nt, nq, turtle, trig or json (JSON-LD). Default: nt, or nq if there are graphs.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, whose ending chooses the format. Default: stdout.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Stream a dataset as RDF."""
    from kbox_lite.graph.export import format_of
    from kbox_lite.system.streams import replacing

    if output is None:
        stop_at_once()
        KBox(home).export(name, sys.stdout.buffer, format and format.lower())
        return
    with replacing(output) as file:
        KBox(home).export(name, file, format.lower() if format else format_of(output))


@catalogue.command("add")
def add_catalogue(
    location: Annotated[str, typer.Argument(metavar="PATH|URL", help="A datasets.toml. Add it again to refresh it.")],
    name: Annotated[str | None, typer.Option(help="Default: from the file's name.")] = None,
    override: Annotated[bool, typer.Option("--override", help="Let it take over names of other catalogues.")] = False,
    format: ReportOption = ReportFormat.TEXT,
    home: HomeOption = None,
) -> None:
    """Add a team's own catalogue."""
    added = KBox(home).add_catalogue(location, name, override=override)
    message = f"Added the catalogue {added.name}, with {', '.join(added.entries)}."
    _report(format, message, {"name": added.name, "datasets": list(added.entries)})


@catalogue.command("list")
def list_catalogues(format: FormatOption = None, home: HomeOption = None) -> None:
    """List the catalogues that were added."""
    rows = [
        {"name": each.name, "location": each.location, "datasets": list(each.entries)}
        for each in KBox(home).catalogues()
    ]
    write_records(
        rows,
        format,
        ("name", "location", "datasets"),
        lambda row: (row["name"], row["location"], ", ".join(row["datasets"])),
    )


@catalogue.command("remove")
def remove_catalogue(name: str, format: ReportOption = ReportFormat.TEXT, home: HomeOption = None) -> None:
    """Remove a catalogue. What was installed from it stays."""
    KBox(home).remove_catalogue(name)
    _report(format, f"Removed the catalogue {name}.", {"removed": name})


def _report(format: ReportFormat, message: str, record: dict[str, object]) -> None:
    say(message)
    if format is ReportFormat.JSON:
        write_json(record)
