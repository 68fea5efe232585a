"""Which entities each span of a document could mean: its candidates, and those that the document names in full."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from kbox_lite.extraction.tagger import is_common_word
from kbox_lite.linking.candidates import Candidate, Candidates
from kbox_lite.linking.identity import Thing
from kbox_lite.linking.profiles import Profiles
from kbox_lite.linking.spotting import Case, Span, spans
from kbox_lite.rdf.names import USE, NameKind
from kbox_lite.text.tokens import STOP_WORDS, name_key

_MOST_OPTIONS, _LEAST_SHARE = 8, 0.002
_HONORIFICS = frozenset(("mr", "mrs", "ms", "dr", "prof", "sen", "gov", "gen", "rep", "rev"))


class Question(NamedTuple):
    """A span, and what it may mean. `named` are those of the options that the document also calls by a longer name."""

    span: Span
    options: list[Candidate]
    mass: float  # of all its candidates
    named: frozenset[Thing] = frozenset()
    is_stranger: bool = False  # the document has it as a part of a longer name, which is nobody's in the graphs

    @property
    def is_fragment(self) -> bool:
        return bool(self.span.before or self.span.after)


class Options:
    def __init__(self, candidates: Candidates, profiles: Profiles) -> None:
        self._candidates, self._profiles = candidates, profiles
        self._of = lru_cache(50_000)(self._options)
        self._is_title = lru_cache(10_000)(self._title)

    def questions(self, text: str) -> list[Question]:
        found = [self._untitled(span) for span in spans(text, self._candidates.whole)]
        asked = list(_outermost([self._question(span) for span in found]))
        short_forms, strangers = self._short_forms(asked), _strangers(text, asked)
        completed = (self._with_named(each, short_forms, strangers) for each in asked)
        return [each for each in completed if each.options]

    def _untitled(self, span: Span) -> Span:
        """`President` in `President Ford` makes no longer name, and nor does `French` in `French Renault`."""
        return span._replace(before="", previous="title") if span.before and self._is_title(span.before) else span

    def _title(self, key: str) -> bool:
        if key in _HONORIFICS or self._candidates.countries.named_in(key, demonyms_only=True):
            return True
        parts = [each for each in self._candidates.of(key) if not each.is_whole]
        return (
            is_common_word(key)
            and len(key) > 1
            and 3 * sum(each.kind is NameKind.GIVEN_NAME for each in parts) <= len(parts)
        )

    def _question(self, span: Span) -> Question:
        is_lower = span.case is Case.LOWER
        is_alone = not (span.before or span.after or span.has_lower_word or "," in span.surface)
        surface = span.surface.lower() if span.case is Case.UNTOLD and span.surface.isupper() else span.surface
        options, mass = self._of(surface, is_alone and not is_lower, is_lower, span.has_lower_word)
        if span.previous == "title":
            options = [
                each
                for each in options
                if (" " in span.key and each.is_whole)
                or each.kind is NameKind.DEMONYM
                or self._profiles.is_person(each.thing)
            ]
        elif span.before or span.after:
            options = [
                each
                for each in options
                if " " in span.key or each.kind is NameKind.DEMONYM or span.case is Case.ACRONYM
            ]
        return Question(span, options, mass)

    def _options(
        self, surface: str, parts: bool, is_lower: bool, has_lower_word: bool
    ) -> tuple[list[Candidate], float]:
        found = [
            each for each in self._candidates.of(surface, parts=parts) if each.thing.weight and not each.thing.is_term
        ]
        mass = sum(each.mass for each in found)
        if "," in surface:
            found = [each for each in found if "," in each.spelling]
        if is_lower or has_lower_word:
            found = [
                each for each in found if each.kind <= NameKind.ALIAS and not (is_lower and each.spelling.isupper())
            ]
        if is_lower:  # `robots` is an alias of a film, and of much else
            found = [
                each
                for each in found
                if each.kind is NameKind.LABEL or (" " in surface and each.spelling[1:].islower())
            ]
        return [each for each in found[:_MOST_OPTIONS] if each.mass >= _LEAST_SHARE * mass], mass

    def _short_forms(self, asked: list[Question]) -> dict[str, dict[Thing, NameKind]]:
        """`Merkel`, `Angela` and `FTU`, once `Angela Merkel` and `Free Trade Union` have been named."""
        forms: dict[str, dict[Thing, NameKind]] = defaultdict(dict)
        for span, options, *_ in asked:
            words = span.surface.split()
            if len(words) < 2 or not options or span.after or span.case is Case.LOWER or "," in span.surface:
                continue
            thing, keys = options[0].thing, list(map(name_key, words))
            if options[0].kind is NameKind.DEMONYM or self._candidates.countries.is_country(thing):
                forms["".join(key[:1] for key in keys if key not in STOP_WORDS).upper()][thing] = NameKind.INITIALS
            elif self._profiles.is_person(thing):
                for form in (keys[0], keys[-1], " ".join(keys[-2:])):
                    forms[form][thing] = NameKind.SURNAME
            else:
                forms["".join(key[:1] for key in keys if key not in STOP_WORDS).upper()][thing] = NameKind.INITIALS
                for form in (keys[0], keys[-1], " ".join(keys[:2]), " ".join(keys[-2:])):
                    forms[form][thing] = NameKind.ENDING
            forms.get(span.key, {}).pop(thing, None)
        return forms

    def _with_named(self, question: Question, forms: dict[str, dict[Thing, NameKind]], strangers: set[str]) -> Question:
        span = question.span
        if span.case is Case.LOWER or question.is_fragment:
            return question
        owners = forms.get(span.surface) or forms.get(span.key)
        if not owners:
            if span.key not in strangers:
                return question
            return question._replace(options=[each for each in question.options if each.is_whole], is_stranger=True)
        options = {each.thing: each for each in question.options}
        for thing, kind in islice(owners.items(), _MOST_OPTIONS):
            if thing not in options or options[thing].mass < thing.weight * USE[kind]:
                options[thing] = Candidate(thing.weight * USE[kind], thing, kind, "", 1)
        added = sum(each.mass for each in options.values()) - sum(each.mass for each in question.options)
        return Question(span, list(options.values()), question.mass + added, frozenset(options.keys() & owners))


def _outermost(asked: list[Question]) -> Iterator[Question]:
    """Without what lies inside someone's whole name. `Tucson, Arizona` names the state too."""
    reach = 0
    for each in sorted(asked, key=lambda each: (each.span.start, -each.span.end)):
        span = each.span
        if span.end > reach:
            yield each
            is_written_so = not span.has_lower_word and (span.case is not Case.UNTOLD or span.commonness < 1)
            if any(option.is_whole for option in each.options) and is_written_so:
                reach = span.start + span.surface.index(",") if "," in span.surface else span.end


def _strangers(text: str, asked: list[Question]) -> set[str]:
    """The ends of unknown names, such as `Lee` after `Zed Lee`, and acronyms that the text spells out for itself."""
    found = {span.key for span, options, *_ in asked if span.before and not span.after and not options}
    for span, *_ in asked:
        if (
            span.case is Case.ACRONYM
            and text[span.start - 1 : span.start] == "("
            and text[span.end : span.end + 1] == ")"
        ):
            spelled = re.findall(r"\w+", text[max(span.start - 200, 0) : span.start].lower())
            if "".join(word[0] for word in spelled if word not in STOP_WORDS).endswith(span.key):
                found.add(span.key)
    return found
