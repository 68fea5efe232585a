"""What is worked out from a dataset to read it quickly. Each module has one index: its tables, and how to build it."""

from typing import Any

from kbox_lite.indexes.cache import Index
from kbox_lite.indexes.countries import COUNTRIES
from kbox_lite.indexes.counts import COUNTS
from kbox_lite.indexes.entities import ENTITIES
from kbox_lite.indexes.full_text import PAGES, STRINGS, has_tantivy
from kbox_lite.indexes.hits import HITS
from kbox_lite.indexes.links import LINKS
from kbox_lite.indexes.name_parts import NAME_PARTS
from kbox_lite.indexes.name_words import NAME_WORDS
from kbox_lite.indexes.names import NAMES
from kbox_lite.indexes.open_triples import OPEN_TRIPLES
from kbox_lite.indexes.profiles import PROFILES
from kbox_lite.indexes.roles import ROLES
from kbox_lite.indexes.triples import TRIPLES
from kbox_lite.storage.dataset import Dataset

# Each comes after those that it needs. An install builds the usual ones; the others wait until they are asked for.
USUAL: tuple[Index[Any], ...] = (TRIPLES, COUNTS, ROLES, LINKS, HITS, OPEN_TRIPLES)
ALL: tuple[Index[Any], ...] = (
    *USUAL,
    ENTITIES,
    NAMES,
    PROFILES,
    NAME_PARTS,
    NAME_WORDS,
    COUNTRIES,
    *((PAGES, STRINGS) if has_tantivy() else ()),
)


def indexes_of(dataset: Dataset, among: tuple[Index[Any], ...] = ALL) -> list[Index[Any]]:
    return [index for index in among if dataset.manifest.kind in index.kinds]
