"""The grammar of whole queries, and of the SELECT clause as DBpedia's endpoint takes it."""

from typing import NamedTuple

from pyoxigraph import NamedNode

from kbox_lite.sparql.syntax.algebra import (
    Aggregate,
    Bind,
    Call,
    Exists,
    Expression,
    Group,
    Order,
    Query,
    Select,
    aggregates,
    conjuncts,
    in_scope,
    mentions,
)
from kbox_lite.sparql.syntax.patterns import Patterns

_AFTER_COLUMNS = ("FROM", "WHERE", "{", "")


class _Column(NamedTuple):
    expression: Expression
    variable: str
    first: int  # its tokens
    end: int


class Queries(Patterns):
    def query(self) -> Query:
        self._prologue()
        if self.token not in ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE"):
            self.unexpected("SELECT, ASK, CONSTRUCT or DESCRIBE")
        form, distinct, columns = self.take(), False, None
        if form == "SELECT":
            distinct, columns = self._projection()
        elif form == "CONSTRUCT" and self.token == "{":
            self.group()
        elif form == "DESCRIBE" and not self.accept("*"):
            self.term()
            while self.at_variable() or self.at_iri():
                self.term()
        graphs: list[NamedNode] = []
        named: list[NamedNode] = []
        while self.accept("FROM"):
            (named if self.accept("NAMED") else graphs).append(self.iri())
        has_where = self.accept("WHERE") or self.token == "{" or form != "DESCRIBE"
        select = self._modified(self.group() if has_where else Group(), distinct, columns)
        if self.token:
            self.unexpected()
        return Query(form, select, self.text, self.borrowed, tuple(graphs), tuple(named), self.foreign_name)

    def subquery(self) -> Select:
        self.expect("SELECT")
        distinct, columns = self._projection()
        self.accept("WHERE")
        select = self._modified(self.group(), distinct, columns)
        if self.token != "}":
            self.unexpected("'}'")
        return select

    def _prologue(self) -> None:
        while True:
            if self.accept("PREFIX"):
                if not self.token.endswith(":") or self.token.count(":") > 1:
                    self.unexpected("a prefix with its colon")
                prefix = self.take()[:-1]
                self.declared[prefix] = self.iri().value
            elif self.accept("BASE"):
                self.base_iri = self.iri().value
            elif self.accept("VERSION"):
                self.string()
            else:
                return

    def _projection(self) -> tuple[bool, list[_Column] | None]:
        distinct = self.accept("DISTINCT")
        if not distinct:
            self.accept("REDUCED")
        if self.accept("*"):
            return distinct, None
        columns = [self._column(0)]
        while self.token not in _AFTER_COLUMNS:
            if self.accept(","):
                self.replace(self.at - 1, self.at, " ")
            column = self._column(len(columns))
            if any(column.variable == other.variable for other in columns):
                self.fail(f"?{column.variable} is selected twice", column.first)
            columns.append(column)
        return distinct, columns

    def _column(self, number: int) -> _Column:
        """The standard has `?x` and `(… AS ?x)`. The brackets or the name may be missing."""
        first, self.inner_alias = self.at, None
        is_bracketed = self.accept("(")
        expression = self.expression()
        if is_bracketed and self.accept("AS"):
            variable = self.variable()
            self.expect(")")
            return _Column(expression, variable, first, self.at)
        if is_bracketed:
            self.expect(")")
        if self.accept("AS"):
            variable = self.variable()
            self.insert(first, "(")
            self.insert(self.at, ")")
        elif isinstance(expression, str):
            variable = expression
            if self.at > first + 1:
                self.replace(first, self.at, f" ?{variable} ")
        else:
            variable = self.inner_alias or f"callret_{number}"
            self.insert(first, "(")
            self.insert(self.at, f"AS ?{variable})")
        return _Column(expression, variable, first, self.at)

    def _modified(self, where: Group, distinct: bool, columns: list[_Column] | None) -> Select:
        after_where = self.at
        keys = self._keys() if self.accept("GROUP") else None
        having: list[Expression] = []
        if self.accept("HAVING"):
            while not having or self.at_constraint():
                having += conjuncts(self.constraint())
        order = self._order() if self.accept("ORDER") else ()
        cuts: dict[str, int] = {}
        while self.token in ("LIMIT", "OFFSET") and self.token not in cuts:
            clause = self.take()
            if not (self.token.isascii() and self.token.isdigit() and len(self.token) <= 20):
                self.unexpected("a whole number")
            cuts[clause] = int(self.take())
        values = self.values() if self.accept("VALUES") else None
        if columns is None:
            names = sorted(name for name in in_scope(where) | in_scope(values) if not name.startswith("_:"))
        else:
            names = [column.variable for column in columns]
        binds = tuple(Bind(*column[:2]) for column in columns or () if column.expression != column.variable)
        if keys is not None or ((binds or having or order) and aggregates((binds, tuple(having), order))):
            self._check_grouping(columns or [], keys, in_scope(values), after_where)
            keys = keys or ()
        limit, offset = cuts.get("LIMIT"), cuts.get("OFFSET", 0)
        return Select(where, keys, tuple(having), values, binds, order, tuple(names), distinct, offset, limit)

    def _keys(self) -> tuple[Bind, ...]:
        self.expect("BY")
        keys: list[Bind] = []
        while not keys or self._at_listed():
            name = None
            if self.accept("("):
                first, expression = self.at, self.expression()
                name = self.variable() if self.accept("AS") else None
                if isinstance(expression, str) and name not in (None, expression):  # Oxigraph would lose the new name
                    self.replace(first, self.at - 2, f"COALESCE(?{expression})")
                self.expect(")")
            else:
                expression = self.variable() if self.at_variable() else self.constraint()
            keys.append(
                Bind(expression, name or (expression if isinstance(expression, str) else self.fresh_variable()))
            )
        return tuple(keys)

    def _order(self) -> tuple[Order, ...]:
        self.expect("BY")
        order: list[Order] = []
        while not order or self._at_listed():
            descending = self.token in ("ASC", "DESC") and self.take() == "DESC"
            order.append(Order(self.variable() if self.at_variable() else self.constraint(), descending))
        return tuple(order)

    def _at_listed(self) -> bool:
        if self.accept(","):
            self.replace(self.at - 1, self.at, " ")
            return True
        return self.at_variable() or self.at_constraint() or self.token in ("ASC", "DESC")

    def _check_grouping(self, columns: list[_Column], keys: tuple[Bind, ...] | None, given: set[str], at: int) -> None:
        """Without GROUP BY, columns that the standard would refuse beside an aggregate are what to group by."""
        known = given | {key.variable for key in keys or ()}
        loose = [column for column in columns if _needed(column.expression) - known]
        if not loose or self.edits:  # other edits come first, since this one moves text
            return
        conditions = []
        for column in loose:
            names = sorted(_needed(column.expression) - known)
            aliases = {other.variable for other in columns if other.expression != other.variable}
            if keys is not None or aliases.intersection(names):
                self.fail(f"?{names[0]} is neither in GROUP BY nor inside an aggregate", column.first)
            if aggregates(column.expression) or isinstance(column.expression, str):
                conditions += [f"?{name}" for name in names]
            else:
                conditions.append(self.written(column.first, column.end))
                self.replace(column.first, column.end, f" ?{column.variable} ")
        self.insert(at, f"GROUP BY {' '.join(dict.fromkeys(conditions))}")


def _needed(expression: Expression) -> set[str]:
    """The variables outside aggregates, and outside the functions that expect unbound ones."""
    pending, names = [expression], set()
    while pending:
        if isinstance(part := pending.pop(), Call):
            pending += () if part.name in ("BOUND", "COALESCE") else part.arguments
        else:
            names.update(mentions(part, Aggregate, Exists))
    return names
