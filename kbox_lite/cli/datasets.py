"""Commands that manage datasets."""

from typing import Annotated

import msgspec
import typer

from kbox_lite import KBox
from kbox_lite.cli.options import (
    ColumnsOption,
    ForceOption,
    Format,
    FormatOption,
    HomeOption,
    NameArgument,
    ReportFormat,
    ReportOption,
)
from kbox_lite.cli.output import say, write_json, write_records, write_table
from kbox_lite.cli.progress import ConsoleProgress
from kbox_lite.install.inventory import Info, Listing
from kbox_lite.progress import readable_size
from kbox_lite.rdf.terms import compact
from kbox_lite.storage.manifest import Kind


def install(
    name: NameArgument,
    sources: Annotated[
        list[str] | None,
        typer.Option("--from", metavar="PATH|URL", help="A file, folder or URL to use. Can be repeated."),
    ] = None,
    kind: Annotated[Kind | None, typer.Option(case_sensitive=False, help="What your own files hold.")] = None,
    columns: ColumnsOption = None,
    strict: Annotated[bool, typer.Option("--strict", help="Stop at the first bad line.")] = False,
    force: ForceOption = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would cost.")] = False,
    format: ReportOption = ReportFormat.TEXT,
    home: HomeOption = None,
) -> None:
    """Install a dataset from the catalogue, or your own files."""
    box = KBox(home)
    if not dry_run:
        dataset = box.install(
            name, sources or (), kind=kind, columns=columns, strict=strict, force=force, progress=ConsoleProgress()
        )
        if format is ReportFormat.JSON:
            write_json(box.info(dataset.id))
        return
    plan = box.plan(name, sources or (), kind=kind, columns=columns)
    inputs = [msgspec.structs.replace(given, location=given.public_location, mirrors=()) for given in plan.inputs]
    if format is ReportFormat.JSON:
        write_json(msgspec.structs.replace(plan, inputs=inputs))
    else:
        for required in box.requirements(plan):
            print(f"Would first install {required}")
        print(f"Would install {plan}")
        if plan.description:
            print(plan.description)
        for given in inputs:
            print(f"  {given.location}")


def list_datasets(
    pattern: Annotated[str, typer.Argument(help="A part of a name, or a glob.")] = "",
    installed: Annotated[bool, typer.Option("--installed", help="Leave out what is not installed.")] = False,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """List the installed datasets, then the catalogue's."""

    def cells(row: Listing) -> tuple[object, ...]:
        size = row.disk_bytes and ("" if row.installed else "~") + readable_size(row.disk_bytes)
        status = "installed" if row.installed else "available"
        return row.name, row.version, status, row.triples or None, size, row.description

    rows = [row for row in KBox(home).list(pattern) if row.installed or not installed]
    write_records(rows, format, ("name", "version", "status", "triples", "disk", "description"), cells)
    if not rows and format is not Format.JSON:
        say("No dataset matches.")


def info(name: NameArgument, format: ReportOption = ReportFormat.TEXT, home: HomeOption = None) -> None:
    """Show a dataset's counts, top classes and predicates, sources, licence and size."""
    about = KBox(home).info(name, progress=ConsoleProgress())
    if format is ReportFormat.JSON:
        write_json(about)
        return
    write_table(("", ""), [row for row in _summary(about) if row[1]])
    for columns, counts in (
        (("top classes", "instances"), about.top_classes),
        (("top predicates", "triples"), about.top_predicates),
    ):
        if counts:
            print()
            write_table(columns, [(compact(iri), count) for iri, count in counts.items()])
    if not about.sources:
        return
    print()
    write_table(
        ("sources", "size", "checksum"),
        [
            (source.location, readable_size(source.bytes), "verified" if source.verified else "not verified")
            for source in (*about.sources, *about.packed_from)
        ],
    )


def locate(name: NameArgument, format: ReportOption = ReportFormat.TEXT, home: HomeOption = None) -> None:
    """Print the folder of an installed dataset."""
    path = KBox(home).locate(name)
    if format is ReportFormat.JSON:
        write_json({"path": str(path)})
    else:
        print(path)


def reindex(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: every dataset.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Also rebuild those that are current and whole.")] = False,
    format: ReportOption = ReportFormat.TEXT,
    home: HomeOption = None,
) -> None:
    """Build the indexes that are missing, old or damaged now, and not when they are first needed."""
    built = KBox(home).reindex(*names or (), force=force, progress=ConsoleProgress())
    for dataset, indexes in built.items():
        say(f"{dataset}: built {', '.join(indexes)}." if indexes else f"{dataset}: every index is current.")
    if not built:
        say("Nothing is installed.")
    if format is ReportFormat.JSON:
        write_json({"built": built})


def remove(name: NameArgument, format: ReportOption = ReportFormat.TEXT, home: HomeOption = None) -> None:
    """Remove an installed dataset."""
    removed = KBox(home).remove(name)
    say(f"Removed {removed}.")
    if format is ReportFormat.JSON:
        write_json({"removed": removed})


def _summary(about: Info) -> list[tuple[str, object]]:
    dirty = f"{about.repaired_lines:,} mended, {about.rejected_lines:,} rejected"
    return [
        ("dataset", f"{about.name}@{about.version}"),
        ("about", about.description),
        ("kind", about.kind),
        ("licence", about.licence),
        ("homepage", about.homepage),
        *(
            (unit, f"{size:,}")
            for unit in ("triples", "quads", "sentences", "vectors", "files")
            if (size := getattr(about, unit))
        ),
        ("dirty lines", dirty),
        ("size", readable_size(about.disk_bytes)),
        ("installed", f"{about.installed:%Y-%m-%d %H:%M} UTC"),
        ("folder", about.path),
    ]
