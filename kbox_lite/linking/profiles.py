"""What the linker knows of an entity besides its names, read once and remembered."""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache, partial

from msgspec import Struct

from kbox_lite.indexes.profiles import PROFILES, Sort
from kbox_lite.linking.identity import Identities, Thing
from kbox_lite.rdf.names import without_legal_form
from kbox_lite.rdf.terms import title, wikipedia_namespace
from kbox_lite.text.tokens import content_words, words

_MOST_TIES = 300  # the weightiest: a hub's others are found from their own side
_ABSTRACT_CHARACTERS = 400
_REMEMBERED = 30_000

Abstracts = Callable[[Iterable[str]], dict[str, list[tuple[str, str]]]]


class Profile(Struct, frozen=True, gc=False):
    is_person: bool
    name_words: frozenset[str]  # with its qualifier


class Description(Struct, frozen=True, gc=False):
    """How an entity's abstracts begin. They write an `ordinary` thing, such as an apple, without a capital."""

    words: frozenset[str] = frozenset()
    is_ordinary: bool = False


def sort_of(identities: Identities, thing: Thing) -> Sort:
    return Sort(max(PROFILES.of(identities.graphs[graph]).sorts[row] for graph, row in thing.records))


class Profiles:
    def __init__(self, identities: Identities, abstracts: Abstracts) -> None:
        self._identities, self._abstracts = identities, abstracts
        self._indexes = [PROFILES.of(graph) for graph in identities.graphs]
        self._described: dict[Thing, Description] = {}
        self.sort = lru_cache(_REMEMBERED)(partial(sort_of, identities))
        self.of = lru_cache(_REMEMBERED)(self._of)

    def is_person(self, thing: Thing) -> bool:
        return self.sort(thing) is Sort.PERSON

    def ties(self, things: Collection[Thing]) -> Iterable[tuple[Thing, Thing]]:
        """Those pairs of them that a fact joins."""
        rows: list[dict[int, Thing]] = [{} for _ in self._indexes]
        for thing in things:
            for graph, row in thing.records:
                rows[graph][row] = thing
        for index, known in zip(self._indexes, rows, strict=True):
            for row, thing in known.items():
                yield from (
                    (thing, known[other]) for other in known.keys() & index.ties[row][:_MOST_TIES] if other != row
                )

    def descriptions(self, things: Collection[Thing]) -> dict[Thing, Description]:
        if len(self._described) > _REMEMBERED:
            self._described = {}
        known = self._described
        unread = {thing: self._identities.entity(thing).iris for thing in things if thing not in known}
        found = self._abstracts(iri for iris in unread.values() for iri in iris) if unread else {}
        for thing, iris in unread.items():
            text = " ".join(text[:_ABSTRACT_CHARACTERS] for iri in iris for text, _ in found.get(iri, ()))
            is_ordinary = f" {self._identities.entity(thing).label.lower()}" in text
            known[thing] = Description(frozenset(words(text)), is_ordinary)
        return known

    def _of(self, thing: Thing) -> Profile:
        entity = self._identities.entity(thing)
        name = title(entity.id) if wikipedia_namespace(entity.id) else entity.label
        return Profile(self.is_person(thing), frozenset(content_words(without_legal_form(name))))
