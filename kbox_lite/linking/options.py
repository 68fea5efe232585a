"""Which entities each span of a text could mean, by its own words and those beside it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from kbox_lite.extraction.tagger import is_common_word
from kbox_lite.indexes.profiles import Sort
from kbox_lite.linking.candidates import SAME_SPELLING, Candidate, Candidates
from kbox_lite.linking.identity import Thing
from kbox_lite.linking.profiles import Profiles
from kbox_lite.linking.spotting import Case, Span, frequency, spans
from kbox_lite.rdf.names import NameKind
from kbox_lite.text.sentences import ABBREVIATION

MOST_OPTIONS, _LEAST_SHARE = 8, 0.002
_WELL_KNOWN = 2e-5  # of its graph's weight
_RARE = 10  # uses in a million words: a noun that is commoner is no topic by itself


class Question(NamedTuple):
    """A span, and what it may mean. `named` are those of the options that the text also calls by a longer name."""

    span: Span
    options: list[Candidate]
    mass: float  # of all its candidates
    has_title: bool = False
    named: frozenset[Thing] = frozenset()
    is_stranger: bool = False  # the text has it as a part of a longer name, which is nobody's in the graphs

    @property
    def is_fragment(self) -> bool:
        return bool(self.span.before or self.span.after)


class Options:
    def __init__(self, candidates: Candidates, profiles: Profiles) -> None:
        self._candidates, self._profiles = candidates, profiles
        self._options = lru_cache(50_000)(self._options_for)
        self._is_title = lru_cache(10_000)(self._could_be_title)

    def questions(self, text: str) -> list[Question]:
        """In the text's order, and also for the names that have no option."""
        asked = [self._question(span) for span in spans(text, self._candidates.is_known)]
        titled = {each.span.end for each in asked if self._is_titled_person(each)}
        return list(_outermost([self._before_title(each, titled) for each in asked]))

    def _question(self, span: Span) -> Question:
        """`President` in `President Ford` makes no longer name, but `Will` in `Will Ford` does."""
        has_title = bool(span.before) and self._is_title(span.before)
        if has_title:
            span = replace(span, before="")
        elif span.opener and self._candidates.is_given_name(span.opener):
            span = replace(span, before=span.opener)
        is_fragment, is_one_word = bool(span.before or span.after), " " not in span.key
        if (span.after or (span.before and is_one_word)) and not self._is_demonym(span.key):
            return Question(span, [], 0)
        is_lower = span.case is Case.LOWER
        surface = span.surface.lower() if span.case is Case.UNTOLD and span.surface.isupper() else span.surface
        is_ordinary = is_lower or span.has_lower_word or (span.surface.islower() and span.commonness)
        may_be_part = not (is_fragment or is_ordinary or "," in surface)
        options, mass = self._options(surface, may_be_part, is_lower or span.has_lower_word)
        if is_lower and (span.commonness or is_one_word):
            options = [each for each in options if self._is_concept(span, each)]
        elif span.surface.islower() and span.commonness:  # in a text without capitals
            options = [each for each in options if each.thing.share >= _WELL_KNOWN or self._is_concept(span, each)]
        if has_title:
            options = [each for each in options if self._may_follow_title(each, is_one_word)]
        return Question(span, options, mass, has_title)

    def _before_title(self, question: Question, titled: set[int]) -> Question:
        """In `Nokia Chairman Jorma Ollila`, what stands before the title is a whole name."""
        span = question.span
        if span.after and not span.before and span.run_end in titled and self._is_title(span.after):
            whole = self._question(replace(span, after=""))
            return whole._replace(options=[each for each in whole.options if not span.commonness or " " in span.key])
        return question

    def _is_concept(self, span: Span, option: Candidate) -> bool:
        """Ordinary words do not name the film `Airplane!`. A common noun counts if it has a class: cancer, not time."""
        sort, surface = self._profiles.sort(option.thing), span.surface
        is_common = max(frequency(surface), frequency(surface.removesuffix("s"))) > _RARE
        is_common = is_common or (option.kind is not NameKind.LABEL and " " not in surface)
        is_spelled_so = (option.spelling[:1].lower() + option.spelling[1:]).rstrip("s") == surface.rstrip("s")
        return is_spelled_so and (sort is Sort.TYPED or (sort is Sort.UNKNOWN and not is_common))

    def _is_titled_person(self, question: Question) -> bool:
        is_name = question.has_title and not question.is_fragment and not question.span.commonness
        return is_name and all(self._profiles.is_person(each.thing) for each in question.options[:1])

    def _may_follow_title(self, option: Candidate, is_one_word: bool) -> bool:
        is_long_name = option.is_whole and not is_one_word
        return is_long_name or option.kind is NameKind.DEMONYM or self._profiles.is_person(option.thing)

    def _is_demonym(self, key: str) -> bool:
        return self._candidates.countries.is_demonym(key)

    def _could_be_title(self, key: str) -> bool:
        if len(key) > 1 and (re.fullmatch(ABBREVIATION, key.title()) or self._is_demonym(key)):
            return True
        return len(key) > 1 and is_common_word(key) and not self._candidates.is_given_name(key)

    def _options_for(self, surface: str, may_be_part: bool, has_lower_word: bool) -> tuple[list[Candidate], float]:
        found = self._candidates.of(surface, parts=may_be_part)
        found = [each for each in found if each.thing.weight and not each.thing.is_term]
        mass = sum(each.mass for each in found)
        fitting = [each for each in found if _fits(surface, each, has_lower_word) and each.mass >= _LEAST_SHARE * mass]
        return fitting[:MOST_OPTIONS], mass


def _fits(surface: str, option: Candidate, has_lower_word: bool) -> bool:
    """Nearly any ordinary word is an alias of a film or the short name of a song, so those need their capitals."""
    if "," in surface and "," not in option.spelling:
        return False
    if not has_lower_word:
        return True
    lowered = set(surface.split()) & {word.lower() for word in option.spelling.split()[1:] if word.istitle()}
    is_miscased = any(map(is_common_word, lowered)) or surface[0].islower() > surface.islower()
    if is_miscased and option.thing.share < _WELL_KNOWN:  # `Iraq war`, but not `His widow`
        return False
    if option.kind is NameKind.LABEL:
        return not option.spelling.isupper()
    return option.kind is NameKind.ALIAS and (not surface.islower() or option.spelling[1:].islower())


def _outermost(asked: list[Question]) -> Iterator[Question]:
    """Without what lies inside someone's whole name. `Tucson, Arizona` names the state too."""
    reach = 0
    for each in sorted(asked, key=lambda each: (each.span.start, -each.span.end)):
        span = each.span
        if span.end > reach:
            yield each
            is_written_so = not span.has_lower_word and (span.case is not Case.UNTOLD or not span.commonness)
            if is_written_so and any(option.is_whole and option.fit >= SAME_SPELLING for option in each.options):
                reach = span.own_end
