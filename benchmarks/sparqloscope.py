"""Sparqloscope's queries (Bast et al.) beside Virtuoso, both warm and over HTTP. Answers are checked too."""

import json
import math
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean

import httpx
import virtuoso
from generated import Made
from measure import Run, call, heading, report, served

from kbox_lite import KBox
from kbox_lite.storage.dataset import STORE

_OXIGRAPH_SECONDS = 10
_LONG_SECONDS = 10
_OXIGRAPH = """
import sys, pyoxigraph
rows = pyoxigraph.Store.read_only(sys.argv[1]).query(sys.argv[2])
rows.serialize(sys.stdout.buffer, pyoxigraph.QueryResultsFormat.JSON)
"""
_JSON, _TSV = "application/sparql-results+json", "text/tab-separated-values"


def beside_virtuoso(made: Made, queries: Path) -> None:
    lines = (line.split("\t") for line in queries.read_text("utf-8").splitlines())
    named = {title.split()[0]: query for title, query in lines}
    with virtuoso.loaded(made) as (theirs, _), served(made.name) as ours:
        _timed(ours, next(iter(named.values())))  # a worker opens the triple table at its first large queries
        runs = {name: (_timed(ours, query), _timed(theirs, query, virtuoso.GRAPH)) for name, query in named.items()}
        heading(f"Sparqloscope beside Virtuoso, {made}")
        for name, (our_run, their_run) in runs.items():
            report(f"{name} (answer: {_verdict(made, ours, theirs, named[name])})", our_run, their_run)
    answered = [pair for pair in runs.values() if all(math.isfinite(run.seconds) for run in pair)]
    means = (Run(geometric_mean(run.seconds for run in side)) for side in zip(*answered, strict=True))
    report(f"Geometric mean of the {len(answered)} that both answer", *means)


def _timed(client: httpx.Client, query: str, *graphs: str) -> Run:
    """Exports are asked for as TSV. The first request only warms the server up, unless it is a long one."""
    request = {
        "params": {"query": query, "default-graph-uri": graphs},
        "headers": {"Accept": _TSV if _is_export(query) else _JSON},
    }

    def ask() -> None:
        with client.stream("GET", "/sparql", **request) as response:
            for _ in response.iter_raw():
                pass

    try:
        first = call(ask)
        return first if first.seconds > _LONG_SECONDS else call(ask, times=5 if first.seconds < 0.2 else 1)
    except httpx.HTTPError:
        return Run(math.inf)


def _is_export(query: str) -> bool:
    return "LIMIT" in query and "ORDER BY" not in query


def _verdict(made: Made, client: httpx.Client, theirs: httpx.Client, query: str) -> str:
    """By Oxigraph, or by Virtuoso where Oxigraph has no answer in time. Oxigraph's are kept for later runs."""
    if _is_export(query):
        return "any rows are right"
    path = made.folder / f"oxigraph-{made.name}.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    if query not in known:
        command = [sys.executable, "-c", _OXIGRAPH, KBox().locate(made.name) / STORE, query]
        try:
            known[query] = json.loads(subprocess.check_output(command, timeout=_OXIGRAPH_SECONDS))
        except subprocess.TimeoutExpired:
            known[query] = None
        path.write_text(json.dumps(known))
    ours = _values(_answer(client, query), query)
    if known[query] is not None:
        return "Oxigraph's" if ours == _values(known[query], query) else "DIFFERENT from Oxigraph's"
    with suppress(httpx.HTTPError):
        is_same = ours == _values(_answer(theirs, query, virtuoso.GRAPH), query)
        return "Virtuoso's" if is_same else "DIFFERENT from Virtuoso's"
    return "none to compare"


def _answer(client: httpx.Client, query: str, *graphs: str) -> dict:
    return client.get("/sparql", params={"query": query, "default-graph-uri": graphs}, headers={"Accept": _JSON}).json()


def _values(answer: dict, query: str) -> list[dict[str, str]]:
    """Without what may rightly differ: which of equals make a top ten, and a sum of doubles in its last digits."""

    def value(term: dict[str, str]) -> str:
        return f"{float(term['value']):.9g}" if term.get("datatype", "").endswith("double") else term["value"]

    rows = answer["results"]["bindings"]
    return [
        {name: value(term) for name, term in row.items() if name == "count" or "LIMIT" not in query} for row in rows
    ]
