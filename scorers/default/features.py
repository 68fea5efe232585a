"""The default method's features: the evidence, what is usual for the value, and how it stands among its rivals."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from scorers.default.background import Background
from scorers.default.profile import Features, KindProfile, Profile
from scorers.evidence.synonyms import Value, plain_value, standard_phrase

_COMPARED = ("early", "rate", "vector", "like the types", "like the first")
_UNNAMED = "unnamed profession"
_DIRECTIONS = 12  # of a term's vector: enough to tell the arts from politics and sport


def describe(profile: Profile, values: Sequence[Value]) -> list[Features]:
    """Features for each of one subject's values. Those that only hold for one relation carry its name."""
    rows = [profile.features(value) for value in values]
    # A value asked about alone still has rivals: what the subject's definitions name.
    rivals = [profile.features(value) for value in _defined_values(profile, values)] if len(values) == 1 else []
    _compare(rows, rivals, _COMPARED)
    relation = profile.relation.name
    usual = [dict(_usual(profile, value)) for value in values]
    _compare(usual, [], ("common", "usually early", "usually alone"))
    for value, row, prior in zip(values, rows, usual, strict=True):
        prior["values"] = math.log(len(values))
        prior["bias"] = 1
        row.update({f"{relation}: {name}": number for name, number in prior.items()})
        if "defined" not in row:  # with nothing else to go on, what is usual counts for more
            row.update({f"{relation}, undefined: {name}": number for name, number in prior.items() if name[0] != "#"})
        else:
            row[f"{relation}: defined"] = 1
        if relation not in ("profession", "nationality"):
            row.update({f"any: {name}": number for name, number in (row | prior).items() if ":" not in name})
        row[f"{relation} = {value.term if isinstance(profile, KindProfile) else value.country}"] = 1
    return rows


def _usual(profile: Profile, value: Value) -> Features:
    return _usual_for(profile.background, value.term) if profile.relation.name == "profession" else {}


@lru_cache(maxsize=20_000)
def _usual_for(background: Background, phrase: str) -> Features:
    features: Features = {"common": -1, "several words": " " in phrase}
    if term := background.terms.get(background.known(phrase)):
        features |= {"usually early": term.early - 0.5, "usually alone": term.alone}
    if phrase in background.terms:
        features["common"] = math.log(background.terms[phrase].per_million / 1000) / 5
    return features | {f"#{at}": float(part) for at, part in enumerate(background.vector(phrase)[:_DIRECTIONS])}


def _defined_values(profile: Profile, given: Sequence[Value]) -> list[Value]:
    if not isinstance(profile, KindProfile) or profile.relation.name != "profession":
        return []
    terms = {profile.background.known(standard_phrase(phrases[0])) for phrases in profile.phrases}
    others = sorted(terms - {"", *(value.term for value in given)})
    # To be the only one named is to beat any other, so one that is not named stands in.
    return [plain_value(term) for term in others or [_UNNAMED] * bool(terms - {""})]


def _compare(rows: list[Features], rivals: list[Features], names: Sequence[str]) -> None:
    """Adds each row's distance from the best of the others, and from the mean."""
    for name in names if len(rows) + len(rivals) > 1 else ():
        numbers = [row[name] for row in (*rows, *rivals) if name in row]
        if len(numbers) > 1:
            mean, (second, best) = fmean(numbers), sorted(numbers)[-2:]
            for row in rows:
                if name in row:
                    row[f"{name}, against the best"] = row[name] - (second if row[name] == best else best)
                    row[f"{name}, against the mean"] = row[name] - mean
