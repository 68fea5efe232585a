"""The words of all names in alphabetical order, each with its entries in the index of names: for search as you type."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kbox_lite.indexes import arrays
from kbox_lite.indexes.arrays import Arrays, Lists
from kbox_lite.indexes.cache import Index, Site
from kbox_lite.indexes.names import NAMES
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

WIDTH = 16  # letters that are kept of a word


class NameWords:
    def __init__(self, folder: Path, dataset: Dataset) -> None:
        import numpy as np  # a query need not wait for it

        columns = Arrays(folder, dataset)
        self._words, self._entries = np.frombuffer(columns["words"], f"S{WIDTH}"), Lists(columns, "entries")

    def __getitem__(self, number: int) -> str:
        return str(self._words[number].decode())

    def find(self, words: Sequence[str], *, as_prefixes: bool) -> list[range]:
        """The numbers of the words that are, or begin with, any of these."""
        import numpy as np

        least = [word[:WIDTH].encode("ascii", "replace") for word in words]
        most = [word.ljust(WIDTH, b"\xff") for word in least] if as_prefixes else least
        starts = self._words.searchsorted(np.array(least, self._words.dtype))
        stops = self._words.searchsorted(np.array(most, self._words.dtype), "right")
        return [
            range(start, stop)
            for start, stop in sorted(set(zip(starts.tolist(), stops.tolist(), strict=True)))
            if start < stop
        ]

    def entries(self, numbers: range) -> "NDArray[np.uint32]":
        """In ascending order for each word."""
        import numpy as np

        starts = self._entries.starts
        return np.asarray(self._entries.items[starts[numbers.start] : starts[numbers.stop]])


def _build(site: Site) -> None:
    bench = site.bench
    split = "SELECT entry, unnest(split(key, ' ')) AS word FROM names.names"
    bench.stage("uses", f"SELECT entry, word[:{WIDTH}] AS word FROM ({split}) WHERE strlen(word) = len(word)")
    bench.stage("words", "SELECT DISTINCT word FROM uses")
    bench.stage("words", f"SELECT word, rpad(word, {WIDTH}, chr(0)) AS padded FROM words ORDER BY word")
    bench.stage("uses", "SELECT words.rowid::INTEGER AS row, entry AS item FROM uses JOIN words USING (word)")
    ((rows,),) = bench.sql("SELECT count(*) FROM words")
    arrays.write_bytes(site, "words", "words", "padded")
    arrays.write_lists(site, "entries", "I", "FROM uses", rows)
    bench.drop("uses words")


NAME_WORDS = Index("words", 1, (Kind.RDF,), _build, NameWords, needs=(NAMES,), room=20)
