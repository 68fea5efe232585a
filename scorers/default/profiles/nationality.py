"""Nationalities, which texts give as adjectives."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from kbox_lite.linking.countries import Countries
from kbox_lite.system.logistic import Features
from kbox_lite.text.tokens import name_key, words
from scorers.default.profiles.base import (
    THE_ONLY_ONE,
    Finding,
    Floor,
    Profile,
    in_concepts,
    in_graph,
    in_texts,
    is_person,
)
from scorers.distant.background import Background
from scorers.evidence.answers import Evidence
from scorers.evidence.dossier import Dossier
from scorers.evidence.relations import Relation
from scorers.evidence.scc import Path
from scorers.evidence.texts import assertion, phrases
from scorers.evidence.wording import COUNTRY_PARTS

_WHOLES = {name_key(part): name_key(whole) for whole, parts in COUNTRY_PARTS.items() for part in parts}
_BIRTH = re.compile(r"(?i)^.*[- ]born\b")
_AFTER_THE_NOUN = re.compile(r" (?:of|in|for|at|with|to|by|from) .*")


class NationalityProfile(Profile):
    def __init__(self, dossier: Dossier, relation: Relation, background: Background, countries: Countries) -> None:
        super().__init__(dossier, relation)
        self._background, self._countries = background, countries
        # `A tennis player` says nothing against any country.
        self._national = [each.text for each in self.texts.definitions if _named(countries, each.text)]
        self._named = list(dict.fromkeys([term for text in self._national for term in _named(countries, text)]))
        self._births = [found for text in self._national if "born" in text and (found := _BIRTH.match(text))]
        self._birth_places = [path for path in dossier.paths if path.facts[0].predicate not in relation.direct]

    def term(self, name: str) -> str:
        return _term(self._countries, name)

    def name(self, term: str) -> str:
        country = self._countries.called(term)
        return country.label if country else ""

    def narrower(self, terms: Sequence[str]) -> list[str]:
        return [part for part in self._named if _WHOLES.get(part) in terms]

    def broader(self, term: str) -> list[str]:
        return [_WHOLES[term]] if term in _WHOLES else []

    def usual(self, term: str) -> Features:
        return {"a nationality": 1}

    def evidence(self, term: str) -> Features:
        features = self._concept_features(lambda phrase: self._place(term, phrase) >= 0)
        is_stated = any(self._is(term, path) for path in self.stated)
        places = [self._place(term, text) for text in self._national]
        if self.stated and not places:  # the stated ones stand in for a definition, in no order
            places = [(len(self.stated) > 1) if is_stated else -1]
        if places:
            features |= {
                "defined": 1,
                "in a definition": max(places) >= 0,
                "in all definitions": sum([place >= 0 for place in places]) / len(places),
                "first": places.count(0) / len(places),
                "only born there": any(self._place(term, birth[0]) >= 0 for birth in self._births),
            }
        if self.dossier.paths:
            features["places"] = 1
            features["stated"] = is_stated
            features["birth place"] = any(self._is(term, path) for path in self._birth_places)
        if self.texts.passages:
            features["text"] = 1
            features["rate"] = self._rate(self.texts.count(_starts(self._countries, term)))
        return features

    def compare(self, terms: Sequence[str], rows: Sequence[Features], asked: int) -> None:
        named, national = self._named, self._national
        others = [term for term in named if term not in terms[:asked] and _WHOLES.get(term) not in (*terms, *named)]
        shares = [sum([self._place(term, text) >= 0 for text in national]) / len(national) for term in others]
        self._compare_shares(rows, asked, shares)

    def least(self, term: str) -> Floor | None:
        named = [*self._named, *(own for path in self.stated for own in _named(self._countries, path.label))]
        return THE_ONLY_ONE if named and all(term in (own, _WHOLES.get(own)) for own in named) else None

    def objection(self, term: str) -> Evidence | None:
        """A city is no nationality, though a graph may state one that we do not know, and a text say `Kurdish`."""
        if _is_country(self._countries, term) or any(self._is(term, path) for path in self.stated):
            return None
        if any(f" {term} " in f" {name_key(_AFTER_THE_NOUN.sub('', each.text))} " for each in self.texts.definitions):
            return None
        return Evidence("countries", 0, reason="It is not a country.")

    def findings(self, term: str) -> Iterator[Finding]:
        in_definition = ("in a definition", "in all definitions", "first")
        defining = [each.passage for each in self.texts.definitions if self._place(term, each.text) >= 0]
        yield from in_texts(in_definition, "It is described so.", defining)
        features = ("stated", *(() if self._national else in_definition))
        yield from in_graph(features, "The graph says so.", (path for path in self.stated if self._is(term, path)))
        born = (path for path in self._birth_places if self._is(term, path))
        yield from in_graph(("birth place",), "The place of birth is there.", born)
        others = [
            passage
            for passage, _ in self.texts.having(_starts(self._countries, term))
            if passage not in defining and self._place(term, assertion(passage.text)) >= 0
        ]
        yield from in_texts(("rate",), "Its texts mention it.", others)
        yield from in_concepts(each for each in self.dossier.concepts if self._place(term, each.phrase) >= 0)

    @cached_property
    def suggestions(self) -> dict[str, str]:
        """The countries whose demonyms describe it, its citizenships, and its country of birth."""
        countries = self._countries
        texts = [_AFTER_THE_NOUN.sub("", each.text) for each in self.texts.definitions]
        found = [country for text in texts for country in countries.named_in(text, demonyms_only=True)]
        found += filter(None, (countries.called(" ".join(words(text)[:2])) for text in texts))  # `New Zealand actor`
        for path in self.dossier.paths:
            if country := countries.called(path.label):
                found.append(country)
            elif path in self.stated:
                found += countries.named_in(path.label, demonyms_only=path.facts[0].is_link)
        return {name_key(country.label): country.label for country in found}

    @cached_property
    def is_in_domain(self) -> bool:
        return bool(self.dossier.paths) or is_person(
            (), [phrases(each.text) for each in self.texts.definitions], self._background
        )

    def _is(self, term: str, path: Path) -> bool:
        """`New Mexico` is not in Mexico, but a nationality may be stated as `French people`."""
        own = self.term(path.label)
        is_stated = path.facts[0].predicate in self.relation.direct
        return term in (own, _WHOLES.get(own)) or (is_stated and self._place(term, path.label) >= 0)

    def _place(self, term: str, text: str) -> int:
        """Among the countries that the text names."""
        return next((at for at, own in enumerate(_named(self._countries, text)) if term in (own, _WHOLES.get(own))), -1)


@lru_cache(maxsize=50_000)
def _term(countries: Countries, name: str) -> str:
    country = countries.called(name)
    return name_key(country.label if country else name)


@lru_cache(maxsize=50_000)
def _is_country(countries: Countries, term: str) -> bool:
    return countries.called(term) is not None


@lru_cache(maxsize=50_000)
def _named(countries: Countries, text: str) -> tuple[str, ...]:
    return tuple(name_key(country.label) for country in countries.named_in(text))


@lru_cache(maxsize=2000)
def _starts(countries: Countries, term: str) -> frozenset[str]:
    """Its names and demonyms and those of its parts, but for abbreviations, and those that another starts."""
    parts = filter(None, map(countries.called, [term, *(part for part, whole in _WHOLES.items() if whole == term)]))
    keys = {key for country in parts for key in (*country.names, *country.demonyms) if len(key) > 3} or {term}
    return frozenset(f" {key}" for key in keys if not any(key != other and key.startswith(other) for other in keys))
