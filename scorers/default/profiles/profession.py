"""Professions, which the background knows."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain

from kbox_lite.rdf.terms import wikipedia_namespace
from kbox_lite.system.logistic import Features
from kbox_lite.text.definitions import kinds
from kbox_lite.text.tokens import short_name
from scorers.default.profiles.base import (
    FOCUS,
    THE_ONLY_ONE,
    Finding,
    Floor,
    Profile,
    in_concepts,
    in_graph,
    in_texts,
    is_person,
)
from scorers.distant import matching
from scorers.distant.background import Background
from scorers.evidence.answers import Evidence
from scorers.evidence.dossier import Dossier
from scorers.evidence.relations import Relation
from scorers.evidence.scc import Path
from scorers.evidence.texts import phrases
from scorers.evidence.wording import (
    LISTED,
    PEOPLE,
    RANKS,
    VAGUE,
    capitalised,
    head,
    may_be_profession,
    prefixes,
    qualifier,
    standard_phrase,
)

_RAREST_PER_MILLION = 100
_LEAST_CONCEPT_WEIGHT = 3  # concepts go by name, so the lighter ones are often a namesake's
_LEFT_OUT = 0.25  # what remains of the odds of being the main one, for a value that no definition names
_SURE = 0.65  # a match that a reader would accept


class ProfessionProfile(Profile):
    def __init__(self, dossier: Dossier, relation: Relation, background: Background) -> None:
        super().__init__(dossier, relation)
        self._background, self._match = background, partial(matching.match, background)
        self._title = standard_phrase(qualifier(dossier.title))
        labels = dict.fromkeys([standard_phrase(path.label) for path in dossier.paths])
        self._types = [label for label in labels if label and may_be_profession(label)]
        self._lists = tuple(dict.fromkeys([found for each in self.texts.definitions if (found := phrases(each.text))]))
        self._stated = {term: name for path in self.stated for term, name in self._stated_as(path)}
        named = chain(*self._lists)
        if self._stated and not any(each in self._stated or background.profession(each) for each in named):
            # They stand in for definitions, and each has its turn to come first.
            terms = tuple(self._stated)[:10]
            self._lists = tuple(terms[at:] + terms[:at] for at in range(len(terms)))
        self._defined = matching.defined(background, self._lists or ((self._title,),))

    def term(self, name: str) -> str:
        return standard_phrase(short_name(name))

    def name(self, term: str) -> str:
        known = self._background.terms.get(term)
        return capitalised(known.wording) if known and known.is_profession and term not in RANKS else ""

    def broader(self, term: str) -> frozenset[str]:
        return matching.broader(term)

    def narrower(self, terms: Sequence[str]) -> list[str]:
        own = dict.fromkeys((*self._defined, *self._stated))
        return [term for term in own if not matching.broader(term).isdisjoint(terms)]

    def usual(self, term: str) -> Features:
        return _usual(self._background, term)

    def evidence(self, term: str) -> Features:
        match = self._match
        features = self._concept_features(lambda phrase: match(term, standard_phrase(phrase)))
        if self._title:
            features["in the title"] = match(term, self._title)
        if self._lists:
            matches, earliness = zip(
                *[matching.described(self._background, term, each) for each in self._lists], strict=True
            )
            features["defined"] = 1
            features["in a definition"] = max(matches)
            features["in all definitions"] = sum(matches) / len(matches)
            features["early"] = sum(earliness) / len(matches)
        if self._types:
            similarity = self._background.similarity
            features["types"] = 1
            features["a type"] = max([match(term, label) for label in self._types])
            features["like the types"] = sum([similarity(term, label) for label in self._types]) / len(self._types)
        if self.texts.passages:
            counts = list(map(self.texts.count, prefixes(term)))
            features["text"] = 1
            features["rate"] = self._rate(sum(counts) / len(counts))
        return features

    def compare(self, terms: Sequence[str], rows: Sequence[Features], asked: int) -> None:
        """Also adds each value's likeness to the main profession, which any of the rivals may be."""
        background = self._background
        odds = {
            term: _odds_of_being_main(row.get("primacy", 0), row.get("early", 0) + row.get("in the title", 0))
            * (1 if row.get("in a definition", 1) else _LEFT_OUT)
            for term, row in zip(terms[:asked], rows, strict=False)
        }
        shares = []
        for term, (share, earliness) in self._defined.items():
            if not any(self._match(own, term) == 1 for own in terms[:asked]):
                odds[term] = _odds_of_being_main(background.terms[term].primacy, earliness)
                shares.append(share)
        self._compare_shares(rows, asked, shares)
        whole = sum(odds.values()) + 1  # or it is none of these
        for term, row in zip(terms, rows, strict=True):
            alike = [each * (term == rival or background.similarity(term, rival)) for rival, each in odds.items()]
            row[FOCUS] = 2 * sum(alike) / whole - 1

    def least(self, term: str) -> Floor | None:
        named = [each for each in chain(*self._lists, self._stated) if may_be_profession(each)]
        named += [label for label in self._types if self.name(label) and label not in self.broader(term)]
        return THE_ONLY_ONE if self._lists and named and all(self._match(term, each) == 1 for each in named) else None

    def findings(self, term: str) -> Iterator[Finding]:
        def matches(text: str) -> bool:
            return self._match(term, standard_phrase(text)) > _SURE

        in_definition = ("in a definition", "in all definitions", "early", FOCUS)
        if self._match(term, self._title) > _SURE:
            reason = f"Its title, {self.dossier.title}, says so."
            yield Finding(("in the title",), Evidence("title", 0, reason=reason))
        places = {
            each.passage: place
            for each in self.texts.definitions
            if phrases(each.text)
            and (place := matching.described(self._background, term, phrases(each.text)))[0] > _SURE
        }
        how = "first" if any(match == earliness for match, earliness in places.values()) else "among others"
        yield from in_texts(in_definition, f"It is described so, {how}.", sorted(places, key=lambda at: -places[at][1]))
        paths = [path for path in dict.fromkeys((*self.stated, *self.dossier.paths)) if matches(path.label)]
        features = ("a type", "like the types", *(() if places else in_definition))
        yield from in_graph(features, "The graph says so.", paths)
        others = [passage for passage, _ in self.texts.naming(term) if passage not in places]
        yield from in_texts(("rate",), "Its texts use the word.", others)
        yield from in_concepts(each for each in self.dossier.concepts if matches(each.phrase))

    @cached_property
    def suggestions(self) -> dict[str, str]:
        """Definitions are trusted for any profession. Types and concepts name much else, so only for common ones."""
        terms, profession = self._background.terms, self._background.profession
        found = self._stated
        if self.is_in_domain:
            defined = [profession(phrase) for phrase in chain(*self._lists, [self._title]) if phrase not in found]
            concepts = [each.phrase for each in self.dossier.concepts if each.weight >= _LEAST_CONCEPT_WEIGHT]
            labels = [*(path.label for path in self.dossier.paths), *concepts]
            others = [profession(phrase) for label in labels for phrase in phrases(label)[:1] if phrase not in found]
            common = [self._plain(term) for term in others if term and terms[term].per_million >= _RAREST_PER_MILLION]
            found = {term: terms[term].wording for term in (*defined, *common) if term} | found
        narrowed = VAGUE.intersection([head(term) for term in found if " " in term])
        return {term: capitalised(name) for term, name in found.items() if term not in narrowed}

    @cached_property
    def is_in_domain(self) -> bool:
        labels = [path.label for path in self.dossier.paths]
        if PEOPLE.isdisjoint(labels) and self.name(self.term(self.dossier.title)) and not self._title:
            return False  # the article on the profession itself
        return is_person(labels, self._lists, self._background, self._stated)

    def _is_called(self, term: str) -> bool:
        return may_be_profession(term) and any(f" {phrase}".endswith(f" {term}") for phrase in chain(*self._lists))

    def _plain(self, term: str) -> str:
        """Categories multiply a profession: `rock drummers`, `jazz drummers`."""
        is_enough = term not in LISTED and head(term) not in VAGUE and self._background.profession(head(term))
        return is_enough or term

    def _stated_as(self, path: Path) -> list[tuple[str, str]]:
        """An infobox's occupation may be any link, such as an employer, so it must be a known profession, or
        what a definition calls the subject. Another graph means what it states.
        """
        name, background = short_name(path.label) if path.facts[0].is_link else path.label, self._background
        listed = [(term, kind) for kind in kinds(name) if (term := standard_phrase(kind))]
        if wikipedia_namespace(path.facts[0].subject):
            found = [term for whole, _ in listed if (term := background.profession(whole))]
            if found or not self._is_called(self.term(name)):
                return [(term, background.terms[term].wording) for term in found]
        if len(listed) > 1 and all(background.profession(term) for term, _ in listed):
            return listed
        return [(term, name)] if (term := self.term(name)) else []


@lru_cache(maxsize=20_000)
def _usual(background: Background, term: str) -> Features:
    features: Features = {"common": -1}
    if known := background.terms.get(background.known(term)):
        features["primacy"] = known.primacy
    if term in background.terms:
        features["common"] = math.log(max(background.terms[term].per_million, 1) / 1000) / 5
    return features


def _odds_of_being_main(primacy: float, earliness: float) -> float:
    return math.exp(1.5 * primacy + 3 * earliness)
