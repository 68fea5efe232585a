"""Scoring the cup's unlabelled pairs beside release 0.1.0, and the top entities of a large graph."""

from pathlib import Path

from dbpedia_like import PROFESSIONS, name
from measure import Run, call, kbox, process, released_command, report

from kbox_lite import KBox
from kbox_lite.system.machine import cores
from scorers import TripleScorer


def cup_pairs(sources: dict[str, Path], folder: Path, work: Path) -> None:
    """Both read the same installs, which the release makes."""
    released, home = released_command(work), work / "release-home"
    for dataset, source in sources.items():
        process(*released, "install", dataset, "--from", source, "--home", home)
    if not KBox(home).list("wiki-sentences-vectors"):
        process(*released, "embed", "wiki-sentences", "--home", home)
    kbox("score", "Albert Einstein", "--predicate", "nationality", "--home", home)  # builds the indexes
    jobs = [
        ("score", folder / f"{predicate}.unlabelled.gz", "--predicate", predicate, "--home", home)
        for predicate in ("profession", "nationality")
    ]
    for method in ("default", "catsear"):
        ours = _together([kbox(*job, "--method", method) for job in jobs])
        theirs = _together([process(*released, *job, "--method", method) for job in jobs])
        report(f"Score 255,619 pairs, `{method}`; the peer is release 0.1.0", ours, theirs, "2x, under 2 GB")


def top_entities(dataset: str) -> None:
    commonest, second, rare = (name(job) for job in (0, 1, PROFESSIONS // 2))
    with KBox().open(dataset) as graph:
        scorer = TripleScorer(graph)
        report("`top`, the first call, which builds the index", call(lambda: scorer.top(rare, jobs=cores())))
        for title, values in (
            ("a rare", rare),
            ("the commonest", commonest),
            ("the two commonest", [commonest, second]),
        ):
            report(f"`top` for {title}, warm", call(lambda values=values: scorer.top(values), 9), goal="100 ms")
    report("`kbox top`", kbox("top", commonest, "--kb", dataset, times=3))


def _together(runs: list[Run]) -> Run:
    return Run(sum(run.seconds for run in runs), max(run.peak_bytes for run in runs))
