"""Models of format 1, which had one set of weights for all relations, over other features."""

import math
from collections import defaultdict
from statistics import fmean
from typing import Any, NamedTuple

import msgspec

from scorers.default.features import identity
from scorers.default.profiles.base import COMPARED
from scorers.distant.background import Background, Term
from scorers.evidence.relations import NATIONALITY, PROFESSION
from scorers.evidence.wording import standard
from scorers.model import Model, Scale, shipped

# A feature that is gone passes its weight to its nearest successor. The others keep their names.
_SUCCESSORS = {
    PROFESSION: {
        **dict.fromkeys(("like the first", "like one", "like all"), "in all definitions"),
        "share of types": "a type",
        "first": "early",
        "like the title": "in the title",
    },
    NATIONALITY: {"early": "in all definitions"},
}
_OTHER_SUCCESSORS = {
    "defined": "text",
    **dict.fromkeys(("in all definitions", "like one", "like all"), "in a definition"),
    **dict.fromkeys(("first", "like the first"), "early"),
    **dict.fromkeys(("share of types", "like the types", "a type"), "stated"),
    **dict.fromkeys(("in the title", "like the title"), "a type"),
}
_RESPELLED = {"engin": "engineer", "audio engin": "audio engineer", "anim": "animator"}
_BELOW_THE_BEST = 0.4  # how far, on average, the usual value lay behind the best one
_COMPARED, _COMPARED_SUCCESSOR = ("early", "rate", "like the first"), "in all definitions" + COMPARED


class _OldTerm(NamedTuple):
    wording: str
    per_million: float
    early: float
    alone: float
    vector: list[int]


class _OldBackground(msgspec.Struct):
    terms: dict[str, _OldTerm]


class _OldModel(msgspec.Struct, kw_only=True):
    method: str
    about: str = ""
    weights: dict[str, float]
    thresholds: list[float]
    references: dict[str, list[str]]
    background: _OldBackground


def from_format_1(fields: dict[str, Any]) -> Model:
    old = msgspec.convert(fields, _OldModel)
    terms = {standard(term.wording): term for term in old.background.terms.values()}
    # Their vectors are of another space than the shipped ones.
    own = {key: Term(term.wording, term.per_million, 0, False, []) for key, term in terms.items()}
    background = Background(own | shipped().background.terms)
    model = Model(method=old.method, about=old.about, references=old.references, background=background)
    if old.method != "default":
        return msgspec.structs.replace(model, weights=old.weights, thresholds=old.thresholds)
    return msgspec.structs.replace(model, scales={name: _scale(old, name, terms) for name in old.references})


def _scale(old: _OldModel, relation: str, terms: dict[str, _OldTerm]) -> Scale:
    is_built_in = relation in _SUCCESSORS
    weights, undefined = defaultdict[str, float](float), defaultdict[str, float](float)
    for name, weight in old.weights.items():
        scope, _, feature = name.rpartition(": ")
        feature, is_compared, _ = feature.partition(", against the ")
        if " = " in name:
            if name.startswith(f"{relation} = "):
                weights[identity(_RESPELLED.get(term := name.removeprefix(f"{relation} = "), term))] += weight
        elif scope == f"{relation}, undefined":
            undefined[feature] += weight
        elif scope in ("", relation) or (scope == "any" and not is_built_in):
            if is_compared:
                weights[_COMPARED_SUCCESSOR] += weight / 2 * (feature in _COMPARED and not scope)
                weights["defined"] -= weight * _BELOW_THE_BEST * (name.endswith("best") and not scope)
            else:
                weights[_SUCCESSORS.get(relation, _OTHER_SUCCESSORS).get(feature, feature)] += weight
    if relation == PROFESSION:
        _fold_in_priors(weights, terms)
    # What held only without a definition becomes the rule, and a definition takes it back.
    lacking = undefined["bias"] + undefined["values"] * math.log(2)
    weights["defined" if is_built_in else "text"] -= lacking
    shift = weights.pop("bias", 0) + lacking + weights["values"] * math.log(2)
    if not is_built_in:
        shift += weights.pop("types", 0)
    thresholds = [threshold - shift for threshold in old.thresholds]
    return msgspec.convert({"weights": dict(weights), "thresholds": thresholds, "has_floors": is_built_in}, Scale)


def _fold_in_priors(weights: dict[str, float], terms: dict[str, _OldTerm]) -> None:
    """What depended on the value alone goes into the value's own weight."""
    early, alone = weights.pop("usually early", 0), weights.pop("usually alone", 0)
    directions = [weights.pop(f"#{at}", 0) for at in range(12)]
    for key, term in terms.items():
        along = fmean(weight * part for weight, part in zip(directions, term.vector, strict=False)) * 12 / 100
        weights[identity(key)] += early * (term.early - 0.5) + alone * term.alone + along
