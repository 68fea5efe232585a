"""The time to rank an article, and the cost of hubs that are ten times as large."""

import tempfile
from pathlib import Path

import numpy as np
from measure import Run, call, kbox, report

from kbox_lite import KBox
from kbox_lite.documents import read_documents
from ranker import Ranker

TIMED = 30  # articles; the others warm the ranker


def with_hubs(degree):
    """Seconds for a document that names two hubs, with a new ranker each time so that nothing is remembered."""
    space = "http://dbpedia.org/resource/"
    lines = [f"<{space}Peru> <urn:x:capital> <{space}Lima> .\n"]
    lines += [
        f"<{space}Peru> <urn:x:has{n % 9}> <{space}A{n}> .\n<{space}B{n}> <urn:x:near{n % 9}> <{space}Lima> .\n"
        for n in range(degree)
    ]
    with tempfile.TemporaryDirectory() as folder:
        (dump := Path(folder, "hubs.nt")).write_text("".join(lines))
        KBox(folder).install("hubs", dump)
        with KBox(folder).open() as graph:
            return np.median(
                [call(lambda: Ranker(graph).rank("Floods in Peru reached Lima.")).seconds for _ in range(9)]
            )


def articles(datasets: list[str], path: Path) -> None:
    """No other tool ranks background, so there is no peer."""
    texts = [document.text for document in read_documents([path])]
    with KBox().open(*datasets) as graph:
        ranker = Ranker(graph)
        for text in texts[TIMED:]:
            ranker.rank(text)
        for work in ("an unseen article", "it again"):
            seconds = np.median([call(lambda text=text: ranker.rank(text)).seconds for text in texts[:TIMED]])
            report(f"Rank {work}, warm, in Python", Run(seconds), goal="0.1 s")
    report(f"Rank {len(texts)} articles", kbox("rank", path, "--kb", ",".join(datasets)), goal="under 2 GB")


def larger_hubs() -> None:
    work = "Rank with hubs of 500,000 links; the peer is ours with 50,000"
    report(work, Run(with_hubs(500_000)), Run(with_hubs(50_000)), "0.5x")
