"""Which engine answers a query: Oxigraph, unless the columnar one covers it and would be done sooner."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NamedTuple

from pyoxigraph import NamedNode

from kbox_lite.sparql import cost
from kbox_lite.sparql.syntax.algebra import CONTAINS, Call, Foreign, Query, Select, Triple, Unsupported, Values, walk
from kbox_lite.storage.dataset import TABLES, Dataset

if TYPE_CHECKING:
    from kbox_lite.sparql.columnar import Compiled, TripleTable

# In the units of `cost.work`.
STATEMENT_WORK = 1_000  # DuckDB's least for a query
PAGE_WORK = 10_000
OPENING_WORK = 100_000  # importing DuckDB and opening the table
_SCANNED_PER_UNIT = 500
_BUILT_PER_UNIT = 50  # triples: a query must be this large beside its graph to have the table built


class Plan(NamedTuple):
    compiled: "Compiled | None"
    reason: str
    is_final: bool = True  # else it may change once the triple table is open

    def __str__(self) -> str:
        if self.compiled is None:
            return f"Oxigraph: {self.reason}."
        return f"Columnar: {self.reason}.\n\n{self.compiled.sql()}"


class Planner:
    """One for each open dataset. It opens the triple table once that would have paid."""

    def __init__(self) -> None:
        self._table: TripleTable | None = None
        self._forgone = 0.0
        self.getting_ready: Callable[[], AbstractContextManager[object]] = nullcontext

    @classmethod
    def of(cls, dataset: Dataset) -> "Planner":
        planner: Planner = dataset.indexes.get(cls) or dataset.indexes.setdefault(cls, cls())
        return planner

    def plan(self, dataset: Dataset, query: Query) -> Plan:
        select = query.select
        if select is None:
            return Plan(None, "only it reads this spelling")
        if query.form not in ("SELECT", "ASK"):
            return Plan(None, f"the columnar engine does not cover {query.form}")
        if cost.is_point_query(select):
            return Plan(None, "each pattern has a known subject")
        parts = list(walk(select))
        parts += (cell for part in parts[:] if isinstance(part, Values) for row in part.rows for cell in row)
        if foreign := next((part for part in parts if isinstance(part, Foreign)), None):
            return Plan(None, f"the columnar engine does not cover {foreign.name}")
        if any(isinstance(part, Call) and part.name == CONTAINS for part in parts):
            return self.columnar(dataset, query, "it searches the full text")
        if query.form == "ASK":
            select = select._replace(variables=(), limit=1)
        is_page = query.form == "SELECT" and (select.limit is not None or select.offset > 0)
        limit = PAGE_WORK if is_page else STATEMENT_WORK
        work = self._work(dataset, select, limit)
        is_final = work <= limit or self._table is not None
        if work > limit and (higher := self._higher_limit(dataset, parts, is_page)) > 2 * limit:
            work, limit = self._work(dataset, select, higher), higher
            self._forgone += min(work, higher)
        if work <= limit:
            return Plan(None, f"it is small, at about {max(round(work / 5), 1):,} rows", is_final)
        return self.columnar(dataset, query, "Oxigraph would go through many rows, one by one")

    def _work(self, dataset: Dataset, select: Select, limit: float) -> float:
        return cost.work(select, dataset.store, limit, self._table and self._table.size)

    def _higher_limit(self, dataset: Dataset, parts: list[object], is_page: bool) -> float:
        """Engines order rows differently, so the one for a page must not depend on what has run before."""
        from kbox_lite.indexes.triples import TRIPLES

        if self._table is None and not TRIPLES.find(dataset):
            return max(OPENING_WORK, dataset.manifest.counts.triples / _BUILT_PER_UNIT)
        if is_page:
            return PAGE_WORK
        if self._table is None:
            return OPENING_WORK - self._forgone
        predicates = (part.predicate for part in parts if isinstance(part, Triple))
        iris = (each.value if isinstance(each, NamedNode) else "" for each in predicates if not isinstance(each, tuple))
        return STATEMENT_WORK + sum(map(self._table.size, iris)) / _SCANNED_PER_UNIT

    def columnar(self, dataset: Dataset, query: Query, reason: str) -> Plan:
        """The columnar engine if it covers the query, whatever the cost."""
        try:
            table = self.table(dataset)
            from kbox_lite.sparql.columnar import Compiled

            return Plan(Compiled(table, query), reason)
        except Unsupported as error:
            return Plan(None, f"the columnar engine does not cover {error}")

    def table(self, dataset: Dataset) -> "TripleTable":
        if self._table is None:
            with self.getting_ready():
                from kbox_lite.indexes.triples import TRIPLES
                from kbox_lite.sparql.columnar import TripleTable

                self._table = TripleTable(TRIPLES.folder(dataset) / TABLES)
        return self._table
