"""Reading a DuckDB file of side tables."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy
from duckdb import OutOfMemoryException
from sqlalchemy import URL, Executable, Select, column, create_engine, literal, literal_column, select
from sqlalchemy.exc import DBAPIError

from kbox_lite.errors import KBoxError
from kbox_lite.storage.table import PAGE_ROWS, Row, Table, cause, key_hash
from kbox_lite.system.machine import cores, memory_bytes

_MOST_LISTED, _MOST_SOUGHT = 2000, 100_000  # keys in one query
# DuckDB keeps what it has read up to this, and by default would copy whole tables into each worker.
_READING_BYTES = (32 + 2 * cores()) << 20


class SideTables:
    """`source` is the dataset's name, and `remedy` what to do if the file is damaged."""

    def __init__(self, path: Path, source: str, remedy: str) -> None:
        config = {"autoinstall_known_extensions": False, "memory_limit": f"{_READING_BYTES}B", "temp_directory": ""}
        self._engine = create_engine(
            URL.create("duckdb", database=str(path)), connect_args={"read_only": True, "config": config}
        )
        self._source, self._remedy = source, remedy
        self.query("SELECT 1")  # opens the file, which then stays readable though it is replaced

    def close(self) -> None:
        self._engine.dispose()

    def find(self, table: Table[Row], keys: Iterable[str], position_below: int | None = None) -> list[Row]:
        """The rows whose first column holds one of the keys."""
        wanted = set(keys)
        hashes = sorted(set(map(key_hash, wanted)))
        searches = (
            _search(table, hashes[start : start + _MOST_SOUGHT], position_below)
            for start in range(0, len(hashes), _MOST_SOUGHT)
        )
        return table.made((row for search in searches for row in self._rows(search) if row[0] in wanted), self._source)

    def scan(self, table: Table[Row]) -> Iterator[Row]:
        """In pages of row ids, which are unbroken since no row is ever deleted."""
        for start in itertools.count(0, PAGE_ROWS):
            page = literal_column("rowid").between(_written(start), _written(start + PAGE_ROWS - 1))
            if not (rows := self._rows(_all(table).where(page))):
                return
            yield from table.made(rows, self._source)

    def query(self, sql: str, **parameters: object) -> Sequence[Any]:
        """Rows whose cells can be read by name. Users' text goes in `:parameters`."""
        return self._rows(sqlalchemy.text(sql).bindparams(**parameters))

    def _rows(self, statement: Executable, room: int = _READING_BYTES) -> Sequence[Any]:
        """Very long rows, or many readers at once, may need more `room`, which then stays."""
        try:
            with self._engine.connect() as connection:
                if room > _READING_BYTES:
                    connection.exec_driver_sql(f"SET memory_limit = '{room}B'")
                return connection.execute(statement).all()
        except DBAPIError as error:
            if isinstance(error.orig, OutOfMemoryException) and room < memory_bytes():
                return self._rows(statement, 2 * room)
            raise KBoxError(f"cannot read {self._source} ({cause(error.orig)}): {self._remedy}") from error


def _all(table: Table[Any]) -> Select[Any]:
    return select(sqlalchemy.table(table.name, *map(column, table.columns)))


def _search(table: Table[Any], hashes: Sequence[int], position_below: int | None) -> Select[Any]:
    # Written out, because binding thousands of parameters takes longer than the search.
    listed = ",".join(map(str, hashes))
    if len(hashes) > _MOST_LISTED:  # planning then costs more than scanning their range does
        listed = f"SELECT unnest(CAST('[{listed}]' AS BIGINT[]))"
    search = _all(table).where(column("hash").op("IN")(literal_column(f"({listed})")))
    return search if position_below is None else search.where(column("position") < _written(position_below))


def _written(number: int) -> Any:
    """A parameter would make DuckDB import pandas."""
    return literal(number, literal_execute=True)
