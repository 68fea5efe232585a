"""Where side tables are made: a DuckDB in memory, which spills to a scratch folder.

DuckDB spills a sort, a join or a plain aggregate to disk, but runs out of memory on several in one query, on a top-n
aggregate and on a recursive UNION of strings. So large steps are staged one by one, and on numbers where they can be.
"""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import msgspec

from kbox_lite.storage.table import PAGE_ROWS, Table, cause, key_hash_sql, quoted
from kbox_lite.system import interrupts
from kbox_lite.system.machine import cores, memory_bytes

_MEMORY_BYTES = min(memory_bytes() // 4, 2_000_000_000)
_THREADS = max(min(cores(), _MEMORY_BYTES // 350_000_000), 1)  # each needs room that cannot be spilled
_SLOW_CODES = "alp,alprd,zstd,roaring"
_FOR_SEARCHES = "ROW_GROUP_SIZE 2048, BLOCK_SIZE 16384"


class Workbench:
    """Threads may share it. The file that is being written is the database `side`."""

    def __init__(self, database: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self._database, self.scratch = database, scratch

    def sql(self, statements: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self._cursor() as cursor:
            rows = cursor.execute(statements, parameters or None).fetchall()
        interrupts.repeat_if_swallowed()
        return rows

    def stream(self, query: str) -> Iterator[tuple[Any, ...]]:
        with self._cursor() as cursor:
            cursor.execute(query)
            while rows := cursor.fetchmany(10_000):
                yield from rows

    def columns(self, query: str) -> dict[str, Any]:
        """The result as NumPy arrays, by column."""
        with self._database.cursor() as cursor:
            return cursor.execute(query).fetchnumpy()

    def stage(self, name: str, query: str, *, drop: str = "") -> None:
        """The query's result, as a scratch table. `drop` names those that are needed no longer."""
        self.sql(f"CREATE OR REPLACE TABLE {name} AS {query}")
        self.drop(drop)

    def append(self, table: Table[Any], rows: Iterable[Sequence[object]]) -> None:
        """To a scratch table. Each column travels as one JSON array: binding each value is a hundred times slower."""
        columns = ", ".join(f'"{name}" {kind}' for name, kind in table.columns.items())
        self.sql(f"CREATE TABLE IF NOT EXISTS {table.name} ({columns})")
        rows = iter(rows)
        while batch := list(islice(rows, PAGE_ROWS)):
            arrays = (quoted(msgspec.json.encode(values).decode()) for values in zip(*batch, strict=True))
            cells = (
                f"""unnest(from_json({array}, '["{kind}"]')) AS "{name}" """
                for array, (name, kind) in zip(arrays, table.columns.items(), strict=True)
            )
            self.sql(f"INSERT INTO {table.name} SELECT {', '.join(cells)}")

    def has(self, name: str) -> bool:
        return bool(self.sql(f"FROM duckdb_tables() WHERE database_name = 'memory' AND table_name = {quoted(name)}"))

    def drop(self, names: str) -> None:
        for name in names.split():
            self.sql(f"DROP TABLE {name}")

    def read(self, name: str, path: Path) -> None:
        """Makes a finished file's tables readable as `name.table`."""
        self.sql(f'ATTACH IF NOT EXISTS {quoted(path)} AS "{name}" (READ_ONLY)')

    @contextmanager
    def writing(self, path: Path, layout: str = _FOR_SEARCHES, *, holds_prose: bool = False) -> Iterator[None]:
        # Learning a code for each row group takes most of the time of writing it, and pays only for prose.
        self.sql(f"SET GLOBAL disabled_compression_methods = '{_SLOW_CODES}{'' if holds_prose else ',fsst'}'")
        options = f"{layout}, STORAGE_VERSION 'v1.2.0', RECOVERY_MODE no_wal_writes"
        with _writable(path) as place:
            self.sql(f"ATTACH {quoted(place)} AS side ({options})")
            yield
            self.sql("CHECKPOINT side; DETACH side")

    def fill(self, table: Table[Any], query: str, *, drop: str = "") -> None:
        """Writes a side table. The query's columns are taken by name."""
        columns = ", ".join(f'"{name}"::{kind} AS "{name}"' for name, kind in table.columns.items())
        rows = f"SELECT {columns} FROM ({query})"
        if table.searchable:
            order = ", ".join(f'"{name}"' for name in table.columns)
            rows = f"SELECT *, {key_hash_sql(next(iter(table.columns)))} AS hash FROM ({rows}) ORDER BY hash, {order}"
        self.stage(f"side.{table.name}", rows, drop=drop)

    def _cursor(self) -> duckdb.DuckDBPyConnection:
        """In a notebook, each one would draw a progress bar."""
        return self._database.cursor().execute("SET enable_progress_bar = false")


@contextmanager
def _writable(path: Path) -> Iterator[Path]:
    """DuckDB takes a path with `?` for a URL, even through a link, and cannot find a place for its log."""
    if "?" not in str(path.resolve()):
        yield path
        return
    with TemporaryDirectory(prefix="kbox-", ignore_cleanup_errors=True) as folder:
        yield (elsewhere := Path(folder, path.name))
        shutil.move(elsewhere, path)


@contextmanager
def workbench(scratch: Path) -> Iterator[Workbench]:
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "memory_limit": f"{_MEMORY_BYTES}B",
        "threads": _THREADS,
        "temp_directory": str(scratch / "spill"),
    }
    try:
        with duckdb.connect(config=settings) as database:
            yield Workbench(database, scratch)
    except (duckdb.OperationalError, duckdb.FatalException) as error:  # a full disk, or too little memory
        raise OSError(cause(error)) from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # DuckDB's answer to Ctrl-C
            raise KeyboardInterrupt from error
        raise
