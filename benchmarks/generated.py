"""The generated graph's files: clean, dirty and in Turtle; and concept rows."""

import bz2
import random
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dbpedia_like import clean, name, zipf

from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.system import processes
from kbox_lite.system.machine import cores
from kbox_lite.system.streams import open_input, replacing, zstd

_USED_PREFIXES = {prefix: PREFIXES[prefix] for prefix in ("dbo", "dbr", "rdf", "rdfs", "owl")}
_MOST_IN_BZIP2 = 5  # million triples; compressing 50 million would take longer than all else


def dirty(triples: int) -> Iterator[str]:
    """One line in 1,000 has a space in an IRI, or is cut short."""
    chance = random.Random(1)
    for line in clean(triples):
        yield chance.choice((line.replace("_", " ", 1), line[:-9] + "\n")) if chance.random() < 0.001 else line


def mendable(triples: int) -> Iterator[str]:
    """Three lines in four have a space in place of their first underscore."""
    for number, line in enumerate(clean(triples)):
        yield line.replace("_", " ", 1) if number % 4 else line


def turtle(triples: int) -> Iterator[str]:
    """As YAGO is published: prefixes, then a statement a line, with tabs between the terms."""
    yield from (f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in _USED_PREFIXES.items())
    prefixes = {namespace: prefix for prefix, namespace in _USED_PREFIXES.items()}
    term = re.compile(rf"<({'|'.join(prefixes)})(\w+)> ")
    yield from (term.sub(lambda iri: f"{prefixes[iri[1]]}:{iri[2]}\t", line) for line in clean(triples))


def concept_rows(rows: int) -> Iterator[str]:
    """Concept, instance and count, in the Concept Graph's proportions: about three rows to an instance."""
    chance = random.Random(2)
    for _ in range(rows):
        concept, instance = name(zipf(chance, rows // 6)), name(chance.randrange(rows // 3))
        yield f"{concept.lower()}\t{instance.lower()}\t{int(chance.paretovariate(1))}\n"


def written(path: Path, lines: Iterable[str]) -> Path:
    """In several streams, which is how DBpedia publishes. A file from an earlier run is kept."""
    if not path.exists():
        lines = iter(lines)
        chunks = iter(lambda: "".join(islice(lines, 200_000)).encode(), b"")
        with replacing(path) as file:
            compress = bz2.compress if path.suffix == ".bz2" else zstd.compress
            file.writelines(processes.run(lambda: compress, chunks, cores()))
    return path


class Made(NamedTuple):
    """The generated graph of one size, and the folder that keeps its files."""

    millions: float
    folder: Path

    def __str__(self) -> str:
        return f"{self.millions:g} million triples"

    @property
    def name(self) -> str:
        return f"made-{self.millions * 1000:g}k"

    @property
    def dump(self) -> Path:
        return self.variant(clean, "nt")

    def variant(self, lines: Callable[[int], Iterator[str]], ending: str) -> Path:
        path = (
            self.folder
            / f"{lines.__name__}-{self.millions:g}.{ending}.{'bz2' if self.millions <= _MOST_IN_BZIP2 else 'zst'}"
        )
        return written(path, lines(int(self.millions * 1_000_000)))

    @contextmanager
    def uncompressed(self) -> Iterator[Path]:
        with tempfile.NamedTemporaryFile(suffix=".nt", dir=self.folder) as text, open_input(self.dump) as dump:
            shutil.copyfileobj(dump, text)
            text.flush()
            yield Path(text.name)
