"""Models of format 1, which had one set of weights for all relations, over other features."""

import math
from collections import defaultdict
from statistics import fmean
from typing import Any, NamedTuple

import msgspec

from kbox_lite.system.logistic import Features
from scorers.default.features import identity
from scorers.distant.background import Background, Term
from scorers.evidence.relations import BUILT_IN, NATIONALITY, PROFESSION
from scorers.evidence.wording import standard
from scorers.model import ANY, Model, Scale, shipped

# Each feature that is gone, as a sum of today's that comes near it. The others keep their names.
_SHARE = "in all definitions"
_SUCCESSORS: dict[str, dict[str, Features]] = {
    PROFESSION: {
        "first": {"early": 2, _SHARE: -1},
        "like the first": {"early": 1.4, _SHARE: -0.7, "defined": 0.3},
        "like one": {_SHARE: 0.5, "defined": 0.5},
        "like all": {_SHARE: 0.3, "defined": 0.3},
        "share of types": {"a type": 0.5},
        "like the title": {"in the title": 0.5},
    },
    NATIONALITY: {"early": {"first": 0.5, _SHARE: 0.5}},
    ANY: {
        "defined": {"text": 1},
        **{name: {"in a definition": 1} for name in (_SHARE, "like one", "like all")},
        **{name: {"early": 1} for name in ("first", "like the first")},
        **{name: {"stated": 1} for name in ("share of types", "like the types", "a type")},
        **{name: {"a type": 1} for name in ("in the title", "like the title")},
    },
}
# The features that were set against a subject's other values, and those that say that their source speaks.
_SPEAKING = {"early": "defined", "like the first": "defined", "rate": "text", "like the types": "types"}
_USUAL_RIVAL = {"mean": 0.5, "best": 0.7}
_RESPELLED = {"engin": "engineer", "audio engin": "audio engineer", "anim": "animator"}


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
    is_built_in, successors = relation in BUILT_IN, _SUCCESSORS.get(relation, _SUCCESSORS[ANY])
    weights, undefined = defaultdict[str, float](float), defaultdict[str, float](float)
    for name, weight in old.weights.items():
        scope, _, feature = name.rpartition(": ")
        feature, _, rival = feature.partition(", against the ")
        if " = " in name:
            if name.startswith(f"{relation} = "):
                weights[identity(_RESPELLED.get(term := name.removeprefix(f"{relation} = "), term))] += weight
        elif scope == f"{relation}, undefined":
            undefined[feature] += weight
        elif scope in ("", relation) or (scope == "any" and not is_built_in):
            if rival and feature not in _SPEAKING:
                continue
            parts = [(feature, 1.0), *([(_SPEAKING[feature], -_USUAL_RIVAL[rival])] if rival else [])]
            for part, share in parts:
                for successor, factor in successors.get(part, {part: 1}).items():
                    weights[successor] += weight * share * factor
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
