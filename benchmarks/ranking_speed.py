"""Ranking against the direct way, and the cost of hubs that are ten times as large."""

import random
import tempfile
from pathlib import Path

import numpy as np
from measure import Run, call, kbox, report

from kbox_lite import KBox
from kbox_lite.documents import read_documents
from kbox_lite.rdf.terms import sparql_terms, title
from kbox_lite.text.tokens import content_words
from ranker import Ranker

ARTICLES, SAMPLED_PAIRS = 10, 300


def direct_way(graph, reading):
    """Seconds to fetch every fact of every linked entity, and to count hits for each fact and sd-node."""
    facts = []

    def fetch():
        for iri in reading.nodes_by_iri:
            query = "SELECT * {{ {{ {0} ?p ?other }} UNION {{ ?other ?p {0} }} }}".format(sparql_terms([iri]))
            rows = (row for dataset in graph.of_kind("rdf") for row in dataset.store.query(query))
            facts.extend(f"{title(iri)} {title(row['other'].value)}" for row in rows)

    def count_hits(pairs):
        for index in graph.hit_indexes:
            for first, second in pairs:
                for query in (first, second, f"{first} {second}"):
                    index.hits.__wrapped__(" ".join(content_words(query)))

    seconds, chance = call(fetch).seconds, random.Random(0)
    pairs = [(chance.choice(facts), chance.choice(reading.source_nodes).text) for _ in range(SAMPLED_PAIRS)]
    return seconds + call(lambda: count_hits(pairs)).seconds * len(facts) * len(reading.source_nodes) / SAMPLED_PAIRS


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
    texts = [document.text for document in read_documents([path])]
    timed = random.Random(0).sample(texts, ARTICLES)
    with KBox().open(*datasets) as graph:
        ranker = Ranker(graph)
        for text in set(texts[:60]) - set(timed):
            ranker.rank(text)
        ours = call(lambda: [ranker.rank(text) for text in timed]).seconds / ARTICLES
        direct = sum(direct_way(graph, ranker.read(text)) for text in timed) / ARTICLES
    report("Rank an unseen article, Python", Run(ours), Run(direct), "10x")
    batch = kbox("rank", path, "--kb", ",".join(datasets))
    report(f"Rank {len(texts)} articles", batch, Run(direct * len(texts)), "10x, under 2 GB")


def larger_hubs() -> None:
    work = "Rank with hubs of 500,000 links; the peer is ours with 50,000"
    report(work, Run(with_hubs(500_000)), Run(with_hubs(50_000)), "0.5x")
