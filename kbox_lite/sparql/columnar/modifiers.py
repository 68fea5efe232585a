"""The last steps of a SELECT: projection, DISTINCT, ORDER BY, LIMIT and OFFSET."""

from functools import partial
from typing import NamedTuple

from kbox_lite.indexes.triples_values import Kind
from kbox_lite.sparql.columnar.aggregates import in_group
from kbox_lite.sparql.columnar.comparisons import sort_keys
from kbox_lite.sparql.columnar.expressions import value
from kbox_lite.sparql.columnar.relations import Relation, Statement
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.terms import computed
from kbox_lite.sparql.syntax.algebra import Order, Select, aggregates, mentions

_RANK = "_:rank of a subquery"
_LARGEST_CUT = 1 << 60


class Ordered(NamedTuple):
    relation: Relation
    order: list[str]  # for an ORDER BY clause over its columns

    def with_rank(self, statement: Statement) -> Relation:
        """Its order as a variable, which outlasts joins."""
        rank = computed({Kind.INTEGER: f"rank() OVER (ORDER BY {', '.join(self.order) or 1})"}, certain=True)
        return statement.extended(self.relation, {_RANK: rank})


def modified(scope: Scope, select: Select) -> Ordered:
    statement = scope.statement
    order = (Order(_RANK, False),) if _RANK in scope.relation.terms else select.order
    keys: list[tuple[str, str]] = []
    for expression, is_descending in order:
        own = sort_keys(scope, scope.keep(value(scope, expression)), [key for key, _ in keys])
        keys += ((key, "DESC NULLS LAST" if is_descending else "ASC NULLS FIRST") for key in own)
    terms = {name: scope.relation.terms[name] for name in select.variables if name in scope.relation.terms}
    is_cut = select.limit is not None or select.offset > 0
    is_stable = scope.relation.is_scan and not keys and not select.distinct
    identities = [scope.identity(term) for term in terms.values() if term.kinds and (is_cut or select.distinct)]

    clauses = ""
    if select.distinct:
        if keys and (aggregates(order) or not set(mentions(order)) <= terms.keys()):  # a row's first place counts
            rank = scope.column(f"rank() OVER (ORDER BY {', '.join(map(' '.join, keys))})")
            keys = [(f"min({rank})", "ASC")]
        else:
            keys = [(in_group(identities, key), direction) for key, direction in keys]
        terms = {name: term.mapped(partial(in_group, identities)) for name, term in terms.items()}
        clauses = f"GROUP BY {', '.join(identities) or '()'} HAVING count(*) > 0"
    if is_cut and not is_stable:  # so that pages neither overlap nor skip
        keys += ((identity, "ASC") for identity in identities)

    columns, terms = statement.named(terms)
    sorting, rows = [], scope.relation.rows
    for key, direction in keys:
        columns.append(f"{key} AS {(name := statement.name())}")
        sorting.append(f"{name} {direction}")
    if is_cut:
        clauses += f" ORDER BY {', '.join(sorting)}" * bool(sorting)
        if select.limit is not None:
            clauses, rows = f"{clauses} LIMIT {min(select.limit, _LARGEST_CUT)}", min(rows, select.limit)
        clauses += f" OFFSET {min(select.offset, _LARGEST_CUT)}"
    source = f"(SELECT {', '.join(columns) or 1} FROM {scope.relation.source} {clauses})"
    return Ordered(Relation(source, terms, rows), sorting if order else [])
