"""Graph Cross: what does the concept graph call the subject? (Catsear, section 3.2)"""

from collections.abc import Iterable

from kbox_lite.graph.reader import Concept
from kbox_lite.text.tokens import name_key
from scorers.evidence.values import Value

_PER_DEMONYM = 3


def by_name(concepts: Iterable[Concept], value: Value) -> tuple[int, list[Concept]]:
    """Equation 6: the weight of the concept that is the value."""
    key = name_key(value.names[0])
    same = [concept for concept in concepts if name_key(concept.phrase) == key]
    return max((concept.weight for concept in same), default=0), same


def by_demonym(concepts: Iterable[Concept], value: Value) -> tuple[int, list[Concept]]:
    """Equation 7: three for each concept that has one of the country's demonyms as whole words."""
    naming = {
        concept.phrase: concept
        for concept in concepts
        if any(f" {demonym} " in f" {name_key(concept.phrase)} " for demonym in value.demonyms)
    }
    return min(7, _PER_DEMONYM * len(naming)), list(naming.values())
