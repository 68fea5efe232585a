"""`kbox link` and `kbox evaluate links`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from kbox_lite.cli.options import Format, FormatOption, HomeOption, JobsOption, KbOption, SchedulerOption, open_graph
from kbox_lite.cli.output import chosen, say, write_records
from kbox_lite.cli.rank import FilesArgument, _or_stdin
from kbox_lite.errors import InputError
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
    from kbox_lite.system.machine import cores

    format, failed = chosen(format, piped=Format.JSONL), []

    def reported(outcome: "Linked") -> "Linked":
        if outcome.error:
            failed.append(outcome.id)
            say(f"error: document {outcome.id}: {outcome.error}")
        elif not outcome.entities and format is Format.TABLE:
            say(f"Document {outcome.id} names no entity that the graphs know.")
        return outcome

    with open_graph(home, kb, scheduler) as graph:
        documents, threshold = read_batch(_or_stdin(files)), THRESHOLD if least is None else least
        # Whoever feeds us documents one by one may wait for each answer.
        jobs = jobs or (cores() if files and "-" not in files else 1)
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


def links(
    judgements: Annotated[str, typer.Argument(help='JSON Lines of {"id", "text", "mentions": [{"span", "iri"}]}.')],
    run: Annotated[
        str | None, typer.Argument(help="The output of `kbox link`, as JSON Lines (- for stdin). Default: link now.")
    ] = None,
    concepts: Annotated[bool, typer.Option("--concepts", help="Count words without a capital too.")] = False,
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Measure links against judged mentions: precision, recall and F1."""
    from kbox_lite.linking.judgements import Measures, measure, read_judged, read_run
    from kbox_lite.linking.linker import Linker

    documents = read_judged(judgements)
    if run:
        made = read_run(run)
        if missing := [each.id for each in documents if str(each.id) not in made]:
            if len(missing) == len(documents):
                raise InputError(f"{run} has none of the judged documents, such as '{missing[0]}': check the ids")
            say(
                f"The run lacks {len(missing):,} of the judged documents, such as '{missing[0]}': they count as missed."
            )
    else:
        with open_graph(home, kb) as graph:
            linker = Linker(graph)
            made = {str(each.id): [(m.node, m.start, m.end) for m in linker.link(each.text)] for each in documents}
    measures = measure(documents, made, concepts=concepts)
    write_records([measures], chosen(format, piped=Format.TABLE), Measures.__struct_fields__, msgspec.structs.astuple)
