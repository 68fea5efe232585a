"""Which engine answers a query: Oxigraph, unless the columnar one covers it and would be done sooner."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NamedTuple

from pyoxigraph import Literal, NamedNode

from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.sparql import cost
from kbox_lite.sparql.syntax.algebra import Group, Path, Query, Select, Triple, Unsupported, walk
from kbox_lite.storage.dataset import TABLES, Dataset

if TYPE_CHECKING:
    from kbox_lite.sparql.columnar import Compiled, TripleTable

# In the units of `cost.work`.
STATEMENT_WORK = 1_000  # DuckDB's least for a query
PAGE_WORK = 10_000
OPENING_WORK = 100_000  # importing DuckDB and opening the table
_PATTERN_WORK = 200
# Triples: scanned for their ids, scanned for their texts too, and of the whole graph, for finding the results' IRIs.
_SCANNED_PER_UNIT, _READ_PER_UNIT, _DECODED_PER_UNIT = 500, 50, 200
_UNTYPED = (PREFIXES["dbp"], PREFIXES["column"])  # infoboxes and spreadsheets, where numbers and text mix
_STRING = NamedNode(PREFIXES["xsd"] + "string")
_BUILT_PER_UNIT = 50  # triples: a query must be this large beside its graph to have the table built


class Plan(NamedTuple):
    compiled: "Compiled | None"
    reason: str
    is_final: bool = True  # else it may change once the triple table is open

    def __str__(self) -> str:
        if self.compiled is None:
            return f"Oxigraph: {self.reason}."
        return f"Columnar: {self.reason}.\n\n{self.compiled.sql()}"


POINT_PLAN = Plan(None, "each pattern has a known subject")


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
        if query.foreign:
            return Plan(None, f"the columnar engine does not cover {query.foreign}")
        if query.matches:
            return self.columnar(dataset, query, "it searches the full text")
        if select.order and _may_order_in_circles(select) and (self._table or _has_table(dataset)):
            return self.columnar(dataset, query, "Oxigraph may abort on ordering numbers among text", any_order=True)
        if _has_path_to_a_value(select):
            return self.columnar(dataset, query, "Oxigraph may match the numbers beside the one that ends a path")
        if cost.is_point_query(select):
            return POINT_PLAN
        if _is_dump(select):
            return Plan(None, "it lists the store's triples as they come")
        if query.form == "ASK":
            select = select._replace(variables=(), limit=1)
        is_page = query.form == "SELECT" and (select.limit is not None or select.offset > 0)
        limit: float = PAGE_WORK if is_page else STATEMENT_WORK
        work = self._work(dataset, select, limit)
        is_final = work <= limit or self._table is not None
        if work > limit and (higher := self._higher_limit(dataset, select, is_page)) > 2 * limit:
            work, limit = self._work(dataset, select, higher), higher
            self._forgone += min(work, higher)
        if work <= limit:
            return Plan(None, f"it is small, at about {max(round(work / 5), 1):,} rows", is_final)
        return self.columnar(dataset, query, "Oxigraph would go through many rows, one by one")

    def _work(self, dataset: Dataset, select: Select, limit: float) -> float:
        return cost.work(select, dataset.store, limit, self._table.size if self._table else None)

    def _higher_limit(self, dataset: Dataset, select: Select, is_page: bool) -> float:
        """Engines order rows differently, so the one for a page must not depend on what has run before."""
        triples = dataset.manifest.counts.triples
        if self._table is None and not _has_table(dataset):
            return max(OPENING_WORK, triples / _BUILT_PER_UNIT)
        is_listing = select.keys is None and select.variables and not (is_page and select.order)
        decoding = triples / _DECODED_PER_UNIT if is_listing else 0
        if is_page:
            return PAGE_WORK + decoding
        if self._table is None:
            return OPENING_WORK + decoding - self._forgone
        predicates = [part.predicate for part in walk(select) if isinstance(part, Triple)]
        iris = (each.value if isinstance(each, NamedNode) else "" for each in predicates if not isinstance(each, tuple))
        scanning = sum(map(self._table.size, iris)) / (_READ_PER_UNIT if is_listing else _SCANNED_PER_UNIT)
        return STATEMENT_WORK + _PATTERN_WORK * len(predicates) + scanning + decoding

    def columnar(self, dataset: Dataset, query: Query, reason: str, *, any_order: bool = False) -> Plan:
        """The columnar engine if it covers the query, whatever the cost."""
        try:
            table = self.table(dataset)
            from kbox_lite.sparql.columnar import Compiled

            return Plan(Compiled(table, query, any_order=any_order), reason)
        except Unsupported as error:
            return Plan(None, f"the columnar engine does not cover {error}")

    def table(self, dataset: Dataset) -> "TripleTable":
        if self._table is None:
            with self.getting_ready():
                from kbox_lite.indexes.triples import TRIPLES
                from kbox_lite.sparql.columnar import TripleTable

                self._table = TripleTable(TRIPLES.folder(dataset) / TABLES)
        return self._table


def _has_table(dataset: Dataset) -> bool:
    from kbox_lite.indexes.triples import TRIPLES

    return TRIPLES.find(dataset) is not None


def _is_dump(select: Select) -> bool:
    match select:
        case Select(Group((Triple(predicate=str()),), ()), keys=None, order=(), distinct=False, values=None):
            return True
    return False


def _has_path_to_a_value(select: Select) -> bool:
    """Oxigraph's scan for a value whose last byte is 255 ends too late, and its paths do not check what they get."""
    ends = (part.object for part in walk(select) if isinstance(part, Triple) and isinstance(part.predicate, Path))
    return any(isinstance(end, Literal) and not end.language and end.datatype != _STRING for end in ends)


def _may_order_in_circles(select: Select) -> bool:
    """Oxigraph has 9 < 10 < "8" < 9, and ends the process if its sort notices."""
    key = select.order[0].expression
    for part in walk(select.where):
        if isinstance(part, Triple) and part.object == key:
            is_untyped = isinstance(part.predicate, NamedNode) and part.predicate.value.startswith(_UNTYPED)
            if isinstance(part.predicate, str) or (is_untyped and isinstance(part.subject, str)):
                return True
    return False
