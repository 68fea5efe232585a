"""Equality, `<` and the order of ORDER BY, by Oxigraph's rules."""

from kbox_lite.indexes.triples_values import ZONED, Kind
from kbox_lite.sparql.columnar.numbers import promoted
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.terms import (
    DATES,
    NODES,
    NUMBERS,
    Term,
    all_of,
    any_of,
    datatype,
    first_of,
    language,
    lexical,
    when,
)
from kbox_lite.sparql.syntax.algebra import Unsupported

_ORDERED_BY_TEXT = {Kind.TEXT, Kind.OTHER, Kind.BOOLEAN}
_WIDEST_ZONE = 14 * 3600


def same_term(scope: Scope, one: Term, other: Term) -> str:
    return f"({' = '.join(scope.identities(one, other))})" if one.kinds and other.kinds else "NULL"


def equal(scope: Scope, one: Term, other: Term, *, is_test: bool = False) -> str:
    """With `is_test`, an error need not differ from false."""
    if one.id and other.id and (one.kinds <= NODES or other.kinds <= NODES):
        return same_term(scope, one, other)
    _check_read(one, other, is_test)
    matches = [_identical(scope, one, other), *_numeric("=", one, other)]
    if Kind.TEXT in one.kinds & other.kinds:
        matches.append(f"({one.part(Kind.TEXT)} = {other.part(Kind.TEXT)} AND {language(one)} = {language(other)})")
    matches += (f"{_instant(one, kind)} = {_instant(other, kind)}" for kind in sorted(one.kinds & other.kinds & DATES))
    if is_test:
        return any_of(matches)
    unknown = any_of(
        all_of([first.is_of([Kind.OTHER]), second.is_of(second.kinds - NODES), f"{language(second)} = ''"])
        for first, second in ((one, other), (other, one))
    )
    is_false = all_of([one.bound, other.bound, "true" if unknown == "false" else f"{unknown} IS NOT TRUE"])
    return f"(CASE WHEN {any_of(matches)} THEN true WHEN {is_false} THEN false END)"


def compare(operator: str, scope: Scope, one: Term, other: Term) -> str:
    _check_read(one, other, True)
    if_same = str("=" in operator).lower()
    cases = [*_numeric(operator, one, other), when(_identical(scope, one, other), if_same)]
    if Kind.TEXT in one.kinds & other.kinds:
        texts = f"{one.part(Kind.TEXT)} {operator} {other.part(Kind.TEXT)}"
        cases.append(when(f"{language(one)} = {language(other)}", texts))
    for kind in sorted(one.kinds & DATES):
        for theirs in sorted(other.kinds & DATES & {kind, kind + ZONED, kind - ZONED}):
            first, second = _instant(one, kind), _instant(other, Kind(theirs))
            is_clear = "true" if kind == theirs else f"abs({first} - {second}) > {_WIDEST_ZONE}"
            cases.append(when(is_clear, f"({first} {operator} {second})"))
    for kind in sorted(one.kinds & other.kinds & {Kind.FLOAT, Kind.DOUBLE}):
        cases.append(when(f"isnan({one.part(kind)}) AND isnan({other.part(kind)})", if_same))
    return first_of(cases)


def sort_keys(scope: Scope, term: Term, within: list[str]) -> list[str]:
    """In ascending order, with NULL first, for rows that agree on the keys in `within`."""
    literals = term.kinds - NODES
    if term.id and Kind.IRI not in term.kinds and literals <= _ORDERED_BY_TEXT:
        return [term.id]
    numbers, dates = literals.intersection(NUMBERS), literals & DATES
    is_rounded = Kind.FLOAT in numbers and numbers & {Kind.INTEGER, Kind.DECIMAL}
    is_partial = Kind.UNREAD in literals or is_rounded or any(kind + ZONED in dates for kind in dates)
    if is_partial and not scope.statement.any_order:
        raise Unsupported("ordering values that are only partly comparable")
    families = [promoted(term, max(numbers))] if numbers else []
    families += (_instant(term, kind) for kind in sorted(dates))
    spelling = [when(term.is_of(literals), key) for key in (lexical(term), datatype(term), language(term))]
    if not families:
        keys = spelling if literals else []
    elif len(families) == 1 and literals == numbers | dates:
        keys = families
    else:
        keys = _interleaved(scope, families, spelling, within)
    if numbers >= {Kind.FLOAT, Kind.DOUBLE}:  # two NaNs go by their datatypes
        keys.append(when(f"isnan({term.part(Kind.FLOAT)})", "1"))
    if Kind.IRI in term.kinds:
        keys.append(scope.iri_text(term))
    return keys + [term.part(Kind.NODE)] * (Kind.NODE in term.kinds)


def _interleaved(scope: Scope, families: list[str], spelling: list[str], within: list[str]) -> list[str]:
    """Oxigraph compares values within a family and texts across families, which may go in circles: 9 < 10 < "8" < 9.

    Each value sorts here as the greatest text up to it in its family. Where there is no circle, that is the same order.
    """
    text, keys = when(f"{spelling[0]} IS NOT NULL", sort_key(spelling)), []
    for value in families:
        window = f"PARTITION BY {', '.join([*within, f'{value} IS NULL'])} ORDER BY {value} RANGE UNBOUNDED PRECEDING"
        keys.append(when(f"{value} IS NOT NULL", scope.column(f"max({text}) OVER ({window})")))
    return [first_of([*keys, text]), *families]


def sort_key(keys: list[str]) -> str:
    """One key in place of several."""
    directed = (f"{key}, 'ASC NULLS FIRST'" for key in keys)
    return keys[0] if len(keys) == 1 else f"create_sort_key({', '.join(directed)})"


def _numeric(operator: str, one: Term, other: Term) -> list[str]:
    """For each type that the two may be promoted to. DuckDB orders NaN, and SPARQL does not."""
    cases: list[str] = []
    for kind in NUMBERS:
        first, second = promoted(one, kind), promoted(other, kind)
        if kind in one.kinds | other.kinds and "NULL" not in (first, second):
            is_widest = any_of([one.is_of([kind]), other.is_of([kind])]) if cases else "true"
            floats = [sql for sql, term in ((first, one), (second, other)) if term.kinds & {Kind.FLOAT, Kind.DOUBLE}]
            are_numbers = (f"NOT isnan({sql})" for sql in floats if kind >= Kind.FLOAT)
            cases.append(when(all_of([is_widest, *are_numbers]), f"({first} {operator} {second})"))
    return cases


def _identical(scope: Scope, one: Term, other: Term) -> str:
    """For the kinds that have equality, but no order."""
    common, matches = one.kinds & other.kinds, []
    if one.kinds & NODES and other.kinds & NODES and Kind.IRI in one.kinds | other.kinds:
        matches.append(f"{scope.iri_text(one)} = {scope.iri_text(other)}")
    matches += (f"{one.part(kind)} = {other.part(kind)}" for kind in sorted(common & {Kind.NODE, Kind.BOOLEAN}))
    if Kind.OTHER in common:
        matches.append(f"({one.part(Kind.OTHER)} = {other.part(Kind.OTHER)} AND {datatype(one)} = {datatype(other)})")
    return any_of(matches)


def _instant(term: Term, kind: Kind) -> str:
    return when(term.is_of([kind]), term.fields["value"])


def _check_read(one: Term, other: Term, only_if_alike: bool) -> None:
    for first, second in ((one, other), (other, one)):
        rivals = second.kinds & {Kind.UNREAD, *DATES} if only_if_alike else second.kinds - NODES
        if Kind.UNREAD in first.kinds and rivals:
            raise Unsupported("comparing times or durations")
