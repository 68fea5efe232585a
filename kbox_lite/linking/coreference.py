"""What a text's own longer names say of its short ones."""

import re
from collections import defaultdict
from itertools import islice, pairwise

from kbox_lite.linking.candidates import Candidate, Candidates
from kbox_lite.linking.identity import Thing
from kbox_lite.linking.options import MOST_OPTIONS, Question
from kbox_lite.linking.profiles import Profiles
from kbox_lite.linking.spotting import Case
from kbox_lite.rdf.names import USE, NameKind
from kbox_lite.text.tokens import STOP_WORDS, name_key, words

Owners = dict[Thing, NameKind]


def with_short_forms(text: str, asked: list[Question], candidates: Candidates, profiles: Profiles) -> list[Question]:
    """The questions that have an option, once each short name has those of the long ones."""
    forms, strangers = _short_forms(asked, candidates, profiles), _strangers(text, asked)
    for place, region in pairwise(each for each in asked if not each.is_fragment and "," not in each.span.surface):
        if text[place.span.end : region.span.start] == ", " and text[region.span.end : region.span.end + 1] == ".":
            _expand(place, region.span.key, forms, candidates)
    completed = (_completed(each, forms, strangers) for each in asked)
    return [each for each in completed if each.options]


def _short_forms(asked: list[Question], candidates: Candidates, profiles: Profiles) -> dict[str, Owners]:
    """`Merkel`, `Angela` and `FTU`, once `Angela Merkel` and `Free Trade Union` have been named."""
    forms: dict[str, Owners] = defaultdict(dict)
    for span, options, *_ in asked:
        if " " not in span.surface or not options or span.after or span.case is Case.LOWER or "," in span.surface:
            continue
        thing, keys = options[0].thing, list(map(name_key, span.surface.split()))
        if profiles.is_person(thing):
            own = dict.fromkeys((keys[0], keys[-1], " ".join(keys[-2:])), NameKind.SURNAME)
        else:
            own = {_initials(keys).upper(): NameKind.INITIALS}
            if not candidates.countries.of_thing(thing):  # `Africa` is never short for South Africa
                own |= dict.fromkeys((keys[0], keys[-1], " ".join(keys[:2]), " ".join(keys[-2:])), NameKind.ENDING)
        for form, kind in own.items():
            if form != span.key:
                forms[form][thing] = kind
    return forms


def _expand(place: Question, short: str, forms: dict[str, Owners], candidates: Candidates) -> None:
    """`Fresno, Calif.` is the Fresno whose title goes on so, and the rest of that title is the second name."""
    for option in place.options:
        qualifier = candidates.identities.entity(option.thing).label.partition(", ")[2]
        if name_key(qualifier).startswith(short) and name_key(qualifier) != short:
            forms[place.span.key][option.thing] = NameKind.SHORT
            regions = (each.thing for each in candidates.stated(qualifier)[:1] if each.thing.weight)
            forms[short].update(dict.fromkeys(regions, NameKind.ALIAS))
            return


def _strangers(text: str, asked: list[Question]) -> set[str]:
    """The ends of unknown names, such as `Lee` after `Zed Lee`, and acronyms that the text spells out for itself."""
    found = {span.key for span, options, *_ in asked if span.before and not span.after and not options}
    for span, *_ in asked:
        if span.case is Case.ACRONYM and re.fullmatch(r"\(\w+\)", text[max(span.start - 1, 0) : span.end + 1]):
            spelled = words(text[max(span.start - 20 * len(span.key), 0) : span.start])
            found |= {span.key} if _initials(spelled).endswith(span.key) else set()
    return found


def _initials(keys: list[str]) -> str:
    return "".join(key[:1] for key in keys if key not in STOP_WORDS)


def _completed(question: Question, forms: dict[str, Owners], strangers: set[str]) -> Question:
    span = question.span
    if span.case is Case.LOWER or question.is_fragment:
        return question
    owners = forms.get(span.surface) or forms.get(span.key)
    if not owners or (span.is_numbered and span.commonness):
        if span.key not in strangers:
            return question
        return question._replace(options=[each for each in question.options if each.is_whole], is_stranger=True)
    options = {each.thing: each for each in question.options}
    for thing, kind in islice(owners.items(), MOST_OPTIONS):
        if thing not in options or options[thing].mass < thing.weight * USE[kind]:
            options[thing] = Candidate(thing.weight * USE[kind], thing, kind, "", 1)
    added = sum(each.mass for each in options.values()) - sum(each.mass for each in question.options)
    named = frozenset(thing for thing in options if thing in owners)
    return question._replace(options=list(options.values()), mass=question.mass + added, named=named)
