"""Results as typed columns: for pandas, Arrow and Parquet. A column whose values share no type is text."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import msgspec
from pyoxigraph import Literal, NamedNode

from kbox_lite.errors import KBoxError
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.sparql.results import plain

Table = Iterable[Iterable[Any]]

_READERS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "integer": ("BIGINT", int),
    "decimal": ("DOUBLE", float),
    "double": ("DOUBLE", float),
    "float": ("DOUBLE", float),
    "boolean": ("BOOLEAN", {"true": True, "false": False}.__getitem__),
    "date": ("DATE", date.fromisoformat),
    "dateTime": ("TIMESTAMP", datetime.fromisoformat),
}
_READERS = {PREFIXES["xsd"] + name: reader for name, reader in _READERS.items()}
_TEXT, _ZONED = "VARCHAR", "TIMESTAMPTZ"
_TIMES = ("DATE", "TIMESTAMP", _ZONED)


def to_pandas(names: Sequence[str], rows: Table) -> Any:
    """In a mixed column, numbers and booleans are still Python's own."""
    pandas = _optional("pandas")
    types: list[set[str]] = [set() for _ in names]
    columns = list(zip(*_read(rows, types), strict=True)) or [()] * len(names)
    frame = {}
    for name, found, cells in zip(names, types, columns, strict=True):
        kind, has_gaps = _common(found), None in cells
        if kind in _TIMES:
            moments = [cell and datetime.fromisoformat(cell[1]) for cell in cells]
            frame[name] = pandas.Series(moments, dtype="datetime64[us, UTC]" if kind == _ZONED else "datetime64[us]")
            continue
        values = [cell and (cell[1] if cell[0] in _TIMES else cell[2]) for cell in cells]
        nullable = {"BIGINT": "Int64", "BOOLEAN": "boolean"}.get(kind) if has_gaps else None
        frame[name] = pandas.Series(values, dtype=nullable)
    return pandas.DataFrame(frame)


def to_arrow(names: Sequence[str], rows: Table) -> Any:
    _optional("pyarrow")
    with _relation(names, rows) as (relation, _):
        return relation.to_arrow_table()


def write_parquet(names: Sequence[str], rows: Table, output: IO[bytes]) -> None:
    with _relation(names, rows) as (relation, folder):
        relation.write_parquet(str(path := folder / "rows.parquet"), compression="zstd")
        with path.open("rb") as file:
            shutil.copyfileobj(file, output)


@contextmanager
def _relation(names: Sequence[str], rows: Table) -> Iterator[tuple[Any, Path]]:
    """The types are known only after the last row, so the rows wait in a file."""
    import duckdb

    if not names or len({name.lower() for name in names}) < len(names):
        raise KBoxError("this format needs columns whose names differ in more than case")
    types: list[set[str]] = [set() for _ in names]
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={"temp_directory": folder}) as database:
        longest = 1 << 24
        with (path := Path(folder, "rows.jsonl")).open("wb") as file:
            for row in _read(rows, types):
                longest = max(longest, file.write(msgspec.json.encode([cell and cell[1] for cell in row]) + b"\n"))
        database.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        cells = database.read_json(
            str(path),
            columns={"cells": "VARCHAR[]"},
            records="false",
            format="newline_delimited",
            maximum_object_size=longest,
        )
        casts = (
            f'cells[{at}]::{_common(found)} AS "{name}"'
            for at, (name, found) in enumerate(zip(names, types, strict=True), 1)
        )
        yield cells.project(", ".join(casts)), Path(folder)


def _read(rows: Table, types: list[set[str]]) -> Iterator[list[tuple[str, str, object] | None]]:
    """Each cell's type, text and value. Adds to each column's `types`."""
    for row in rows:
        cells = [None if term is None else _cell(term) for term in row]
        for found, cell in zip(types, cells, strict=True):
            if cell:
                found.add(cell[0])
        yield cells


def _cell(term: object) -> tuple[str, str, object]:
    text = term.value if type(term) is NamedNode else plain(term)
    if type(term) is not Literal or not (reader := _READERS.get(term.datatype.value)):
        return _TEXT, text, text
    kind, read = reader
    try:
        value = read(text)
    except (KeyError, ValueError):
        return _TEXT, text, text
    if kind in _TIMES:
        return _ZONED if getattr(value, "tzinfo", None) else kind, value.isoformat(), value
    return _TEXT if kind == "BIGINT" and not -(1 << 63) <= value < 1 << 63 else kind, text, value


def _common(types: set[str]) -> str:
    return "DOUBLE" if types == {"BIGINT", "DOUBLE"} else min(types) if len(types) == 1 else _TEXT


def _optional(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise KBoxError(f"this needs {name}: run `pip install {name}`") from error
