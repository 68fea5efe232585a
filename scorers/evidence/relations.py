"""Which of a graph's predicates speak to a relation such as `profession`."""

from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import as_iri, term_words
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.text.tokens import stems

PROFESSION, NATIONALITY, TYPE = "profession", "nationality", "type"
_ROLES = {  # those that state the relation, and those that hint at it
    PROFESSION: (Role.OCCUPATION, Role.TYPE),
    NATIONALITY: (Role.CITIZENSHIP, Role.BIRTH_PLACE),
}
BUILT_IN = frozenset(_ROLES)  # we know their values without the graph's help
_SYNONYMS = {"occupation": PROFESSION, "citizenship": NATIONALITY}


class Relation(NamedTuple):
    name: str
    predicates: tuple[str, ...]
    direct: frozenset[str]

    @property
    def is_nationality(self) -> bool:
        return self.name == NATIONALITY

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN


def relation(graph: Graph, text: str) -> Relation:
    """A name means every predicate that is called so. An IRI means itself, or the relation that it states."""
    iri = as_iri(text.strip())
    name = graph.term_labels([iri])[iri].lower() if iri else text.strip().lower()
    for known, (direct, hint) in _ROLES.items():
        stating = graph.vocabulary.predicates(direct)
        if (iri in stating) if iri else (_SYNONYMS.get(name, name) == known):
            return Relation(known, (*stating, *graph.vocabulary.predicates(hint)), frozenset(stating))
    found = [each for each in graph.predicate_counts if each == iri] if iri else _called(graph, name)
    if not found:
        raise InputError(
            f"no graph in use has the predicate '{text}': use profession, nationality, or one that `kbox info` shows"
        )
    return Relation(name, tuple(sorted(found)), frozenset(found))


def _called(graph: Graph, name: str) -> list[str]:
    wanted = stems(name)
    types = graph.vocabulary.predicates(Role.TYPE) if wanted == [TYPE] else []
    return [
        iri
        for iri, label in graph.term_labels(graph.predicate_counts).items()
        if iri in types or (wanted and wanted in (stems(label), stems(term_words(iri))))
    ]
