"""Queries, lookups and one-off scores and rankings on a generated graph, through each interface."""

import tempfile
from collections import deque
from itertools import count
from pathlib import Path

from dbpedia_like import iri, name
from generated import Made
from measure import Run, call, kbox, python, report, served

from kbox_lite import KBox
from kbox_lite.storage.dataset import STORE
from ranker import Ranker
from scorers import TripleScorer

_BARE_SCRIPT = """
import sys, pyoxigraph
rows = pyoxigraph.Store.read_only(sys.argv[1]).query(sys.argv[2])
rows.serialize(sys.stdout.buffer, pyoxigraph.QueryResultsFormat.TSV)
"""


def against_plain_queries(made: Made) -> None:
    box, kb = KBox(), ("--kb", made.name)
    with box.open(made.name) as graph, served(made.name) as web:
        (dataset,) = graph.datasets
        for work, query, goal, times in (
            ("A point query", f"SELECT * {{ {iri(777)} ?p ?o }}", "0.25 s more", 15),
            ("Up to a million rows", "SELECT * { ?s ?p ?o } LIMIT 1000000", "0.83x", 1),
        ):
            bare = python(_BARE_SCRIPT, dataset.path / STORE, query, times=times)
            report(work, kbox("sparql", query, "--format", "tsv", *kb, times=times), bare, goal)
            request = {"params": {"query": query}, "headers": {"Accept": "text/tab-separated-values"}}
            report(f"{work}, HTTP", call(lambda request=request: web.get("/sparql", **request), times), bare)
            ours = call(lambda query=query: deque(graph.query(query), maxlen=0), times)
            peer = call(lambda query=query: deque(map(tuple, dataset.store.query(query)), maxlen=0), times)
            report(f"{work}, Python; the peer is pyoxigraph's iterator", ours, peer)

        names = map(name, count(100, 7))
        report("`lookup`, Python", call(lambda: graph.lookup(next(names)), 25))
        report("`lookup`, HTTP", call(lambda: web.get("/api/lookup", params={"text": next(names)}), 25))
        report("`search`, Python", call(lambda: graph.search(f"person known with {next(names)}"), 25))
        report("`search`, HTTP", call(lambda: web.get("/api/search", params={"text": f"film {next(names)}"}), 25))
        report("`info`, Python", call(lambda: box.info(made.name), 9))


def one_off_jobs(made: Made) -> dict[str, Run]:
    """Jobs whose time should not depend on the graph's size. Commands include their start-up."""
    kb, numbers = ("--kb", made.name), count(200, 13)

    def article() -> str:  # about a hub, and four entities that no earlier one named
        return "{} met {} in {}. {} wrote to {}.".format(name(1), *(name(next(numbers)) for _ in range(4)))

    def triples() -> list[tuple[str, str, str]]:
        return [(name(next(numbers)), "profession", name(value)) for value in range(100)]

    with tempfile.TemporaryDirectory() as folder:
        (text := Path(folder, "article.txt")).write_text(article())
        runs = {
            "`kbox lookup`": kbox("lookup", name(777), *kb, times=3),
            "`kbox lookup`, misspelled": kbox("lookup", name(777) + "x", *kb, times=3),
            "`kbox info`": kbox("info", made.name, times=3),
            "`kbox describe`": kbox("describe", name(777), *kb, times=3),
            "`kbox score`": kbox("score", name(777), name(1), "--predicate", "profession", *kb, times=3),
            "`kbox rank`": kbox("rank", text, *kb, times=3),
        }
    with KBox().open(made.name) as graph, served(made.name) as web:
        scorer, ranker = TripleScorer(graph), Ranker(graph)
        return runs | {
            "Score 100 triples, Python": call(lambda: scorer.score(triples()), 9),
            "Score 100 triples, HTTP": call(lambda: web.post("/api/score", json={"triples": triples()}), 9),
            "Rank two sentences, Python": call(lambda: ranker.rank(article()), 9),
            "Rank two sentences, HTTP": call(lambda: web.post("/api/rank", json={"text": article()}), 9),
        }
