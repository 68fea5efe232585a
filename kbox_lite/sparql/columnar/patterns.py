"""Groups and SELECTs, from the algebra to relations."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from kbox_lite.sparql.columnar import aggregates as aggregation
from kbox_lite.sparql.columnar.comparisons import sort_keys
from kbox_lite.sparql.columnar.expressions import condition, value
from kbox_lite.sparql.columnar.joins import LOPSIDED, Condition, Match, joined, joined_rows, narrowed, union
from kbox_lite.sparql.columnar.paths import is_seeded, path
from kbox_lite.sparql.columnar.relations import UNIT_RELATION, Relation, Repeats, Statement
from kbox_lite.sparql.columnar.scans import scan, values
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.terms import UNBOUND, Term, all_of
from kbox_lite.sparql.syntax.algebra import (
    Bind,
    Call,
    Element,
    Exists,
    Expression,
    Foreign,
    Group,
    Minus,
    Optional,
    Path,
    Select,
    Triple,
    Union,
    Unsupported,
    Values,
    aggregates,
    mentions,
    walk,
)


class Ordered(NamedTuple):
    relation: Relation
    order: list[str]  # for an ORDER BY clause over its columns


class Compiler:
    def __init__(self, statement: Statement, repeats: Repeats = Repeats.EACH) -> None:
        self.statement, self.repeats = statement, repeats

    def _for(self, repeats: Repeats) -> "Compiler":
        return Compiler(self.statement, repeats)

    def group(self, group: Group) -> Relation:
        """OPTIONAL, MINUS and BIND keep their places. Between them, joins and filters come as early as they pay."""
        relation, pending, filters = UNIT_RELATION, [], list(group.filters)
        for element in group.elements:
            if not isinstance(element, (Optional, Minus, Bind)):
                pending.append(element)
                continue
            relation, pending = self._joined(relation, pending, filters), []
            if isinstance(element, Bind):
                relation = self._bound(relation, [element])
            elif isinstance(element, Minus):
                relation = Match(self.statement, relation, self._for(Repeats.NOTHING).group(element.group)).minus()
            else:
                right, extra = self._correlated(element.group)
                repeats = self.repeats if relation.rows * LOPSIDED > right.rows else Repeats.EACH
                right = narrowed(self.statement, right, element.group, repeats)
                relation = Match(self.statement, relation, right).optional(extra)
        return self._filtered(self._joined(relation, pending, filters), filters)

    def _joined(self, start: Relation, elements: Sequence[Element], filters: list[Expression]) -> Relation:
        """Greedily, by the size of each result. Takes from `filters` those that it applies."""
        paths = [each for each in elements if isinstance(each, Triple) and isinstance(each.predicate, Path)]
        parts = [start] * (start is not UNIT_RELATION)
        for element in elements:
            if not any(element is each for each in paths):
                parts.append(self._filtered_early(self._element(element), filters))
        for triple in [each for each in paths if not isinstance(each.subject, str) or not isinstance(each.object, str)]:
            paths.remove(triple)
            parts.append(path(self.statement, triple, UNIT_RELATION))
        relation = UNIT_RELATION
        while parts or paths:
            linked = [part for part in parts if part.terms.keys() & relation.terms.keys()]
            seeded = [each for each in paths if is_seeded(each.subject, relation) or is_seeded(each.object, relation)]
            if linked or (parts and not seeded):
                parts.remove(part := min(linked or parts, key=partial(joined_rows, relation)))
            else:
                paths.remove(triple := (seeded or paths)[0])
                relation = self.statement.shared(relation) if seeded else relation
                part = path(self.statement, triple, relation)
            relation = self._filtered_early(joined(self.statement, relation, part), filters)
        return relation

    def _element(self, element: Element) -> Relation:
        match element:
            case Triple():
                return scan(self.statement, element, self.repeats)
            case Group():
                return self.group(element)
            case Union():
                return union(self.statement, [self.group(group) for group in element.groups])
            case Values():
                return values(self.statement, element)
            case Select():
                return self.select(element).relation
        assert isinstance(element, Foreign)
        raise Unsupported(element.name)

    def _scope(self, relation: Relation) -> Scope:
        return Scope(self.statement, relation, self._exists)

    def _bound(self, relation: Relation, binds: Iterable[Bind]) -> Relation:
        for expression, variable in binds:
            if expression != variable:
                if variable in relation.terms:
                    raise Unsupported("a name that is bound twice")
                term = value(scope := self._scope(relation), expression)
                relation = self.statement.extended(scope.relation, {variable: term})
        return relation

    def _filtered_early(self, relation: Relation, filters: list[Expression]) -> Relation:
        ready = [each for each in filters if _is_decided(each, relation)]
        filters[:] = [each for each in filters if not any(each is other for other in ready)]
        return self._filtered(relation, ready)

    def _filtered(self, relation: Relation, filters: Iterable[Expression]) -> Relation:
        for expression in sorted(filters, key=_has_exists):
            match expression:
                case Exists(group) | Call("!", (Exists(group),)):
                    match, extra = self._probed(relation, group)
                    relation = match.existing(isinstance(expression, Exists), extra)
                case _:
                    test = condition(scope := self._scope(relation), expression, is_test=True)
                    relation = scope.relation.where(test)
        return relation

    def _correlated(self, group: Group) -> tuple[Relation, Condition | None]:
        """A group whose filters see the variables outside it too."""
        filters = list(group.filters)
        relation = self._filtered_early(self.group(Group(group.elements)), filters)

        def holds(terms: dict[str, Term]) -> str:
            scope = Scope(self.statement, Relation("", terms, 0))
            return all_of([condition(scope, each, is_test=True) for each in filters])

        return relation, holds if filters else None

    def _probed(self, relation: Relation, group: Group) -> tuple[Match, Condition | None]:
        """Oxigraph runs an EXISTS on the outer row. That is a join as long as only triples use its variables."""
        for part in walk(group.elements, Triple):
            hidden = part.filters if isinstance(part, Group) else part
            if isinstance(part, (Group, Optional, Minus, Bind, Select)) and relation.terms.keys() & mentions(hidden):
                raise Unsupported("an EXISTS that uses outer variables in a nested part")
            if isinstance(part, Minus):
                raise Unsupported("MINUS in EXISTS")
        right, extra = self._for(Repeats.NOTHING)._correlated(group)
        return Match(self.statement, relation, right), extra

    def _exists(self, scope: Scope, group: Group) -> str:
        match, extra = self._probed(scope.relation, group)
        scope.relation, right = match.left, self.statement.shared(match.right)
        return scope.column(f"EXISTS (FROM {right.source} WHERE {match.condition(extra)})")

    def select(self, select: Select) -> Ordered:
        relation = self._grouped(select)
        if select.values:
            relation = joined(self.statement, relation, values(self.statement, select.values))
        scope = self._scope(self._bound(relation, select.binds))
        keys: list[tuple[str, str]] = []
        for expression, is_descending in select.order:
            own = sort_keys(scope, scope.keep(value(scope, expression)), [key for key, _ in keys])
            keys += ((key, "DESC NULLS LAST" if is_descending else "ASC NULLS FIRST") for key in own)
        terms = {name: scope.relation.terms[name] for name in select.variables if name in scope.relation.terms}
        is_cut = select.limit is not None or select.offset > 0
        is_stable = scope.relation.is_scan and not keys and not select.distinct
        identities = [scope.identity(term) for term in terms.values() if term.kinds and (is_cut or select.distinct)]
        source, rows, clauses = scope.relation.source, scope.relation.rows, ""
        if select.distinct:
            if (keys and not set(mentions(select.order)) <= terms.keys()) or aggregates(select.order):
                rank, order = self.statement.name(), ", ".join(map(" ".join, keys))
                source = f"(SELECT *, rank() OVER (ORDER BY {order or 1}) AS {rank} FROM {source})"
                keys = [(f"min({rank})", "ASC")]
            else:
                keys = [(key if key in identities else f"first({key})", direction) for key, direction in keys]
            terms = {name: term.mapped(partial(aggregation.in_group, identities)) for name, term in terms.items()}
            clauses = f"GROUP BY {', '.join(identities) or '()'} HAVING count(*) > 0"
        if is_cut and not is_stable:  # so that pages neither overlap nor skip
            keys += ((identity, "ASC") for identity in identities)
        columns, terms = self.statement.named(terms)
        names = [self.statement.name() for _ in keys]
        columns += (f"{key} AS {name}" for name, (key, _) in zip(names, keys, strict=True))
        order = [f"{name} {direction}" for name, (_, direction) in zip(names, keys, strict=True)]
        if is_cut:
            clauses += f" ORDER BY {', '.join(order)}" * bool(order)
            clauses += f" LIMIT {min(select.limit, 1 << 60)}" if select.limit is not None else ""
            clauses += f" OFFSET {min(select.offset, 1 << 60)}"
            rows = min(rows, rows if select.limit is None else select.limit)
        source = f"(SELECT {', '.join(columns) or 1} FROM {source} {clauses})"
        return Ordered(Relation(source, terms, rows), order if select.order else [])

    def _grouped(self, select: Select) -> Relation:
        if select.keys is None:
            where = self._for(Repeats.NOTHING if select.distinct else Repeats.EACH).group(select.where)
            return self._filtered(where, select.having)
        wanted = list({repr(each): each for each in aggregates((select.binds, select.having, select.order))}.values())
        relation = None if select.keys else aggregation.counted(self.statement, select.where, wanted)
        if relation is None:
            scope = self._scope(self._bound(self._for(aggregation.repeats(wanted)).group(select.where), select.keys))
            relation = aggregation.grouped(scope, [key.variable for key in select.keys], wanted)
        return self._filtered(relation, select.having)


def _has_exists(expression: Expression) -> bool:
    return any(isinstance(part, Exists) for part in walk(expression))


def _is_decided(expression: Expression, relation: Relation) -> bool:
    """Whether nothing that is joined later can change its value."""
    return not _has_exists(expression) and all(
        relation.terms.get(name, UNBOUND).certain for name in mentions(expression)
    )
