"""Which of a graph's predicates speak to a relation such as `profession`."""

from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import as_iri, term_words
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.text.tokens import stems

_ROLES = {  # those that state the relation, and those that hint at it
    "profession": (Role.OCCUPATION, Role.TYPE),
    "nationality": (Role.CITIZENSHIP, Role.BIRTH_PLACE),
}
_SYNONYMS = {"occupation": "profession", "citizenship": "nationality"}


class Relation(NamedTuple):
    name: str
    predicates: tuple[str, ...]
    direct: frozenset[str]

    @property
    def is_nationality(self) -> bool:
        return self.name == "nationality"


def relation(graph: Graph, text: str) -> Relation:
    """A name means every predicate that is called so. An IRI means itself, or the relation that it states."""
    iri = as_iri(text.strip())
    name = term_words(iri) if iri else text.strip().lower()
    for known, (direct, hint) in _ROLES.items():
        stating = graph.vocabulary.predicates(direct)
        if (iri in stating) if iri else (_SYNONYMS.get(name, name) == known):
            return Relation(known, (*stating, *graph.vocabulary.predicates(hint)), frozenset(stating))
    wanted = stems(name)
    found = [each for each in graph.predicate_counts if (each == iri if iri else stems(term_words(each)) == wanted)]
    if not (found and wanted):
        raise InputError(
            f"no graph in use has the predicate '{text}': use profession, nationality, or one that `kbox info` shows"
        )
    return Relation(name, tuple(sorted(found)), frozenset(found))
