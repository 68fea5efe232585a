"""Query results for Python programs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pyoxigraph import Literal, NamedNode, QuadParser, QuerySolution, QuerySolutions, QueryTriples, Triple

from kbox_lite.errors import KBoxError
from kbox_lite.rdf.terms import PREFIXES

if TYPE_CHECKING:
    import pandas

_NATIVE: dict[str, Any] = {
    PREFIXES["xsd"] + "integer": int,
    PREFIXES["xsd"] + "decimal": float,
    PREFIXES["xsd"] + "double": float,
    PREFIXES["xsd"] + "float": float,
    PREFIXES["xsd"] + "boolean": {"true": True, "false": False}.__getitem__,
}


class Rows:
    """A stream of pyoxigraph solutions (SELECT) or triples (CONSTRUCT, DESCRIBE). It can be read once."""

    def __init__(self, results: QuerySolutions | QueryTriples | QuadParser) -> None:
        self._results = (quad.triple for quad in results) if isinstance(results, QuadParser) else results
        self.columns = (
            [variable.value for variable in results.variables]
            if isinstance(results, QuerySolutions)
            else ["subject", "predicate", "object"]
        )

    def __iter__(self) -> Iterator[QuerySolution | Triple]:
        return self

    def __next__(self) -> QuerySolution | Triple:
        row: QuerySolution | Triple = next(self._results)
        return row

    def to_pandas(self) -> "pandas.DataFrame":
        """Numbers and booleans become Python's own; everything else becomes text."""
        try:
            import pandas
        except ImportError as error:
            raise KBoxError("to_pandas needs pandas: run `pip install pandas`") from error
        return pandas.DataFrame(([_native(term) for term in row] for row in self), columns=self.columns)


def plain(term: object) -> str:
    """An IRI or a literal's value as it is; a blank node or a quoted triple in N-Triples."""
    if isinstance(term, (NamedNode, Literal)):
        return term.value
    return f"<<( {term} )>>" if isinstance(term, Triple) else str(term)


def _native(term: object) -> object:
    if isinstance(term, Literal):
        try:
            return _NATIVE[term.datatype.value](term.value)
        except (KeyError, ValueError):
            return term.value
    return None if term is None else plain(term)
