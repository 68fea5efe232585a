"""What sort of thing an entity is, as far as wording needs to know."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from kbox_lite.text.tokens import short_name, words


class Sort(StrEnum):
    PERSON = "person"
    COUNTRY = "country"
    PLACE = "place"
    ORGANISATION = "organisation"
    WORK = "work"
    EVENT = "event"
    OFFICE = "office"
    AWARD = "award"
    LANGUAGE = "language"
    TEXT = "text"  # a literal
    UNKNOWN = "unknown"


# Model-written: the nouns that head the names of classes, and definitions.
_NOUNS = {
    Sort.PERSON: """person people human man men woman women employee politician officeholder holder president minister
        senator governor monarch king queen emperor pope royalty actor actress singer musician composer writer poet
        novelist author journalist artist painter director scientist physicist chemist mathematician philosopher
        economist historian engineer astronaut cosmonaut athlete player footballer cricketer coach manager businessman
        businesswoman entrepreneur lawyer judge diplomat activist soldier officer general leader statesman character""",
    Sort.PLACE: """place location settlement city town village municipality commune capital county district borough
        province region state territory prefecture island archipelago peninsula continent river lake sea ocean gulf
        strait bay mountain volcano desert airport stadium arena building palace bridge park port suburb site""",
    Sort.COUNTRY: "country countries nation",
    Sort.ORGANISATION: """organisation organization company companies corporation business firm conglomerate enterprise
        manufacturer retailer airline carrier bank publisher broadcaster network label agency department ministry
        party club team franchise band group university universities college school institute institution museum
        charity foundation association federation union league alliance council committee court legislature parliament
        chamber house assembly body army navy force branch unit subsidiary""",
    Sort.WORK: """work film movie show series sitcom episode album single song book novel play poem opera painting game
        software browser system website newspaper magazine product automobile car aircraft airliner spacecraft ship""",
    Sort.EVENT: """event war conflict battle siege invasion operation revolution uprising crisis attack election
        referendum tournament championship festival earthquake hurricane disaster""",
    Sort.AWARD: "award prize medal decoration",
    Sort.LANGUAGE: "language",
    Sort.OFFICE: "profession occupation position",
}
_SORT_OF = {noun: sort for sort, nouns in _NOUNS.items() for noun in nouns.split()}
_COMPLEMENT = re.compile(r" (?:of|in|for|from|at|on|by|with|to) .*")
_OFFICE = re.compile(
    r"(?:\w+ ){0,4}(?:president|minister|chancellor|secretary|governor|mayor|premier|leader|speaker|senator"
    r"|chair(?:man)?"
    r"|justice|king|queen|emperor|emir|ambassador|commissioner|(?:attorney|director) general"
    r"|advis[eo]r)(?: (?:of|for|to|from) .*)?"
)
_LIFE = re.compile(r"\((?:[^()]*[;,] )?born |\b\d{4} ?[–-] ?(?:\w+ \w+,? )\d{4}\)")


def sort_of(label: str, classes: Iterable[str], definition: Iterable[str], opening: str) -> Sort:
    """By its name, else by a vote of its classes' names, else by the noun phrases or the life dates that define it."""
    key = " ".join(words(short_name(label)))
    if _OFFICE.fullmatch(key) and " " in key and re.search(" (?:of|for|to|from) ", key):
        return Sort.OFFICE
    if sort_named(key) is Sort.PERSON and label[1:].islower():  # `Poet` and `Chief officer` are what a person is
        return Sort.OFFICE
    if votes := Counter(sort for name in sorted(classes) if (sort := sort_named(name))):
        return Sort.COUNTRY if Sort.COUNTRY in votes else votes.most_common(1)[0][0]
    if _LIFE.search(opening):
        return Sort.PERSON
    named_for_its_sort = sort_named(key) if " " in key else None
    fallback = named_for_its_sort if named_for_its_sort not in (Sort.PERSON, Sort.WORK) else None
    return next(filter(None, map(sort_named, definition)), fallback or Sort.UNKNOWN)


@lru_cache(maxsize=20_000)
def sort_named(phrase: str) -> Sort | None:
    head = _COMPLEMENT.sub("", phrase.lower()).rpartition(" ")[2]
    return _SORT_OF.get(head) or _SORT_OF.get(head.removesuffix("s"))
