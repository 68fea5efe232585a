"""The triple table, open for queries: its statistics, its dictionary, and the means to run SQL on it."""

import os
import shutil
import tempfile
import threading
import weakref
from bisect import bisect_right
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, cast

import duckdb
import psutil
from pyoxigraph import Literal, NamedNode, QuerySolutions, Store

from kbox_lite.indexes.triples_values import UNIT, XSD, Kind, with_values
from kbox_lite.sparql.columnar.terms import NUMERIC_TYPES, literal
from kbox_lite.sparql.syntax.algebra import Unsupported
from kbox_lite.storage.table import cause
from kbox_lite.system.machine import cores, memory_bytes

# The compiler knows each predicate's size, which DuckDB does not, and so orders the joins itself.
# Pulling filters up can leave a join as a cross product, which only `join_order` would mend.
_UNWANTED_OPTIMIZERS = "join_order,build_side_probe_side,filter_pullup"
_MEMORY_BYTES, _THREAD_BYTES, _SPILL_BYTES = 2_000_000_000, 250_000_000, 20_000_000_000
_SPILL_PREFIX = "kbox-query-"
_MOST_PLANS, _LONGEST_PLAN = 200, 20_000
_BATCH_ROWS = 2048
_NARROW_SCANS = 8


class Statistics(NamedTuple):
    """Of one predicate, or of all."""

    id: int
    triples: int
    subjects: int
    objects: int
    kinds: frozenset[Kind]


class _Session:
    """Keeps its statements' plans, since planning a small one takes longer than running it. No result is kept."""

    def __init__(self, database: duckdb.DuckDBPyConnection) -> None:
        self.cursor = database.cursor().execute("USE graph; SET enable_progress_bar = false")
        self._plans: dict[str, str] = {}

    @property
    def is_full(self) -> bool:
        return len(self._plans) > _MOST_PLANS

    def execute(self, sql: str) -> duckdb.DuckDBPyConnection:
        if len(sql) > _LONGEST_PLAN:
            return self.cursor.execute(sql)
        if sql not in self._plans:
            self.cursor.execute(f"PREPARE {(name := f'plan_{len(self._plans)}')} AS {sql}")
            self._plans[sql] = name
        return self.cursor.execute(f"EXECUTE {self._plans[sql]}")


class TripleTable:
    """Threads may share it. It closes with its last reference, so rows can outlast their graph, as a store's do."""

    def __init__(self, path: Path) -> None:
        spill = _spill_folder()
        weakref.finalize(self, shutil.rmtree, spill, ignore_errors=True)
        memory = min(memory_bytes() // 4, _MEMORY_BYTES)
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "memory_limit": f"{memory}B",
            "threads": max(min(cores(), memory // _THREAD_BYTES), 1),
            "temp_directory": spill,
            "max_temp_directory_size": f"{min(_SPILL_BYTES, shutil.disk_usage(spill).free // 2)}B",
            "disabled_optimizers": _UNWANTED_OPTIMIZERS,
        }
        with _failures():
            self._database = duckdb.connect(config=settings)
            self._database.execute(f"ATTACH {literal(str(path))} AS graph (READ_ONLY)")
        self._idle: list[_Session] = []
        self._lock, self._maps_case = threading.Lock(), False
        self._predicates: dict[str, Statistics] = {}
        ranges: dict[int, int] = dict(self.rows("SELECT kind, last FROM kinds"))
        self.last_blank: int = ranges.get(0, 0)
        self.last_node: int = ranges.get(1, self.last_blank)
        ((self.predicate_count, *totals, kinds),) = self.rows("FROM totals")
        self.totals = Statistics(0, *totals, frozenset(map(Kind, kinds)))  # type: ignore[call-arg]

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self._session() as session:
            return session.cursor.execute(sql).fetchall()

    def batches(self, sql: str) -> Iterator[list[tuple[Any, ...]]]:
        with self._session() as session:
            cursor = session.execute(sql)
            while batch := cursor.fetchmany(_BATCH_ROWS):
                yield batch

    @contextmanager
    def _session(self) -> Iterator[_Session]:
        """One that is left in the middle of a query is dropped, which ends the query."""
        with self._lock:
            session = self._idle.pop() if self._idle else None
        with _failures():
            yield (session := session or _Session(self._database))
        if not session.is_full:
            self._idle.append(session)

    def predicate(self, iri: str) -> Statistics:
        if iri not in self._predicates:
            rows = self.rows(f"SELECT id, triples, subjects, objects, kinds FROM predicates WHERE iri = {literal(iri)}")
            if not rows:
                return Statistics(0, 0, 0, 0, frozenset({Kind.NODE}))
            ((id, triples, subjects, objects, kinds),) = rows
            self._predicates[iri] = Statistics(id, triples, subjects, objects, frozenset(map(Kind, kinds)))
        return self._predicates[iri]

    def size(self, iri: str) -> int:
        """A predicate's triples, or without one, the graph's."""
        return (self.predicate(iri) if iri else self.totals).triples

    def texts(self, ids: Collection[int]) -> set[str]:
        return {text for (text,) in self.rows(f"SELECT DISTINCT text FROM triples WHERE object IN ({listed(ids)})")}

    @cached_property
    def _fences(self) -> tuple[list[str], list[int]]:
        rows = self.rows(f"SELECT text, id FROM fences WHERE id > {self.last_blank} ORDER BY id")
        return [text for text, _ in rows], [self.last_blank + 1, *(id for _, id in rows), self.last_node]

    def ids(self, iris: Collection[str]) -> dict[str, int]:
        """Of those that the graph has."""
        texts, ids = self._fences
        places = {bisect_right(texts, iri) for iri in iris}
        spans = [(at, at) for at in places] if len(places) <= _NARROW_SCANS else [(min(places), max(places))]
        scans = [
            f"SELECT text, id FROM nodes WHERE id BETWEEN {ids[first]} AND {ids[last + 1]}" for first, last in spans
        ]
        wanted = f"(SELECT unnest(string_split({literal(' '.join(iris))}, ' ')) AS iri)"
        return dict(self.rows(f"FROM ({' UNION ALL '.join(scans)}) SEMI JOIN {wanted} ON text = iri")) if iris else {}

    def map_case(self) -> str:
        """The name of an SQL function that has Oxigraph apply LCASE or UCASE."""
        with self._lock:
            if not self._maps_case:
                self._database.create_function("map_case", _map_case)
                self._maps_case = True
        return "map_case"


@lru_cache(maxsize=10_000)
def details(text: str, datatype: str) -> tuple[Any, ...]:
    """The text, datatype, kind, value and exact value that a typed literal would have in the table."""
    stored = cast(Literal, evaluated(str(Literal(text, datatype=NamedNode(datatype)))))
    text, datatype = stored.value, stored.datatype.value
    if datatype in NUMERIC_TYPES and isinstance(double := evaluated(f"<{XSD}double>({stored})"), Literal):
        kind = NUMERIC_TYPES[datatype]  # the SQL below takes a hundred times as long
        exact = int(Fraction(text) * UNIT) if kind == Kind.DECIMAL else text if kind == Kind.INTEGER else None
        return text, datatype, kind, double.value, exact
    row = f"SELECT {literal(text)} AS text, '' AS language, {literal(datatype)} AS datatype"
    with duckdb.cursor() as cursor:
        return cursor.execute(f"SELECT text, datatype, kind, value, exact FROM ({with_values(row)})").fetchall()[0]


def listed(ids: Collection[int]) -> str:
    """A query for them. One string is parsed far sooner than a long list."""
    return f"SELECT unnest('{list(ids)}'::INTEGER[])"


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise Unsupported(f"what DuckDB refuses ({cause(error)})") from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # DuckDB's answer to Ctrl-C
            raise KeyboardInterrupt from error
        raise


def _spill_folder() -> str:
    """A process that is stopped cannot clear its own away, so the next one does."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_SPILL_PREFIX}*-*"):
        owner = folder.name.removeprefix(_SPILL_PREFIX).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
    return tempfile.mkdtemp(prefix=f"{_SPILL_PREFIX}{os.getpid()}-")


def evaluated(expression: str) -> object:
    """Oxigraph's value of a constant expression, or None for an error."""
    return next(cast(QuerySolutions, Store().query(f"SELECT (COALESCE({expression}) AS ?value) {{}}")))[0]


def _map_case(function: str, text: str) -> str:
    return cast(Literal, evaluated(f"{function}({Literal(text)})")).value
