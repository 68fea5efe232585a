"""Who could be meant by a name, and how likely each is before any context: the prior that every command shares."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import starmap

from msgspec import Struct
from msgspec.structs import replace

from kbox_lite.indexes.arrays import digest
from kbox_lite.indexes.entities import Trait
from kbox_lite.indexes.name_parts import NAME_PARTS
from kbox_lite.indexes.names import NAMES, Names
from kbox_lite.linking.countries import Countries
from kbox_lite.linking.identity import Identities, Thing
from kbox_lite.rdf.names import USE, NameKind
from kbox_lite.text.tokens import fold, name_key

_MOST_NAMED, _MOST_PARTS = 12, 8  # from each graph, under one key
_LEAST_PART = 0.04
SAME_SPELLING = 0.7  # the fit of one that differs only in its punctuation or in a capital
_KINDS = list(NameKind)
_TERM_WEIGHT, _EMPTY_WEIGHT = 0.1, 0.05  # less than the short name of anything that has a fact
_LESS_PREFERRED = 0.05  # all that later graphs may have between them, against an earlier graph's own name
_INFLECTED, _PRIMARY = 0.05, 1.2
_INITIALS = re.compile(r"\w(?: \w)+")
_LATIN = re.compile("[A-Za-z]")


class Candidate(Struct, frozen=True, gc=False):
    """`mass` is its weight, times how often it goes by such a name. `fit` is 1 where the spellings agree."""

    mass: float
    thing: Thing
    kind: NameKind
    spelling: str
    fit: float

    @property
    def is_whole(self) -> bool:
        return self.kind < NameKind.SURNAME


class Entry(Struct, frozen=True, gc=False):
    thing: Thing
    kind: NameKind
    spelling: str


class Candidates:
    def __init__(self, identities: Identities) -> None:
        self.identities = identities
        self._names = [NAMES.of(graph) for graph in identities.graphs]
        self.whole = lru_cache(100_000)(self._whole)
        self._has = lru_cache(200_000)(self._is_held)
        self._parts = lru_cache(50_000)(lambda key: self._entries(self._part_indexes, key, _MOST_PARTS, _LEAST_PART))

    @cached_property
    def countries(self) -> Countries:
        return Countries(self.identities)

    def stated(self, text: str) -> list[Candidate]:
        """Those to whom a graph gives the name, the likeliest first."""
        return self._ranked(list(_weighed(text, self._whole(name_key(text)))))

    def of(self, text: str, *, parts: bool = True) -> list[Candidate]:
        """Also those whose name it is without an article or in another number, and whose name it is a part of."""
        key = name_key(text)
        keys = [key, key.replace(" ", "")] if _INITIALS.fullmatch(key) else [key]
        found = [each for key in keys for each in _weighed(text, self._known(key))]
        if not text.isupper():
            found += self._inflected(text, key)
        if " " in text and not any(each.kind is NameKind.LABEL for each in found):
            found += self._national(text)
        if parts:
            found += (
                each
                for key in keys
                for each in _weighed(text, self._parts(key))
                if each.kind is not NameKind.INITIALS or text.isupper() or text.islower()
            )
        return self._ranked(found)

    def is_known(self, key: str) -> bool:
        """Whether it is someone's whole name, or the plural of one."""
        return self._has(key) or (key[-1:] == "s" and self._has(key[:-1]))

    def is_given_name(self, key: str) -> bool:
        """Whether a good part of the names that it begins or ends are people's first names."""
        sought = digest(key)
        kinds = [index.kinds[each] for index in self._part_indexes for each in index.entries.find(sought, _MOST_PARTS)]
        return 3 * kinds.count(NameKind.GIVEN_NAME) > len(kinds)

    def entry(self, graph: int, number: int, index: Names | None = None) -> Entry:
        index = index or self._names[graph]
        thing = self.identities.thing((graph, index.rows[number]))
        kind = _KINDS[index.kinds[number]]
        if kind is NameKind.FOREIGN and not (thing.is_titled or self.identities.label(thing.records, [Trait.ENGLISH])):
            kind = NameKind.LABEL  # it has no other
        return Entry(thing, kind, index.spellings[number])

    @cached_property
    def _part_indexes(self) -> list[Names]:
        return [NAME_PARTS.of(graph) for graph in self.identities.graphs]

    def _is_held(self, key: str) -> bool:
        sought = digest(key)
        return any(index.entries.find(sought, 1) for index in self._names)

    def _whole(self, key: str) -> list[Entry]:
        return self._entries(self._names, key, _MOST_NAMED)

    def _known(self, key: str) -> list[Entry]:
        listed = self.countries.spellings.get(key)
        return [*self.whole(key), *starmap(Entry, listed)] if listed else self.whole(key)

    def _entries(self, indexes: list[Names], key: str, most: int, least: float = 0) -> list[Entry]:
        """The likeliest in each graph, as long as they have this much of the first one's mass."""
        sought = digest(key)
        found: list[Entry] = []
        for graph, index in enumerate(indexes):
            first = 0.0
            for number in index.entries.find(sought, most):
                own = self.identities.weight((graph, index.rows[number])) * USE[_KINDS[index.kinds[number]]]
                if own < least * (first := first or own):
                    break
                found.append(self.entry(graph, number, index))
        return found

    def _inflected(self, text: str, key: str) -> Iterator[Candidate]:
        """`Russians` for Russia, `Hindus` for Hindu, `Republican` for Republicans, `Beatles` for The Beatles."""
        is_plural = key.endswith("s")
        others = [(text[:-1], key[:-1]) if is_plural else (f"{text}s", f"{key}s")]
        if not text.islower():
            others.append((f"The {text}", f"the {key}"))
        for spelling, other in others if len(key) > 3 else ():
            for each in _weighed(spelling, self._known(other)):
                if is_plural and each.kind is NameKind.DEMONYM:
                    yield each
                elif each.kind <= NameKind.ALIAS:
                    yield replace(each, mass=each.mass * _INFLECTED, fit=each.fit / 2)

    def _national(self, text: str) -> Iterator[Candidate]:
        """`U.S. Army` for United States Army, and `French President` for President of France."""
        first, _, rest = text.partition(" ")
        if rest[:1].isupper() and (country := self.countries.called(first)):
            for spelling in (f"{country.label} {rest}", f"{rest} of {country.label}", f"{rest} of the {country.label}"):
                found = _weighed(spelling, self.whole(name_key(spelling)))
                yield from (each for each in found if each.kind <= NameKind.ALIAS)

    def _ranked(self, found: list[Candidate]) -> list[Candidate]:
        if len(found) < 2:
            return found
        best: dict[Thing, Candidate] = {}
        for each in sorted(_with_primary_topic(found), key=_order):
            best.setdefault(each.thing, each)
        return _preferred(list(best.values())) if self.identities.ordered else list(best.values())


def mass(entry: Entry) -> float:
    thing = entry.thing
    return (_TERM_WEIGHT if thing.is_term else thing.weight or _EMPTY_WEIGHT) * USE[entry.kind]


def _weighed(text: str, entries: list[Entry]) -> Iterator[Candidate]:
    for entry in entries:
        if fit := _fit(text, entry.spelling):
            yield Candidate(mass(entry) * fit, entry.thing, entry.kind, entry.spelling, fit)


def _fit(text: str, name: str) -> float:
    """How well two spellings with one key agree. An acronym is not the word that it spells, nor 王静 王晶."""
    if text == name or not name:
        return 1
    if not _LATIN.search(text) and not _LATIN.search(name) and not text.isascii():
        return float(text.casefold().split() == name.casefold().split())
    fit = 1 if fold(text) != fold(name) or text.lower() == name.lower() else 0.3 if text.isascii() else 0.1
    if "," in text and "," not in name:
        return fit * 0.1
    if text.islower() or (text.isupper() and len(text) > 4):
        return fit
    return fit * (SAME_SPELLING if text.isupper() == name.isupper() else 0.1 if len(text) > 3 else 0.01)


def _with_primary_topic(found: list[Candidate]) -> list[Candidate]:
    """Wikipedia gives the plain title to the likeliest of its bearers, or else to a page that has no facts."""
    rival = max((each.mass for each in found if each.kind is NameKind.SHORT and each.thing.is_titled), default=0)

    def is_primary(each: Candidate) -> bool:
        thing = each.thing
        return (
            each.kind is NameKind.LABEL
            and thing.is_titled
            and bool(thing.weight)
            and not (thing.is_term or thing.is_bare)
        )

    least = _PRIMARY * rival
    return [
        replace(each, mass=max(each.mass, least * each.fit)) if least and is_primary(each) else each for each in found
    ]


def _order(candidate: Candidate) -> tuple[object, ...]:
    return -candidate.mass, candidate.kind, candidate.thing.records


def _preferred(ranked: list[Candidate]) -> list[Candidate]:
    """Where the user has put a graph first, what it calls by this very name goes before the later graphs' namesakes."""
    own = [
        each
        for each in ranked
        if each.kind <= NameKind.ALIAS and each.fit >= SAME_SPELLING and each.thing.weight and not each.thing.is_term
    ]
    if not own:
        return ranked
    first = min(own, key=lambda each: each.thing.records[0][0])
    graph = first.thing.records[0][0]
    later = sum(each.mass for each in ranked if each.thing.records[0][0] > graph)
    if later <= first.mass * _LESS_PREFERRED:
        return ranked
    cut = first.mass * _LESS_PREFERRED / later
    return sorted(
        (replace(each, mass=each.mass * cut) if each.thing.records[0][0] > graph else each for each in ranked),
        key=_order,
    )
