"""Query results as bytes, in the W3C's formats."""

import re
from itertools import islice
from typing import IO, Any

from pyoxigraph import NamedNode, QuadParser, QueryResultsFormat, QuerySolutions, RdfFormat, serialize

from kbox_lite.errors import QueryError
from kbox_lite.sparql.results import Evaluation, plain

_NAMELESS = b"<oxprefix: "  # how pyoxigraph opens a predicate that no XML element can stand for
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_ROWS_PER_WRITE = 256


def write_results(results: Evaluation | QuadParser, output: IO[bytes], format: Any) -> None:
    """`format` is an `RdfFormat` for triples, and a `QueryResultsFormat` for the rest."""
    sink: Any = _WellFormed(output) if format in (RdfFormat.RDF_XML, QueryResultsFormat.XML) else output
    if isinstance(results, QuadParser):
        serialize((quad.triple for quad in results), sink, format)
    elif isinstance(results, QuerySolutions) and format == QueryResultsFormat.CSV:
        _write_csv(results, output)
    else:
        results.serialize(sink, format)


def _write_csv(solutions: QuerySolutions, output: IO[bytes]) -> None:
    """pyoxigraph quotes only literals, though an IRI can hold a comma too; and `csv` is slow on long fields."""
    names = [variable.value for variable in solutions.variables]
    empty = '""' if len(names) == 1 else ""  # readers skip a blank line
    rows = (",".join(map(_csv_field, solution)) or empty for solution in solutions)
    batch = [",".join(names)]
    while batch:
        output.write(("\r\n".join(batch) + "\r\n").encode())
        batch = list(islice(rows, _ROWS_PER_WRITE))
    output.flush()


def _csv_field(term: object) -> str:
    if type(term) is NamedNode:  # the commonest term, and a comma is all that it can need quotes for
        return f'"{iri}"' if "," in (iri := term.value) else iri
    text = "" if term is None else plain(term)
    if "," in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


class _WellFormed:
    """Stops at what XML cannot say, which pyoxigraph would write all the same."""

    def __init__(self, output: IO[bytes]) -> None:
        self._output, self._last = output, b""

    def write(self, data: bytes) -> int:
        text = self._last + data
        if _NAMELESS in text:
            raise QueryError(
                "RDF/XML cannot hold a predicate or class that ends in no name, like `weight:7`: ask for Turtle"
            )
        if found := _NOT_XML.search(text):
            raise QueryError(f"XML cannot hold the character U+{ord(found[0].decode()):04X} in a result: ask for JSON")
        self._last = text[-len(_NAMELESS) :]
        self._output.write(data.replace(b"\r", b"&#13;"))  # a parser reads a bare one as a line feed
        return len(data)

    def flush(self) -> None:
        self._output.flush()
