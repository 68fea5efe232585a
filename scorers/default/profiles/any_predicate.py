"""Genres, industries, types and a user's own predicates, whose values the graph itself must teach."""

import math
from collections.abc import Iterator
from functools import cached_property

from kbox_lite.system.logistic import Features
from kbox_lite.text.sentences import Passage
from kbox_lite.text.tokens import fold, stem, words
from scorers.default.profiles.base import Finding, Floor, Profile, in_concepts, in_graph, in_texts
from scorers.distant.traits import LEAD_SENTENCES, UNIVERSAL, kinds_of, traits
from scorers.distant.usage import Usage
from scorers.evidence.answers import Evidence
from scorers.evidence.dossier import Dossier
from scorers.evidence.relations import TYPE, Relation
from scorers.evidence.scc import Path
from scorers.evidence.texts import asserted_terms, phrases
from scorers.evidence.wording import endings, general_name, head, listed_above, qualifier, standard_phrase, term_of

_MENTIONED = ("in the text", "in the lead", "early", "rate")
_STATED = (  # without a text, and with one that could have said more
    Floor(5, "The graph states it, and no text says what matters more."),
    Floor(4, "What the graph states scores at least 4."),
)
_SUGGESTING = 2  # sentences
_TRUSTED = -1.0  # the least trust in a name for which a mention alone suggests the value


class AnyProfile(Profile):
    def __init__(self, dossier: Dossier, relation: Relation, usage: Usage) -> None:
        super().__init__(dossier, relation)
        self._usage = usage
        self._phrases = [phrase for each in self.texts.definitions for phrase in phrases(each.text)]

    def term(self, name: str) -> str:
        return term_of(name)

    def name(self, term: str) -> str:
        return self._usage.values[term].name if term in self._usage.values else ""

    def broader(self, term: str) -> list[str]:
        return [*self._usage.above(term), *(listed_above(term) if self.relation.name == TYPE else ())]

    def usual(self, term: str) -> Features:
        return {}

    def evidence(self, term: str) -> Features:
        features = self._concept_features(lambda phrase: self._names(term, standard_phrase(phrase)))
        features["stated"] = any(self._stating(term))
        features["a type"] = any(self._names(term, label) for label in self._type_labels)
        features["others stated"] = bool(self.stated) and not features["stated"]
        if self._strongest_cues:
            own = sum(self._cues(term).values())
            features |= {"cues": math.log1p(own), "share of cues": own / (self._strongest_cues + 2)}
            features["strongest cues"] = math.log1p(self._strongest_cues)
        if linked := {path.facts[0].object for path in self.dossier.neighbours}:
            share = len({path.facts[0].object for path in self._neighbours(term)}) / len(linked)
            features |= {"neighbours": 1, "a neighbour": share > 0, "share of neighbours": share}
        if self.texts.passages:
            features["text"] = 1
            features["in a definition"] = bool(self._defining(term))
        if mentions := self._mentions(term):
            features |= {
                "in the text": 1,
                "in the lead": any(passage.position < LEAD_SENTENCES for passage, _ in mentions),
                "early": max(1 / (1 + passage.position + before / 20) for passage, before in mentions),
                "rate": self._rate(len(mentions)),
            }
        return features

    def findings(self, term: str) -> Iterator[Finding]:
        yield from in_graph(("stated",), "The graph says so.", self._stating(term))
        if defining := self._defining(term):
            yield from in_texts(("in a definition", *_MENTIONED), "It is described so.", defining)
        else:
            yield from in_texts(_MENTIONED, "Its texts mention it.", (each for each, _ in self._mentions(term)))
        types = (path for path in self.dossier.types if self._names(term, standard_phrase(path.label)))
        yield from in_graph(("a type",), "One of its types names it.", types)
        yield from in_concepts(
            each for each in self.dossier.concepts if self._names(term, standard_phrase(each.phrase))
        )
        features = ("a neighbour", "share of neighbours")
        yield from in_graph(features, f"What it is linked to has this {self.relation.name}.", self._neighbours(term))
        if cues := self._cues(term):
            shared = "; ".join(self._traits[trait] for trait in sorted(cues, key=lambda trait: -cues[trait])[:4])
            reason = f"It shares with others of this {self.relation.name}: {shared}."
            yield Finding(("cues", "share of cues"), Evidence(self.dossier.sources[0], 0, reason=reason))

    def least(self, term: str) -> Floor | None:
        stated = {term_of(path.label) for path in self.stated}
        if term not in stated:
            return None
        return (
            Floor(6, "It is the only one that the graph states.")
            if len(stated) == 1
            else _STATED[bool(self.texts.passages)]
        )

    def is_supported(self, term: str) -> bool:
        return any(self._stating(term)) or any(self.texts.naming(term))

    @cached_property
    def suggestions(self) -> dict[str, str]:
        """Its stated values, and those of others that its lead or its types name."""
        values = self._usage.values
        found = {term_of(path.label): path.label for path in self.stated}
        if self._usage.is_whole:
            found = {term: name for term, name in found.items() if term in values}
        if self.relation.name == TYPE:
            named = [next((end for end in endings(phrase) if end in values), "") for phrase in self._phrases]
        elif self.is_in_domain:
            own_name = set(standard_phrase(self.dossier.title).split())
            leads = (asserted_terms(each.text) for each in self.texts.passages if each.position < _SUGGESTING)
            named = [term for text in (*leads, *self._type_labels) for term in self._usage.named_in(text)]
            named = [term for term in named if not own_name >= set(term.split())]
        else:
            named = []
        named = [term for term in named if term and values[term].trust > _TRUSTED and self._spells(term)]
        return {
            term: values[term].name if term in values else general_name(found[term])
            for term in (*found, *named)
            if term and term not in UNIVERSAL
        }

    @cached_property
    def is_in_domain(self) -> bool:
        return bool(self.stated) or not self._usage.kinds.isdisjoint(kinds_of(self.dossier, self.texts))

    @cached_property
    def _traits(self) -> dict[str, str]:
        return traits(self.dossier, self.texts)

    @cached_property
    def _type_labels(self) -> list[str]:
        labels = (qualifier(self.dossier.title), *(path.label for path in self.dossier.types))
        return list(filter(None, map(standard_phrase, labels)))

    @cached_property
    def _strongest_cues(self) -> float:
        return self._usage.strongest(self._traits)

    def _spells(self, term: str) -> bool:
        """An `engine` has the stem of `Engineering`, but is no reason to suggest it."""
        wanted = next((each for each in words(self._usage.values[term].name) if stem(each) == head(term)), head(term))
        labels = fold(" ".join([self.dossier.title, *(path.label for path in self.dossier.types)]))
        start = wanted.removesuffix("s").removesuffix("ie").removesuffix("y")
        return start in labels or any(each.position < _SUGGESTING for each, _ in self.texts.having([f" {start}"]))

    def _defining(self, term: str) -> list[Passage]:
        """A type is one of the definition's nouns. Another value may stand anywhere in it: `author of horror`."""
        is_type = self.relation.name == TYPE
        return [
            each.passage
            for each in self.texts.definitions
            if any(
                self._names(term, text) for text in (phrases(each.text) if is_type else [standard_phrase(each.text)])
            )
        ]

    def _mentions(self, term: str) -> list[tuple[Passage, int]]:
        """A long text names many classes that its subject is not of."""
        return [each for each in self.texts.naming(term) if self.relation.name != TYPE or not each[0].position]

    def _neighbours(self, term: str) -> list[Path]:
        return [path for path in self.dossier.neighbours if term_of(path.label) == term]

    def _cues(self, term: str) -> dict[str, float]:
        cues = self._usage.values[term].cues if term in self._usage.values else {}
        return {trait: weight for trait, weight in cues.items() if trait in self._traits}

    def _stating(self, term: str) -> Iterator[Path]:
        return (path for path in self.stated if term_of(path.label) == term)

    def _names(self, term: str, phrase: str) -> bool:
        phrase = f" {phrase}"
        return phrase.endswith(f" {term}") if self.relation.name == TYPE else f" {term} " in f"{phrase} "
