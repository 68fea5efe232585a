"""The default method: ordinal regression gives each score's probability, and a subject's scores are chosen together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbox_lite.system import logistic
from kbox_lite.system.logistic import Features
from scorers.default.features import describe
from scorers.default.profiles.base import Profile
from scorers.evidence.values import Value
from scorers.model import Scale

_BELOW_NARROWER = 0.4  # how far a broader value's total may fall below a narrower one's: about half a point
_MARGIN = 0.3  # inside a floor or a ceiling
_MOST_IF_UNFOUNDED = 2
_DENIED = 3  # below the lowest threshold


class Weighed(NamedTuple):
    """One value of a subject. `total` is its features' sum, unless it is ruled out, or lifted to a floor."""

    term: str
    features: Features
    total: float
    lifted_by: str = ""


def weigh(scale: Scale, profile: Profile, values: Sequence[Value]) -> list[Weighed]:
    terms = [profile.term(value.names[0]) for value in values]
    unasked = [term for term in profile.narrower(terms) if term not in terms]
    weighed = [
        _weighed(scale, profile, term, row)
        for term, row in zip((*terms, *unasked), describe(profile, values, unasked), strict=True)
    ]
    if len(weighed) == 1:
        return weighed
    floors: dict[str, Weighed] = {}
    for each in sorted(weighed, key=lambda each: each.total):
        floors |= dict.fromkeys(profile.broader(each.term), each)
    return [
        each._replace(total=floor.total - _BELOW_NARROWER, lifted_by=floor.term)
        if (floor := floors.get(each.term)) and floor.total - _BELOW_NARROWER > each.total
        else each
        for each in weighed[: len(values)]
    ]


def _weighed(scale: Scale, profile: Profile, term: str, features: Features) -> Weighed:
    """The labels say nothing of the exceptions: their subjects all have several values, and those are all true."""
    total = logistic.total(scale.weights, features)
    if profile.objection(term):
        total = min(total, scale.thresholds[0] - _DENIED)
    elif profile.is_unfounded(features):
        total = min(total, scale.thresholds[_MOST_IF_UNFOUNDED] - _MARGIN)
    elif scale.has_floors and (floor := profile.least(term)):
        total = max(total, scale.thresholds[floor.score - 1] + _MARGIN)
    return Weighed(term, features, total)


def above(scale: Scale, totals: Sequence[float]) -> NDArray[np.float64]:
    """For each total, the chances that the score is above 0, above 1, and so on. They sum to the expected score."""
    return logistic.sigmoid(np.array(totals, float)[:, None] - np.array(scale.thresholds))
