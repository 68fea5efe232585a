"""The side tables while they are being written, with a scratch database for what is only needed meanwhile."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from sqlalchemy import Column, Connection, Engine, MetaData, Select, Table, event, func, select
from sqlalchemy.exc import OperationalError

from kbox_lite.storage import side_tables
from kbox_lite.system import interrupts
from kbox_lite.system.machine import cores, memory_bytes

scratch = MetaData(schema="scratch")
_MEMORY_BYTES = min(memory_bytes() // 4, 2_000_000_000)  # DuckDB spills to disk beyond it
_THREADS = max(min(cores(), _MEMORY_BYTES // 500_000_000), 1)  # each needs room that cannot be spilled
_BULK_ROWS = 100_000
_numbers = count()


@contextmanager
def writing(path: Path, scratch_folder: Path, *, holds_prose: bool = False) -> Iterator[Engine]:
    spill = scratch_folder / "spill"
    if "?" not in str(path.resolve()):
        with _writing(path, scratch_folder, spill, holds_prose) as engine:
            yield engine
        return
    # DuckDB takes such a path for a URL, even through a link, and cannot find a place for its log.
    with TemporaryDirectory(prefix="kbox-") as name:
        with _writing(elsewhere := Path(name, path.name), Path(name), spill, holds_prose) as engine:
            yield engine
        shutil.move(elsewhere, path)


@contextmanager
def _writing(path: Path, work_folder: Path, spill: Path, holds_prose: bool) -> Iterator[Engine]:
    settings = {"memory_limit": f"{_MEMORY_BYTES}B", "threads": _THREADS, "temp_directory": str(spill)}
    engine = side_tables.open_engine(work_folder / "work.duckdb", read_only=False, **settings).execution_options(
        isolation_level="AUTOCOMMIT", schema_translate_map={None: "side"}
    )
    event.listen(engine, "after_cursor_execute", lambda *_: interrupts.repeat_if_swallowed())
    try:
        with engine.connect() as connection:
            quoted = str(path).replace("'", "''")  # ATTACH takes no parameters
            connection.exec_driver_sql(f"ATTACH '{quoted}' AS side ({side_tables.FILE_OPTIONS})")
            connection.exec_driver_sql("ATTACH ':memory:' AS scratch")
            if not holds_prose:  # learning a code for each small row group takes most of the time of writing it
                connection.exec_driver_sql("SET disabled_compression_methods = 'fsst'")
            side_tables.metadata.create_all(connection, checkfirst=False)
            scratch.create_all(connection, checkfirst=False)
            yield engine
            connection.exec_driver_sql("CHECKPOINT side")
    except OperationalError as error:  # a full disk, or too little memory
        raise OSError(side_tables.cause(error)) from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # DuckDB's answer to Ctrl-C
            raise KeyboardInterrupt from error
        raise
    finally:
        engine.dispose()


def stream_rows(engine: Engine, query: Select[Any]) -> Iterator[Sequence[Any]]:
    with engine.connect() as connection:
        for batch in connection.execute(query).partitions(10_000):
            yield from batch


def fill(connection: Connection, table: Table, query: Select[*tuple[Any, ...]]) -> None:
    if "hash" in table.columns:
        rows = query.subquery().c
        key_hash = side_tables.hashed(rows[0]).label("hash")
        query = select(*rows, key_hash).order_by(key_hash, *rows)
    connection.execute(table.insert().from_select(list(table.columns), query))


@contextmanager
def staged(connection: Connection, query: Select[*tuple[Any, ...]]) -> Iterator[Table]:
    """The query's result, as a scratch table for the time being.

    DuckDB spills a sort, a join or a plain aggregate to disk, but runs out of memory on several in one query, on a
    top-n aggregate and on a recursive UNION of strings. So large steps are staged, and on numbers where they can be.
    """
    creation = query.into(f"staged_{next(_numbers)}", schema=scratch.schema)
    connection.execute(creation)
    yield creation.table
    creation.table.drop(connection)


def fill_with_rows(connection: Connection, table: Table, rows: Iterable[Sequence[object]]) -> None:
    """Each column travels as one JSON array: binding values one by one is a hundred times slower."""
    if "hash" in table.columns:  # it must be sorted as a whole
        unsorted = Table("unsorted", MetaData(schema="scratch"), *(Column(c.name, c.type) for c in table.c[:-1]))
        unsorted.create(connection)
        fill_with_rows(connection, unsorted, rows)
        fill(connection, table, select(unsorted))
        unsorted.drop(connection)
        return
    rows = iter(rows)
    while batch := list(islice(rows, _BULK_ROWS)):
        arrays = [msgspec.json.encode(values).decode() for values in zip(*batch, strict=True)]
        types = [f'["{column.type.compile(connection.dialect)}"]' for column in table.columns]
        columns = (func.unnest(func.from_json(*pair)) for pair in zip(arrays, types, strict=True))
        fill(connection, table, select(*columns))
