"""Learning the background from the texts about people."""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from kbox_lite.errors import InputError
from kbox_lite.text.definitions import definition, kinds
from kbox_lite.text.sentences import Passage, unmarked
from kbox_lite.text.tokens import stems
from scorers.distant.background import DIMENSIONS, Background, Term
from scorers.evidence.texts import phrases
from scorers.evidence.wording import (
    BEST_WORDINGS,
    LISTED,
    endings,
    head,
    is_well_formed,
    may_be_profession,
    qualifier,
    standard_phrase,
)

_MOST_PASSAGES = 1_500_000
_FEWEST_PEOPLE = 5
_CONTEXT_WORDS = 6000
_PERSONAL = re.compile(r"\b(?:born|[Hh]e|[Ss]he|[Hh]is|[Hh]er)\b|\d ?– ?\w+ \w+ ?,? \d{4}")


@dataclass
class Person:
    """Or anything else that is defined with a nationality, as companies are."""

    title: str
    definitions: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)  # of the sentences after the first
    is_personal: bool = False


def learn(passages: Iterable[Passage], adjectives: Iterable[str]) -> Background:
    """From the subjects whose definition opens with one of the nationality `adjectives`."""
    national = {word for adjective in adjectives for word in stems(adjective)} | {"born"}
    people = [
        person
        for person in _read(passages)
        if any(phrase.partition(" ")[0] in national for text in person.definitions for phrase in phrases(text)[:1])
    ]
    usage = _Usage(people, national)
    terms = sorted(term for term, count in usage.named.items() if count >= _FEWEST_PEOPLE and usage.wordings[term])
    if len(terms) < DIMENSIONS:
        raise InputError("too few people are described to learn a background from: install a graph with abstracts")
    affinity = _affinity(people, terms, national)
    left, strength, _ = randomized_svd(affinity, DIMENSIONS, random_state=0)
    vectors = left * np.sqrt(strength)
    vectors *= 100 / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    primacy = _primacy(people, filter(may_be_profession, terms))
    return Background(
        {
            term: Term(
                BEST_WORDINGS.get(term) or usage.wordings[term].most_common(1)[0][0],
                round(1e6 * usage.named[term] / len(people)),
                primacy.get(term, 0),
                usage.is_profession(term),
                [round(component) for component in vector],
            )
            for term, vector in zip(terms, vectors, strict=True)
        }
    )


def _read(passages: Iterable[Passage]) -> list[Person]:
    people: dict[str, Person] = {}
    for passage in islice(passages, _MOST_PASSAGES):
        person, text = people.get(passage.title) or Person(passage.title), unmarked(passage.text)
        people[passage.title] = person
        person.is_personal = person.is_personal or bool(passage.position < 3 and _PERSONAL.search(text))
        if passage.position:
            person.words.update(map(sys.intern, stems(text)))
        elif defined := definition(passage.title, text):
            person.definitions.add(defined.replace(" ,", ","))
    return [person for _, person in sorted(people.items()) if person.definitions]


class _Usage:
    """How each term is used in definitions. A person counts once, however many they have."""

    def __init__(self, people: Iterable[Person], national: set[str]) -> None:
        self.wordings: dict[str, Counter[str]] = defaultdict(Counter)
        self.named, self._personal, self._lower, self._bare, self._national, self._anywhere = (
            defaultdict[str, float](float) for _ in range(6)
        )
        for person in people:
            for text in sorted(person.definitions):
                self._count(text, 1 / len(person.definitions), person.is_personal, national)

    def is_profession(self, term: str) -> bool:
        """A common noun for people, which follows a nationality as `poet` does, and is no modifier as `film` is."""
        named, last = self.named[term], head(term)
        if not (may_be_profession(term) and is_well_formed(term)):
            return False
        return term in LISTED or (
            self._lower[term] > 0.7 * named
            and self._national[term] >= max(2, 0.05 * named)
            and self._bare[term] > 0.2 * named
            and self._personal[last] > 0.08 * self.named[last]
            and self.named[last] > 0.3 * self._anywhere[last]
        )

    def _count(self, text: str, weight: float, is_personal: bool, national: set[str]) -> None:
        for word in standard_phrase(text).split():
            self._anywhere[word] += weight
        for phrase in kinds(text):
            whole = standard_phrase(phrase)
            for term in endings(whole):
                if not term[0].isalpha() or national.intersection(term.split()[:-1] or [term]):
                    continue
                wording = [ending for ending in endings(phrase) if standard_phrase(ending) == term][-1:]
                before = whole.removesuffix(term).split()
                is_bare = national.issuperset(before)
                self.wordings[term].update(wording)
                self.named[term] += weight
                self._personal[term] += weight * is_personal
                self._lower[term] += weight * (not wording or wording[0] in text)
                self._bare[term] += weight * is_bare
                self._national[term] += weight * (is_bare and (bool(before) or f"and {phrase}." in f"{text}."))


def _affinity(people: Sequence[Person], terms: list[str], national: set[str]) -> NDArray[np.float64]:
    """How much likelier each common word is in the texts of each term's people: positive mutual information."""
    defined = [{term for text in each.definitions for p in phrases(text) for term in endings(p)} for each in people]
    context = [each.words.union(*(standard_phrase(text).split() for text in each.definitions)) for each in people]
    frequency = Counter(word for words in context for word in sorted(words) if word.isalpha())
    words = [word for word, _ in frequency.most_common(_CONTEXT_WORDS) if word not in national]

    def incidence(columns: list[str], members: list[set[str]]) -> "sparse.csr_array":
        index = {column: at for at, column in enumerate(columns)}
        cells = [(row, index[member]) for row, own in enumerate(members) for member in own if member in index]
        return sparse.csr_array((np.ones(len(cells)), np.array(cells).T), shape=(len(people), len(columns)))

    together = (incidence(terms, defined).T @ incidence(words, context)).toarray()
    expected = together.sum(1, keepdims=True) * together.sum(0, keepdims=True) / together.sum()
    affinity: NDArray[np.float64] = np.log((together + 1) / (expected + 1)).clip(0)
    return affinity


def _singled_out(person: Person, listed: Sequence[str]) -> list[bool]:
    """Whoever wrote `(poet)` in a title, or `Irish poet` and no more, has judged which profession matters most."""
    lists = [*map(phrases, person.definitions), phrases(qualifier(person.title))]
    chosen = {head(each[0]) for each in lists if len(each) == 1}
    return [head(term) in chosen for term in listed]


def _primacy(people: Iterable[Person], terms: Iterable[str]) -> dict[str, float]:
    """How often each term is singled out among a person's several, against how often it would be by chance."""
    known = set(terms)
    won, due = defaultdict[str, float](float), defaultdict[str, float](float)
    for person in people:
        lists = [
            [term for phrase in phrases(text) for term in [end for end in endings(phrase) if end in known][:1]]
            for text in sorted(person.definitions)
        ]
        listed = max(lists, key=len)
        if len(listed) > 1 and any(results := _singled_out(person, listed)):
            for term, has_won in zip(listed, results, strict=True):
                for ending in endings(term):
                    won[ending] += has_won
                    due[ending] += sum(results) / len(listed)
    return {term: round(math.log((won[term] + 3) / (due[term] + 3)), 2) for term in due}
