"""Times every feature beside its peer, and prints Markdown tables. docs/benchmarks.md explains them."""

import os
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import installing
import linking_speed
import querying
import ranking_speed
import scoring_speed
import serving
import sparqloscope
import typer
import virtuoso
from generated import Made
from measure import Run, heading, report

from kbox_lite import KBox

_REAL_DATA = {
    "dbpedia": "dbpedia",
    "yago": "yago",
    "concept-graph": "concept-graph/data-concept.zip",
    "wiki-sentences": "text/wiki-sentences.bz2",
    "reverb": "reverb/reverb45k.tsv.gz",
    "wikipedia": "text/wikipedia-articles.jsonl.bz2",
}
_MOST_FOR_VARIANTS = 5  # million triples


class Part(StrEnum):
    INSTALL = "install"
    QUERY = "query"
    SPARQL = "sparql"
    SCORE = "score"
    LINK = "link"
    RANK = "rank"
    SERVE = "serve"


def main(
    work: Annotated[Path, typer.Argument(help="A folder for inputs and stores, which a later run uses again.")],
    millions: Annotated[list[float], typer.Option(help="A generated graph's triples.")] = (0.5, 5, 50),
    data: Annotated[
        Path | None, typer.Option(help="Real fragments, for the sparql, score, link, rank and serve parts.")
    ] = None,
    part: Annotated[list[Part], typer.Option(help="Run only these.")] = tuple(Part),
) -> None:
    (work := work.resolve()).mkdir(parents=True, exist_ok=True)
    os.environ["KBOX_HOME"], tempfile.tempdir = str(work / "home"), str(work)
    graphs = [Made(size, work) for size in sorted(millions)]
    if Part.INSTALL in part:
        _install(graphs, data)
    for made in graphs:
        KBox().install(made.name, made.dump)
    if Part.QUERY in part:
        _query(graphs)
    if Part.LINK in part:
        heading(f"Linking and lookup on {graphs[-1]}")
        linking_speed.many_names(graphs[-1])
        linking_speed.keystrokes(graphs[-1])
    if Part.SCORE in part:
        heading(f"The top entities of {graphs[-1]}")
        scoring_speed.top_entities(graphs[-1].name)
    if data and Part.SCORE in part:
        heading("Scoring with real data")
        scoring_speed.cup_pairs({name: data / source for name, source in _REAL_DATA.items()}, data / "wsdm2017", work)
    if data and Part.SPARQL in part and virtuoso.is_installed():
        for made in graphs:
            sparqloscope.beside_virtuoso(made, data / "queries/sparqloscope-dbpedia.tsv")
    if data and {Part.LINK, Part.RANK, Part.SERVE} & set(part):
        _on_real_data(data, graphs[-1], part)


def _install(graphs: list[Made], data: Path | None) -> None:
    smaller: tuple[Made, Run] | None = None
    for made in graphs:
        heading(f"Installing {made}")
        ours, plain = installing.from_dump_and_pack(made)
        if smaller:
            scaled = Run(smaller[1].seconds * made.millions / smaller[0].millions)
            report(f"Install; the peer is ours of {smaller[0]}, scaled up", ours, scaled, "0.83x")
        if made.millions <= _MOST_FOR_VARIANTS:
            installing.from_other_sources(made, ours, plain)
            if virtuoso.is_installed():
                with virtuoso.loaded(made, afresh=True) as (_, load):
                    report("Install; the peer is Virtuoso, with uncompressed input", ours, load)
        smaller = made, ours
    if data:
        heading("Installing real data")
        installing.from_real_dump(data / _REAL_DATA["dbpedia"])


def _query(graphs: list[Made]) -> None:
    for made in graphs:
        heading(f"Querying {made}")
        querying.against_plain_queries(made)
    small, large = (querying.one_off_jobs(made) for made in (graphs[0], graphs[-1]))
    heading(f"One-off jobs on {graphs[-1]}; the peer is ours on {graphs[0]}")
    for job, run in large.items():
        report(job, run, small[job], "about 1x, under 2 GB")


def _on_real_data(data: Path, largest: Made, parts: list[Part]) -> None:
    box, real = KBox(), [*_REAL_DATA, "wiki-sentences-vectors"]
    for name, source in _REAL_DATA.items():
        box.install(name, data / source)
    if not box.list(real[-1]):
        box.embed("wiki-sentences")
    for title, names in (("real data", real), (f"real data and {largest}", [*real, largest.name])):
        if Part.LINK in parts:
            heading(f"Linking with {title}")
            linking_speed.articles(names, data / "wikinews/articles.jsonl")
        if Part.RANK in parts:
            heading(f"Ranking with {title}")
            ranking_speed.articles(names, data / "wikinews/articles.jsonl")
    if Part.RANK in parts:
        ranking_speed.larger_hubs()
    if Part.SERVE in parts:
        serving.under_load("dbpedia")


if __name__ == "__main__":
    typer.run(main)
