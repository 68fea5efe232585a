"""A dataset written back out as RDF."""

from itertools import chain
from pathlib import Path
from typing import IO, cast

from pyoxigraph import DefaultGraph, Quad, QueryTriples, RdfFormat, serialize

from kbox_lite.errors import InputError
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.storage.dataset import Dataset

SYNTAXES = {
    "nt": RdfFormat.N_TRIPLES,
    "nq": RdfFormat.N_QUADS,
    "turtle": RdfFormat.TURTLE,
    "trig": RdfFormat.TRIG,
    "json": RdfFormat.JSON_LD,
}
_IN_NO_GRAPH = "CONSTRUCT { ?s ?p ?o } { ?s ?p ?o FILTER NOT EXISTS { GRAPH ?g { ?s ?p ?o } } }"


def export(dataset: Dataset, output: IO[bytes], format: str | None) -> None:
    """A syntax without graphs gets the merge of them all."""
    store, has_graphs = dataset.store, dataset.manifest.counts.quads > 0
    syntax = SYNTAXES.get(format or ("nq" if has_graphs else "nt"))
    if syntax is None:
        raise InputError(f"'{format}' is not a format for export: choose one of {', '.join(SYNTAXES)}")
    # None for entities: rdflib cannot read `dbr:Apple_Inc\.`, valid though it is.
    prefixes = {name: PREFIXES[name] for name in ("rdf", "rdfs", "xsd", "dbo")} if format != "json" else {}
    if has_graphs and syntax.supports_datasets:
        own = (Quad(*triple) for triple in cast(QueryTriples, store.query(_IN_NO_GRAPH)))
        named = (quad for graph in store.named_graphs() for quad in store.quads_for_pattern(None, None, None, graph))
        serialize(chain(own, named), output, syntax, prefixes=prefixes)
    else:
        store.dump(output, syntax, from_graph=DefaultGraph(), prefixes=prefixes)


def format_of(path: Path) -> str:
    ending = path.suffix.lower().removeprefix(".")
    if (format := {"ttl": "turtle", "jsonld": "json"}.get(ending, ending)) not in SYNTAXES:
        raise InputError(f"{path} does not end in .nt, .nq, .ttl, .trig or .jsonld: rename it, or give --format")
    return format
