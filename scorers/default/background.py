"""What many people's descriptions say of each profession, learned without labels."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import islice

import msgspec
import numpy as np
from numpy.typing import NDArray

from kbox_lite.errors import InputError
from kbox_lite.text.definitions import definition, kinds
from kbox_lite.text.sentences import Passage, unmarked
from scorers.evidence.synonyms import standard, standard_phrase

DIMENSIONS = 32
_MOST_PASSAGES = 1_500_000
_FEWEST_SUBJECTS = 5
_CONTEXT_WORDS = 6000


class Term(msgspec.Struct, frozen=True, array_like=True):
    wording: str
    per_million: float  # subjects described by it
    early: float  # 1 if it always comes first among several, 0 if always last
    alone: float  # the share of its descriptions that name nothing else
    vector: list[int]  # close for terms whose subjects are written about in the same words


class Background(msgspec.Struct, dict=True, eq=False):
    terms: dict[str, Term]

    def known(self, phrase: str) -> str:
        """The longest ending of a standard phrase that is a term, or nothing."""
        return next((ending for ending in _endings(phrase) if ending in self.terms), "")

    def vector(self, phrase: str) -> NDArray[np.float64]:
        """A unit vector: the term's, moved towards the phrase's other words. Zeros if none is known."""
        known = self.known(phrase)
        others = [word for word in phrase.removesuffix(known).split() if word in self.terms]
        parts = [np.array(self.terms[word].vector) * 0.7 for word in others]
        total: NDArray[np.float64] = sum(
            parts, np.array(self.terms[known].vector if known else [0] * DIMENSIONS, float)
        )
        return total / max(float(np.linalg.norm(total)), 1e-9)

    @cached_property
    def similarity(self) -> Callable[[str, str], float]:
        vector = lru_cache(maxsize=100_000)(self.vector)
        return lru_cache(maxsize=500_000)(lambda first, second: float(vector(first) @ vector(second)))


def learn(passages: Iterable[Passage], adjectives: Iterable[str]) -> Background:
    """From the subjects whose definition opens with one of the nationality `adjectives`: mostly people."""
    from scipy import sparse
    from sklearn.utils.extmath import randomized_svd

    adjectives = {word for adjective in adjectives for word in standard(adjective).split()} | {"born"}
    definitions, context = _read(passages, adjectives)
    subjects, early, shared = (defaultdict[str, float](float) for _ in range(3))
    wordings: dict[str, Counter[str]] = defaultdict(Counter)
    terms_of = defaultdict(set)
    for title, lists in definitions.items():
        for phrases in sorted(lists):
            for place, phrase in enumerate(phrases):
                for term in _endings(standard_phrase(phrase)):
                    if term[0].isalpha() and term.partition(" ")[0] not in adjectives:
                        terms_of[title].add(term)
                        wordings[term].update(_wording(phrase, term))
                        subjects[term] += 1 / len(lists)
                        if len(phrases) > 1:
                            shared[term] += 1 / len(lists)
                            early[term] += (1 - place / (len(phrases) - 1)) / len(lists)
    terms = sorted(term for term, count in subjects.items() if count >= _FEWEST_SUBJECTS and wordings[term])
    if len(terms) < DIMENSIONS:
        raise InputError("too few people are described to learn a background from: install a graph with abstracts")
    frequency = Counter(word for title in definitions for word in sorted(context[title]) if word.isalpha())
    words = [word for word, _ in frequency.most_common(_CONTEXT_WORDS) if word not in adjectives]

    def incidence(columns: list[str], members: dict[str, set[str]]) -> "sparse.csr_array":
        index = {column: at for at, column in enumerate(columns)}
        cells = [(row, index[m]) for row, title in enumerate(definitions) for m in members[title] if m in index]
        return sparse.csr_array((np.ones(len(cells)), np.array(cells).T), shape=(len(definitions), len(columns)))

    together = (incidence(terms, terms_of).T @ incidence(words, context)).toarray()
    expected = together.sum(1, keepdims=True) * together.sum(0, keepdims=True) / together.sum()
    left, strength, _ = randomized_svd(np.log((together + 1) / (expected + 1)).clip(0), DIMENSIONS, random_state=0)
    vectors = left * np.sqrt(strength)
    vectors *= 100 / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return Background(
        {
            term: Term(
                wordings[term].most_common(1)[0][0],
                round(1e6 * subjects[term] / len(definitions)),
                round((early[term] + 2.5) / (shared[term] + 5), 2),
                round((subjects[term] - shared[term] + 1.5) / (subjects[term] + 5), 2),
                [round(component) for component in vector],
            )
            for term, vector in zip(terms, vectors, strict=True)
        }
    )


def _read(
    passages: Iterable[Passage], adjectives: set[str]
) -> tuple[dict[str, set[tuple[str, ...]]], dict[str, set[str]]]:
    definitions = defaultdict(set)
    context: dict[str, set[str]] = defaultdict(set)
    for passage in islice(passages, _MOST_PASSAGES):
        text = unmarked(passage.text)
        context[passage.title].update(map(sys.intern, standard(text).split()))
        if passage.position == 0 and (phrases := kinds(definition(passage.title, text))):
            definitions[passage.title].add(tuple(phrases))
    people = {
        title: lists
        for title, lists in sorted(definitions.items())
        if any(standard_phrase(phrases[0]).partition(" ")[0] in adjectives for phrases in lists)
    }
    return people, context


def _endings(phrase: str) -> list[str]:
    words = phrase.split()
    return [" ".join(words[-length:]) for length in (3, 2, 1) if len(words) >= length]


def _wording(phrase: str, term: str) -> list[str]:
    return [ending for ending in _endings(phrase) if standard_phrase(ending) == term][-1:]
