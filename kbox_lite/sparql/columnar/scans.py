"""The relations that everything starts from: triple patterns and VALUES."""

from pyoxigraph import NamedNode

from kbox_lite.indexes.triples_values import Kind
from kbox_lite.sparql.columnar.relations import Relation, Repeats, Statement
from kbox_lite.sparql.columnar.terms import UNBOUND, Term, aligned, all_of, details_of, literal
from kbox_lite.sparql.syntax.algebra import Node, Triple, Values

ONLY_NODES = frozenset({Kind.NODE})


def scan(statement: Statement, triple: Triple, repeats: Repeats) -> Relation:
    table, pattern = statement.table, Pattern(statement)
    if isinstance(triple.predicate, NamedNode):
        known = table.predicate(triple.predicate.value)
        pattern.conditions.append(f"predicate = {known.id}")
    else:
        known = table.totals
        pattern.place("predicate", triple.predicate, ONLY_NODES, table.predicate_count)  # type: ignore[arg-type]
    pattern.place("subject", triple.subject, ONLY_NODES, known.subjects)
    pattern.place("object", triple.object, known.kinds, known.objects)
    clauses, rows = f"triples WHERE {all_of(pattern.conditions)}", known.triples * pattern.share
    if statement.survey.has_joins and not isinstance(triple.object, str):  # for a class, the mean says little
        ((rows,),) = table.rows(f"SELECT count(*) FROM {clauses}")
    weight, unique = "1", triple.subject if known.id and known.subjects == known.triples else None
    if repeats is not Repeats.EACH and statement.survey.has_joins and known.id:  # a join is much faster on unique keys
        has_subject, has_object = (not isinstance(end, str) or statement.survey.is_used(end) for end in triple[::2])
        is_only_id = triple.object in pattern.terms.keys() - statement.survey.read
        if not has_object and not unique:
            clauses, weight, unique = clauses.replace("triples", "fanouts", 1), "objects::BIGINT", triple.subject
            rows *= known.subjects / known.triples
        elif not has_subject and is_only_id and known.objects < rows * 0.7:
            clauses, weight, unique, rows = f"{clauses} GROUP BY object", "count(*)", triple.object, known.objects
    columns, terms = statement.named(pattern.terms)
    if weight != "1" and repeats is Repeats.THEIR_NUMBER:
        columns.append(f"{weight} AS {(weight := statement.name())}")
    else:
        weight = "1"
    source, key = f"(SELECT {', '.join(columns) or 1} FROM {clauses})", str(unique) if unique in terms else ""
    return Relation(source, terms, rows, not clauses.endswith("GROUP BY object"), weight, key)


class Pattern:
    """Matches nodes against columns."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.share = statement, 1.0
        self.conditions: list[str] = []
        self.terms: dict[str, Term] = {}

    def place(self, column: str, node: Node, kinds: frozenset[Kind], distinct: float) -> None:
        if isinstance(node, str) and node not in self.terms:
            details = details_of(kinds) if node in self.statement.survey.read else []
            if self.statement.survey.is_used(node):
                self.terms[node] = Term(kinds, {"id": column} | {name: name for name in details}, True, distinct)
            return
        term = self.terms[node] if isinstance(node, str) else self.statement.constant(node)
        self.share /= max(distinct, 1)
        if term.id:
            self.conditions.append(f"{column} = {term.id}")
        elif column == "object":
            self.conditions += (f"{name} = {term.fields[name]}" for name in ("text", "language", "datatype"))
        else:
            self.conditions.append("false")


def values(statement: Statement, block: Values) -> Relation:
    if not block.rows or not block.variables:
        return Relation(f"(SELECT 1 FROM range({len(block.rows)}))", {}, len(block.rows))
    columns, terms = [], {}
    for variable, constants in zip(block.variables, zip(*block.rows, strict=True), strict=True):
        has_ids = all(constant is None or isinstance(constant, NamedNode) for constant in constants)
        each = aligned([_cell(statement, constant, has_ids) for constant in constants])
        names = {name: statement.name() for name in each[0].fields}
        terms[variable] = Term(each[0].kinds, names, None not in constants, len(constants))
        for name, column in names.items():
            cells = ", ".join(term.fields[name] for term in each)
            # One string is parsed far sooner than a long list.
            listed = f"{literal(f'[{cells}]')}::INT[]" if name in ("id", "kind") else f"[{cells}]"
            columns.append(f"unnest({listed}) AS {column}")
    source = f"(SELECT {', '.join(columns) or f'1 FROM range({len(block.rows)})'})"
    return Relation(source, terms, len(block.rows), is_scan=True)


def _cell(statement: Statement, constant: object, has_ids: bool) -> Term:
    if isinstance(constant, NamedNode) and not has_ids:
        return Term(frozenset({Kind.IRI}), {"text": literal(constant.value)}, True)
    return UNBOUND if constant is None else statement.constant(constant)
