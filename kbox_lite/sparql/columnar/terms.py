"""An RDF term in each row of a relation, as SQL. NULL is an unbound variable and an error alike.

A term has one of two forms. As it is stored, its fields are the triple table's columns, with `id` if every value has
one, and with nothing else if the query never looks at it. As it is computed, it has a field for each of its kinds, of
which at most one is not NULL in a row; dates and text keep the details that go with them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from kbox_lite.indexes.triples_values import DATATYPES, XSD, Kind
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.sparql.syntax.algebra import Unsupported

NODES = frozenset({Kind.NODE, Kind.IRI})
NUMBERS = (Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT, Kind.DOUBLE)  # in the order of their promotion
NUMERIC_TYPES = {XSD + DATATYPES[kind]: kind for kind in NUMBERS}
DATES = frozenset(map(Kind, range(Kind.DATE_TIME, Kind.ZONED_YEAR + 1)))
DETAILS = ("kind", "text", "language", "datatype", "value", "exact")
NO_LANGUAGE = "''"

_STORED = {
    Kind.NODE: "{id}",
    Kind.BOOLEAN: "({value} = 1)",
    Kind.INTEGER: "{exact}::BIGINT",
    Kind.DECIMAL: "{exact}",
    Kind.FLOAT: "{value}::FLOAT",
    Kind.DOUBLE: "{value}",
}


class Term(NamedTuple):
    kinds: frozenset[Kind]
    fields: dict[str, str]
    certain: bool = False  # bound in every row
    distinct: float = 1e12  # an estimate

    @property
    def id(self) -> str | None:
        return self.fields.get("id")

    @property
    def is_stored(self) -> bool:
        return "id" in self.fields or "text" in self.fields

    @property
    def bound(self) -> str:
        if self.certain:
            return "true"
        if self.is_stored:
            return f"({self.id or self.fields['text']} IS NOT NULL)"
        return any_of(f"{self.part(kind)} IS NOT NULL" for kind in sorted(self.kinds))

    def field(self, name: str) -> str:
        return self.fields.get(name, "NULL")

    def part(self, kind: Kind, template: str = "") -> str:
        """Its value where it is of that kind, and NULL elsewhere."""
        if kind not in self.kinds:
            return "NULL"
        if not self.is_stored:
            return self.fields[kind.name]
        value = (template or _STORED.get(kind, "{text}")).format_map(self.fields)
        return value if len(self.kinds) == 1 else when(f"{self.fields['kind']} = {kind}", value)

    def is_of(self, kinds: Iterable[Kind]) -> str:
        """Anything but true where it is unbound."""
        found = sorted(self.kinds.intersection(kinds))
        if len(found) == len(self.kinds):
            return self.bound
        if found and self.is_stored:
            return f"({self.fields['kind']} IN ({', '.join(map(str, found))}))"
        return any_of(f"{self.part(kind)} IS NOT NULL" for kind in found)

    def mapped(self, change: Callable[[str], str]) -> "Term":
        return self._replace(fields={name: change(sql) for name, sql in self.fields.items()})


UNBOUND = Term(frozenset(), {})


def computed(parts: Mapping[Kind, str], *, certain: bool = False, **details: str) -> Term:
    parts = {kind: sql for kind, sql in parts.items() if sql != "NULL"}
    return Term(frozenset(parts), {kind.name: sql for kind, sql in parts.items()} | details, certain and bool(parts))


def text_term(text: str, language: str = NO_LANGUAGE, *, certain: bool = False) -> Term:
    return computed({Kind.TEXT: text}, certain=certain, language=language)


def details_of(kinds: Iterable[Kind]) -> list[str]:
    """The stored columns that say something about such terms."""
    kinds = set(kinds)
    unused = set(DETAILS) - {"kind"} if kinds <= {Kind.NODE} else set()
    unused |= {"kind"} if len(kinds) < 2 else set()
    unused |= set() if kinds & {*DATES, *NUMBERS, Kind.BOOLEAN} else {"value"}
    unused |= set() if kinds & {*DATES, Kind.INTEGER, Kind.DECIMAL} else {"exact"}
    return [name for name in DETAILS if name not in unused]


def aligned(terms: Sequence[Term]) -> list[Term]:
    """In one form and with the same fields, so that any of them can stand in a row."""
    kinds = frozenset().union(*(term.kinds for term in terms))
    present = [term for term in terms if term.kinds]
    if all(term.id for term in present) or all(term.is_stored and not term.id for term in present):
        has_details = all("text" in term.fields or term.kinds == {Kind.NODE} for term in present)
        names = ["id"] * any(term.id for term in present) + details_of(kinds) * has_details
        fields = [
            {"kind": when(term.bound, str(min(term.kinds)))} | term.fields if term.kinds else {} for term in terms
        ]
    else:
        fields = [_as_computed(term).fields for term in terms]
        names = list(dict.fromkeys(name for each in fields for name in each))
    return [Term(kinds, {name: each.get(name, "NULL") for name in names}) for each in fields]


def _as_computed(term: Term) -> Term:
    if not term.is_stored:
        return term
    details = {name: term.fields[name] for name in DETAILS[2:] if name in term.fields}
    return computed({kind: term.part(kind) for kind in sorted(term.kinds)}, certain=False, **details)


def chosen(conditions: Sequence[str], terms: Sequence[Term]) -> Term:
    """In each row, the first term whose condition holds."""
    choices = aligned(terms)

    def choice(name: str) -> str:
        cases = (f"WHEN {case} THEN {term.fields[name]}" for case, term in zip(conditions, choices, strict=True))
        return f"(CASE {' '.join(cases)} END)"

    return Term(choices[0].kinds, {name: choice(name) for name in choices[0].fields})


def lexical(term: Term) -> str:
    """A literal's text, or that of an IRI which is held as text."""
    if term.is_stored:
        return term.field("text")
    spellings: dict[Kind, Callable[[str], str]] = {Kind.BOOLEAN: _cast, Kind.INTEGER: _cast, Kind.DECIMAL: decimal_text}
    spellings |= {Kind.FLOAT: partial(_float_text, False), Kind.DOUBLE: partial(_float_text, True)}
    return first_of(spellings.get(kind, str)(term.part(kind)) for kind in sorted(term.kinds - {Kind.NODE}))


def language(term: Term) -> str:
    """Empty for a literal without one, and anything for other terms."""
    if Kind.TEXT not in term.kinds:
        return NO_LANGUAGE
    if term.is_stored or term.kinds == {Kind.TEXT}:
        return term.fields["language"]
    return f"if({term.is_of([Kind.TEXT])}, {term.fields['language']}, '')"


def datatype(term: Term) -> str:
    if term.is_stored:
        return term.field("datatype")
    names = {kind: literal(XSD + name) for kind, name in DATATYPES.items() if kind not in DATES}
    tagged = literal(PREFIXES["rdf"] + "langString")
    names[Kind.TEXT] = f"if({term.field('language')} = '', '{XSD}string', {tagged})"
    kinds = sorted(term.kinds - NODES)
    return first_of(when(term.is_of([kind]), names.get(kind, term.field("datatype"))) for kind in kinds)


def decimal_text(scaled: str) -> str:
    digits = f"(repeat('0', 18) || ltrim({scaled}::VARCHAR, '-'))"
    whole, fraction = f"coalesce(nullif(ltrim({digits}[:-19], '0'), ''), '0')", f"{digits}[-18:]"
    return f"(if({scaled} < 0, '-', '') || {whole} || rtrim(rtrim('.' || {fraction}, '0'), '.'))"


def _float_text(is_double: bool, number: str) -> str:
    """The shortest digits, and never an exponent. DuckDB's own cast gives too many, and misspells 2^81."""
    roundings = f"[printf('%.' || places || 'e', {number}) FOR places IN range(9)]"
    fewest = f"[rounded FOR rounded IN {roundings} IF try_cast(rounded AS FLOAT) = {number}][1]::DOUBLE"
    short = f"to_json({number if is_double else fewest})::VARCHAR"
    digits, power = f"translate(split_part({short}, 'e', 1), '-.', '')", f"split_part({short}, 'e', 2)::INT"
    spread = f"if({power} < 0, '0.' || repeat('0', -1 - {power}) || {digits}, rpad({digits}, {power} + 1, '0'))"
    sign = f"if({number} < 0, '-', '')"
    return (
        f"(CASE WHEN isnan({number}) THEN 'NaN' WHEN isinf({number}) THEN {sign} || 'INF' "
        f"WHEN contains({short}, 'e') THEN {sign} || {spread} ELSE rtrim(rtrim({short}, '0'), '.') END)"
    )


def _cast(sql: str) -> str:
    return f"{sql}::VARCHAR"


def literal(text: str) -> str:
    """An SQL string."""
    if "\0" in text:
        raise Unsupported("a NUL character")
    return "'" + text.replace("'", "''") + "'"


def when(condition: str, value: str) -> str:
    if condition in ("false", "NULL") or value == "NULL":
        return "NULL"
    return value if condition == "true" else f"(CASE WHEN {condition} THEN {value} END)"


def first_of(values: Iterable[str]) -> str:
    kept = [value for value in values if value != "NULL"]
    return f"coalesce({', '.join(kept)})" if len(kept) > 1 else kept[0] if kept else "NULL"


def any_of(conditions: Iterable[str]) -> str:
    return _connected("OR", conditions, "false", "true")


def all_of(conditions: Iterable[str]) -> str:
    return _connected("AND", conditions, "true", "false")


def _connected(connective: str, conditions: Iterable[str], neutral: str, decisive: str) -> str:
    kept = [condition for condition in conditions if condition != neutral]
    return decisive if decisive in kept else f"({f' {connective} '.join(kept)})" if kept else neutral
