"""Joins, in which an unbound variable is compatible with anything. The smaller side goes right, to be hashed."""

from collections import Counter
from collections.abc import Callable, Sequence

from kbox_lite.sparql.columnar.relations import UNIT_RELATION, Relation, Repeats, Statement
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.terms import UNBOUND, Term, aligned, all_of, any_of, chosen
from kbox_lite.sparql.syntax.algebra import Group, Unsupported, mentions

Condition = Callable[[dict[str, Term]], str]

_MOST_PAIRS = 1e7  # to compare one by one
LOPSIDED = 8
_FEW_ROWS, _CACHED_ROWS = 10_000, 500_000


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
        left, right = self.left, self.right
        large, small = sorted((left, right), key=lambda relation: -relation.rows)
        for kept, other in ((large, small), (small, large)):
            if self._is_set(other) and other.weight == "1" and small.rows > _CACHED_ROWS:
                return self._by_bits(kept, other, True)
        source = f"({large.source} JOIN {small.source} ON {self.condition()})"
        return self._relation(source, self.terms(), self.rows, right.weight)

    def optional(self, extra: Condition | None) -> Relation:
        left, right = self.left, self.right
        if self._is_set(right) and not extra:  # it only repeats rows, and one match is as good as none
            if right.weight == "1":
                return left
            right = right.where(f"{right.weight} > 1", 0.4)
        is_flipped = left.rows < right.rows and self.keys
        sides = f"{right.source} RIGHT JOIN {left.source}" if is_flipped else f"{left.source} LEFT JOIN {right.source}"
        weight = right.weight if right.weight == "1" else f"coalesce({right.weight}, 1)"
        source = f"({sides} ON {self.condition(extra)})"
        return self._relation(source, self.terms(is_optional=True), max(left.rows, self.rows), weight)

    def existing(self, is_wanted: bool, extra: Condition | None) -> Relation:
        """The left rows that have a partner, or that have none. A large right side is first cut down to partners."""
        left, right = self.left, self.right.source
        if self.keys and left.rows * LOPSIDED < self.right.rows:
            left = self.statement.shared(left)
            right = f"(FROM {right} SEMI JOIN {left.source} ON {all_of(self.keys)})"
        elif self._key and not extra and self.right.rows > _FEW_ROWS:
            return self._by_bits(left, self.right, is_wanted)
        source = f"(FROM {left.source} {'SEMI' if is_wanted else 'ANTI'} JOIN {right} ON {self.condition(extra)})"
        return left._replace(source=source, rows=min(left.rows, self.rows) if is_wanted else left.rows, is_scan=False)

    def _by_bits(self, kept: Relation, other: Relation, is_wanted: bool) -> Relation:
        """The other side's ids as words of 32 bits, which are few enough for the processor's cache."""
        ours, theirs = kept.terms[self._key].id, other.terms[self._key].id
        place, bits = self.statement.name(), self.statement.name()
        words = f"SELECT {theirs} >> 5 AS {place}, bit_or(1::BIGINT << ({theirs} & 31)) AS {bits} FROM {other.source}"
        join = f"{'' if is_wanted else 'LEFT '}JOIN ({words} GROUP BY 1) ON {ours} >> 5 = {place}"
        source = f"(FROM {kept.source} {join} WHERE (coalesce({bits}, 0) >> ({ours} & 31)) & 1 = {int(is_wanted)})"
        return kept._replace(source=source, rows=min(kept.rows, self.rows) if is_wanted else kept.rows, is_scan=False)

    @property
    def _key(self) -> str:
        """The one variable that they share, if it has an id in every row."""
        terms = [side.terms[name] for name in self.shared for side in (self.left, self.right)]
        return self.shared[0] if len(terms) == 2 and all(term.certain and term.id for term in terms) else ""

    def _is_set(self, side: Relation) -> bool:
        """Whether it has nothing but distinct values of the key."""
        return side.terms.keys() == {self._key} == {side.unique}

    def minus(self) -> Relation:
        overlap = any_of(all_of([self.left.terms[name].bound, self.right.terms[name].bound]) for name in self.shared)
        return (
            self.left if overlap == "false" else self.existing(False, None if overlap == "true" else lambda _: overlap)
        )

    def _relation(self, source: str, terms: dict[str, Term], rows: float, right_weight: str) -> Relation:
        weight = " * ".join(each for each in (self.left.weight, right_weight) if each != "1") or "1"
        unique = self.left.unique if self._key and self.right.unique == self._key else ""
        return self.statement.extended(Relation(source, {}, rows, False, weight, unique), terms)


def joined(statement: Statement, left: Relation, right: Relation) -> Relation:
    return right if left is UNIT_RELATION else Match(statement, left, right).inner()


def narrowed(statement: Statement, relation: Relation, group: Group, repeats: Repeats) -> Relation:
    """Without the variables that occur only in the group. Rows that then agree become one, if that is allowed."""
    inside = Counter(mentions(group.elements))
    terms = {name: term for name, term in relation.terms.items() if statement.survey.mentions[name] > inside[name]}
    relation = relation._replace(terms=terms)
    if repeats is Repeats.EACH or len(terms) != 1 or relation.unique in terms or relation.rows < _FEW_ROWS:
        return relation
    ((name, term),) = terms.items()
    if term.fields.keys() != {"id"}:
        return relation
    weight = statement.name()
    source = f"(SELECT {term.id}, sum({relation.weight})::BIGINT AS {weight} FROM {relation.source} GROUP BY 1)"
    rows = min(relation.rows, term.distinct)
    return Relation(source, terms, rows, False, weight if repeats is Repeats.THEIR_NUMBER else "1", name)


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
