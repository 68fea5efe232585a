"""Distant supervision for any predicate: a subject's stated value is hidden, and set among values that it lacks."""

import random
from typing import NamedTuple

from scorers.default.profiles.any_predicate import AnyProfile
from scorers.distant import predicates
from scorers.evidence.relations import TYPE, relation
from scorers.evidence.wording import term_of

OTHERS = 9
MOST_SUBJECTS = 300


class Trial(NamedTuple):
    """The hidden value's features come first."""

    rows: list[dict[str, float]]
    has_text: bool


def trials(graph, predicate: str) -> list[Trial]:
    """On a fifth of the subjects, with the predicate's usage learned from the others."""
    meant, chance = relation(graph, predicate), random.Random(0)
    dossiers = predicates.sample(graph, meant)
    chance.shuffle(dossiers)
    count = min(len(dossiers) // 5, MOST_SUBJECTS)
    usage = predicates.learn(graph, meant, dossiers[count:])
    terms, counts = zip(*((term, value.subjects) for term, value in usage.values.items()), strict=True)
    found = []
    for dossier in dossiers[:count]:
        own = sorted({term_of(path.label) for path in dossier.paths} & usage.values.keys())
        if not own:
            continue
        hidden = chance.choice(own)
        # Types entail each other, so all of them go.
        left = [] if meant.name == TYPE else [path for path in dossier.paths if term_of(path.label) != hidden]
        true = set(own).union(*map(usage.above, own))
        # Drawn as often as they are used, so that guessing a common value earns nothing.
        others = [term for term in dict.fromkeys(chance.choices(terms, counts, k=20 * OTHERS)) if term not in true]
        profile = AnyProfile(dossier._replace(paths=left), meant, usage)
        found.append(Trial([profile.features(term) for term in (hidden, *others[:OTHERS])], bool(dossier.passages)))
    return found
