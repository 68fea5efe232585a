"""Arithmetic and casts. An integer has 64 bits, a decimal is 128 bits over 10^18, and overflow is an error.

DuckDB divides 128 bits slowly, so the usual cases have ways round that.
"""

from kbox_lite.indexes.triples_values import UNIT, Kind, decimal_of, double_of_decimal
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.terms import (
    DATES,
    NUMBERS,
    Term,
    any_of,
    computed,
    decimal_text,
    first_of,
    language,
    when,
)
from kbox_lite.sparql.syntax.algebra import Unsupported

_SQL_TYPES = {Kind.INTEGER: "BIGINT", Kind.DECIMAL: "HUGEINT", Kind.FLOAT: "FLOAT", Kind.DOUBLE: "DOUBLE"}
_FLOOR = f"({{0}} - ({{0}} % {UNIT} + {UNIT}) % {UNIT})"
_HALF_UP = "if({0} - floor({0}) >= 0.5, ceil({0}), floor({0}))"
# For an integer, a decimal, and the two floating types.
_UNARY = {
    "unary +": ("{0}", "{0}", "{0}"),
    "unary -": ("try(-{0})", "try(-{0})", "(-{0})"),
    "ABS": ("try(abs({0}))", "try(abs({0}))", "abs({0})"),
    "FLOOR": ("{0}", f"try{_FLOOR}", "floor({0})"),
    "CEIL": ("{0}", f"try(-{_FLOOR.format('(-{0})')})", "ceil({0})"),
    "ROUND": ("{0}", f"try({_FLOOR.format('{0}')} + if({{0}} - {_FLOOR} >= {UNIT // 2}, {UNIT}, 0))", _HALF_UP),
}
UNARY_NAMES = tuple(_UNARY)
_SPELLINGS = {
    Kind.INTEGER: r"[-+]?[0-9]+",
    Kind.DECIMAL: r"[-+]?([0-9]+\.?[0-9]{0,18}|\.[0-9]{1,18})0*",
    Kind.FLOAT: r"(?i)[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity|nan)",
}


def promoted(term: Term, kind: Kind) -> str:
    """NULL where it is no number, or one of a wider type."""
    return first_of(_widened(term, own, kind) for own in NUMBERS if own <= kind and own in term.kinds)


def _widened(term: Term, own: Kind, kind: Kind) -> str:
    value = term.part(own)
    if own == kind:
        return value
    if kind == Kind.DECIMAL:
        return f"({value}::HUGEINT * {UNIT})"
    if own == Kind.DECIMAL:
        value = term.part(own, "{value}") if term.is_stored else double_of_decimal(decimal_text(value))
    return f"{value}::{_SQL_TYPES[kind]}"


def arithmetic(operator: str, scope: Scope, one: Term, other: Term) -> Term:
    kinds = one.kinds | other.kinds
    if operator in "+-" and all(term.kinds & {Kind.UNREAD, *DATES} for term in (one, other)):
        raise Unsupported("arithmetic on dates or durations")
    parts: dict[Kind, str] = {}
    for kind in sorted(kinds.intersection(NUMBERS)):
        result = Kind.DECIMAL if kind == Kind.INTEGER and operator == "/" else kind
        first, second = promoted(one, kind), promoted(other, kind)
        if "NULL" in (first, second):
            continue
        if kind >= Kind.FLOAT:
            value = f"({first} {operator} {second})"
        elif operator == "/":
            value = (_ratio if kind == Kind.INTEGER else _quotient)(scope, first, second)
        elif operator == "*" and kind == Kind.DECIMAL:
            value = _product(scope, first, second)
        else:
            value = f"try({first} {operator} {second})"
        is_widest = any_of([one.is_of([kind]), other.is_of([kind])]) if parts else "true"
        parts[result] = first_of([parts.get(result, "NULL"), when(is_widest, value)])
    return computed(parts)


def _product(scope: Scope, first: str, second: str) -> str:
    """An error unless it is exact."""
    one, other = _kept(scope, first), _kept(scope, second)
    are_short = " AND ".join(f"ends_with({each}::VARCHAR, '{'0' * 9}')" for each in (one, other))
    quick = " * ".join(f"({each}::VARCHAR)[:-10]::HUGEINT" for each in (one, other))
    shared = f"gcd({one}, {UNIT})"
    exact = when(f"{other} % ({UNIT} // {shared}) = 0", f"{one} // {shared} * ({other} // ({UNIT} // {shared}))")
    return f"try(CASE WHEN {are_short} THEN {quick} ELSE {exact} END)"


def _ratio(scope: Scope, dividend: str, divisor: str) -> str:
    """Of integers, by long division with nine digits at a time."""
    a, b, step = _kept(scope, dividend), _kept(scope, f"nullif({divisor}, 0)"), 10**9
    fraction = f"{a} % {b} * {step} // {b} * {step} + {a} % {b} * {step} % {b} * {step} // {b}"
    quick = f"({a} // {b})::HUGEINT * {UNIT} + ({fraction})"
    return f"(CASE WHEN {b} BETWEEN 1 AND {step} THEN {quick} ELSE {a}::HUGEINT * {UNIT} // {b} END)"


def _quotient(scope: Scope, dividend: str, divisor: str) -> str:
    """Oxigraph appends zeros to the dividend while it fits, drops the divisor's, and makes up for both."""
    a, b = _kept(scope, dividend), _kept(scope, f"nullif({divisor}, 0)")
    digits = f"ltrim({a}::VARCHAR, '-')"
    room = _kept(scope, f"if({a} = 0, 0, 38 - length({digits}) + (rpad({digits}, 39, '0') <= '{2**127 - 1}')::INT)")
    stripped = f"rtrim({b}::VARCHAR, '0')"
    shift = _kept(scope, f"({room} + length({b}::VARCHAR) - length({stripped}) - 18)")
    scaled = f"({a}::VARCHAR || repeat('0', {room}))::HUGEINT // {stripped}::HUGEINT"
    return when(f"{shift} BETWEEN 0 AND 38", f"({scaled} // ('1' || repeat('0', {shift}))::HUGEINT)")


def _kept(scope: Scope, number: str) -> str:
    return scope.keep(computed({Kind.DECIMAL: number})).part(Kind.DECIMAL)


def unary(name: str, scope: Scope, term: Term) -> Term:
    if name.startswith("unary") and Kind.UNREAD in term.kinds:
        raise Unsupported("arithmetic on durations")
    templates = dict(zip(NUMBERS, (*_UNARY[name], _UNARY[name][-1]), strict=True))
    parts = {kind: templates[kind].format(term.part(kind)) for kind in NUMBERS if kind in term.kinds}
    if Kind.DECIMAL in parts and term.is_stored and name in ("FLOOR", "CEIL", "ROUND"):
        quick = f"{templates[Kind.DOUBLE].format(term.part(Kind.DECIMAL, '{value}'))}::BIGINT::HUGEINT * {UNIT}"
        parts[Kind.DECIMAL] = f"if(strlen({term.fields['text']}) <= 15, {quick}, {parts[Kind.DECIMAL]})"
    return computed(parts)


def cast(kind: Kind, scope: Scope, term: Term) -> Term:
    """To a numeric type."""
    sql_type, cases = _SQL_TYPES[kind], [promoted(term, kind)]
    for own in sorted(term.kinds):
        value = term.part(own)
        if own == Kind.BOOLEAN:
            cases.append(f"({value}::{sql_type} * {UNIT})" if kind == Kind.DECIMAL else f"{value}::{sql_type}")
        elif own == Kind.TEXT:
            is_number = f"{language(term)} = '' AND regexp_full_match({value}, '{_SPELLINGS[min(kind, Kind.FLOAT)]}')"
            cases.append(
                when(is_number, decimal_of(value) if kind == Kind.DECIMAL else f"try_cast({value} AS {sql_type})")
            )
        elif own == Kind.DOUBLE and kind == Kind.FLOAT:
            cases.append(f"coalesce(try_cast({value} AS FLOAT), ({value} * 'inf'::DOUBLE)::FLOAT)")
        elif own in NUMBERS and own > kind:
            scaled = value if own == Kind.DECIMAL else f"try_cast(trunc({value}::DOUBLE * 1e18) AS HUGEINT)"
            cases.append(scaled if kind == Kind.DECIMAL else f"try_cast({scaled} // {UNIT} AS BIGINT)")
    return computed({kind: first_of(cases)})
