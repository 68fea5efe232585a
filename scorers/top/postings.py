"""For each value of one relation, the entities that have it. The arrays are memory-mapped, so a search reads little."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

# An entity is known by a hash of its IRI, which is the same in every relation's index.
POSTING = np.dtype([("key", "<u8"), ("entity", "<u8"), ("prominence", "<f2"), ("expected", "<f2"), ("score", "u1")])
_VALUES, _POSTINGS, _ENTITIES = "values.json", "postings.npy", "entities.jsonl"


class Scored(NamedTuple):
    """An entity, and for each of its values the term, name, score and expected score."""

    key: int
    iri: str
    label: str
    prominence: float
    values: list[tuple[str, str, int, float]]


class Span(msgspec.Struct, frozen=True, array_like=True):
    name: str
    start: int
    end: int


class Postings:
    def __init__(self, folder: Path) -> None:
        self.values = msgspec.json.decode((folder / _VALUES).read_bytes(), type=dict[str, Span])
        self._postings = np.load(folder / _POSTINGS, mmap_mode="r" if self.values else None)
        self._entities = folder / _ENTITIES

    def of(self, term: str) -> NDArray[Any]:
        """In the order of their keys."""
        span = self.values[term]
        return np.asarray(self._postings[span.start : span.end])

    def entities(self, places: Iterable[int]) -> list[tuple[str, str]]:
        """Each one's IRI and label."""
        with self._entities.open("rb") as file:
            lines = [file.readline() for place in places if file.seek(place) >= 0]
        return [msgspec.json.decode(line, type=tuple[str, str]) for line in lines]


def write(folder: Path, entities: Iterable[Scored]) -> None:
    """An entity that comes again, by its IRI in another graph, is kept once."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    names: dict[str, str] = {}
    terms = array("I")
    columns: dict[str, array[Any]] = {
        name: array(code) for name, code in zip(POSTING.names or (), "QQffB", strict=True)
    }
    with (folder / _ENTITIES).open("wb") as file:
        for entity in entities:
            for term, name, score, expected in entity.values:
                names.setdefault(term, name)
                terms.append(numbers[term])
                cells = entity.key, file.tell(), entity.prominence, expected, score
                for column, cell in zip(columns.values(), cells, strict=True):
                    column.append(cell)
            file.write(msgspec.json.encode((entity.iri, entity.label)) + b"\n")
    postings = np.empty(len(terms), POSTING)
    for name, column in columns.items():
        postings[name] = column
    order = np.lexsort((postings["key"], np.array(terms)))
    postings, owners = postings[order], np.array(terms)[order]
    is_new = np.ones(len(postings), bool)
    is_new[1:] = (owners[1:] != owners[:-1]) | (postings["key"][1:] != postings["key"][:-1])
    bounds = np.searchsorted(owners[is_new], range(len(numbers) + 1)).tolist()
    spans = {term: Span(names[term], *bounds[number : number + 2]) for term, number in numbers.items()}
    np.save(folder / _POSTINGS, postings[is_new])
    (folder / _VALUES).write_bytes(msgspec.json.encode(spans))
