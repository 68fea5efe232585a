"""A side table's layout, which follows from the type of its rows."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar, get_type_hints

Row = TypeVar("Row", bound=NamedTuple)

PAGE_ROWS = 100_000
_SQL_TYPES = {str: "VARCHAR", int: "BIGINT", float: "FLOAT", bool: "BOOLEAN"}


class Table(Generic[Row]):
    """A column for each of the row's fields. A last field called `source` is not stored: it is the dataset's name.

    A `searchable` table is searched by its first column, and stored in the order of that column's hash. With small
    row groups, DuckDB's statistics then lead a search to one group, whatever the table's size. Its indexes would do
    the same, but they must fit in memory while they are built.
    """

    def __init__(self, name: str, row: type[Row], *, searchable: bool = False) -> None:
        self.name, self.searchable, self._row = name, searchable, row
        self.columns = {field: _SQL_TYPES[kind] for field, kind in get_type_hints(row).items() if field != "source"}

    def made(self, rows: Iterable[Sequence[Any]], source: str) -> list[Row]:
        extra = (source,) * (len(self._row._fields) - len(self.columns))
        return [self._row._make((*row, *extra)) for row in rows]


@lru_cache(maxsize=50_000)
def key_hash(key: str) -> int:
    return int.from_bytes(hashlib.md5(key.encode(errors="replace"), usedforsecurity=False).digest()[:6])


def key_hash_sql(key: str) -> str:
    """DuckDB's own `hash` may change between its versions."""
    return f"('0x' || md5({key})[:12])::BIGINT"


def quoted(*texts: object) -> str:
    """SQL strings, with commas between them."""
    return ", ".join("'" + str(text).replace("'", "''") + "'" for text in texts)


def cause(error: object) -> str:
    return str(error).partition("\n")[0]
