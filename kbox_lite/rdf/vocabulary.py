"""Which predicates play which role: by their publisher, by a catalogue entry, or by their label."""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property


class Role(StrEnum):
    LABEL = "label"
    NAME = "name"  # a label that namesakes share
    ALIAS = "alias"
    CODE = "code"
    DEMONYM = "demonym"
    REDIRECT = "redirect"  # from the alias's own IRI to the entity
    DISAMBIGUATES = "disambiguates"  # from a page that only lists namesakes
    SAME_AS = "same-as"
    PAGE = "page"  # to a web page, which identifies the entity if it is in the English Wikipedia
    ABOUT = "about"  # from such a page
    PAGE_LINK = "page-link"
    PROMINENCE = "prominence"  # how many Wikipedias have a page on it
    DIRECT_CLAIM = "direct-claim"  # from the item that bears a predicate's labels to the predicate
    PLUMBING = "plumbing"  # ids, addresses and pictures
    ABSTRACT = "abstract"
    TYPE = "type"
    SUBCLASS = "subclass"
    OCCUPATION = "occupation"
    BIRTH_PLACE = "birth-place"
    CITIZENSHIP = "citizenship"
    COUNTRY = "country"  # from a place to the country around it
    PERIOD = "period"  # to a helper node whose facts are its owner's, for a time
    VALUE = "value"  # these five are read on helper nodes
    POST_TITLE = "post-title"
    UNIT = "unit"
    START = "start"
    END = "end"


_ROLES = list(Role)
BOOKKEEPING_ROLES = tuple(_ROLES[: _ROLES.index(Role.OCCUPATION)])  # no knowledge for a reader
PLUMBING_ROLES = tuple(_ROLES[_ROLES.index(Role.REDIRECT) : _ROLES.index(Role.ABSTRACT)])  # not even text or a type

_LABELS = {
    Role.NAME: "(full |display )?name",
    Role.ALIAS: "alias|also known as|nickname|(alternat(iv)?e|other|short) name|acronym|abbreviation",
    Role.CODE: "sku|(product|item|part|article) (code|number)",
    Role.DEMONYM: "demonym",
    Role.ABSTRACT: "description|abstract|summary|definition",
    Role.OCCUPATION: "occupation|profession|job( title)?|works as",
    Role.BIRTH_PLACE: "birth ?place|place of birth|born in",
    Role.CITIZENSHIP: "nationality|(country of )?citizenship|citizen of",
    Role.COUNTRY: "country",
    Role.START: "start( date| year| time)?|since|from|valid from",
    Role.END: "end( date| year| time)?|until|valid (to|until)",
    Role.VALUE: "value|amount",
    Role.UNIT: "unit",
}


def role_called(label: str) -> Role | None:
    """The role of a predicate with this label."""
    words = re.sub("^(has|is|was) ", "", " ".join(label.lower().replace("_", " ").split()))
    return next((role for role, pattern in _LABELS.items() if re.fullmatch(pattern, words)), None)


class Vocabulary:
    """The publishers' roles, with whatever catalogue entries and the graphs' own labels add to them."""

    def __init__(self, additions: Iterable[Mapping[Role, Sequence[str]]] = ()) -> None:
        from kbox_lite.rdf.publishers import listed, spellings  # a query needs the roles' names alone

        self._predicates = {role: listed("roles", role) for role in Role}
        for addition in additions:
            for role, predicates in addition.items():
                self._predicates[role] += spellings(list(predicates))

    def predicates(self, *roles: Role) -> list[str]:
        """The IRIs that play any of the roles, the preferred ones first."""
        return list(dict.fromkeys(iri for role in roles for iri in self._predicates[role]))

    def role(self, predicate: str) -> Role | None:
        return self._roles.get(predicate)

    def is_knowledge(self, predicate: str) -> bool:
        """False for names, abstracts, types and plumbing."""
        return self._roles.get(predicate) not in BOOKKEEPING_ROLES

    @cached_property
    def _roles(self) -> dict[str, Role]:
        return {iri: role for role in reversed(Role) for iri in self._predicates[role]}
