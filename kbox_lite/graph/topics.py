"""Which pages are like a text, and how common its words are. Without full text, no page is, and no word."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kbox_lite.graph.reader import Reader
from kbox_lite.indexes.full_text import PAGES, has_tantivy
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.storage.manifest import Kind

_ONTOLOGY = PREFIXES["dbo"]  # whose terms have comments, but are no topics


class Likeness(NamedTuple):
    """`key` is an entity's IRI or, unless `is_entity`, the title of a corpus's page."""

    key: str
    is_entity: bool
    score: float  # against the best in its dataset


class Topics:
    def __init__(self, reader: Reader) -> None:
        self._datasets = reader.of_kind(Kind.RDF, Kind.CORPUS) if has_tantivy() else []

    def pages_like(self, words: Mapping[str, float], limit: int) -> list[Likeness]:
        """From each dataset, the best for the weighted words."""
        found = []
        for dataset in self._datasets if words else ():
            pages = [page for page in PAGES.of(dataset).search(words, limit) if not page.key.startswith(_ONTOLOGY)]
            found += [
                Likeness(page.key, dataset.manifest.kind is Kind.RDF, page.score / pages[0].score) for page in pages
            ]
        return found

    def frequencies(self, words: Iterable[str]) -> tuple[int, dict[str, int]]:
        """The number of pages, and how many of them have each word."""
        indexes = [PAGES.of(dataset) for dataset in self._datasets]
        return sum(map(len, indexes)), {word: sum(index.frequency(word) for index in indexes) for word in words}
