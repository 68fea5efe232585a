"""SPARQL as SQL over the triple table. It answers exactly as Oxigraph would, or raises `Unsupported`."""

import io
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, Any, TypeVar, cast

from pyoxigraph import QueryResultsFormat, parse_query_results

from kbox_lite.errors import QueryError
from kbox_lite.sparql.columnar.formats import Layout, as_json, as_tsv
from kbox_lite.sparql.columnar.patterns import Compiler
from kbox_lite.sparql.columnar.relations import Statement
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.survey import survey
from kbox_lite.sparql.columnar.table import TripleTable
from kbox_lite.sparql.results import Evaluation
from kbox_lite.sparql.syntax.algebra import Query, Unsupported

__all__ = ["Compiled", "TripleTable", "Unsupported"]

Result = TypeVar("Result")

_WRITERS = {QueryResultsFormat.TSV: as_tsv, QueryResultsFormat.JSON: as_json}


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
        self._statement = Statement(table, survey(select), query.matches or {}, any_order)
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
