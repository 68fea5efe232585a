"""The names that entities go by."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from kbox_lite.rdf.terms import title, wikipedia_namespace
from kbox_lite.text.tokens import name_key, short_name

MAX_NAME_CHARACTERS = 300
_key = name_key.__wrapped__  # an install sees each name once, so a cache would only cost


class NameKind(IntEnum):
    """From the surest way to mean an entity to the loosest."""

    LABEL = 0
    ALIAS = 1
    SHARED = 2  # `foaf:name`, or a label without its qualifier: namesakes have it too
    DEMONYM = 3


class Name(NamedTuple):
    """A row of the name index."""

    key: str
    name: str
    kind: int
    english: bool
    iri: str
    degree: int
    is_term: bool
    source: str


def identity(iri: str, label: str) -> str:
    """A key that is the same for one entity in every graph.

    A Wikipedia title tells namesakes apart where labels do not, and the key forgives the punctuation that
    YAGO drops from it.
    """
    return name_key(title(iri) if wikipedia_namespace(iri) else label)


def index_entries(text: str, kind: NameKind) -> Iterator[tuple[str, str, int]]:
    """The key, name and kind of each entry that one literal gives the index."""
    for name in demonyms(text) if kind is NameKind.DEMONYM else (text.strip(),):
        if 0 < len(name) <= MAX_NAME_CHARACTERS:
            yield _key(name), name, kind
            if kind is NameKind.LABEL and (short := short_name(name)) != name:
                yield _key(short), short, NameKind.SHARED


def demonyms(text: str) -> list[str]:
    """The demonyms in an infobox's free text, such as `Filipino (masculine)Filipina (feminine)`."""
    pieces = re.split(r"\([^)]*\)?|\[[^\]]*\]?|[,;/*•\n)]| or | and ", text)
    candidates = (piece.strip(" .\t\r") for piece in pieces)
    return [name for name in candidates if len(name) > 2 and all(word[0].isupper() for word in name.split())]
