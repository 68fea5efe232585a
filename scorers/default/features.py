"""The default method's features: the evidence, what is usual for the value, and how it stands among its rivals."""

import math
from collections.abc import Sequence

from kbox_lite.system.logistic import Features
from scorers.default.profiles.base import Profile
from scorers.evidence.values import Value


def describe(profile: Profile, values: Sequence[Value], unasked: Sequence[str] = ()) -> list[Features]:
    """A row for each of one subject's values, and then for each term that is scored beside them but is no rival."""
    terms = [profile.term(value.names[0]) for value in values]
    rows = [*map(profile.features, terms, values), *map(profile.features, unasked)]
    terms += unasked
    profile.compare(terms, rows, len(values))
    for term, row in zip(terms, rows, strict=True):
        row["values"] = math.log(max(len(values), 2) / 2)
        row[identity(term)] = 1
    return rows


def identity(term: str) -> str:
    """The feature that only this value has."""
    return f"= {term}"
