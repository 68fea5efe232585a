"""A score in words: where it starts, how it stands beside all else that is known, and what speaks for it."""

import msgspec

from kbox_lite.system import logistic
from scorers.default.features import identity
from scorers.default.ordinal import Weighed, above
from scorers.default.profiles.base import COMPARED, Profile
from scorers.evidence.answers import Evidence
from scorers.evidence.values import Value
from scorers.model import Scale

PRIOR = "prior"
_MOST_NAMED = 4


def explain(scale: Scale, profile: Profile, value: Value, weighed: Weighed) -> list[Evidence]:
    """The effects add up to the expected score. Nothing that supports the value has a negative one."""
    term, features, total, lifted_by = weighed

    def part(*names: str) -> float:
        own = (*names, *(name + COMPARED for name in names))
        return logistic.total(scale.weights, {name: features[name] for name in own if name in features})

    start = part(*profile.usual(term), identity(term), "values")
    steps = [(found.evidence, max(part(*found.features), 0)) for found in profile.findings(term)]
    if "vector" in scale.weights:
        steps += [(evidence, part("vector")) for evidence in _by_vectors(profile, value, part("vector"))[:1]]
    weighted = logistic.total(scale.weights, features)
    if lifted_by:
        reason = f"{profile.suggestions.get(lifted_by, 'A value that scores higher')} is a narrower form of it."
        steps.append((Evidence(_first_source(profile), 0, reason=reason), max(total - weighted, 0)))
    elif objection := profile.objection(term):
        steps.append((objection, total - weighted))
    elif total > weighted and (floor := profile.least(term)):
        steps.append((Evidence(_first_source(profile), 0, reason=floor.reason), total - weighted))
    if abs(rest := total - start - sum(step for _, step in steps)) > 1e-9:
        steps.insert(0, (_in_general(profile, term, rest), rest))
    reason = f"What is usual for this {profile.relation.name}, before anything is known of the subject."
    steps.insert(0, (Evidence(PRIOR, 0, reason=reason), start))

    totals = [sum(step for _, step in steps[: count + 1]) for count in range(len(steps))]
    expected = [0, *above(scale, totals).sum(axis=1).round(2).tolist()]
    return [
        msgspec.structs.replace(evidence, effect=round(after - before, 2))
        for (evidence, _), before, after in zip(steps, expected, expected[1:], strict=False)
    ]


def _in_general(profile: Profile, term: str, effect: float) -> Evidence:
    others = ", ".join([name for own, name in profile.suggestions.items() if own != term][:_MOST_NAMED])
    if effect > 0:
        reason = f"It goes with what else the sources name: {others}." if others else "It fits what the sources say."
    elif others:
        reason = f"It has to compete with what else the sources name: {others}."
    else:
        reason = "The sources know the subject, so only what they say of it counts."
    return Evidence(_first_source(profile), 0, reason=reason)


def _by_vectors(profile: Profile, value: Value, effect: float) -> list[Evidence]:
    reason = f"The two are written about in {'similar' if effect >= 0 else 'different'} words."
    return [
        Evidence(each.source, 0, similarity=round(cosine, 3), reason=reason)
        for each in profile.dossier.similarities
        if (cosine := each.to_names.of.get(value.names[0])) is not None
    ]


def _first_source(profile: Profile) -> str:
    dossier = profile.dossier
    return (*(passage.source for passage in dossier.passages[:1]), *dossier.sources, "title")[0]
