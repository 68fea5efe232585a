"""A parsed query. A variable is its name; a blank node in a pattern is a variable whose name starts with `_:`."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from pyoxigraph import Literal, NamedNode

CONTAINS = "bif:contains"  # Virtuoso's search in the full text

Constant: TypeAlias = NamedNode | Literal
Node: TypeAlias = "str | Constant | Foreign"
Expression: TypeAlias = "Node | Call | Aggregate | Exists"
Element: TypeAlias = "Triple | Group | Union | Optional | Minus | Bind | Values | Select | Foreign"


class Unsupported(Exception):
    """Names a part of a query that the columnar engine might not answer exactly as Oxigraph does."""


class Call(NamedTuple):
    """An operator by its sign, a built-in function by its name in capitals, or another function by its IRI."""

    name: str
    arguments: tuple[Expression, ...]


class Aggregate(NamedTuple):
    name: str
    argument: "Expression | None"  # None is COUNT's star
    distinct: bool
    separator: Literal


class Exists(NamedTuple):
    group: "Group"


class Path(NamedTuple):
    operator: str  # one of / | ^ * + ? !
    steps: tuple["Path | NamedNode", ...]


class Triple(NamedTuple):
    subject: Node
    predicate: "str | NamedNode | Path"
    object: Node


class Group(NamedTuple):
    """What stands between braces. The filters, split at `&&`, hold for the whole of it."""

    elements: tuple[Element, ...] = ()
    filters: tuple[Expression, ...] = ()


class Union(NamedTuple):
    groups: tuple[Group, ...]


class Optional(NamedTuple):
    group: Group


class Minus(NamedTuple):
    group: Group


class Bind(NamedTuple):
    expression: Expression
    variable: str


class Values(NamedTuple):
    variables: tuple[str, ...]
    rows: list[list["Node | None"]]


class Order(NamedTuple):
    expression: Expression
    descending: bool


class Select(NamedTuple):
    """The steps in the order in which they are taken."""

    where: Group
    keys: tuple[Bind, ...] | None  # None without grouping, and empty for the one group of a bare aggregate
    having: tuple[Expression, ...]
    values: Values | None
    binds: tuple[Bind, ...]
    order: tuple[Order, ...]
    variables: tuple[str, ...]
    distinct: bool
    offset: int
    limit: int | None


class Foreign(NamedTuple):
    """Something that only Oxigraph evaluates, such as GRAPH, LATERAL or a triple term."""

    name: str
    parts: tuple[object, ...]


class Query(NamedTuple):
    form: str  # SELECT, ASK, CONSTRUCT or DESCRIBE; empty if only Oxigraph can read the query
    select: Select | None
    text: str  # in standard SPARQL
    prefixes: dict[str, str]  # the predeclared ones that the text relies on
    graphs: tuple[NamedNode, ...] = ()  # after FROM
    named_graphs: tuple[NamedNode, ...] = ()
    foreign: str = ""  # the name of a part that only Oxigraph evaluates
    matches: dict[str, list[int]] | None = None  # the ids of the literals that each search in the full text finds


def walk(tree: object, *leaves: type) -> Iterator[object]:
    """The tree and all that is in it, except what is inside the types in `leaves`."""
    pending = [tree]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, tuple) and not isinstance(part, leaves):
            pending.extend(reversed(part[1:] if isinstance(part, (Call, Aggregate, Path, Foreign)) else part))


def mentions(tree: object, *leaves: type) -> list[str]:
    """Each occurrence of a variable."""
    return [part for part in walk(tree, *leaves) if isinstance(part, str)]


def aggregates(tree: object) -> list[Aggregate]:
    return [part for part in walk(tree, Exists, Aggregate) if isinstance(part, Aggregate)]


def in_scope(element: object) -> set[str]:
    """The variables that a pattern may bind."""
    match element:
        case Triple():
            nested = (in_scope(place) for place in element if isinstance(place, Foreign))
            return {place for place in element if isinstance(place, str)}.union(*nested)
        case Group(elements=parts) | Union(groups=parts) | Foreign(parts=parts):
            return set().union(*map(in_scope, parts))
        case str():
            return {element}
        case Optional():
            return in_scope(element.group)
        case Bind():
            return {element.variable}
        case Values() | Select():
            return set(element.variables)
    return set()


def conjuncts(expression: Expression) -> list[Expression]:
    if isinstance(expression, Call) and expression.name == "&&":
        return [part for argument in expression.arguments for part in conjuncts(argument)]
    return [expression]
