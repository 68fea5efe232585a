"""What the compiler must know of the whole query before it compiles a part."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from kbox_lite.indexes.triples_values import XSD
from kbox_lite.sparql.columnar.terms import NUMERIC_TYPES
from kbox_lite.sparql.syntax.algebra import (
    CONTAINS,
    Aggregate,
    Bind,
    Call,
    Group,
    Order,
    Select,
    Triple,
    Unsupported,
    Values,
    walk,
)

_MOST_PARTS = 2000  # the compiler and DuckDB both recurse
_MOST_DATES = 50  # each takes a statement to read


class Survey(NamedTuple):
    iris: list[str]  # that need an id
    mentions: Counter[str]
    read: set[str]  # the variables whose literals' details are needed, and not only their ids
    has_joins: bool
    ranked: Select | None  # a subquery whose order is the result's

    def is_used(self, variable: str) -> bool:
        return self.mentions[variable] > 1


def survey(select: Select) -> Survey:
    parts = list(walk(select))
    if len(parts) > _MOST_PARTS:
        raise Unsupported("a query of this size")
    mentions = Counter(part for part in parts if isinstance(part, str))
    if any(isinstance(part, Aggregate) and part.distinct and part.argument is None for part in parts):
        mentions.update(set(mentions))  # COUNT(DISTINCT *) uses them all
    read, constants = set(select.variables), [*walk(select, Triple)]
    for part in parts:
        match part:
            case Triple():
                constants += (part.subject, part.object)
            case Values():
                read.update(part.variables)
                constants += chain.from_iterable(part.rows)
            case Call(name) | Aggregate(name) if name in ("BOUND", "COUNT", CONTAINS):
                pass
            case Call(_, operands) | Group(filters=operands) | Select(having=operands):
                read.update(operand for operand in operands if isinstance(operand, str))
            case Aggregate(_, str(name)) | Order(str(name)):
                read.add(name)
            case Bind(expression, name) if expression != name:
                read.update([name, expression] if isinstance(expression, str) else [name])
    literals = {each for each in constants if isinstance(each, Literal) and not each.language}
    if sum(each.datatype.value not in (*NUMERIC_TYPES, XSD + "string") for each in literals) > _MOST_DATES:
        raise Unsupported("a long list of dates or other typed values")
    iris = dict.fromkeys(constant.value for constant in constants if isinstance(constant, NamedNode))
    has_joins = sum(isinstance(part, (Triple, Values)) for part in parts) > 1
    return Survey(list(iris), mentions, read, has_joins, _ranked(select, parts))


def _ranked(select: Select, parts: list[object]) -> Select | None:
    """Oxigraph mostly keeps a subquery's order, and people rely on that."""
    inner = [part for part in parts if isinstance(part, Select) and part is not select]
    ordered = [part for part in inner if part.order]
    if not ordered:
        return None
    is_seen = any(isinstance(part, Aggregate) and part.name in ("GROUP_CONCAT", "SAMPLE") for part in parts)
    if not is_seen and all(part.order for part in inner if part.limit is not None or part.offset):
        if select.order or select.keys is not None:
            return None
        if len(ordered) == 1 and any(each in (ordered[0], Group((ordered[0],))) for each in select.where.elements):
            return ordered[0]
    raise Unsupported("an order that comes from a subquery")
