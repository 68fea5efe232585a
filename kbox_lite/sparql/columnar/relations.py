"""Solutions as SQL, and the joins between them. Each column has a name of its own in the whole statement."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from kbox_lite.indexes.triples_values import XSD, Kind
from kbox_lite.sparql.columnar.survey import Survey
from kbox_lite.sparql.columnar.table import TripleTable, details
from kbox_lite.sparql.columnar.terms import DETAILS, NO_LANGUAGE, Term, literal, when
from kbox_lite.sparql.syntax.algebra import Foreign, Unsupported

_COLUMN = re.compile(r"c\d+")
SHORT = 120  # characters of SQL that may be repeated
ONE_ROW = "(SELECT 1)"


class Repeats(Enum):
    """What matters of solutions that differ only in variables that nothing else uses."""

    EACH = auto()
    THEIR_NUMBER = auto()
    NOTHING = auto()


class Relation(NamedTuple):
    source: str  # for a FROM clause
    terms: dict[str, Term]  # whose fields are its columns
    rows: float  # an estimate
    is_scan: bool = False  # so it is cheap to repeat, and its rows always come in the same order
    weight: str = "1"  # how many solutions a row stands for
    unique: str = ""  # a variable in which no two rows agree

    def where(self, condition: str, share: float = 0.5) -> "Relation":
        if condition == "true":
            return self
        return self._replace(source=f"(FROM {self.source} WHERE {condition})", rows=self.rows * share)


UNIT_RELATION = Relation(ONE_ROW, {}, 1)


class Statement:
    """What the parts of one SQL statement share."""

    def __init__(self, table: TripleTable, survey: Survey, matches: dict[str, list[int]], any_order: bool) -> None:
        self.table, self.survey, self.matches, self.any_order = table, survey, matches, any_order
        self.common_tables: list[str] = []
        self._numbers = count()
        known = table.ids(survey.iris)
        self.ids = {iri: known.get(iri, -number) for number, iri in enumerate(survey.iris, 1)}
        self.iris = {str(id): iri for iri, id in known.items()}

    def name(self) -> str:
        return f"c{next(self._numbers)}"

    def named(self, terms: Mapping[str, Term], *, keep_columns: bool = False) -> tuple[list[str], dict[str, Term]]:
        """A select list that gives each field a column, and the terms in those columns."""
        names: dict[str, str] = {}

        def column(sql: str) -> str:
            if sql == NO_LANGUAGE or (keep_columns and _COLUMN.fullmatch(sql)):
                return sql
            return names.get(sql) or names.setdefault(sql, self.name())

        terms = {variable: term.mapped(column) for variable, term in terms.items()}
        return [f"{sql} AS {name}" for sql, name in names.items()], terms

    def select(self, terms: Mapping[str, Term], clauses: str, rows: float) -> Relation:
        columns, terms = self.named(terms)
        return Relation(f"(SELECT {', '.join(columns) or 1} FROM {clauses})", terms, rows)

    def extended(self, relation: Relation, terms: Mapping[str, Term]) -> Relation:
        """DuckDB copies a column's SQL into each filter that uses it, and so on without end, unless it is volatile."""

        def fenced(sql: str) -> str:
            return when("random() < 2", sql) if len(sql) > SHORT and " OVER (" not in sql else sql

        columns, terms = self.named({name: term.mapped(fenced) for name, term in terms.items()}, keep_columns=True)
        source = f"(SELECT *, {', '.join(columns)} FROM {relation.source})" if columns else relation.source
        return relation._replace(source=source, terms=relation.terms | terms)

    def shared(self, relation: Relation) -> Relation:
        """For a relation that is read twice."""
        if relation.is_scan:
            return relation
        self.common_tables.append(f"{(name := self.name())} AS MATERIALIZED (FROM {relation.source})")
        return relation._replace(source=f"(FROM {name})")

    def whole(self, query: str) -> str:
        return f"WITH RECURSIVE {', '.join(self.common_tables)} {query}" if self.common_tables else query

    def constant(self, constant: object) -> Term:
        """In the stored form. An IRI that the graph lacks has a negative id."""
        if isinstance(constant, NamedNode):
            if (id := self.ids[constant.value]) > 0:
                return Term(frozenset({Kind.NODE}), {"id": str(id)}, True, 1)
            return Term(frozenset({Kind.IRI}), {"id": str(id), "text": literal(constant.value)}, True, 1)
        if not isinstance(constant, Literal):
            raise Unsupported(constant.name if isinstance(constant, Foreign) else "a blank node")
        text, datatype = constant.value, constant.datatype.value
        if constant.language or datatype == XSD + "string":
            kind, value, exact = Kind.TEXT, None, None
        elif datatype == XSD + "integer" and re.fullmatch("0|[1-9][0-9]{0,14}", text):
            kind, value, exact = Kind.INTEGER, text, text
        else:
            text, datatype, kind, value, exact = details(text, datatype)
        fields = [literal(text), literal(constant.language or ""), literal(datatype)]
        fields += [
            "NULL" if value is None else f"'{value}'::DOUBLE",
            "NULL" if exact is None else f"'{exact}'::HUGEINT",
        ]
        return Term(frozenset({Kind(kind)}), dict(zip(DETAILS[1:], fields, strict=True)), True, 1)
