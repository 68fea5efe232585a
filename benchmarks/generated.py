"""A seeded graph in DBpedia's shape: labels, abstracts, types, and links whose targets follow Zipf's law."""

import bz2
import random
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.system import processes
from kbox_lite.system.machine import cores
from kbox_lite.system.streams import replacing

TRIPLES_PER_ENTITY = 10
_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]
_CLASSES = ("Person", "Place", "Film", "Company", "Album", "Species")
_LINKS = ("birthPlace", "country", "genre", "starring", "location", "team", "award", "author", "occupation")
_USED_PREFIXES = {prefix: PREFIXES[prefix] for prefix in ("dbo", "dbr", "rdf", "rdfs")}
_ONTOLOGY, _RESOURCE, _RDF, _RDFS = _USED_PREFIXES.values()


@lru_cache(maxsize=100_000)
def name(number: int) -> str:
    """Two words, different for each number."""
    scrambled = number * 2_654_435_761 % 80**5
    syllables = [_SYLLABLES[scrambled // 80**place % 80] for place in range(5)]
    return f"{''.join(syllables[:2])} {''.join(syllables[2:])}".title()


def iri(number: int) -> str:
    return f"<{_RESOURCE}{name(number).replace(' ', '_')}>"


def zipf(chance: random.Random, entities: int) -> int:
    return int(entities ** chance.random()) - 1


def clean(triples: int) -> Iterator[str]:
    chance, entities = random.Random(0), triples // TRIPLES_PER_ENTITY
    for number in range(entities):
        subject, kind = iri(number), chance.choice(_CLASSES)
        targets = [zipf(chance, entities) for _ in range(TRIPLES_PER_ENTITY - 3)]
        abstract = f"{name(number)} is a {kind.lower()}, known with {', '.join(map(name, targets))}."
        yield f'{subject} <{_RDFS}label> "{name(number)}"@en .\n'
        yield f'{subject} <{_ONTOLOGY}abstract> "{abstract}"@en .\n'
        yield f"{subject} <{_RDF}type> <{_ONTOLOGY}{kind}> .\n"
        for link, target in zip(chance.sample(_LINKS, len(targets)), targets, strict=True):
            yield f"{subject} <{_ONTOLOGY}{link}> {iri(target)} .\n"


def dirty(triples: int) -> Iterator[str]:
    """One line in 1,000 has a space in an IRI, or is cut short."""
    chance = random.Random(1)
    for line in clean(triples):
        yield chance.choice((line.replace("_", " ", 1), line[:-9] + "\n")) if chance.random() < 0.001 else line


def mendable(triples: int) -> Iterator[str]:
    """Three entities in four have a space in their IRI wherever it is the subject."""
    for number, line in enumerate(clean(triples)):
        yield line.replace("_", " ", 1) if number // TRIPLES_PER_ENTITY % 4 else line


def turtle(triples: int) -> Iterator[str]:
    """As YAGO is published: prefixes, then a statement a line, with tabs between the terms."""
    yield from (f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in _USED_PREFIXES.items())
    prefixes = {namespace: prefix for prefix, namespace in _USED_PREFIXES.items()}
    term = re.compile(r"<([^>]*[/#])(\w+)> ")
    yield from (term.sub(lambda iri: f"{prefixes[iri[1]]}:{iri[2]}\t", line) for line in clean(triples))


def concept_rows(rows: int) -> Iterator[str]:
    """Concept, instance and count, in the Concept Graph's proportions: about three rows to an instance."""
    chance = random.Random(2)
    for _ in range(rows):
        concept, instance = name(zipf(chance, rows // 6)), name(chance.randrange(rows // 3))
        yield f"{concept.lower()}\t{instance.lower()}\t{int(chance.paretovariate(1))}\n"


def written(path: Path, lines: Iterable[str]) -> Path:
    """As bz2 in several streams, which is how DBpedia publishes. A file from an earlier run is kept."""
    if not path.exists():
        lines = iter(lines)
        chunks = iter(lambda: "".join(islice(lines, 200_000)).encode(), b"")
        with replacing(path) as file:
            file.writelines(processes.run(lambda: bz2.compress, chunks, cores()))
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
        path = self.folder / f"{lines.__name__}-{self.millions:g}.{ending}.bz2"
        return written(path, lines(int(self.millions * 1_000_000)))

    @contextmanager
    def uncompressed(self) -> Iterator[Path]:
        with tempfile.NamedTemporaryFile(suffix=".nt") as text, bz2.open(self.dump) as dump:
            shutil.copyfileobj(dump, text)
            text.flush()
            yield Path(text.name)
