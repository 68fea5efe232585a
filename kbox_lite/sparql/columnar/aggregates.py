"""GROUP BY. In Oxigraph, one error makes an aggregate unbound, except for SAMPLE and the COUNT of a variable."""

from functools import partial

from pyoxigraph import NamedNode

from kbox_lite.indexes.triples_values import UNIT, Kind
from kbox_lite.sparql.columnar.comparisons import sort_key, sort_keys
from kbox_lite.sparql.columnar.expressions import value
from kbox_lite.sparql.columnar.numbers import promoted
from kbox_lite.sparql.columnar.relations import ONE_ROW, Relation, Repeats, Statement
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.terms import (
    NO_LANGUAGE,
    NUMBERS,
    UNBOUND,
    Term,
    all_of,
    computed,
    first_of,
    language,
    literal,
    text_term,
    when,
)
from kbox_lite.sparql.syntax.algebra import Aggregate, Call, Group, Triple, Unsupported


def grouped(scope: Scope, keys: list[str], aggregates: list[Aggregate]) -> Relation:
    """An aggregate's variable is its `repr`."""
    terms = {key: scope.relation.terms.get(key, UNBOUND) for key in keys}
    identities = {key: scope.identity(term) for key, term in terms.items() if term.kinds}
    rows = 1.0
    for key, identity in identities.items():
        rows *= terms[key].distinct
        terms[key] = terms[key].mapped(partial(in_group, [identity]))
    for aggregate in aggregates:
        terms[repr(aggregate)] = _aggregated(scope, aggregate, identities)
    clause = f"GROUP BY {', '.join(identities.values())}" if identities else "GROUP BY ()"
    clause += " HAVING count(*) > 0" * bool(keys and not identities)
    terms[""] = computed({Kind.INTEGER: "count(*)"}) if not identities else UNBOUND  # keeps it an aggregation
    relation = scope.statement.select(terms, f"{scope.relation.source} {clause}", min(rows, scope.relation.rows))
    del relation.terms[""]
    return relation


def repeats(aggregates: list[Aggregate]) -> Repeats:
    minding = [each for each in aggregates if not each.distinct and each.name not in ("MIN", "MAX", "SAMPLE")]
    if any(each.name != "COUNT" for each in minding):
        return Repeats.EACH
    return Repeats.THEIR_NUMBER if minding else Repeats.NOTHING


def in_group(identities: list[str], field: str) -> str:
    """A field of a term that is grouped by."""
    return field if field in identities or field == NO_LANGUAGE else f"first({field})"


def counted(statement: Statement, where: Group, aggregates: list[Aggregate]) -> Relation | None:
    """The counts of a whole predicate, or of the whole graph, are among the table's statistics."""
    match where:
        case Group((Triple(str(subject), str() | NamedNode() as predicate, str(object)),), ()):
            table = statement.table
            known = table.totals if isinstance(predicate, str) else table.predicate(predicate.value)
            sizes = {subject: known.subjects, predicate: table.predicate_count, object: known.objects}
            if len(sizes) == 3 and all(
                each.name == "COUNT" and isinstance(each.argument, str | None) and each.argument in (None, *sizes)
                for each in aggregates
            ):
                counts = {
                    repr(each): sizes.get(each.argument, known.triples) if each.distinct else known.triples  # type: ignore[arg-type]
                    for each in aggregates
                }
                return statement.select({name: _count(f"{n}::BIGINT") for name, n in counts.items()}, ONE_ROW, 1)
    return None


def _solutions(scope: Scope, condition: str) -> str:
    weight = scope.relation.weight
    if weight == "1":
        return "count(*)" if condition == "true" else f"count({when(condition, '1')})"
    return f"coalesce(sum({when(condition, weight)}), 0)::BIGINT"


def _count(sql: str) -> Term:
    return computed({Kind.INTEGER: sql}, certain=True)


def _aggregated(scope: Scope, aggregate: Aggregate, keys: dict[str, str]) -> Term:
    name, argument, is_distinct, separator = aggregate
    if argument is None:
        if not is_distinct:
            return _count(_solutions(scope, "true"))
        identities = [scope.identity(term) for term in list(scope.relation.terms.values()) if term.kinds]
        return _count(f"count(DISTINCT row({', '.join(identities) or 1}))")
    if name == "COUNT" and isinstance(argument, str):
        term = scope.relation.terms.get(argument, UNBOUND)
    else:
        term = scope.keep(value(scope, argument))
    if name == "COUNT":
        count = f"count(DISTINCT {scope.identity(term)})" if is_distinct else _solutions(scope, term.bound)
        if isinstance(argument, Call) and not term.certain:
            if argument.name in ("IF", "IN", "COALESCE"):  # Oxigraph skips their errors, or not, by what is in them
                raise Unsupported(f"counting an {argument.name} that may fail")
            return computed({Kind.INTEGER: when(_always(term.bound), count)})
        return _count(count)
    if name == "SAMPLE":
        return term._replace(certain=False).mapped(lambda sql: f"first({sql}) FILTER ({term.bound})")
    if name in ("MIN", "MAX"):
        return _extreme(name.lower(), term, sort_keys(scope, term, list(keys.values())))
    is_taken = _is_first_occurrence(scope, term, keys) if is_distinct else "true"
    if name == "GROUP_CONCAT":
        return _concatenation(term, is_taken, separator.value)
    return _total(name, term, is_taken)


def _is_first_occurrence(scope: Scope, term: Term, keys: dict[str, str]) -> str:
    partition = ", ".join([*keys.values(), scope.identity(term)])
    return scope.column(f"row_number() OVER (PARTITION BY {partition}) = 1")


def _always(condition: str) -> str:
    return "true" if condition == "true" else f"count(*) = count({when(condition, '1')})"


def _extreme(function: str, term: Term, keys: list[str]) -> Term:
    key = sort_key(keys)

    def extreme(sql: str) -> str:
        return when(_always(term.bound), f"{function}({sql})" if sql == key else f"arg_{function}_null({sql}, {key})")

    return term._replace(certain=False).mapped(extreme) if keys else UNBOUND


def _concatenation(term: Term, is_taken: str, separator: str) -> Term:
    text, tag = term.part(Kind.TEXT), language(term)
    joined = f"coalesce(string_agg({when(is_taken, text)}::VARCHAR, {literal(separator)}), '')"
    shared = tag if tag == NO_LANGUAGE else f"if(min({tag}) = max({tag}), min({tag}), '')"
    is_text = _always(term.is_of([Kind.TEXT]))
    return text_term(when(is_text, joined), shared, certain=is_text == "true")


def _total(name: str, term: Term, is_taken: str) -> Term:
    """Of the widest type among the numbers. The sum of none is the integer 0, and so is their mean."""
    kinds = [kind for kind in NUMBERS if kind in term.kinds]
    count = f"count({when(is_taken, '1')})"
    widest = f"max({first_of(when(term.is_of([kind]), str(kind)) for kind in kinds)})"
    parts = {Kind.INTEGER: when("count(*) = 0", "0::BIGINT")}
    for kind in kinds:
        total = f"sum({when(is_taken, promoted(term, kind))})"
        result = Kind.DECIMAL if name == "AVG" and kind == Kind.INTEGER else kind
        if kind == Kind.INTEGER:
            total = f"try_cast({total} AS BIGINT)"
        if name == "AVG":
            scaled = f"({total}::HUGEINT * {UNIT})" if kind == Kind.INTEGER else total
            total = f"({total} / {count})" if kind >= Kind.FLOAT else f"({scaled} // {count})"
        if kind >= Kind.FLOAT:
            total = f"{total}::FLOAT" if kind == Kind.FLOAT else total
        is_widest = f"{widest} = {kind}" if len(kinds) > 1 else "true"
        found = when(all_of([_always(term.is_of(kinds)), is_widest]), total)
        parts[result] = first_of([parts.get(result, "NULL"), found])
    return computed(parts)
