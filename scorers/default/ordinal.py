"""The default method: ordinal regression gives each score's probability, and the objective picks one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kbox_lite.system.logistic import sigmoid
from scorers.default.features import describe
from scorers.default.profile import Profile, profile
from scorers.evidence.answers import Evidence
from scorers.evidence.dossier import Dossier
from scorers.evidence.relations import Relation
from scorers.evidence.synonyms import Value
from scorers.model import Model

OBJECTIVES = ("closest", "within-2")
_SCORES = np.arange(8)
_WITHIN_2 = np.abs(_SCORES[:, None] - _SCORES) <= 2
_SHOWN = 5


def totals(model: Model, dossier: Dossier, values: Sequence[Value], relation: Relation) -> list[float]:
    return [model.total(row) for row in describe(profile(dossier, relation, model.background), values)]


def above(thresholds: Sequence[float], totals: Sequence[float]) -> NDArray[np.float64]:
    """For each total, the chances that the score is above 0, above 1, and so on."""
    return sigmoid(np.array(totals)[:, None] - np.array(thresholds))


def decide(chances: NDArray[np.float64], objective: str) -> list[int]:
    """The median has the least expected distance from the truth."""
    if objective == "closest":
        scores = (chances > 0.5).sum(axis=1)
    else:
        each = -np.diff(chances, axis=1, prepend=1, append=0)
        scores = (each @ _WITHIN_2).argmax(axis=1)
    return [int(score) for score in scores]


def explain(model: Model, dossier: Dossier, values: Sequence[Value], relation: Relation) -> list[list[Evidence]]:
    """Each source's effect is what it adds to those before it, so the effects and the prior sum to the whole."""
    evidence: list[list[Evidence]] = [[] for _ in values]
    before = np.zeros(len(values))
    sources = sorted(dossier.sources, key=lambda source: _directness(dossier.only([source])))
    for count, source in enumerate(["prior", *sources]):
        after = above(model.thresholds, totals(model, dossier.only(sources[:count]), values, relation)).sum(axis=1)
        reading = profile(dossier.only(sources[count - 1 : count] if count else []), relation, model.background)
        for items, value, effect in zip(evidence, values, after - before, strict=True):
            items.append(_matched(reading, value, source, round(float(effect), 2)))
        before = after
    return evidence


def _directness(dossier: Dossier) -> list[bool]:
    return [not items for items in (dossier.paths, dossier.passages, dossier.concepts)]


def _matched(reading: Profile, value: Value, source: str, effect: float) -> Evidence:
    dossier = reading.dossier
    paths = [path for path in dossier.paths if reading.match(value, path.label) > 0.5]
    texts = (passage.text for passage in dossier.passages if reading.match(value, passage.text) == 1)
    cosine = dossier.similarities[0].to_names.of.get(value.names[0]) if dossier.similarities else None
    return Evidence(
        source,
        effect,
        [fact[:3] for path in paths[:_SHOWN] for fact in path.facts],
        list(dict.fromkeys(texts))[:2],
        [concept.phrase for concept in dossier.concepts if reading.match(value, concept.phrase) > 0.5][:_SHOWN],
        cosine and round(cosine, 3),
    )
