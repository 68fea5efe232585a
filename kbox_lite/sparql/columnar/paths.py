"""Property paths, as sets of pairs `(head, tail)`. In Oxigraph even an alternative gives each pair once."""

from pyoxigraph import Literal, NamedNode

from kbox_lite.sparql.columnar.relations import Relation, Statement
from kbox_lite.sparql.columnar.scans import ONLY_NODES, Pattern
from kbox_lite.sparql.columnar.terms import Term, all_of, details_of
from kbox_lite.sparql.syntax.algebra import Node, Path, Triple, Unsupported, walk

_GRAPH_NODES = "SELECT subject AS node FROM triples UNION ALL SELECT object FROM triples"
_REACH = 5  # a guess at the pairs for each start


def path(statement: Statement, triple: Triple, seeds: Relation) -> Relation:
    """`seeds` is what the path will be joined with: a path that starts from its values need not start everywhere."""
    start, steps, end = triple
    parts = list(walk(steps))
    operators = {part.operator for part in parts if isinstance(part, Path)}
    if "!" in operators:
        raise Unsupported("a negated property set")  # how often Oxigraph repeats a match depends on its plan
    if isinstance(start, Literal) or (isinstance(end, Literal) and operators & {"*", "?"}):
        raise Unsupported("a path that starts from a literal, or may stay on one")
    is_backward = not isinstance(start, NamedNode) and (
        isinstance(end, NamedNode) or (is_seeded(end, seeds) and not is_seeded(start, seeds))
    )
    head, tail = (end, start) if is_backward else (start, end)
    known = [statement.table.predicate(part.value) for part in parts if isinstance(part, NamedNode)]
    rows, origins, stays = float(sum(each.triples for each in known)), None, statement.table.totals.kinds
    if isinstance(head, NamedNode):
        rows, origins, stays = rows**0.5, f"SELECT {statement.ids[head.value]} AS node", ONLY_NODES
    elif isinstance(head, str) and is_seeded(head, seeds):
        seed = seeds.terms[head]
        rows, origins, stays = seeds.rows, f"SELECT {seed.id} AS node FROM {seeds.source}", seed.kinds & stays
    clauses = f"({_pairs(statement, steps, is_backward, origins)})"  # type: ignore[arg-type]

    kinds, holders = ONLY_NODES.union(*(each.kinds for each in known)), [each.id for each in known]
    if operators & {"*", "?"} and stays - ONLY_NODES:  # a path of no steps may stay on any literal
        kinds, holders = kinds | stays, []
    pattern, terms = Pattern(statement), {}
    pattern.place("head", head, kinds, rows)
    if isinstance(tail, Literal):
        (holding := Pattern(statement)).place("object", tail, kinds, rows)
        pattern.conditions.append(f"tail IN (SELECT object FROM triples WHERE {all_of(holding.conditions)})")
    else:
        pattern.place("tail", tail, kinds, rows)
    for variable, term in pattern.terms.items():
        own = ONLY_NODES if variable == start and not operators & {"*", "?", "^"} else kinds
        names = {name: statement.name() for name in details_of(own) if variable in statement.survey.read}
        if names:
            key, details = statement.name(), ", ".join(f"{name} AS {column}" for name, column in names.items())
            among = f"AND predicate IN ({', '.join(map(str, holders))})" if holders else ""
            literals = f"SELECT DISTINCT object AS {key}, {details} FROM triples WHERE kind > 0 {among}"
            clauses += f" LEFT JOIN ({literals}) ON {key} = {term.id}"
            names["kind"] = f"coalesce({names['kind']}, 0)"
        terms[variable] = Term(own, {"id": term.fields["id"]} | names, True, rows)
    return statement.select(terms, f"{clauses} WHERE {all_of(pattern.conditions)}", rows * _REACH)


def is_seeded(node: Node, seeds: Relation) -> bool:
    return isinstance(node, str) and node in seeds.terms and seeds.terms[node].certain and bool(seeds.terms[node].id)


def _pairs(statement: Statement, steps: Path | NamedNode, is_backward: bool, origins: str | None) -> str:
    """Those whose head is among the origins, if there are any."""
    if isinstance(steps, NamedNode):
        head, tail = ("object", "subject") if is_backward else ("subject", "object")
        id = statement.table.predicate(steps.value).id
        edges = f"SELECT {head} AS head, {tail} AS tail FROM triples WHERE predicate = {id}"
        return f"FROM ({edges}) SEMI JOIN ({origins}) ON head = node" if origins else edges
    first, *others = steps.steps[::-1] if is_backward else steps.steps
    if steps.operator == "^":
        return _pairs(statement, first, not is_backward, origins)
    pairs = _pairs(statement, first, is_backward, origins)
    if steps.operator == "|":
        return " UNION ".join(
            [f"({pairs})", *(f"({_pairs(statement, step, is_backward, origins)})" for step in others)]
        )
    if steps.operator == "/":
        for step in others:
            pairs = _continued(f"({pairs})", _pairs(statement, step, is_backward, None))
        return f"SELECT DISTINCT head, tail FROM ({pairs})"
    if steps.operator in "+*":
        edges, closure = statement.name(), statement.name()
        every, start = (_pairs(statement, first, is_backward, None), pairs) if origins else (pairs, f"FROM {edges}")
        statement.common_tables += [
            f"{edges} AS MATERIALIZED ({every})",
            f"{closure} AS (({start}) UNION {_continued(closure, f'FROM {edges}', from_few=bool(origins))})",
        ]
        pairs = f"FROM {closure}"
    if steps.operator == "+":
        return pairs
    # Only what is a subject or an object somewhere has a path of no steps.
    nodes = f"({_GRAPH_NODES})" + (
        f" SEMI JOIN (SELECT node AS origin FROM ({origins})) ON node = origin" * bool(origins)
    )
    return f"SELECT DISTINCT node AS head, node AS tail FROM {nodes} UNION ALL FROM ({pairs}) WHERE head != tail"


def _continued(walked: str, edges: str, *, from_few: bool = False) -> str:
    joined = f"({edges}) AS next JOIN {walked} AS walked" if from_few else f"{walked} AS walked JOIN ({edges}) AS next"
    return f"SELECT walked.head, next.tail FROM {joined} ON walked.tail = next.head"
