"""What speaks for each meaning of a span, and for its having a meaning in the graphs at all.

No feature counts links: each is a share of a name's mass or of a graph's weight, so it holds for a graph of any size.
"""

import math
from collections import defaultdict

from kbox_lite.linking.candidates import Candidate
from kbox_lite.linking.countries import Countries
from kbox_lite.linking.identity import Thing
from kbox_lite.linking.options import Question
from kbox_lite.linking.profiles import Description, Profiles
from kbox_lite.linking.spotting import Case, frequency
from kbox_lite.rdf.names import NameKind
from kbox_lite.system.logistic import Features
from kbox_lite.text.tokens import content_words

_WORTH_READING = 0.05  # the least share at which a candidate's abstract is read
_LONG_TEXT = 600  # different words; a longer text shares some with anything
_BEFORE_NO_PERSON = frozenset(("the", "in", "at", "a", "an"))


class Context:
    """The rest of a document, as evidence for each option."""

    def __init__(self, text: str, questions: list[Question], profiles: Profiles, countries: Countries) -> None:
        self._profiles = profiles
        self._words = set(content_words(text))
        beliefs: dict[Thing, dict[str, float]] = defaultdict(dict)
        contested: set[Thing] = set()
        for span, options, mass, *_ in questions:
            is_plain = span.case is Case.LOWER or (span.case is Case.UNTOLD and span.commonness == 1)
            for each in options:
                beliefs[each.thing][span.key] = 0 if is_plain or span.after else math.sqrt(each.mass / mass)
            if not is_plain and (country := countries.of_thing(options[0].thing)):
                self._words.update(content_words(" ".join((country.label, *country.demonyms))))
            if not is_plain:
                contested.update(each.thing for each in options if each.mass >= _WORTH_READING * mass)
        self._beliefs = beliefs
        self._descriptions = profiles.descriptions(contested)
        self._contested = contested
        self._neighbours: dict[Thing, set[Thing]] = defaultdict(set)
        for one, other in profiles.ties(beliefs):
            self._neighbours[one].add(other)
            self._neighbours[other].add(one)
        self._support: dict[tuple[Thing, str], Features] = {}

    def choice(self, question: Question, option: Candidate) -> Features:
        """Among the span's options."""
        span, profile = question.span, self._profiles.of(option.thing)
        is_named = option.thing in question.named
        if option.kind is NameKind.SHORT and (qualifier := profile.name_words.difference(span.key.split())):
            is_named = is_named or qualifier <= self._words  # as `Mercury (planet)` is, in a text on a planet
        if (option.thing, span.key) not in self._support:
            self._support[option.thing, span.key] = self._supported(option.thing, span.key)
        return {
            "share": math.log(option.mass / question.mass),
            "person named in full": is_named and profile.is_person,
            "thing named in full": is_named and not profile.is_person,
            "person after article": profile.is_person and span.previous in _BEFORE_NO_PERSON,
            **self._support[option.thing, span.key],
        }

    def acceptance(self, question: Question, option: Candidate, choice: Features, chance: float) -> Features:
        """For the chosen option, whose `chance` among the others is known."""
        span, kind = question.span, option.kind
        is_named, is_one_word = option.thing in question.named, " " not in span.surface
        is_demonym = kind is NameKind.DEMONYM
        fame = _fame(option.thing)
        if span.case is Case.LOWER:
            return {
                "concept": 1,
                "concept share": choice["share"],
            }
        is_part = not option.is_whole and not is_named
        commonness = 0 if is_named or (is_demonym and span.case is Case.CHOSEN) else span.commonness
        return choice | {
            "name": 1,
            "chance": math.log(chance),
            "one word": is_one_word,
            "part": is_part,
            "part, fame": is_part * fame,
            "surname": is_part and kind is NameKind.SURNAME,
            "part, share": is_part * choice["share"],
            "demonym": is_demonym,
            "spelled otherwise": -math.log(option.fit) + 2 * (kind is NameKind.FOREIGN),
            "common": commonness,
            "common, obscure": commonness * (1 - fame),
            "common, no capital": commonness * (span.case is Case.UNTOLD),
            "common words, no capital, fame": commonness * (span.case is Case.UNTOLD) * (not is_one_word) * fame,
            "ordinary thing with a capital": span.case is Case.CHOSEN and self._description(option.thing).is_ordinary,
            "after a name": bool(span.before) and not is_demonym,
            "after a title": question.has_title and not self._profiles.of(option.thing).is_person,
            "demonym in a name": question.is_fragment and is_demonym,
            "in a phrase": span.is_in_phrase,
            "numbered": span.is_numbered and not is_named,
            "stranger": question.is_stranger and not is_demonym,
            "size": math.log(1 + min(len(self._words), _LONG_TEXT)),
        }

    def _supported(self, thing: Thing, key: str) -> Features:
        said = set(key.split())
        unsaid = self._profiles.of(thing).name_words - said
        shared = (self._description(thing).words & self._words) - said
        ties = sum(self._belief(other, key) / (1 + 3 * _fame(other)) for other in self._neighbours.get(thing, ()))
        return {
            "ties": math.log1p(3 * ties),
            "shared words": math.log1p(sum(1 / (1 + frequency(word) / 20) for word in shared)),
            "rest of name absent": len(unsaid - self._words) / len(unsaid) if unsaid else 0,
            "meant elsewhere": self._belief(thing, key) ** 2,
        }

    def _description(self, thing: Thing) -> Description:
        return self._descriptions[thing] if thing in self._contested else Description()

    def _belief(self, thing: Thing, but: str) -> float:
        return max((belief for key, belief in self._beliefs[thing].items() if key != but), default=0)


def _fame(thing: Thing) -> float:
    """From 0, at a millionth of its graph's weight, to 1, at a few in ten thousand."""
    return min(max(math.log(thing.share * 1e6), 0), 6) / 6
