"""Where Oxigraph's own evaluation is slow: typical DBpedia queries beside Virtuoso, both over HTTP."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from generated import Made, iri, name
from measure import Run, call, free_port, heading, process, report, served, server, web_client

from kbox_lite.rdf.terms import PREFIXES

_GRAPH = "urn:made"
_SETTINGS = """
[Database]
DatabaseFile = {folder}/virtuoso.db
TransactionFile = {folder}/virtuoso.trx
ErrorLogFile = {folder}/virtuoso.log
LockFile = {folder}/virtuoso.lck
xa_persistent_file = {folder}/virtuoso.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = {folder}/temp.db
TransactionFile = {folder}/temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = {allowed}
NumberOfBuffers = 340000
MaxDirtyBuffers = 250000
MaxQueryMem = 2G
[HTTPServer]
ServerPort = 127.0.0.1:{web_port}
[SPARQL]
ResultSetMaxRows = 10000000
"""
_HUB, _RARE = iri(3), iri(777)
QUERIES = {
    "Count all triples": "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }",
    "Count a class": "SELECT (COUNT(*) AS ?n) { ?s a dbo:Person }",
    "Count distinct objects": "SELECT (COUNT(DISTINCT ?o) AS ?n) { ?s dbo:birthPlace ?o }",
    "Group by class": "SELECT ?c (COUNT(*) AS ?n) { ?s a ?c } GROUP BY ?c",
    "Top 10 by count": "SELECT ?o (COUNT(*) AS ?n) { ?s dbo:country ?o } GROUP BY ?o ORDER BY DESC(?n) ?o LIMIT 10",
    "First 10 labels": "SELECT ?l { ?s rdfs:label ?l } ORDER BY STR(?l) LIMIT 10",
    "An entity with labels": f"SELECT ?p ?l {{ {_RARE} ?p ?o . ?o rdfs:label ?l }}",
    "A star join at a hub": f"SELECT ?l {{ ?s dbo:birthPlace {_HUB} ; a dbo:Person ; rdfs:label ?l }}",
    "A chain join": "SELECT (COUNT(*) AS ?n) { ?f a dbo:Film ; dbo:starring/dbo:birthPlace [ a dbo:Place ] }",
    "NOT EXISTS": "SELECT (COUNT(*) AS ?n) { ?s a dbo:Person FILTER NOT EXISTS { ?s dbo:birthPlace ?o } }",
    "A path with +": f"SELECT DISTINCT ?s {{ ?s dbo:location+ {iri(300)} }}",
    "CONTAINS over labels": f'SELECT ?s {{ ?s rdfs:label ?l FILTER(CONTAINS(?l, "{name(777).split()[1]}")) }}',
    "REGEX over abstracts": f'SELECT ?s {{ ?s dbo:abstract ?a FILTER(REGEX(?a, "film.*{name(777)}", "i")) }}',
}


def compare(made: Made, our_install: Run) -> None:
    if not shutil.which("virtuoso-t"):
        print("Left out Virtuoso: install Debian's virtuoso-opensource-7-bin", file=sys.stderr)
        return
    with made.uncompressed() as text, _loaded(text) as (theirs, load), served(made.name) as ours:
        heading(f"Beside Virtuoso, {made}")
        report("Install; Virtuoso's input is uncompressed", our_install, load)
        for work, query in QUERIES.items():
            query = "".join(f"PREFIX {name}: <{PREFIXES[name]}> " for name in ("dbo", "rdfs")) + query
            (our_rows, our_run), (their_rows, their_run) = _ask(ours, query), _ask(theirs, query, _GRAPH)
            verdict = f"the same {len(our_rows):,}" if our_rows == their_rows else "DIFFERENT"
            report(f"{work} (rows: {verdict})", our_run, their_run)


@contextmanager
def _loaded(text: Path) -> Iterator[tuple[httpx.Client, Run]]:
    sql_port, web_port = free_port(), free_port()
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "virtuoso.ini")
        settings.write_text(_SETTINGS.format(folder=folder, allowed=text.parent, sql_port=sql_port, web_port=web_port))
        with server("virtuoso-t", "+foreground", "+configfile", settings, port=web_port), web_client(web_port) as web:
            script = f"ld_dir('{text.parent}', '{text.name}', '{_GRAPH}'); rdf_loader_run(); checkpoint;"
            load = process("isql-vt", f"127.0.0.1:{sql_port}", "dba", "dba", f"exec={script}")
            yield web, Run(load.seconds)


def _ask(client: httpx.Client, query: str, *graphs: str) -> tuple[list[list[str]], Run]:
    """The rows, and the time of a second, warm request."""

    def rows() -> list[list[str]]:
        parameters = {"query": query, "default-graph-uri": graphs}
        answer = client.get("/sparql", params=parameters, headers={"Accept": "application/sparql-results+json"}).json()
        return [[row[name]["value"] for name in answer["head"]["vars"]] for row in answer["results"]["bindings"]]

    return rows() if "ORDER BY" in query else sorted(rows()), call(rows)
