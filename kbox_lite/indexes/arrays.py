"""Columns in plain files, mapped into memory: a search takes microseconds, where one in DuckDB takes a millisecond.

A column's file is named for its item's type, as `struct` writes it: `weights.f`.
"""

import hashlib
import mmap
from bisect import bisect_left
from contextlib import suppress
from itertools import islice
from math import isqrt
from pathlib import Path

from kbox_lite.indexes.cache import Site, contents, readable
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.table import PAGE_ROWS
from kbox_lite.system.machine import is_windows


def digest(key: str) -> int:
    """64 bits that stand for a key, so that none needs storing. DuckDB's own `hash` may change between its versions."""
    return int.from_bytes(hashlib.md5(key.encode(errors="replace"), usedforsecurity=False).digest()[:8], "little")


def digest_sql(key: str) -> str:
    return f"md5_number_upper({key})"


class Arrays:
    """The columns in an index's folder. The maps close with their last reference."""

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        self._columns: dict[str, memoryview] = {}
        with readable(dataset):
            for name, stored in contents(folder).items():
                stem, _, code = name.rpartition(".")
                if len(code) == 1:
                    with (folder / name).open("rb") as file:
                        data = mmap.mmap(file.fileno(), stored.bytes, access=mmap.ACCESS_READ) if stored.bytes else b""
                    self._columns[stem] = memoryview(data).cast(code)  # type: ignore[call-overload]
        if is_windows():  # which deletes no mapped file, and a cache may keep the last reference for long
            dataset.on_close(self._unmap)

    def __getitem__(self, name: str) -> memoryview:
        return self._columns[name]

    def _unmap(self) -> None:
        for column in self._columns.values():
            with suppress(BufferError):
                column.release()


class Lists:
    """A list of numbers for each row."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self.starts, self.items = arrays[f"{name}-starts"], arrays[name]

    def __getitem__(self, row: int) -> memoryview:
        return self.items[self.starts[row] : self.starts[row + 1]]


class Texts:
    def __init__(self, arrays: Arrays, name: str) -> None:
        self._starts, self._bytes = arrays[f"{name}-starts"], arrays[name]

    def __getitem__(self, row: int) -> str:
        return str(self._bytes[self._starts[row] : self._starts[row + 1]], "utf-8")


class Keyed:
    """Numbers filed under digests, in ascending order under each."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._digests, self._items = arrays[f"{name}-digests"], arrays[name]
        self._reach = 3 * isqrt(len(self._items))

    def find(self, key: int, most: int) -> list[int]:
        digests = self._digests
        guess = key * len(digests) >> 64  # digests are spread evenly, so few pages of the file need touching
        low, high = max(guess - self._reach, 0), min(guess + self._reach, len(digests))
        start = bisect_left(digests, key, low, high)
        if start in (low, high):
            start = bisect_left(digests, key)
        if start == len(digests) or digests[start] != key:
            return []
        return self._items[start : bisect_left(digests, key + 1, start, min(start + most, len(digests)))].tolist()


def write_columns(site: Site, query: str) -> None:
    """The query's columns are named as their files: `SELECT weight AS "weights.f"`."""
    for name, values in site.bench.columns(query).items():
        values.astype(name[-1], copy=False).tofile(site.folder / name)


def write_bytes(site: Site, name: str, table: str, column: str) -> None:
    """A column of text, with nothing between its rows. The table is in order already."""
    with (site.folder / f"{name}.B").open("wb") as file:
        rows = site.bench.stream(f"SELECT {column} FROM {table}")
        while page := [text for (text,) in islice(rows, PAGE_ROWS)]:
            file.write("".join(page).encode())


def write_texts(site: Site, name: str, table: str, column: str) -> None:
    write_bytes(site, name, table, column)
    _write_starts(site, name, f"SELECT strlen({column})::INTEGER AS size FROM {table}")


def write_lists(site: Site, name: str, code: str, pairs: str, rows: int) -> None:
    """`pairs` has a `row` and an `item`. Each list is in ascending order."""
    write_columns(site, f'SELECT item AS "{name}.{code}" FROM ({pairs}) ORDER BY row, item')
    sizes = f"SELECT row, count(*)::INTEGER AS size FROM ({pairs}) GROUP BY row"
    every = f"SELECT coalesce(size, 0) AS size FROM range({rows}) AS every(row) LEFT JOIN ({sizes}) USING (row)"
    _write_starts(site, name, f"{every} ORDER BY row")


def write_keyed(site: Site, name: str, pairs: str) -> None:
    """`pairs` has a `digest` and an `item`."""
    write_columns(site, f'SELECT digest AS "{name}-digests.Q", item AS "{name}.I" FROM ({pairs}) ORDER BY digest, item')


def _write_starts(site: Site, name: str, sizes: str) -> None:
    import numpy as np  # reading needs none of it

    ends = np.cumsum(site.bench.columns(sizes)["size"], dtype="Q")
    code = "Q" if len(ends) and ends[-1] >= 2**32 else "I"
    np.insert(ends, 0, 0).astype(code).tofile(site.folder / f"{name}-starts.{code}")
