"""`kbox rank`."""

import sys
from enum import StrEnum
from itertools import count
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from kbox_lite import Graph
from kbox_lite.cli.inputs import FilesArgument, or_stdin, usual_jobs
from kbox_lite.cli.options import (
    Format,
    HomeOption,
    JobsOption,
    KbOption,
    SchedulerOption,
    open_graph,
)
from kbox_lite.cli.output import printable, say, write_records, write_table
from kbox_lite.errors import InputError

if TYPE_CHECKING:
    from ranker.batch import Outcome


class RankFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    TSV = "tsv"
    TREC = "trec"
    PROMPT = "prompt"


def rank(
    files: FilesArgument = None,
    top: Annotated[int, typer.Option(min=1, max=20_000, help="At most this many facts for each document.")] = 10,
    method: Annotated[str, typer.Option(help="default, paper or baseline.")] = "default",
    kinds: Annotated[
        str, typer.Option(metavar="A,B", help="Which kinds of statement to give.")
    ] = "triple,definition,sentence",
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="Leave out what scores less. Default: what is weak.")
    ] = None,
    max_words: Annotated[
        int | None, typer.Option(min=1, help="For --format prompt: the most words for each document.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the sd-nodes and edges behind each fact.")] = False,
    score_types: Annotated[
        bool, typer.Option("--score-types", help="Weigh occupations and citizenships by the triple scorer.")
    ] = False,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    kb: KbOption = None,
    format: Annotated[
        RankFormat | None, typer.Option(case_sensitive=False, help="Default: a table on a terminal, else JSON Lines.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Rank the background that a document takes for granted, or the facts that answer a question."""
    from kbox_lite.documents import read_batch
    from ranker import Ranker
    from ranker.batch import rank_all

    if max_words and (format := format or RankFormat.PROMPT) is not RankFormat.PROMPT:
        raise InputError("--max-words limits the lines of --format prompt: for other formats, use --top")
    wanted: Any = [kind.strip().lower().removesuffix("s") for kind in kinds.strip(", ").split(",")]
    format = format or (RankFormat.TABLE if sys.stdout.isatty() else RankFormat.JSONL)
    failed, numbers = [], count(1)
    shows_count = sys.stderr.isatty() and not sys.stdout.isatty()

    def reported(outcome: "Outcome") -> "Outcome":
        if outcome.error:
            failed.append(outcome.id)
            say(f"error: document {outcome.id}: {outcome.error}")
        elif outcome.note:
            say(f"No facts for document {outcome.id}: {outcome.note}.")
        if shows_count and (number := next(numbers)) % 10 == 0:
            print(f"{number:,} documents", end="\r", file=sys.stderr, flush=True)
        return outcome

    with open_graph(home, kb, scheduler) as graph:
        ranker = Ranker(graph, method, fact_scorer=_TypeScorer(graph) if score_types else None)
        documents = read_batch(or_stdin(files))
        jobs = jobs or usual_jobs(files)
        ranked = rank_all(
            ranker, documents, top, explain=explain, kinds=wanted, min_score=min_score, jobs=jobs, scheduler=scheduler
        )
        outcomes = map(reported, ranked)
        if format in (RankFormat.JSON, RankFormat.JSONL):
            write_records(outcomes, Format(format), (), msgspec.structs.astuple)
        else:
            for outcome in outcomes:
                _write(outcome, format, method, max_words, is_named=_may_be_several(files, outcome))
    if failed:
        raise typer.Exit(1)


class _TypeScorer:
    def __init__(self, graph: Graph) -> None:
        from scorers import TripleScorer

        self._scorer = TripleScorer(graph)

    def __call__(self, triples: list[tuple[str, str, str]]) -> list[float]:
        return [row.expected for row in self._scorer.score(triples)]


def _may_be_several(files: list[str] | None, outcome: "Outcome") -> bool:
    """A lone text's id is the name of its file."""
    return (files or ["-"]) != [outcome.id]


def _write(outcome: "Outcome", format: RankFormat, method: str, max_words: int | None, is_named: bool) -> None:
    from ranker.evaluation.judgements import trec_lines
    from ranker.prompt import as_prompt

    if format is RankFormat.TREC:
        sys.stdout.writelines(trec_lines(outcome, method))
    elif format is RankFormat.PROMPT:
        lines = as_prompt(outcome.facts, max_words).splitlines()
        if outcome.facts and not lines:
            say(f"No facts for document {outcome.id}: none fits in {max_words} words.")
        for line in [f"# {outcome.id}", *lines, ""] if is_named else lines:
            print(printable(line))
    elif format is RankFormat.TSV:
        rows = [(outcome.id, f.subject, f.predicate, f.object, f.score, f.source, f.sentence) for f in outcome.facts]
        write_records(rows, Format.TSV, (), list)
    elif outcome.facts:
        if outcome.id != "-":
            print(printable(str(outcome.id)))
        table: list[tuple[object, ...]] = []
        for fact in outcome.facts:
            table.append((fact.score, fact.sentence, ", ".join(fact.sources)))
            edges = (fact.edges or [])[:3]
            table += [(None, f"  {edge.importance:.2f} x {edge.weight:.2g}  {edge.text}", None) for edge in edges]
        write_table(("score", "fact", "sources"), table)
        print()
    sys.stdout.flush()
