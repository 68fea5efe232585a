"""`kbox link`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from kbox_lite.cli.inputs import FilesArgument, or_stdin, usual_jobs
from kbox_lite.cli.options import Format, HomeOption, JobsOption, KbOption, SchedulerOption, open_graph
from kbox_lite.cli.output import chosen, say, write_records
from kbox_lite.rdf.terms import compact

if TYPE_CHECKING:
    from kbox_lite.batch.links import Linked

LeastOption = Annotated[
    float | None, typer.Option("--min-confidence", min=0, max=1, help="Leave out what is less sure. Default: 0.45.")
]


def link(
    files: FilesArgument = None,
    least: LeastOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    kb: KbOption = None,
    format: Annotated[
        Format | None, typer.Option(case_sensitive=False, help="Default: a table on a terminal, else JSON Lines.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Find the entities that a document names, with spans, confidences and alternatives."""
    from kbox_lite.batch.links import link_all
    from kbox_lite.documents import read_batch
    from kbox_lite.linking.linker import THRESHOLD, Linker

    format, failed = chosen(format, piped=Format.JSONL), []

    def reported(outcome: "Linked") -> "Linked":
        if outcome.error:
            failed.append(outcome.id)
            say(f"error: document {outcome.id}: {outcome.error}")
        elif not outcome.entities and format is Format.TABLE:
            say(f"Document {outcome.id} names no entity that the graphs know.")
        return outcome

    with open_graph(home, kb, scheduler) as graph:
        documents, threshold = read_batch(or_stdin(files)), THRESHOLD if least is None else least
        jobs = jobs or usual_jobs(files)
        outcomes = map(reported, link_all(Linker(graph), documents, threshold, jobs=jobs, scheduler=scheduler))
        if format in (Format.JSON, Format.JSONL):
            write_records(outcomes, format, (), msgspec.structs.astuple)
        else:
            rows = (row for outcome in outcomes for row in _rows(outcome, format))
            write_records(rows, format, ("document", "entity", "label", "confidence", "spans", "alternatives"), list)
    if failed:
        raise typer.Exit(1)


def _rows(outcome: "Linked", format: Format) -> Iterator[tuple[object, ...]]:
    spelled = compact if format is Format.TABLE else str
    for each in outcome.entities:
        spans = " ".join(f"{start}-{end}" for start, end in each.spans)
        others = " ".join(spelled(other.iri) for other in each.alternatives)
        yield outcome.id, spelled(each.iri), each.label, each.confidence, spans, others
