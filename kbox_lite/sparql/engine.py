"""The one way to run a user's query, and the only place that knows what answers it."""

import io
from collections.abc import Sequence
from typing import IO, Any

from pyoxigraph import NamedNode, QuadParser, QueryBoolean, QueryResultsFormat, QueryTriples, RdfFormat

from kbox_lite.errors import QueryError
from kbox_lite.sparql.checks import Evaluation, check_syntax, evaluate
from kbox_lite.sparql.results import Rows
from kbox_lite.sparql.serializing import write_results
from kbox_lite.storage.dataset import Dataset

__all__ = ["Format", "Results", "check_syntax", "prepare", "run"]

Format = QueryResultsFormat | RdfFormat


class Results:
    """They stream, and can be read once: as rows, or in a format."""

    def __init__(self, source: Evaluation | QuadParser) -> None:
        self._source = source
        self.is_boolean = isinstance(source, QueryBoolean)
        self.has_triples = isinstance(source, QueryTriples | QuadParser)

    def rows(self) -> Rows | bool:
        """Rows for SELECT, CONSTRUCT and DESCRIBE, and a bool for ASK."""
        return bool(self._source) if isinstance(self._source, QueryBoolean) else Rows(self._source)

    def write(self, output: IO[bytes], format: Format) -> None:
        """`format` is an `RdfFormat` for triples, and a `QueryResultsFormat` for the rest."""
        write_results(self._source, output, format)

    def serialize(self, format: Format) -> bytes:
        self.write(output := io.BytesIO(), format)
        return output.getvalue()


def prepare(dataset: Dataset) -> None:
    """Opens what any query needs, for callers who would not count that as a query's time."""
    _ = dataset.store


def run(
    dataset: Dataset,
    query: str,
    base_iri: str | None = None,
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
) -> Results:
    """Graphs that are given replace, together, the query's own FROM clauses."""
    graphs: dict[str, Any] = {}
    try:
        if default_graphs or named_graphs:
            graphs["default_graph"] = list(map(NamedNode, default_graphs))
            graphs["named_graphs"] = list(map(NamedNode, named_graphs))
        return Results(evaluate(dataset.store, query, base_iri, **graphs))
    except ValueError as error:  # an IRI that is none
        raise QueryError(str(error)) from error
