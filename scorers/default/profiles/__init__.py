"""A dossier read for one relation, ready to be asked about any value. Each kind of relation has its own reading."""

from collections.abc import Callable
from functools import partial

from kbox_lite.graph import Graph
from scorers.default.profiles.any_predicate import AnyProfile
from scorers.default.profiles.base import Profile
from scorers.default.profiles.nationality import NationalityProfile
from scorers.default.profiles.profession import ProfessionProfile
from scorers.distant.background import Background
from scorers.distant.predicates import usage_of
from scorers.evidence.dossier import Dossier
from scorers.evidence.relations import NATIONALITY, PROFESSION, Relation

Reader = Callable[[Dossier], Profile]


def reader(graph: Graph, relation: Relation, background: Background) -> Reader:
    if relation.name == PROFESSION:
        return partial(ProfessionProfile, relation=relation, background=background)
    if relation.name == NATIONALITY:
        return partial(NationalityProfile, relation=relation, background=background, countries=graph.countries)
    return partial(AnyProfile, relation=relation, usage=usage_of(graph, relation))
