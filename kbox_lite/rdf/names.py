"""The names that entities go by, and how surely each kind of name means its entity."""

import re
from collections.abc import Iterator
from enum import IntEnum

from kbox_lite.text.tokens import name_key, short_name

MAX_NAME_CHARACTERS = 300
_LEGAL_FORMS = frozenset(
    ("Inc", "Corp", "Corporation", "Ltd", "LLC", "plc", "GmbH", "AG", "SA", "NV", "FC", "AFC", "CF")
)
_key = name_key.__wrapped__  # an install sees each name once, so a cache would only cost


class NameKind(IntEnum):
    """From the surest way to mean an entity to the loosest. Those up to `FOREIGN` are whole names."""

    LABEL = 0
    ALIAS = 1
    DEMONYM = 2
    SHORT = 3  # a label without its qualifier or legal form: `Mercury` for `Mercury (planet)`
    FOREIGN = 4  # a name in another language than English
    SURNAME = 5
    ENDING = 6  # `Congress` for `United States Congress`
    BEGINNING = 7  # `Harvard` for `Harvard University`
    INITIALS = 8
    GIVEN_NAME = 9


# Of an entity's mentions, about the share that use such a name.
USE = {
    NameKind.LABEL: 1.0,
    NameKind.ALIAS: 0.3,
    NameKind.DEMONYM: 1.0,
    NameKind.SHORT: 0.2,
    NameKind.FOREIGN: 0.01,
    NameKind.SURNAME: 0.06,
    NameKind.ENDING: 0.02,
    NameKind.BEGINNING: 0.02,
    NameKind.INITIALS: 0.03,
    NameKind.GIVEN_NAME: 0.01,
}


def index_entries(text: str, kind: NameKind) -> Iterator[tuple[str, str, int]]:
    """The key, name and kind of each entry that one literal gives the index."""
    for name in demonyms(text) if kind is NameKind.DEMONYM else (text.strip(),):
        if 0 < len(name) <= MAX_NAME_CHARACTERS:
            yield _key(name), name, kind
            if kind is NameKind.LABEL and (short := without_legal_form(short_name(name))) != name:
                yield _key(short), short, NameKind.SHORT


def without_legal_form(name: str) -> str:
    """`Acme` for `Acme Ltd`, and `Fulham` for `Fulham F.C.`"""
    rest, _, last = name.rpartition(" ")
    return rest if rest and last.replace(".", "") in _LEGAL_FORMS else name


def demonyms(text: str) -> list[str]:
    """The demonyms in an infobox's free text, such as `Filipino (masculine)Filipina (feminine)`."""
    pieces = re.split(r"\([^)]*\)?|\[[^\]]*\]?|[,;/*•\n)]| or | and ", text)
    candidates = (piece.strip(" .\t\r") for piece in pieces)
    return [name for name in candidates if len(name) > 2 and all(word[0].isupper() for word in name.split())]
