"""A dossier read for one relation, ready to be asked about any value."""

import math
import re
from abc import ABC, abstractmethod
from functools import cached_property, lru_cache
from statistics import fmean

from kbox_lite.text.definitions import definition, kinds
from kbox_lite.text.tokens import name_key, words
from scorers.default.background import Background
from scorers.evidence.dossier import Dossier
from scorers.evidence.relations import Relation
from scorers.evidence.synonyms import Value, is_profession, standard, standard_phrase

Features = dict[str, float]

_DEFINING_SENTENCES = 6


class Profile(ABC):
    """A source that says nothing of the subject leaves its features out, so that it adds nothing.

    Features are shares, rates and logarithms of capped counts: a richer dump must not inflate them.
    """

    def __init__(self, dossier: Dossier, relation: Relation, background: Background) -> None:
        self.dossier, self.relation, self.background = dossier, relation, background
        found = (
            definition(passage.title, passage.text, passage.position == 0)
            for passage in dossier.passages
            if passage.position < _DEFINING_SENTENCES
        )
        self.definitions = list(dict.fromkeys(filter(None, found)))

    @abstractmethod
    def normalised(self, text: str) -> str: ...

    @abstractmethod
    def match(self, value: Value, phrase: str) -> float:
        """How surely a short phrase names the value, from 0 to 1."""

    @abstractmethod
    def mentions(self, value: Value) -> float:
        """How often the texts name the value."""

    @abstractmethod
    def _own_features(self, value: Value) -> Features: ...

    @cached_property
    def body(self) -> str:
        return f" {' . '.join(dict.fromkeys(self.normalised(passage.text) for passage in self.dossier.passages))} "

    def features(self, value: Value) -> Features:
        features, dossier = self._own_features(value), self.dossier
        if dossier.passages:
            features["text"] = 1
            features["rate"] = self._rate(self.mentions(value))
        if dossier.concepts:
            features["concepts"] = 1
            features["concept"] = max(self.match(value, c.phrase) * c.weight for c in dossier.concepts) / 7
        closeness = [z for each in dossier.similarities if (z := each.to_names.standardised(value)) is not None]
        if closeness:
            features["vector"] = fmean(closeness) / 2
        return features

    def _rate(self, count: float) -> float:
        return math.log1p(1000 * count / (self._length + 200)) / 2

    @cached_property
    def _length(self) -> int:
        return self.body.count(" ")

    @staticmethod
    def _order_features(matches: list[list[float]]) -> Features:
        """From how well each phrase of each definition names the value."""
        best = [max(each) for each in matches]
        return {
            "defined": 1,
            "in a definition": max(best),
            "in all definitions": fmean(best),
            "first": max(each[0] for each in matches),
            "early": fmean([max(match / place for place, match in enumerate(each, 1)) for each in matches]),
        }


class KindProfile(Profile):
    """For values that are nouns: professions, genres, industries."""

    def normalised(self, text: str) -> str:
        return standard(text)

    def match(self, value: Value, phrase: str) -> float:
        phrase = standard_phrase(phrase)
        return _match(value.term, phrase, self.background.known(phrase))

    def mentions(self, value: Value) -> float:
        whole = self.body.count(f" {value.term} ")
        return whole + 0.3 * (self.body.count(f" {value.term.rpartition(' ')[2]} ") - whole)

    @cached_property
    def phrases(self) -> list[tuple[str, ...]]:
        """Each definition's noun phrases."""
        return list(dict.fromkeys(phrases for text in self.definitions if (phrases := _kinds(text))))

    @cached_property
    def types(self) -> list[str]:
        """The labels of the subject's types and stated values, without those that everyone has."""
        labels = dict.fromkeys(path.label.lower() for path in self.dossier.paths)
        return [
            label for label in labels if self.relation.name != "profession" or is_profession(standard_phrase(label))
        ]

    def _own_features(self, value: Value) -> Features:
        term, features = value.term, {}

        def similarity(phrase: str) -> float:
            if self.relation.name != "profession":  # the background knows professions only
                return self.match(value, phrase)
            return self.background.similarity(term, standard_phrase(phrase))

        if qualifier := re.search(r"\((.+)\)$", self.dossier.title):
            features["in the title"] = self.match(value, qualifier[1])
            features["like the title"] = similarity(qualifier[1]) - 0.5
        if self.phrases:
            features |= self._order_features([[self.match(value, phrase) for phrase in each] for each in self.phrases])
            alike = [[similarity(phrase) for phrase in each] for each in self.phrases]
            features["like the first"] = fmean([each[0] for each in alike])
            features["like one"] = fmean([max(each) for each in alike])
            features["like all"] = fmean([fmean(each) for each in alike])
            features["phrases"] = math.log(fmean([len(each) for each in self.phrases]))
        if self.types:
            matches = [self.match(value, label) for label in self.types]
            features["types"] = 1
            features["a type"] = max(matches)
            features["share of types"] = math.sqrt(fmean(matches))
            features["like the types"] = fmean([similarity(label) for label in self.types])
            stated = (path for path in self.dossier.paths if path.facts[0].predicate in self.relation.direct)
            features["stated"] = max((self.match(value, path.label) for path in stated), default=0)
        return features


class CountryProfile(Profile):
    """For nationalities, which texts give as adjectives."""

    def normalised(self, text: str) -> str:
        return " ".join(words(text))

    def match(self, value: Value, phrase: str) -> float:
        return self._place(value, phrase) >= 0

    def mentions(self, value: Value) -> float:
        return sum(self.body.count(f" {key} ") for key in value.country_keys)

    def _own_features(self, value: Value) -> Features:
        features: Features = {}
        if self.definitions:
            places = [self._place(value, text) for text in self.definitions]
            features |= self._order_features([[place == 0, place > 0] for place in places])
            born = [f" {key} born " for key in value.country_keys]
            features["only born there"] = fmean(
                [any(b in _padded_key(text) for b in born) for text in self.definitions]
            )
        if self.dossier.paths:
            features["places"] = 1
            for path in self.dossier.paths:
                if self.match(value, path.label):
                    features["stated" if path.facts[0].predicate in self.relation.direct else "birth place"] = 1
        return features

    @staticmethod
    def _place(value: Value, phrase: str) -> int:
        padded = _padded_key(phrase)
        return min((at for key in value.country_keys if (at := padded.find(f" {key} ")) >= 0), default=-1)


def profile(dossier: Dossier, relation: Relation, background: Background) -> Profile:
    return (CountryProfile if relation.is_nationality else KindProfile)(dossier, relation, background)


@lru_cache(maxsize=100_000)
def _padded_key(text: str) -> str:
    return f" {name_key(text)} "


@lru_cache(maxsize=100_000)
def _kinds(definition: str) -> tuple[str, ...]:
    return tuple(kinds(definition))


@lru_cache(maxsize=500_000)
def _match(term: str, phrase: str, known: str) -> float:
    """`film producer` is named by itself, probably by `American producer`, and hardly by `record producer`."""
    wanted, given = term.split(), phrase.split()
    if not wanted or not given:
        return 0
    if set(wanted) <= set(given):
        return 1
    if wanted[-1] in given[-2:]:
        return 0.7 if len(given) == 1 or known == wanted[-1] else 0.3
    return 0.3 if wanted[0] == given[-1] else 0
