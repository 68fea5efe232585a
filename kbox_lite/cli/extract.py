"""`kbox extract`."""

from typing import Annotated

import msgspec
import typer

from kbox_lite.cli.inputs import FilesArgument, or_stdin
from kbox_lite.cli.options import FormatOption, HomeOption, stop_at_once
from kbox_lite.cli.output import write_records


def extract(
    files: FilesArgument = None,
    least: Annotated[float, typer.Option("--min-confidence", min=0, max=1, help="Leave out what is less sure.")] = 0,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Extract open triples from text, with confidences, and whether the text asserts them."""
    from kbox_lite.documents import read_documents
    from kbox_lite.extraction import extract

    stop_at_once()
    records = (
        {"id": document.id} | msgspec.structs.asdict(found)
        for document in read_documents(or_stdin(files))
        for found in extract(document.text)
        if found.confidence >= least
    )
    columns = ("subject", "relation", "object", "confidence", "stance")
    write_records(records, format, columns, lambda record: [record[name] for name in columns])
