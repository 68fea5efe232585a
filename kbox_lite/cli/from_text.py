"""Commands that make a dataset from an installed one."""

from typing import Annotated

import typer

from kbox_lite import KBox
from kbox_lite.cli.options import ForceOption, HomeOption, ReportFormat, ReportOption
from kbox_lite.cli.output import write_json
from kbox_lite.cli.progress import ConsoleProgress

SourceArgument = Annotated[str, typer.Argument(metavar="CORPUS", help="A corpus, or a graph with abstracts.")]


def embed(
    source: SourceArgument,
    name: Annotated[str | None, typer.Option(help="Default: CORPUS-vectors.")] = None,
    dimensions: Annotated[int, typer.Option(min=2, max=2000, help="The length of a vector.")] = 300,
    epochs: Annotated[int, typer.Option(min=1, max=1000, help="Passes over the text.")] = 5,
    force: ForceOption = False,
    format: ReportOption = ReportFormat.TEXT,
    home: HomeOption = None,
) -> None:
    """Train Skip-Gram vectors on an installed corpus or on a graph's abstracts."""
    box = KBox(home)
    dataset = box.embed(source, name, dimensions=dimensions, epochs=epochs, force=force, progress=ConsoleProgress())
    if format is ReportFormat.JSON:
        write_json(box.info(dataset.id))


def concepts(
    source: SourceArgument,
    name: Annotated[str | None, typer.Option(help="Default: CORPUS-concepts.")] = None,
    force: ForceOption = False,
    format: ReportOption = ReportFormat.TEXT,
    home: HomeOption = None,
) -> None:
    """Derive a concept dataset from an installed corpus or a graph's abstracts, by is-a patterns."""
    box = KBox(home)
    dataset = box.derive_concepts(source, name, force=force, progress=ConsoleProgress())
    if format is ReportFormat.JSON:
        write_json(box.info(dataset.id))
