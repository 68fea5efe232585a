"""Expressions. SQL's three-valued logic is SPARQL's, with NULL for an error."""

from collections.abc import Callable
from functools import partial

from pyoxigraph import Literal

from kbox_lite.indexes.triples_values import DATATYPES, XSD, ZONED, Kind
from kbox_lite.sparql.columnar import comparisons, numbers, strings
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.table import evaluated, listed
from kbox_lite.sparql.columnar.terms import (
    NODES,
    NUMBERS,
    NUMERIC_TYPES,
    UNBOUND,
    Term,
    all_of,
    any_of,
    chosen,
    computed,
    datatype,
    first_of,
    language,
    text_term,
    when,
)
from kbox_lite.sparql.syntax.algebra import CONTAINS, Aggregate, Call, Exists, Expression, Unsupported


def value(scope: Scope, expression: Expression) -> Term:
    match expression:
        case str():
            return scope.variable(expression)
        case Aggregate():
            if repr(expression) not in scope.relation.terms:
                raise Unsupported("an aggregate in this place")
            return scope.variable(repr(expression))
        case Call(name, arguments) if name.startswith(XSD) and (len(arguments) != 1 or name not in _CASTS):
            raise Unsupported(f"the function {name}")
        case Call(name, arguments) if _is_constant(expression):
            folded = evaluated(f"<{name}>({arguments[0]})" if ":" in name else f"{name[-1]}({arguments[0]})")
            return UNBOUND if folded is None else scope.statement.constant(folded)
        case Call("REPLACE", (text, *rest)):
            return strings.replaced(_operand(scope, text), *rest)
        case Call("IF", (test, yes, no)):
            holds = scope.keep(computed({Kind.BOOLEAN: condition(scope, test)})).part(Kind.BOOLEAN)
            return chosen([holds, f"NOT {holds}"], [_operand(scope, yes), _operand(scope, no)])
        case Call(name, arguments) if name in _FUNCTIONS:
            return _FUNCTIONS[name](scope, *(_operand(scope, argument) for argument in arguments))
        case Call(name) if name not in _TESTS and name not in ("||", "&&", "!", "=", "IN", "BOUND", "REGEX", CONTAINS):
            raise Unsupported(f"the function {name}")
        case Call() | Exists():
            return computed({Kind.BOOLEAN: condition(scope, expression)})
    return scope.statement.constant(expression)


def condition(scope: Scope, expression: Expression, *, is_test: bool = False) -> str:
    """The effective boolean value. With `is_test`, an error need not differ from false."""
    match expression:
        case Call("||" | "&&" as name, arguments):
            return (any_of if name == "||" else all_of)([condition(scope, each, is_test=is_test) for each in arguments])
        case Call("!", (argument,)):
            return f"(NOT {condition(scope, argument)})"
        case Call("IN", (argument,)):
            return when(f"{condition(scope, argument)} IS NOT NULL", "false")
        case Call("=" | "IN", (first, *others)):
            term = _operand(scope, first)
            return any_of([comparisons.equal(scope, term, _operand(scope, each), is_test=is_test) for each in others])
        case Call("BOUND", (str(variable),)):
            return scope.relation.terms.get(variable, UNBOUND).bound
        case Call(name, (str(variable), Literal() as words)) if name == CONTAINS:
            if not (id := scope.relation.terms.get(variable, UNBOUND).id):
                raise Unsupported("a search in a text that is computed")
            return when(f"{id} IS NOT NULL", f"{id} IN ({listed(scope.statement.matches[words.value])})")
        case Call("REGEX", (text, *rest)):
            return strings.regex(_operand(scope, text), *rest)
        case Call(name, arguments) if name in _TESTS:
            return _TESTS[name](scope, *(_operand(scope, argument) for argument in arguments))
        case Exists(group):
            if not scope.exists:
                raise Unsupported("EXISTS in this place")
            return scope.exists(scope, group)
    return _truth(_operand(scope, expression), "({} != '')")


def _operand(scope: Scope, expression: Expression) -> Term:
    return scope.keep(value(scope, expression))


def _is_constant(call: Call) -> bool:
    """A signed number or a cast, as of a date."""
    is_simple = call.name.startswith(("unary", XSD)) and len(call.arguments) == 1
    return is_simple and isinstance(call.arguments[0], Literal)


def _truth(term: Term, of_text: str) -> str:
    cases = [term.part(Kind.BOOLEAN)]
    cases += [of_text.format(strings.plain(term))] * (Kind.TEXT in term.kinds)
    for kind in sorted(term.kinds.intersection(NUMBERS)):
        number = term.part(kind)
        cases.append(f"({number} != 0 AND NOT isnan({number}))" if kind >= Kind.FLOAT else f"({number} != 0)")
    return first_of(cases)


def _as_boolean(scope: Scope, term: Term) -> str:
    return _truth(
        term, "(CASE {} WHEN 'true' THEN true WHEN '1' THEN true WHEN 'false' THEN false WHEN '0' THEN false END)"
    )


def _is_of(kinds: set[Kind], scope: Scope, term: Term) -> str:
    return when(term.bound, term.is_of(kinds))


def _is_blank(scope: Scope, term: Term) -> str:
    last = scope.statement.table.last_blank
    return when(term.bound, f"coalesce({term.part(Kind.NODE)} <= {last}, false)" if last else "false")


def _is_iri(scope: Scope, term: Term) -> str:
    return when(term.bound, all_of([term.is_of(NODES), f"NOT {_is_blank(scope, term)}"]))


def _coalesce(scope: Scope, *terms: Term) -> Term:
    first = chosen([term.bound for term in terms], terms) if terms else UNBOUND
    return first._replace(certain=any(term.certain for term in terms))


def _language(scope: Scope, term: Term) -> Term:
    return text_term(when(term.is_of(term.kinds - NODES) if term.kinds - NODES else "false", language(term)))


def _date_part(template: str, last: Kind, scope: Scope, term: Term) -> Term:
    """Of a dateTime, and of the types down to `last`."""
    if Kind.UNREAD in term.kinds:
        raise Unsupported("a part of a time or of an unusual date")
    kinds = {Kind(kind + zone) for kind in range(Kind.DATE_TIME, last + 1) for zone in (0, ZONED)} & term.kinds
    text = first_of(term.part(kind) for kind in sorted(kinds))
    part = template.format(date=f"{term.field('exact')}::BIGINT", time=f"split_part({text}, 'T', 2)")
    return computed({Kind.INTEGER: when(term.is_of(kinds), part)}, certain=term.certain and kinds == term.kinds)


_CASTS = {XSD + name for name in (*DATATYPES.values(), "string")}
_TESTS: dict[str, Callable[..., str]] = {
    **{operator: partial(comparisons.compare, operator) for operator in ("<", "<=", ">", ">=")},
    "SAMETERM": comparisons.same_term,
    "ISIRI": _is_iri,
    "ISURI": _is_iri,
    "ISBLANK": _is_blank,
    "ISLITERAL": partial(_is_of, set(Kind) - NODES),
    "ISNUMERIC": partial(_is_of, set(NUMBERS)),
    "CONTAINS": partial(strings.holds, "contains"),
    "STRSTARTS": partial(strings.holds, "starts_with"),
    "STRENDS": partial(strings.holds, "ends_with"),
    "LANGMATCHES": strings.language_matches,
    XSD + "boolean": _as_boolean,
}
_FUNCTIONS: dict[str, Callable[..., Term]] = {
    **{operator: partial(numbers.arithmetic, operator) for operator in "+-*/"},
    **{name: partial(numbers.unary, name) for name in numbers.UNARY_NAMES},
    **{name: partial(numbers.cast, kind) for name, kind in NUMERIC_TYPES.items()},
    **{name: partial(strings.digest, name) for name in ("MD5", "SHA1", "SHA256")},
    **{name: partial(strings.in_case, name) for name in ("LCASE", "UCASE")},
    "COALESCE": _coalesce,
    "STR": strings.as_string,
    XSD + "string": strings.as_string,
    "LANG": _language,
    "DATATYPE": lambda scope, term: computed({Kind.IRI: datatype(term)}),
    "STRLEN": strings.length,
    "STRBEFORE": partial(strings.beside, True),
    "STRAFTER": partial(strings.beside, False),
    "SUBSTR": strings.substring,
    "CONCAT": strings.concatenation,
    "ENCODE_FOR_URI": strings.encoded_for_uri,
    "YEAR": partial(_date_part, "({date} >> 9)", Kind.YEAR),
    "MONTH": partial(_date_part, "({date} >> 5 & 15)", Kind.YEAR_MONTH),
    "DAY": partial(_date_part, "({date} & 31)", Kind.DATE),
    "HOURS": partial(_date_part, "({time}[1:2])::BIGINT", Kind.DATE_TIME),
    "MINUTES": partial(_date_part, "({time}[4:5])::BIGINT", Kind.DATE_TIME),
}
