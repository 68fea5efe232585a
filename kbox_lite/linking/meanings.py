"""What a name means on its own, as a user types it for `describe` or `score`."""

from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.linking.candidates import SAME_SPELLING, Candidate, Candidates
from kbox_lite.linking.identity import Entity, Thing
from kbox_lite.rdf.names import NameKind
from kbox_lite.rdf.terms import as_iri, compact
from kbox_lite.text.tokens import name_key

_CLEAR_LEAD = 2  # times the mass of the next
_LISTED = 5


class Meaning(NamedTuple):
    entity: Entity
    share: float


def ranked(candidates: Candidates, text: str) -> list[Candidate]:
    """A class, or a user's own entity that has only a label, is not hidden by those whose names merely contain its."""
    text = _as_name(text)
    if iri := as_iri(text):
        thing = candidates.identities.at(iri)
        return [Candidate(1, thing, NameKind.LABEL, text, 1)] if thing else []
    found = candidates.of(text) if name_key(text) else []
    labelled = [each.thing for each in found if each.kind is NameKind.LABEL and each.fit >= SAME_SPELLING]
    if any(thing.is_term or not (thing.weight or thing.is_titled) for thing in labelled):
        return [each for each in found if each.is_whole]
    return found


def meanings(candidates: Candidates, text: str) -> list[Meaning]:
    found = ranked(candidates, text)
    whole = sum(each.mass for each in found)
    return [Meaning(candidates.identities.entity(each.thing), each.mass / whole) for each in found]


def favourite(candidates: Candidates, text: str, *, or_likeliest: bool = False) -> Entity | None:
    """`or_likeliest` lets the first of several close namesakes do, if the text is a whole name of its."""
    found = ranked(candidates, text)
    if not found:
        return None
    first, *others = found
    is_title = first.kind is NameKind.LABEL and first.thing.is_titled and first.spelling == _as_name(text)
    if not others or is_title or first.mass >= _CLEAR_LEAD * others[0].mass or (or_likeliest and first.is_whole):
        return candidates.identities.entity(first.thing)
    entities = (candidates.identities.entity(each.thing) for each in found[:_LISTED])
    listed = ", ".join(f"'{entity.label}' ({compact(entity.id)})" for entity in entities)
    raise InputError(f"'{text}' could be {listed}: give the whole name or the IRI")


def exactly(candidates: Candidates, text: str, namesakes: bool) -> Thing | None:
    """For names from a file, where a guess would go unseen: a label as it is spelled, and else a stated name.

    Without `namesakes`, `Kevin Scott` means `Kevin Scott (footballer)` only if its own page has no facts.
    """
    text = _as_name(text)
    if iri := as_iri(text):
        return candidates.identities.at(iri)
    found = [each for each in candidates.stated(text) if namesakes or each.kind is not NameKind.DEMONYM]
    own = [each for each in found if each.kind is not NameKind.SHORT]
    if namesakes or not own or own[0].thing.is_bare or not own[0].thing.weight:
        return found[0].thing if found and (own or namesakes) else None
    spelled = (
        each
        for each in own
        if each.kind is NameKind.LABEL and each.spelling == text and not (each.thing.is_bare or each.thing.is_term)
    )
    return next(spelled, own[0]).thing


def _as_name(text: str) -> str:
    text = text.strip()
    return text if as_iri(text) else text.replace("_", " ")
