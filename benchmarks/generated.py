"""A seeded graph in DBpedia's shape: labels, abstracts, types, and links whose targets follow Zipf's law."""

import bz2
import random
from collections.abc import Iterator
from pathlib import Path

from kbox_lite.terms import PREFIXES

TRIPLES_PER_ENTITY = 10
_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]
_CLASSES = ("Person", "Place", "Film", "Company", "Album", "Species")
_LINKS = ("birthPlace", "country", "genre", "starring", "location", "team", "award", "author", "knownFor")
_ONTOLOGY, _RESOURCE, _RDF, _RDFS = (PREFIXES[name] for name in ("dbo", "dbr", "rdf", "rdfs"))


def name(number: int) -> str:
    """Two words, different for each number."""
    scrambled = number * 2_654_435_761 % 80**5
    syllables = [_SYLLABLES[scrambled // 80**place % 80] for place in range(5)]
    return f"{''.join(syllables[:2])} {''.join(syllables[2:])}".title()


def iri(number: int) -> str:
    return f"<{_RESOURCE}{name(number).replace(' ', '_')}>"


def statements(triples: int, seed: int = 0) -> Iterator[str]:
    chance, entities = random.Random(seed), triples // TRIPLES_PER_ENTITY
    for number in range(entities):
        subject, kind = iri(number), chance.choice(_CLASSES)
        targets = [int(entities ** chance.random()) - 1 for _ in range(TRIPLES_PER_ENTITY - 3)]
        abstract = f"{name(number)} is a {kind.lower()}, known with {', '.join(map(name, targets))}."
        yield f'{subject} <{_RDFS}label> "{name(number)}"@en .\n'
        yield f'{subject} <{_ONTOLOGY}abstract> "{abstract}"@en .\n'
        yield f"{subject} <{_RDF}type> <{_ONTOLOGY}{kind}> .\n"
        for link, target in zip(chance.sample(_LINKS, len(targets)), targets, strict=True):
            yield f"{subject} <{_ONTOLOGY}{link}> {iri(target)} .\n"


def write_dump(path: Path, triples: int) -> None:
    with bz2.open(path, "wt", encoding="utf-8") as dump:
        dump.writelines(statements(triples))
