"""Joins, in which an unbound variable is compatible with anything. The smaller side goes right, to be hashed."""

from collections.abc import Callable, Sequence

from kbox_lite.sparql.columnar.relations import UNIT_RELATION, Relation, Statement
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.terms import UNBOUND, Term, Unsupported, aligned, all_of, any_of, chosen

Condition = Callable[[dict[str, Term]], str]

_MOST_PAIRS = 1e7  # to compare one by one
_LOPSIDED = 4


class Match:
    """Two relations, and what makes two of their rows compatible."""

    def __init__(self, statement: Statement, left: Relation, right: Relation) -> None:
        self.statement = statement
        self.keys: list[str] = []
        self.loose: list[str] = []
        self.shared = [variable for variable in left.terms if variable in right.terms]
        ours, theirs = Scope(statement, left), Scope(statement, right)
        for variable in self.shared:
            one, other = left.terms[variable], right.terms[variable]
            if one.kinds and other.kinds:
                equality = " = ".join(ours.identities(one, other, theirs))
                if one.certain and other.certain:
                    self.keys.append(equality)
                else:
                    self.loose.append(f"coalesce({equality}, true)")
        self.left, self.right = ours.relation, theirs.relation
        self.rows = joined_rows(left, right)

    def condition(self, extra: Condition | None = None) -> str:
        if self.loose and not self.keys and self.left.rows * self.right.rows > _MOST_PAIRS:
            raise Unsupported("a large join on variables that may be unbound")
        return all_of([*self.keys, *self.loose, extra(self.terms()) if extra else "true"])

    def terms(self, *, is_optional: bool = False) -> dict[str, Term]:
        right = self.right.terms
        if is_optional:
            right = {variable: term._replace(certain=False) for variable, term in right.items()}
        return self.left.terms | right | {name: _merged(self.left.terms[name], right[name]) for name in self.shared}

    def inner(self) -> Relation:
        large, small = sorted((self.left, self.right), key=lambda relation: -relation.rows)
        source = f"({large.source} JOIN {small.source} ON {self.condition()})"
        return self._relation(source, self.terms(), self.rows, self.right.weight)

    def optional(self, extra: Condition | None) -> Relation:
        left, right = self.left, self.right
        is_flipped = left.rows < right.rows and self.keys
        sides = f"{right.source} RIGHT JOIN {left.source}" if is_flipped else f"{left.source} LEFT JOIN {right.source}"
        terms, weight = (
            self.terms(is_optional=True),
            right.weight if right.weight == "1" else f"coalesce({right.weight}, 1)",
        )
        return self._relation(f"({sides} ON {self.condition(extra)})", terms, max(left.rows, self.rows), weight)

    def existing(self, is_wanted: bool, extra: Condition | None) -> Relation:
        """The left rows that have a partner, or that have none. A large right side is first cut down to partners."""
        left, right = self.left, self.right.source
        if self.keys and left.rows * _LOPSIDED < self.right.rows:
            left = self.statement.shared(left)
            right = f"(FROM {right} SEMI JOIN {left.source} ON {all_of(self.keys)})"
        source = f"(FROM {left.source} {'SEMI' if is_wanted else 'ANTI'} JOIN {right} ON {self.condition(extra)})"
        return Relation(source, left.terms, min(left.rows, self.rows) if is_wanted else left.rows, weight=left.weight)

    def minus(self) -> Relation:
        overlap = any_of(all_of([self.left.terms[name].bound, self.right.terms[name].bound]) for name in self.shared)
        return self.left if overlap == "false" else self.existing(False, lambda _: overlap)

    def _relation(self, source: str, terms: dict[str, Term], rows: float, right_weight: str) -> Relation:
        weight = " * ".join(each for each in (self.left.weight, right_weight) if each != "1") or "1"
        return self.statement.extended(Relation(source, {}, rows, weight=weight), terms)


def joined(statement: Statement, left: Relation, right: Relation) -> Relation:
    return right if left is UNIT_RELATION else Match(statement, left, right).inner()


def joined_rows(left: Relation, right: Relation) -> float:
    spreads = [
        max(min(one.distinct, left.rows), min(other.distinct, right.rows), 1)
        for variable, one in left.terms.items()
        if (other := right.terms.get(variable)) and one.certain and other.certain
    ]
    return left.rows * right.rows / max(spreads, default=1)


def union(statement: Statement, relations: Sequence[Relation]) -> Relation:
    merged, weight = {}, statement.name()
    lists = [[f"{relation.weight} AS {weight}"] for relation in relations]
    for variable in dict.fromkeys(variable for relation in relations for variable in relation.terms):
        own = [relation.terms.get(variable, UNBOUND) for relation in relations]
        terms = aligned(own)
        names = {name: statement.name() for name in terms[0].fields}
        certain, distinct = all(term.certain for term in own), sum(term.distinct for term in own)
        merged[variable] = Term(terms[0].kinds, names, certain, distinct)
        for term, columns in zip(terms, lists, strict=True):
            columns += (f"{term.fields[name]} AS {column}" for name, column in names.items())
    selects = (
        f"SELECT {', '.join(columns)} FROM {each.source}" for each, columns in zip(relations, lists, strict=True)
    )
    whole = Relation(f"({' UNION ALL '.join(selects)})", merged, sum(relation.rows for relation in relations))
    return whole if all(relation.weight == "1" for relation in relations) else whole._replace(weight=weight)


def _merged(one: Term, other: Term) -> Term:
    if one.certain and other.certain:
        best = min(one, other, key=lambda term: (not term.id, len(term.fields)))
        return best._replace(distinct=min(one.distinct, other.distinct))
    if one.certain or other.certain:
        return one if one.certain else other
    return chosen([one.bound, "true"], [one, other])
