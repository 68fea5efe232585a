"""What every reading of a dossier offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import chain
from typing import NamedTuple

from kbox_lite.graph.reader import Concept
from kbox_lite.system.logistic import Features
from kbox_lite.text.sentences import Passage
from scorers.distant.background import Background
from scorers.evidence.answers import Evidence
from scorers.evidence.dossier import Dossier
from scorers.evidence.relations import Relation
from scorers.evidence.scc import Path
from scorers.evidence.texts import Texts
from scorers.evidence.values import Value
from scorers.evidence.wording import NOT_PEOPLE, PEOPLE, standard_phrase

COMPARED = ", compared"
_SHARE = "in all definitions"
_TYPICAL_SHARE = 0.4  # one such rival is always counted, so that no value is without one
FOCUS = "like the main one"
_SUPPORT = ("in a definition", "rate", "concept", "a type", "in the title", "stated", "birth place", FOCUS)
_SHOWN = 3


class Finding(NamedTuple):
    """Something that speaks for a value, and the features that it raises."""

    features: tuple[str, ...]
    evidence: Evidence


class Floor(NamedTuple):
    """A score below which a value cannot fall, whatever the weights."""

    score: int
    reason: str


THE_ONLY_ONE = Floor(7, "It is the only one that the sources name.")


class Profile(ABC):
    """A source that says nothing of the subject leaves its features out, so that it adds nothing.

    Features are shares, rates and logarithms of capped counts: a richer dump must not inflate them.
    """

    def __init__(self, dossier: Dossier, relation: Relation) -> None:
        self.dossier, self.relation, self.texts = dossier, relation, Texts(dossier.passages)
        self._known: dict[str, Features] = {}
        self.stated = [path for path in dossier.paths if path.facts[0].predicate in relation.direct]

    @abstractmethod
    def term(self, name: str) -> str:
        """The same for every wording of a value."""

    @abstractmethod
    def name(self, term: str) -> str:
        """Its best name, if it is a value of the relation."""

    @abstractmethod
    def broader(self, term: str) -> Iterable[str]: ...

    @abstractmethod
    def usual(self, term: str) -> Features:
        """What holds of the value whoever the subject is."""

    @abstractmethod
    def evidence(self, term: str) -> Features: ...

    @abstractmethod
    def findings(self, term: str) -> Iterator[Finding]: ...

    @property
    @abstractmethod
    def suggestions(self) -> dict[str, str]:
        """The values of the relation that the sources give the subject, by term, each under its best name."""

    @property
    @abstractmethod
    def is_in_domain(self) -> bool:
        """Whether the subject is the sort of thing that has the relation."""

    def features(self, term: str, value: Value | None = None) -> Features:
        if term not in self._known:
            self._known[term] = self.usual(term) | self.evidence(term)
        features = dict(self._known[term])
        for each in self.dossier.similarities:
            if value and (closeness := each.to_names.standardised(value)) is not None:
                features["vector"] = closeness / 2
        return features

    def compare(self, terms: Sequence[str], rows: Sequence[Features], asked: int) -> None:  # noqa: B027
        """Adds how each row stands among its rivals: the first `asked` rows, and what its definitions name."""

    def narrower(self, terms: Sequence[str]) -> list[str]:
        """The subject's own values that are kinds of these."""
        return [own for own in self.suggestions if not set(terms).isdisjoint(self.broader(own))]

    @abstractmethod
    def least(self, term: str) -> Floor | None: ...

    def objection(self, term: str) -> Evidence | None:
        """What rules the value out, unless anything speaks for it."""
        if (denial := self.texts.denying(term)) and not self.is_supported(term):
            return Evidence(denial.source, 0, sentences=[denial.text], reason="A text denies it.")
        return None

    def is_unfounded(self, features: Features) -> bool:
        """Whether the subject is defined as something else, and nothing at all points to the value."""
        return "defined" in features and all(features.get(name, 0) <= 0 for name in _SUPPORT)

    def is_supported(self, term: str) -> bool:
        return any(self.findings(term))

    @staticmethod
    def _compare_shares(rows: Sequence[Features], asked: int, unasked: Sequence[float]) -> None:
        if _SHARE in rows[0]:
            shares = [*(row[_SHARE] for row in rows[:asked]), *unasked, _TYPICAL_SHARE]
            mean = sum(shares) / len(shares)
            for row in rows:
                row[_SHARE + COMPARED] = row[_SHARE] - mean

    def _rate(self, count: float) -> float:
        return math.log1p(1000 * count / (self.texts.length + 200)) / 2

    def _concept_features(self, match: Callable[[str], float]) -> Features:
        if not (concepts := self.dossier.concepts):
            return {}
        return {"concepts": 1, "concept": max([match(each.phrase) * each.weight for each in concepts]) / 7}


def is_person(
    classes: Iterable[str], definitions: Sequence[Sequence[str]], background: Background, professions: Sized = ()
) -> bool:
    """By the labels of its classes, or else by whether a definition calls it something that people are."""
    labels = {label.lower() for label in classes}
    if labels & PEOPLE or labels & NOT_PEOPLE:
        return bool(labels & PEOPLE)
    called = chain((phrase for listed in definitions for phrase in listed[:3]), map(standard_phrase, labels))
    return bool(professions) or not definitions or any(map(background.profession, called))


def in_texts(features: tuple[str, ...], reason: str, passages: Iterable[Passage]) -> Iterator[Finding]:
    if found := list(passages):
        quoted = [each.text for each in found if each.source == found[0].source][:2]
        yield Finding(features, Evidence(found[0].source, 0, sentences=quoted, reason=reason))


def in_graph(features: tuple[str, ...], reason: str, paths: Iterable[Path]) -> Iterator[Finding]:
    if found := list(paths):
        own = [path for path in found if path.source == found[0].source][:_SHOWN]
        triples = list(dict.fromkeys(fact[:3] for path in own for fact in path.facts))
        yield Finding(features, Evidence(found[0].source, 0, triples, reason=reason))


def in_concepts(concepts: Iterable[Concept]) -> Iterator[Finding]:
    if found := list(concepts):
        own = [each.phrase for each in found if each.source == found[0].source][:_SHOWN]
        yield Finding(("concept",), Evidence(found[0].source, 0, concepts=own, reason="Its concepts include it."))
