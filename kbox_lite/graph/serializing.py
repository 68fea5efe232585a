"""Query results as bytes, in the W3C's formats."""

import re
from typing import IO, Any

from pyoxigraph import QuadParser, QueryResultsFormat, RdfFormat, serialize

from kbox_lite.errors import QueryError
from kbox_lite.graph.sparql import Evaluation

_NAMELESS = b"<oxprefix: "  # how pyoxigraph opens a predicate that no XML element can stand for
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


def write_results(results: Evaluation | QuadParser, output: IO[bytes], format: Any) -> None:
    """`format` is an `RdfFormat` for triples, and a `QueryResultsFormat` for the rest."""
    sink: Any = _WellFormed(output) if format in (RdfFormat.RDF_XML, QueryResultsFormat.XML) else output
    if isinstance(results, QuadParser):
        serialize((quad.triple for quad in results), sink, format)
    else:
        results.serialize(sink, format)


class _WellFormed:
    """Stops at what XML cannot say, which pyoxigraph would write all the same."""

    def __init__(self, output: IO[bytes]) -> None:
        self._output, self._last = output, b""

    def write(self, data: bytes) -> int:
        text = self._last + data
        if _NAMELESS in text:
            raise QueryError("RDF/XML cannot hold a predicate that ends in no name, as `weight:7` does: ask for Turtle")
        if found := _NOT_XML.search(text):
            raise QueryError(f"XML cannot hold the character U+{ord(found[0].decode()):04X} in a result: ask for JSON")
        self._last = text[-len(_NAMELESS) :]
        return self._output.write(data)

    def flush(self) -> None:
        self._output.flush()
