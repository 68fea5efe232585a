"""Catsear's five scores, and the Super Classifier that weighs them (section 3.4)."""

from collections.abc import Callable, Sequence

import msgspec

from kbox_lite.graph.reader import Concept
from kbox_lite.system import logistic
from scorers.catsear import graph_cross, starpath
from scorers.evidence.answers import Evidence, Verdict
from scorers.evidence.dossier import Dossier
from scorers.evidence.relations import Relation
from scorers.evidence.values import Value
from scorers.model import Model, shipped

BIAS = "bias"
HIGH, LOW = 5, 2
_UNKNOWN_TO_SKIP_GRAM = 7  # the paper's choice
_PRIOR = 5  # within 2 of more labels than any other constant

Finding = tuple[float | None, list[Evidence]]  # None where the module has nothing to go on


def _starpath(dossier: Dossier, value: Value, _: Relation) -> Finding:
    path_score, paths = max((starpath.match(dossier.paths, name) for name in value.names), key=lambda found: found[0])
    return starpath.level(path_score), [Evidence(path.source, 0, [fact[:3] for fact in path.facts]) for path in paths]


def _graph_cross(dossier: Dossier, value: Value, _: Relation) -> Finding:
    return _with_concepts(*graph_cross.by_name(dossier.concepts, value))


def _graph_cross_demonyms(dossier: Dossier, value: Value, relation: Relation) -> Finding:
    return _with_concepts(*graph_cross.by_demonym(dossier.concepts if relation.is_nationality else (), value))


def _skipgram(dossier: Dossier, value: Value, _: Relation) -> Finding:
    return _with_cosines(dossier, value, 0)


def _skipgram_demonyms(dossier: Dossier, value: Value, relation: Relation) -> Finding:
    return _with_cosines(dossier, value, 1) if relation.is_nationality else (0, [])


def _with_concepts(score: int, concepts: list[Concept]) -> Finding:
    return score, [Evidence(concept.source, 0, concepts=[concept.phrase]) for concept in concepts]


def _with_cosines(dossier: Dossier, value: Value, which: int) -> Finding:
    for *both, source in dossier.similarities:
        if (score := both[which].scaled(value)) is not None:
            return score, [Evidence(source, 0, similarity=round(both[which].of[value.names[0]], 3))]
    return None, []


MODULES: dict[str, Callable[[Dossier, Value, Relation], Finding]] = {
    "starpath": _starpath,
    "graph-cross": _graph_cross,
    "graph-cross-demonyms": _graph_cross_demonyms,
    "skipgram": _skipgram,
    "skipgram-demonyms": _skipgram_demonyms,
}


def published() -> Model:
    """The weights of the authors' system, which the paper lists in another order."""
    weights = {
        "starpath": 0.5245,
        "skipgram": 0.4532,
        "skipgram-demonyms": 0.3513,
        "graph-cross": 0.3824,
        "graph-cross-demonyms": 0.3824,
        BIAS: -0.5606,
    }
    return msgspec.structs.replace(shipped(), method="catsear", scales={}, weights=weights, thresholds=[3.5])


def judge_by_module(name: str, dossier: Dossier, value: Value, relation: Relation) -> Verdict:
    score, evidence = MODULES[name](dossier, value, relation)
    if score is None:
        return Verdict(_PRIOR, _PRIOR, [])
    return Verdict(int(score + 0.5), score, _merged(name, evidence, score))


def features(dossier: Dossier, value: Value, relation: Relation) -> dict[str, float]:
    scores = {name: module(dossier, value, relation)[0] for name, module in MODULES.items()}
    return {name: _UNKNOWN_TO_SKIP_GRAM if score is None else score for name, score in scores.items()} | {BIAS: 1}


def judge(model: Model, dossier: Dossier, value: Value, relation: Relation, explain: bool) -> Verdict:
    scores = features(dossier, value, relation)
    total = logistic.total(model.weights, scores)
    evidence = [
        item
        for name, module in (MODULES.items() if explain else ())
        for item in _merged(name, module(dossier, value, relation)[1], model.weights.get(name, 0) * scores[name])
    ]
    return Verdict(HIGH if total >= model.thresholds[0] else LOW, total, evidence)


def _merged(module: str, items: Sequence[Evidence], effect: float) -> list[Evidence]:
    """One item for the module, whose effect is its part of the score."""
    if not items and not effect:
        return []
    return [
        Evidence(
            ", ".join(sorted({item.source for item in items})),
            round(effect, 2),
            [triple for item in items for triple in item.triples],
            concepts=[concept for item in items for concept in item.concepts],
            similarity=items[0].similarity if items else None,
            module=module,
        )
    ]
