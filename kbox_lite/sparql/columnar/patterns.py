"""Groups and SELECTs, from the algebra to relations."""

from collections.abc import Iterable, Sequence
from functools import partial

from kbox_lite.sparql.columnar import aggregates as aggregation
from kbox_lite.sparql.columnar.expressions import condition, value
from kbox_lite.sparql.columnar.joins import LOPSIDED, Condition, Match, joined, joined_rows, narrowed, union
from kbox_lite.sparql.columnar.modifiers import Ordered, modified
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
                inner = self.select(element)
                return inner.with_rank(self.statement) if element is self.statement.survey.ranked else inner.relation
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
        return modified(self._scope(self._bound(relation, select.binds)), select)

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
    terms = (relation.terms.get(name, UNBOUND) for name in mentions(expression))
    return not _has_exists(expression) and all(term.certain for term in terms)
