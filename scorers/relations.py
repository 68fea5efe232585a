"""Which of a graph's predicates speak to a relation such as `profession`."""

from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from kbox_lite.terms import as_iri, term_words
from kbox_lite.text import stems
from kbox_lite.vocabulary import Role

_ROLES = {
    "profession": (Role.TYPE, Role.OCCUPATION),
    "nationality": (Role.BIRTH_PLACE, Role.CITIZENSHIP),
}
_SYNONYMS = {"occupation": "profession", "citizenship": "nationality"}


class Relation(NamedTuple):
    name: str
    predicates: tuple[str, ...]


def relation(graph: Graph, name: str) -> Relation:
    """A name means every predicate that is called so; an IRI means itself."""
    if iri := as_iri(name.strip()):
        found = [iri] if iri in graph.predicate_counts else []
    else:
        name = _SYNONYMS.get(name.strip().lower(), name.strip().lower())
        if name in _ROLES:
            return Relation(name, tuple(graph.vocabulary.predicates(*_ROLES[name])))
        wanted = stems(name)
        found = [iri for iri in graph.predicate_counts if wanted and stems(term_words(iri)) == wanted]
    if not found:
        raise InputError(
            f"no installed graph has the predicate '{name}': use profession, nationality, or one that `kbox info` shows"
        )
    return Relation(name, tuple(found))
