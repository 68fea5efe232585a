"""The DuckDB side tables: what SPARQL is slow at, worked out once at install time."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from duckdb import OutOfMemoryException
from sqlalchemy import (
    URL,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Engine,
    Executable,
    Float,
    MetaData,
    Select,
    SmallInteger,
    String,
    Table,
    and_,
    create_engine,
    func,
    literal,
    literal_column,
    or_,
    select,
)
from sqlalchemy.exc import DBAPIError

from kbox_lite.errors import KBoxError
from kbox_lite.rdf.names import NameKind
from kbox_lite.system.machine import cores, memory_bytes

metadata = MetaData()


def _searchable(name: str, *columns: Column[Any]) -> Table:
    """A table that is searched by its first column, and stored in the order of that column's hash.

    With small row groups, DuckDB's statistics then lead a search to one group, whatever the table's size.
    Its indexes would do the same, but they must fit in memory while they are built.
    """
    return Table(name, metadata, *columns, Column("hash", BigInteger))


names = _searchable(
    "names",
    Column("key", String),
    Column("name", String),
    Column("kind", SmallInteger),
    Column("english", Boolean),
    Column("iri", String),
    Column("degree", BigInteger),
    Column("is_term", Boolean),  # a class or a predicate
)
degrees = _searchable("degrees", Column("iri", String), Column("outgoing", BigInteger), Column("incoming", BigInteger))
superclasses = _searchable("superclasses", Column("iri", String), Column("superclass", String))
concepts = _searchable(
    "concepts",
    Column("instance", String),
    Column("concept", String),
    Column("count", BigInteger),
    Column("weight", SmallInteger),
)
passages = _searchable(
    "passages", Column("key", String), Column("title", String), Column("position", BigInteger), Column("text", String)
)
open_triples = _searchable(
    "open_triples",
    *(Column(name, String) for name in ("key", "subject", "relation", "object")),
    Column("merit", Float),
    Column("position", BigInteger),
)
highlights = _searchable("highlights", Column("iri", String), Column("outgoing", Boolean), Column("neighbour", String))
fans = Table(  # of the predicates that link IRIs
    "fans", metadata, Column("iri", String), *(Column(name, BigInteger) for name in ("links", "subjects", "objects"))
)
words = _searchable("words", Column("word", String), Column("row", BigInteger))
predicates = Table("predicates", metadata, Column("iri", String), Column("triples", BigInteger))
namespaces = Table("namespaces", metadata, Column("iri", String))
classes = Table("classes", metadata, Column("iri", String), Column("instances", BigInteger))

FILE_OPTIONS = "ROW_GROUP_SIZE 2048, BLOCK_SIZE 16384, STORAGE_VERSION 'v1.2.0', RECOVERY_MODE no_wal_writes"
PAGE_ROWS = 100_000
_MOST_LISTED, _MOST_SOUGHT = 2000, 100_000  # keys in one query
# DuckDB keeps what it has read up to this, and by default would copy whole tables into each worker.
_READING_BYTES = (64 + 2 * cores()) << 20
_NEAR = 0.88  # Jaro-Winkler similarity: about one slip in a short name, two in a long one


def open_engine(path: Path, *, read_only: bool, **settings: Any) -> Engine:
    config = {"autoinstall_known_extensions": False, **settings}
    return create_engine(
        URL.create("duckdb", database=str(path)), connect_args={"read_only": read_only, "config": config}
    )


class Tables:
    """Read access to one dataset's side tables."""

    def __init__(self, path: Path, dataset: str) -> None:
        self._engine = open_engine(path, read_only=True, memory_limit=f"{_READING_BYTES}B", temp_directory="")
        self._dataset = dataset

    def close(self) -> None:
        self._engine.dispose()

    def find(self, table: str, keys: Iterable[str], position_below: int | None = None) -> list[Sequence[Any]]:
        """The rows whose first column holds one of the keys, without their hash."""
        wanted = set(keys)
        hashes = sorted(set(map(key_hash, wanted)))
        searches = (
            _search(metadata.tables[table], hashes[start : start + _MOST_SOUGHT], position_below)
            for start in range(0, len(hashes), _MOST_SOUGHT)
        )
        return [row for search in searches for row in self._rows(search) if row[0] in wanted]

    def demonyms(self) -> list[str]:
        return [
            row[0] for row in self._rows(select(names.c.key).distinct().where(names.c.kind == NameKind.DEMONYM.value))
        ]

    def namespaces(self) -> list[str]:
        return [row[0] for row in self._rows(select(namespaces))]

    def scan(self, table: str) -> Iterator[Sequence[Any]]:
        rows = select(*(column for column in metadata.tables[table].columns if column.name != "hash"))
        pages = (self._rows(rows.where(in_page(number))) for number in itertools.count())
        return itertools.chain.from_iterable(itertools.takewhile(bool, pages))

    def near_names(self, key: str, limit: int) -> Sequence[Any]:
        """Names that hold every word of `key`, or are spelled almost like it, each followed by its merit."""
        has_words = and_(*(func.contains(" " + names.c.key + " ", f" {word} ") for word in key.split()))
        similarity = func.jaro_winkler_similarity(names.c.key, key, _NEAR)
        closeness = func.greatest(similarity, has_words.cast(SmallInteger) * 0.95)
        merit = (closeness + func.log(names.c.degree + 1) / 50).label("merit")
        near = select(*list(names.c)[:-1], merit).where(or_(has_words, similarity > 0))
        return self._rows(near.order_by(merit.desc(), names.c.iri).limit(limit))

    def predicate_counts(self, limit: int | None = None) -> dict[str, int]:
        return self._largest(predicates, limit)

    def class_counts(self, limit: int | None = None) -> dict[str, int]:
        return self._largest(classes, limit)

    def _largest(self, table: Table, limit: int | None) -> dict[str, int]:
        iri, count = table.columns
        largest = select(iri, count).order_by(count.desc(), iri)
        if limit is not None:
            largest = largest.limit(literal(limit, literal_execute=True))  # a parameter makes DuckDB import pandas
        return dict(self._rows(largest))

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
            raise KBoxError(f"cannot read {self._dataset} ({cause(error)}): install it again with --force") from error


def _search(table: Table, hashes: Sequence[int], position_below: int | None) -> Select[Any]:
    *columns, stored_hash = table.columns
    # Written out, because binding thousands of parameters takes longer than the search.
    listed = ",".join(map(str, hashes))
    if len(hashes) > _MOST_LISTED:  # planning then costs more than scanning their range does
        listed = f"SELECT unnest(CAST('[{listed}]' AS BIGINT[]))"
    search = select(*columns).where(stored_hash.op("IN")(literal_column(f"({listed})", BigInteger)))
    if position_below is not None:
        search = search.where(table.c.position < literal(position_below, literal_execute=True))
    return search


def in_page(number: int) -> ColumnElement[bool]:
    """For a table from which no row was deleted, and whose rows therefore have unbroken ids."""
    first, last = (literal(row, literal_execute=True) for row in (number * PAGE_ROWS, (number + 1) * PAGE_ROWS - 1))
    return literal_column("rowid").between(first, last)


def cause(error: DBAPIError) -> str:
    return str(error.orig).partition("\n")[0]


def hashed(column: ColumnElement[Any]) -> ColumnElement[int]:
    """`key_hash` in SQL. DuckDB's own `hash` may change between its versions."""
    return func.concat("0x", func.substr(func.md5(column), 1, 12)).cast(BigInteger)


@lru_cache(maxsize=50_000)
def key_hash(key: str) -> int:
    return int.from_bytes(hashlib.md5(key.encode(errors="replace"), usedforsecurity=False).digest()[:6])
