"""Facts as a reader would state them: read through helper nodes, with their dates and units."""

import re
from collections.abc import Iterable, Iterator

from pyoxigraph import BlankNode, DefaultGraph, NamedNode

from kbox_lite.graph.reader import Reader, as_fact
from kbox_lite.rdf.publishers import GENERIC, is_helper
from kbox_lite.rdf.terms import PREFIXES, Fact, is_english, term_words, title
from kbox_lite.rdf.vocabulary import PLUMBING_ROLES, Role

_FIRST, _REST, _NIL = (PREFIXES["rdf"] + name for name in ("first", "rest", "nil"))
_STRING = PREFIXES["xsd"] + "string"
_UNITLESS = (PREFIXES["xsd"], PREFIXES["rdf"])
_NUMBER = re.compile(r"[+-]?\d[\d.]*(?:[eE][+-]?\d+)?")
_DEEPEST, _MOST_PARTS = 3, 200  # helper nodes within each other; facts of one, or members of a list


class PlainFacts:
    """For one batch of facts."""

    def __init__(self, reader: Reader) -> None:
        self._role = reader.vocabulary.role
        self._graphs = {dataset.name: dataset for dataset in reader.datasets}

    def of(self, facts: Iterable[Fact]) -> list[Fact]:
        found: list[Fact] = []
        for fact in facts:
            found += self._of_owners(fact) if is_helper(fact.subject) else self._read(fact)
        return list(dict.fromkeys(found))

    def _of_owners(self, fact: Fact) -> Iterator[Fact]:
        for link in self._stored(fact.source, None, fact.subject):
            if not is_helper(link.subject):
                yield from (each for each in self._read(link) if each.object == fact.object)

    def _read(self, fact: Fact, depth: int = 0) -> list[Fact]:
        if fact.is_literal:
            if not fact.datatype.startswith(_UNITLESS) and _NUMBER.fullmatch(fact.object):  # type: ignore[union-attr]
                return [fact._replace(object=fact.object.lstrip("+"), unit=term_words(fact.datatype))]
            return [fact]
        if generic := GENERIC.fullmatch(fact.object):
            return [fact._replace(object=title(PREFIXES["yago"] + generic[1]), datatype=_STRING)]
        if not is_helper(fact.object):
            return [fact]
        if depth == _DEEPEST:
            return []
        stated = self._stored(fact.source, fact.object, None)
        if any(each.predicate == _FIRST for each in stated):
            return [each for member in self._members(fact) for each in self._read(member, depth + 1)]
        parts = [
            part
            for each in stated
            if self._role(each.predicate) not in (Role.TYPE, *PLUMBING_ROLES) and is_english(each.language)
            for part in self._read(each, depth + 1)
        ]
        return self._through(fact, sorted(parts, key=lambda part: part[1:3]))

    def _through(self, link: Fact, parts: list[Fact]) -> list[Fact]:
        def playing(*roles: Role) -> list[Fact]:
            return [part for part in parts if self._role(part.predicate) in roles]

        start, end, unit = (
            next((part.object for part in playing(role)), "") for role in (Role.START, Role.END, Role.UNIT)
        )
        titles, framing = playing(Role.POST_TITLE), playing(Role.START, Role.END, Role.UNIT)
        parts = [part for part in parts if part not in framing]
        links = [part for part in parts if not part.is_literal]
        if self._role(link.predicate) is Role.PERIOD:
            return [
                part._replace(
                    subject=link.subject, start=start, end=end, details=() if part in titles else tuple(titles)
                )
                for part in dict.fromkeys(titles + links)
            ]
        values = (
            [part for part in parts if part.predicate == link.predicate]  # as schema.org's roles repeat it
            or playing(Role.VALUE)
            or titles
            or playing(Role.LABEL, Role.NAME)[:1]
            or links[:1]
            or sorted(parts, key=lambda part: (part.language is None and part.datatype != _STRING, -len(part.object)))[
                :1
            ]
        )
        details = tuple(part for part in parts if part not in values)
        return [
            value._replace(
                subject=link.subject,
                predicate=link.predicate,
                start=start,
                end=end,
                unit=unit or value.unit,
                details=details,
            )
            for value in values
        ]

    def _members(self, link: Fact) -> Iterator[Fact]:
        cell = link.object
        for _ in range(_MOST_PARTS):
            parts = {part.predicate: part for part in self._stored(link.source, cell, None)}
            if _FIRST in parts:
                yield parts[_FIRST]._replace(subject=link.subject, predicate=link.predicate)
            if _REST not in parts or parts[_REST].is_literal or (cell := parts[_REST].object) == _NIL:
                return

    def _stored(self, source: str, subject: str | None, object: str | None) -> list[Fact]:
        """By pattern, since SPARQL cannot name a blank node."""
        quads = self._graphs[source].store.quads_for_pattern(_node(subject), None, _node(object), DefaultGraph())
        return [
            as_fact(quad.subject, quad.predicate, quad.object, source)
            for _, quad in zip(range(_MOST_PARTS), quads, strict=False)
        ]


def _node(term: str | None) -> BlankNode | NamedNode | None:
    if term is None:
        return None
    return BlankNode(term[2:]) if term.startswith("_:") else NamedNode(term)
