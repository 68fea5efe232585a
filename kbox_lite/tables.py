"""The DuckDB side tables: what SPARQL is slow at, worked out once at install time."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Engine,
    Executable,
    MetaData,
    Row,
    SmallInteger,
    String,
    Table,
    and_,
    create_engine,
    func,
    or_,
    select,
)
from sqlalchemy.exc import DBAPIError

from kbox_lite.errors import KBoxError

metadata = MetaData()

names = Table(
    "names",  # sorted by key, so that a lookup reads few blocks
    metadata,
    Column("key", String),
    Column("name", String),
    Column("kind", SmallInteger),
    Column("english", Boolean),
    Column("iri", String),
    Column("degree", BigInteger),
    Column("is_term", Boolean),  # a class or a predicate
)
degrees = Table(
    "degrees",
    metadata,
    Column("iri", String),
    Column("outgoing", BigInteger),
    Column("incoming", BigInteger),
)
predicates = Table("predicates", metadata, Column("iri", String), Column("triples", BigInteger))
classes = Table("classes", metadata, Column("iri", String), Column("instances", BigInteger))
superclasses = Table("superclasses", metadata, Column("iri", String), Column("superclass", String))
concepts = Table(
    "concepts",
    metadata,
    Column("instance", String),
    Column("concept", String),
    Column("count", BigInteger),
    Column("weight", SmallInteger),
)

_NEAR = 0.88  # Jaro-Winkler similarity: about one slip in a short name, two in a long one


def open_engine(path: Path, *, read_only: bool, **settings: Any) -> Engine:
    config = {"autoinstall_known_extensions": False, **settings}
    return create_engine(
        URL.create("duckdb", database=str(path)), connect_args={"read_only": read_only, "config": config}
    )


class Tables:
    """Read access to one dataset's side tables."""

    def __init__(self, path: Path, dataset: str) -> None:
        self._engine = open_engine(path, read_only=True)
        self._dataset = dataset

    def close(self) -> None:
        self._engine.dispose()

    def names(self, keys: Iterable[str]) -> Sequence[Row[Any]]:
        return self._rows(select(names).where(_among(names.c.key, keys)))

    def near_names(self, key: str, limit: int) -> Sequence[Row[Any]]:
        """Prominent names that hold every word of `key`, or are spelled almost like it."""
        has_words = and_(*(func.contains(" " + names.c.key + " ", f" {word} ") for word in key.split()))
        similarity = func.jaro_winkler_similarity(names.c.key, key, _NEAR)
        closeness = func.greatest(similarity, has_words.cast(SmallInteger) * 0.95)
        order = (closeness + func.log(names.c.degree + 1) / 50).label("order")
        near = select(names, order).where(or_(has_words, similarity > 0))
        return self._rows(near.order_by(order.desc(), names.c.iri).limit(limit))

    def degrees(self, iris: Iterable[str]) -> Sequence[Row[Any]]:
        return self._rows(select(degrees).where(_among(degrees.c.iri, iris)))

    def superclasses(self, iris: Iterable[str]) -> Sequence[Row[Any]]:
        return self._rows(select(superclasses).where(_among(superclasses.c.iri, iris)))

    def predicate_counts(self, limit: int | None = None) -> dict[str, int]:
        return self._largest(predicates, limit)

    def class_counts(self, limit: int | None = None) -> dict[str, int]:
        return self._largest(classes, limit)

    def _largest(self, table: Table, limit: int | None) -> dict[str, int]:
        iri, count = table.columns
        return {
            row[0]: row[1] for row in self._rows(select(iri, count).order_by(count.desc(), iri).limit(limit))
        }

    def _rows(self, statement: Executable) -> Sequence[Row[Any]]:
        try:
            with self._engine.connect() as connection:
                return connection.execute(statement).all()
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise KBoxError(
                f"cannot read {self._dataset} ({cause}): install it again with --force"
            ) from error


def _among(column: ColumnElement[Any], values: Iterable[str]) -> ColumnElement[bool]:
    """`IN`, as one parameter: binding thousands costs more than the query. No key or IRI has a line end."""
    return column.in_(select(func.unnest(func.string_split("\n".join(values), "\n"))))
