"""What the linker knows of an entity besides its names, read once and remembered."""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from kbox_lite.indexes.profiles import PROFILES
from kbox_lite.linking.identity import Identities, Thing
from kbox_lite.rdf.terms import title, wikipedia_namespace
from kbox_lite.text.tokens import content_words

_MOST_TIES = 300  # the weightiest: a hub's others are found from their own side
_ABSTRACT_CHARACTERS = 400
_REMEMBERED = 30_000

Abstracts = Callable[[Iterable[str]], dict[str, list[tuple[str, str]]]]


class Profile(NamedTuple):
    is_person: bool
    name_words: frozenset[str]  # with its qualifier


def is_person(identities: Identities, thing: Thing) -> bool:
    return any(PROFILES.of(identities.graphs[graph]).is_person[row] for graph, row in thing.records)


class Profiles:
    def __init__(self, identities: Identities, abstracts: Abstracts) -> None:
        self._identities, self._abstracts = identities, abstracts
        self._indexes = [PROFILES.of(graph) for graph in identities.graphs]
        self._described: dict[Thing, frozenset[str]] = {}
        self.of = lru_cache(_REMEMBERED)(self._of)

    def is_person(self, thing: Thing) -> bool:
        return is_person(self._identities, thing)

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

    def descriptions(self, things: Collection[Thing]) -> dict[Thing, frozenset[str]]:
        """The words with which each one's abstracts begin."""
        if len(self._described) > _REMEMBERED:
            self._described = {}
        known = self._described
        unread = {thing: self._identities.entity(thing).iris for thing in things if thing not in known}
        found = self._abstracts(iri for iris in unread.values() for iri in iris) if unread else {}
        for thing, iris in unread.items():
            texts = (text[:_ABSTRACT_CHARACTERS] for iri in iris for text, _ in found.get(iri, ()))
            known[thing] = frozenset(content_words(" ".join(texts)))
        return known

    def _of(self, thing: Thing) -> Profile:
        entity = self._identities.entity(thing)
        return Profile(
            self.is_person(thing),
            frozenset(content_words(title(entity.id) if wikipedia_namespace(entity.id) else entity.label)),
        )
