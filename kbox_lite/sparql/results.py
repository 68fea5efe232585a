"""Query results for Python programs."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from pyoxigraph import Literal, NamedNode, QuadParser, QueryBoolean, QuerySolution, QuerySolutions, QueryTriples, Triple

from kbox_lite.rdf.terms import compact

if TYPE_CHECKING:
    import pandas

Evaluation = QuerySolutions | QueryBoolean | QueryTriples

_SHOWN_ROWS, _SHOWN_CHARACTERS = 20, 80


class Rows:
    """A stream of pyoxigraph solutions (SELECT) or triples (CONSTRUCT, DESCRIBE). It can be read once.

    It displays as a table of its next rows, without using them up.
    """

    def __init__(self, results: QuerySolutions | QueryTriples | QuadParser) -> None:
        self._results = (quad.triple for quad in results) if isinstance(results, QuadParser) else results
        self._ahead: deque[QuerySolution | Triple] = deque()
        self.columns = (
            [variable.value for variable in results.variables]
            if isinstance(results, QuerySolutions)
            else ["subject", "predicate", "object"]
        )

    def __iter__(self) -> Iterator[QuerySolution | Triple]:
        return self

    def __next__(self) -> QuerySolution | Triple:
        return self._ahead.popleft() if self._ahead else next(self._results)

    def to_pandas(self) -> "pandas.DataFrame":
        """A column of numbers, booleans or dates has that type; the rest is text."""
        from kbox_lite.sparql import frames

        return frames.to_pandas(self.columns, self)

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`, typed likewise."""
        from kbox_lite.sparql import frames

        return frames.to_arrow(self.columns, self)

    def __repr__(self) -> str:
        rows = self._shown()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def _repr_html_(self) -> str:
        from html import escape

        rows = (
            "".join(f"<t{'d' if at else 'h'}>{escape(cell)}</t{'d' if at else 'h'}>" for cell in row)
            for at, row in enumerate(self._shown())
        )
        return f'<table class="tex2jax_ignore mathjax_ignore"><tr>{"</tr><tr>".join(rows)}</tr></table>'

    def _shown(self) -> list[list[str]]:
        self._ahead.extend(islice(self._results, _SHOWN_ROWS + 1 - len(self._ahead)))
        rows = [[_short(readable(term) or "") for term in row] for row in islice(self._ahead, _SHOWN_ROWS)]
        return [self.columns, *rows, *[["…"] * len(self.columns)] * (len(self._ahead) > _SHOWN_ROWS)]


def plain(term: object) -> str:
    """An IRI or a literal's value as it is; a blank node or a quoted triple in N-Triples."""
    if isinstance(term, (NamedNode, Literal)):
        return term.value
    return f"<<( {term} )>>" if isinstance(term, Triple) else str(term)


def readable(term: object) -> str | None:
    if isinstance(term, NamedNode):
        return compact(term.value)
    if isinstance(term, Literal) and term.language:
        return f"{term.value} @{term.language}"
    return None if term is None else plain(term)


def _short(text: str) -> str:
    shown = "".join(each if each.isprintable() else " " for each in text[:_SHOWN_CHARACTERS])
    return shown + "…" * (len(text) > _SHOWN_CHARACTERS)
