"""The one resolution of demonyms: which country a name, an adjective or an IRI stands for."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kbox_lite.indexes.countries import COUNTRIES
from kbox_lite.linking.identity import Identities, Thing
from kbox_lite.rdf.names import NameKind
from kbox_lite.rdf.terms import as_iri, title
from kbox_lite.text.countries import REGIONS, Listed, listed_countries
from kbox_lite.text.tokens import name_key, short_name, words

_LONGEST_WORDS = 6
_ORDINARY = frozenset(("us",))


class Country(NamedTuple):
    """`names` and `demonyms` are name keys. One that no open graph knows has no `iris`."""

    label: str
    iris: tuple[str, ...]
    names: frozenset[str]
    demonyms: frozenset[str]


class Countries:
    """Those of the built-in list, then the graphs' others. A name or demonym that several have is the first's."""

    def __init__(self, identities: Identities) -> None:
        self._identities = identities
        self._all: list[Country] = []
        self._by_key: dict[str, Country] = {}
        self._by_thing: dict[Thing, Country] = {}
        self.spellings: dict[str, list[tuple[Thing, NameKind, str]]] = defaultdict(list)  # of the list, by key

        stated: dict[Thing, set[str]] = defaultdict(set)
        certain, untitled = [], defaultdict(list)
        for number, graph in enumerate(identities.graphs):
            for land in COUNTRIES.of(graph):
                thing = identities.thing((number, land.row))
                stated[thing].update(set(land.demonyms) - REGIONS)
                certain += [thing] * land.is_certain
                if not thing.is_titled:
                    untitled[name_key(identities.entity(thing).label)].append(thing)
        taken = {name_key(name) for each in listed_countries() for name in (each.title, *each.demonyms, *each.names)}
        for listed in listed_countries():
            things = self._meant(listed, untitled)
            own = {demonym for thing in things for demonym in stated[thing]} - taken
            self._add(
                short_name(listed.title), things, [listed.title, *listed.names], {*map(name_key, listed.demonyms), *own}
            )
            for kind, names in ((NameKind.DEMONYM, listed.demonyms), (NameKind.ALIAS, listed.names)):
                for name in names:
                    self.spellings[name_key(name)] += [(thing, kind, name) for thing in things[:1]]
        for thing in sorted(certain, key=lambda thing: -thing.weight):
            label = identities.entity(thing).label
            if thing not in self._by_thing and name_key(label) not in REGIONS:
                self._add(label, [thing], [label], stated[thing])

    def __iter__(self) -> Iterator[Country]:
        return iter(self._all)

    def called(self, text: str) -> Country | None:
        """By a name, a demonym or its plural, or an IRI."""
        if iri := as_iri(text.strip()):
            return self.of(iri) if self._identities.at(iri) else self.called(title(iri).replace(":", " "))
        return self._keyed(name_key(text).removeprefix("the "))

    def of(self, iri: str) -> Country | None:
        thing = self._identities.at(iri)
        return self.of_thing(thing) if thing else None

    def of_thing(self, thing: Thing) -> Country | None:
        return self._by_thing.get(thing)

    def is_demonym(self, key: str) -> bool:
        country = self._keyed(key)
        return country is not None and key not in country.names

    def named_in(self, text: str, demonyms_only: bool = False) -> list[Country]:
        """In order, by the longest names: `South Korean` does not name North Korea, nor `Papua New Guinea` Guinea."""
        found, said, at = [], words(text), 0
        while at < len(said):
            for end in range(min(at + _LONGEST_WORDS, len(said)), at, -1):
                key = " ".join(said[at:end])
                if key not in _ORDINARY and (country := self._keyed(key)):
                    found += [country] * (not demonyms_only or self.is_demonym(key))
                    at = end - 1
                    break
            at += 1
        return found

    def _keyed(self, key: str) -> Country | None:
        if country := self._by_key.get(key):
            return country
        country = self._by_key.get(key[:-1]) if key.endswith("s") else None
        return country if country and key[:-1] in country.demonyms else None

    def _meant(self, listed: Listed, untitled: dict[str, list[Thing]]) -> list[Thing]:
        """By its title or an earlier one. Where a graph has no titles, by the label of what it treats as a country."""
        pages = [self._identities.titled(name) for name in (listed.title, *listed.names)]
        lands = [page for page in pages[1:] if page and page.weight and self._is_land(page)]
        labelled = [thing for name in (listed.title, *listed.names) for thing in untitled.get(name_key(name), ())]
        return list(dict.fromkeys([*filter(None, pages[:1]), *lands, *labelled]))

    def _is_land(self, thing: Thing) -> bool:
        graphs = self._identities.graphs
        return any(land.row == row for graph, row in thing.records for land in COUNTRIES.of(graphs[graph]))

    def _add(self, label: str, things: list[Thing], names: list[str], demonyms: set[str]) -> None:
        iris = tuple(iri for thing in things for iri in self._identities.entity(thing).iris)
        country = Country(
            label, iris, frozenset(name_key(name).removeprefix("the ") for name in names), frozenset(demonyms)
        )
        self._all.append(country)
        for thing in things:
            self._by_thing.setdefault(thing, country)
        for key in (*country.names, *demonyms):
            self._by_key.setdefault(key, country)
