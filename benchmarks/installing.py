"""Installing and querying a generated graph, against plain pyoxigraph.

python benchmarks/installing.py [MILLIONS_OF_TRIPLES ...]
"""

import sys
import tempfile
from pathlib import Path

from generated import iri, name, write_dump
from measure import call, kbox, process, report

from kbox_lite import KBox
from kbox_lite.terms import PREFIXES

PLAIN_LOAD = """
import bz2, sys, pyoxigraph
store = pyoxigraph.Store(sys.argv[1])
store.bulk_load(bz2.open(sys.argv[2]), pyoxigraph.RdfFormat.N_TRIPLES)
store.optimize()
"""
PLAIN_QUERY = """
import sys, pyoxigraph
rows = pyoxigraph.Store.read_only(sys.argv[1]).query(sys.argv[2])
rows.serialize(sys.stdout.buffer, pyoxigraph.QueryResultsFormat.TSV)
"""


def measure(triples: int, folder: Path) -> None:
    dump, store, home, pack = (folder / each for each in ("dump.nt.bz2", "store", "home", "made.kbox"))
    write_dump(dump, triples)
    plain = process(sys.executable, "-c", PLAIN_LOAD, store, dump)
    report("Install from bz2", kbox("install", "made", "--from", dump, "--home", home), plain, "1.4x")
    kbox("pack", "made", "--output", pack, "--home", home)
    report("Install from a pack", kbox("install", "made", "--from", pack, "--home", folder / "other"), plain, "8x")

    for work, query, goal in (
        ("A point query", f"SELECT * {{ {iri(777)} ?p ?o }}", "0.25 s more"),
        ("Up to a million rows", "SELECT * { ?s ?p ?o } LIMIT 1000000", "0.83x"),
    ):
        peer = process(sys.executable, "-c", PLAIN_QUERY, store, query)
        report(work, kbox("sparql", query, "--format", "tsv", "--home", home), peer, goal)

    with KBox(home).open() as graph:
        graph.lookup(name(1))
        scan = f'SELECT ?s {{ ?s <{PREFIXES["rdfs"]}label> ?name FILTER(LCASE(STR(?name)) = "{name(777).lower()}") }}'
        report("A warm lookup", call(lambda: graph.lookup(name(777))), call(lambda: list(graph.query(scan))), "50x")


if __name__ == "__main__":
    for millions in map(float, sys.argv[1:] or ["0.5", "5"]):
        print(f"{millions:g} million triples")
        with tempfile.TemporaryDirectory() as scratch:
            measure(int(millions * 1_000_000), Path(scratch))
