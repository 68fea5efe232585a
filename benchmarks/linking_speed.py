"""Linking on one core, its growth with a document's names, and lookup at each keystroke."""

import random
import time
from pathlib import Path

from dbpedia_like import TRIPLES_PER_ARTICLE, name, zipf
from generated import Made
from measure import Run, call, report

from kbox_lite import KBox
from kbox_lite.documents import read_documents
from kbox_lite.linking import Linker

WARMING_ARTICLES, TYPED_NAMES = 40, 40
GOAL_WORDS_A_SECOND, GOAL_KEYSTROKE = 20_000, Run(0.03)


def processor_time(job) -> Run:
    start = time.process_time()
    job()
    return Run(time.process_time() - start)


def articles(datasets: list[str], path: Path) -> None:
    texts = [document.text for document in read_documents([path])]
    unseen = texts[WARMING_ARTICLES:]
    words = sum(len(text.split()) for text in unseen)
    with KBox().open(*datasets) as graph:
        linker = Linker(graph)
        for text in texts[:WARMING_ARTICLES]:
            linker.link(text)
        for which in ("unseen", "the same"):
            ours = processor_time(lambda: [linker.link(text) for text in unseen])
            work = f"Link {which} articles, {words / ours.seconds:,.0f} words a second; the peer is the goal"
            report(work, ours, Run(words / GOAL_WORDS_A_SECOND), "1x")


def many_names(made: Made) -> None:
    def linking(numbers: range) -> Run:
        text = " ".join(f"Then {name(number)} met {name(number + 1)}." for number in numbers)
        return processor_time(lambda: linker.link(text))

    with KBox().open(made.name) as graph:
        linker = Linker(graph)
        linking(range(0, 200, 2))
        few, many = linking(range(200, 1400, 2)), linking(range(1400, 13_400, 2))
    report("Link 12,000 distinct names; the peer is ours on 1,200, scaled up", many, Run(10 * few.seconds), "0.83x")


def keystrokes(made: Made) -> None:
    """Of famous and obscure names, every second one with two letters swapped."""
    chance, entities = random.Random(0), int(made.millions * 1e6) // TRIPLES_PER_ARTICLE
    names = [name(zipf(chance, entities)) for _ in range(TYPED_NAMES)]
    names[::2] = [each[:6] + each[7] + each[6] + each[8:] for each in names[::2]]
    with KBox().open(made.name) as graph:
        graph.lookup("warming up")
        typed = (each[:length] for each in names for length in range(1, len(each) + 1))
        times = sorted(call(lambda text=text: graph.lookup(text)).seconds for text in typed)
    for which, seconds in (("median", times[len(times) // 2]), ("99th percentile", times[len(times) * 99 // 100])):
        report(f"A keystroke's `lookup`, {which}; the peer is the goal", Run(seconds), GOAL_KEYSTROKE, "1x")
