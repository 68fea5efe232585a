"""SPARQL as SQL over the triple table. It answers exactly as Oxigraph would, or raises `Unsupported`."""

import io
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, Any, TypeVar, cast

from pyoxigraph import NamedNode, QueryResultsFormat, parse_query_results

from kbox_lite.errors import QueryError
from kbox_lite.sparql.columnar.formats import Layout, as_json, as_tsv
from kbox_lite.sparql.columnar.patterns import Compiler
from kbox_lite.sparql.columnar.relations import Statement
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.table import TripleTable
from kbox_lite.sparql.results import Evaluation
from kbox_lite.sparql.syntax.algebra import (
    Aggregate,
    Bind,
    Call,
    Group,
    Order,
    Query,
    Select,
    Triple,
    Unsupported,
    Values,
    walk,
)

__all__ = ["Compiled", "TripleTable", "Unsupported"]

Result = TypeVar("Result")

_WRITERS = {QueryResultsFormat.TSV: as_tsv, QueryResultsFormat.JSON: as_json}
_MOST_PARTS = 2000  # of the algebra; the compiler and DuckDB both recurse


class Compiled:
    def __init__(self, table: TripleTable, query: Query, *, any_order: bool = False) -> None:
        """With `any_order`, values that SPARQL cannot compare need not come in Oxigraph's order."""
        select = query.select
        if select is None or query.form not in ("SELECT", "ASK"):
            raise Unsupported(query.form or "this spelling")
        self.is_ask = query.form == "ASK"
        if self.is_ask:
            select = select._replace(variables=(), order=())
        elif not select.variables:
            raise Unsupported("a SELECT without variables")
        self.variables = select.variables
        self._statements: dict[QueryResultsFormat, tuple[str, Layout]] = {}
        self._statement = _statement(table, select)
        self._statement.matches, self._statement.any_order = query.matches or {}, any_order
        try:
            self._relation, self._order = Compiler(self._statement).select(select)
        except RecursionError:
            raise Unsupported("an expression of this depth") from None
        for name in self.variables:
            Scope(self._statement, self._relation).variable(name)

    def can_write(self, format: object) -> bool:
        return not self.is_ask and format in _WRITERS

    def attempt(self, start: Callable[[], Result]) -> Result | None:
        """None if DuckDB gives up before the first row, as it does on a sum past 128 bits."""
        try:
            return start()
        except Unsupported:
            return None

    def sql(self, format: QueryResultsFormat = QueryResultsFormat.TSV) -> str:
        if self.is_ask:
            return self._statement.whole(f"SELECT 1 FROM {self._relation.source} LIMIT 1")
        return self._laid_out(format)[0]

    def _laid_out(self, format: QueryResultsFormat) -> tuple[str, Layout]:
        if format not in self._statements:
            scope = Scope(self._statement, self._relation)
            layout = _WRITERS[format](scope, self.variables)
            order = f" ORDER BY {', '.join(self._order)}" if self._order else ""
            sql = self._statement.whole(f"SELECT {layout.row} FROM {scope.relation.source}{order}")
            self._statements[format] = sql, layout
        return self._statements[format]

    def chunks(self, format: Any) -> Iterator[bytes]:
        """Returns once the query has given its first rows."""
        sql, layout = self._laid_out(format)
        texts = (layout.separator.join(chain.from_iterable(batch)) for batch in self._statement.table.batches(sql))
        first = layout.head + next(texts, "")

        def all_chunks() -> Iterator[bytes]:
            yield first.encode()
            try:
                yield from ((layout.separator + text).encode() for text in texts)
            except Unsupported as error:
                raise QueryError(f"the query failed on {error}") from error
            yield layout.foot.encode()

        return all_chunks()

    def evaluation(self) -> Evaluation:
        """In pyoxigraph's own types."""
        if self.is_ask:
            answer = "true" if self._statement.table.rows(self.sql()) else "false"
            return parse_query_results(answer, QueryResultsFormat.TSV)
        return parse_query_results(
            cast(IO[bytes], _Stream(self.chunks(QueryResultsFormat.TSV))), QueryResultsFormat.TSV
        )


class _Stream:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._chunk = chunks, io.BytesIO(next(chunks))

    def read(self, size: int) -> bytes:
        if not (data := self._chunk.read(size)):
            self._chunk = io.BytesIO(next(self._chunks, b""))
        return data or self._chunk.read(size)


def _statement(table: TripleTable, select: Select) -> Statement:
    """Looks through the whole query for its IRIs, and for what it needs of each variable."""
    parts = list(walk(select))
    if len(parts) > _MOST_PARTS:
        raise Unsupported("a query of this size")
    _check_order(select, parts)
    occurrences = Counter(part for part in parts if isinstance(part, str))
    if any(isinstance(part, Aggregate) and part.distinct and part.argument is None for part in parts):
        occurrences.update(set(occurrences))  # COUNT(DISTINCT *) uses them all
    read, constants = set(select.variables), [*walk(select, Triple)]
    for part in parts:
        match part:
            case Triple():
                constants += (part.subject, part.object)
            case Values():
                read.update(part.variables)
                constants += chain.from_iterable(part.rows)
            case Call("BOUND" | "bif:contains") | Aggregate("COUNT"):
                pass
            case Call(_, operands) | Group(filters=operands) | Select(having=operands):
                read.update(operand for operand in operands if isinstance(operand, str))
            case Aggregate(_, str(name)) | Order(str(name)):
                read.add(name)
            case Bind(expression, name) if expression != name:
                read.update([name, expression] if isinstance(expression, str) else [name])
    iris = dict.fromkeys(constant.value for constant in constants if isinstance(constant, NamedNode))
    return Statement(table, iris, occurrences, read, sum(isinstance(part, (Triple, Values)) for part in parts) > 1)


def _check_order(select: Select, parts: list[object]) -> None:
    """Oxigraph mostly keeps a subquery's order, and people rely on that."""
    if any(isinstance(part, Select) and part.order and part is not select for part in parts):
        is_seen = any(isinstance(part, Aggregate) and part.name in ("GROUP_CONCAT", "SAMPLE") for part in parts)
        cuts = (part for part in parts if isinstance(part, Select) and (part.limit is not None or part.offset))
        if is_seen or not (select.order or select.keys is not None) or not all(part.order for part in cuts):
            raise Unsupported("an order that comes from a subquery")
