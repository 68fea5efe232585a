"""All that the graphs say of one entity."""

import msgspec

from kbox_lite.graph.plain import PlainFacts
from kbox_lite.graph.reader import Reader
from kbox_lite.linking.identity import Entity
from kbox_lite.rdf.terms import Fact


class Statement(msgspec.Struct, frozen=True, omit_defaults=True):
    """One fact of a description, with the labels of its predicate and object.

    One that was read through a helper node may have dates, and that node's other facts as `details`.
    """

    subject: str
    predicate: str
    object: str
    predicate_label: str
    object_label: str
    datatype: str | None
    language: str | None
    source: str
    entailed: bool
    start: str = ""
    end: str = ""
    unit: str = ""
    details: "tuple[Statement, ...]" = ()

    @property
    def dates(self) -> list[str]:
        return [f"{word} {date}" for word, date in (("from", self.start), ("until", self.end)) if date]


class Description(msgspec.Struct, frozen=True):
    """An entity's Semantic Connected Component: its facts, its entailed types, and their labels."""

    label: str
    iris: tuple[str, ...]
    facts: list[Statement]


def describe(reader: Reader, entity: Entity) -> Description:
    stated = PlainFacts(reader).of(reader.facts(entity.iris))
    entailed = set(reader.entailed_types(stated))
    details = [detail for fact in stated for detail in fact.details]
    labels = reader.labels(fact.object for fact in (*stated, *details) if not fact.is_literal)
    terms = reader.term_labels({fact.object for fact in entailed} | {fact.predicate for fact in (*stated, *details)})

    def statement(fact: Fact) -> Statement:
        return Statement(
            *fact[:3],
            predicate_label=terms[fact.predicate],
            object_label=fact.object
            if fact.is_literal or fact.object.startswith("<<")
            else terms.get(fact.object) or labels[fact.object],
            datatype=fact.datatype,
            language=fact.language,
            source=fact.source,
            entailed=fact in entailed,
            start=fact.start,
            end=fact.end,
            unit=fact.unit,
            details=tuple(statement(detail._replace(details=())) for detail in fact.details),
        )

    statements = list(map(statement, (*stated, *entailed)))
    statements.sort(key=lambda fact: (fact.source, fact.predicate, fact.entailed, fact.object, fact.start))
    return Description(entity.label, entity.iris, statements)
