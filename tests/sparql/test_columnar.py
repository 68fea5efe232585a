"""Both engines give the same answers. `KBOX_CAMPAIGN=0-2000 pytest -n0 tests/sparql/test_columnar.py` tries more."""

import os
import re
import sys
from collections import Counter
from functools import cache
from itertools import combinations, permutations
from random import Random

import duckdb
import pytest
import random_queries
from pyoxigraph import Literal, QueryResultsFormat, parse_query_results
from random_queries import PROLOGUE, Generator

from kbox_lite.sparql import engine
from kbox_lite.sparql.columnar import Compiled, Unsupported, joins
from kbox_lite.sparql.columnar.strings import SIMPLE_CASE
from kbox_lite.sparql.columnar.table import evaluated
from kbox_lite.sparql.planner import Planner
from kbox_lite.sparql.syntax import parse

SEEDS = range(*map(int, os.environ.get("KBOX_CAMPAIGN", "0-4").split("-")))
QUERIES = 200 if "KBOX_CAMPAIGN" in os.environ else 100
JSON = QueryResultsFormat.JSON


@cache
def spelled(term):
    """Of two spellings of a float that are equally short and equally near, the engines may choose differently."""
    if isinstance(term, Literal) and term.datatype.value.endswith(("#double", "#float")) and len(term.value) > 8:
        return f"{len(term.value)} {evaluated(str(term))}"
    return str(term)


def listed(results, is_ordered):
    if not hasattr(results, "variables"):
        return bool(results)
    rows = [tuple(map(spelled, row)) for row in results]
    return rows if is_ordered else Counter(rows)


def compiled(dataset, text):
    return Compiled(Planner.of(dataset).table(dataset), parse(text))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_queries_on_a_random_graph(seed, box, write, monkeypatch):
    if seed % 4 > 1:  # the joins that large graphs get
        monkeypatch.setattr(joins, "_FEW_ROWS", 0)
        monkeypatch.setattr(joins, "_CACHED_ROWS", 0)
    generator, compared = Generator(seed), 0
    dataset = box.install("random", write("random.nt", generator.graph()))
    for number in range(QUERIES):
        text = generator.query()
        try:
            ours = compiled(dataset, text)
        except Unsupported:
            continue
        select = parse(text).select
        if "UNBOUNDED PRECEDING" in ours.sql():  # Oxigraph's order may go in circles, and it then aborts
            ours.evaluation()
            continue
        if number % 4 == 0:  # so that its plan is run a second time
            listed(ours.evaluation(), False)
        as_json = number % 2 and ours.can_write(JSON)
        found = parse_query_results(b"".join(ours.chunks(JSON)), JSON) if as_json else ours.evaluation()
        assert listed(found, select.order) == listed(engine.evaluate(dataset.store, text), select.order), text
        compared += 1
    assert compared > QUERIES / 5


def test_every_operator_on_every_pair_of_values(box, write):
    values = random_queries.EVERY_VALUE
    dataset = box.install("all", write("all.nt", "".join(f"<urn:x:s> <urn:x:p> {term} .\n" for term in values)))
    operators = [f"?a {operator} ?b" for operator in ("=", "<", ">=", "*", "/", "&&")]
    operators += [f"{name}(?a, ?b)" for name in ("STRBEFORE", "STRAFTER", "STRENDS", "CONCAT", "SUBSTR", "sameTerm")]
    operators += ["ABS(?a) + ?b", "-ABS(?a) - ?b"]  # only Oxigraph does that with dates
    for expression in (*operators, *(f"{name}(?a)" for name in random_queries.UNARY.split())):
        text = f"SELECT ?a ?b ({expression} AS ?value) {{ ?s ?p ?a {', ?b' * (expression in operators)} }}"
        ours, theirs = (
            listed(compiled(dataset, text).evaluation(), False),
            listed(engine.evaluate(dataset.store, text), False),
        )
        assert list(ours - theirs)[:3] == list(theirs - ours)[:3] == [], expression


def test_mixed_literals_come_in_oxigraphs_order_wherever_it_has_one(box, write):
    pool = [*random_queries.PLAIN, *random_queries.TAGGED, *random_queries.DATES, *random_queries.ODD, "<urn:x:a>"]
    pool += random_queries.typed("integer", "9 10 -3 2020") * 3 + random_queries.typed("gYear", "1999 2020 -0500")
    chance = Random(0)
    samples = [set(chance.sample(pool, 5)) for _ in range(30)]
    lines = (f"<urn:x:s> <urn:x:p{number}> {term} .\n" for number, terms in enumerate(samples) for term in terms)
    dataset, ordered = box.install("mixed", write("mixed.nt", "".join(lines))), 0

    def is_before(one, other):
        first = next(dataset.store.query(f"SELECT ?o {{ VALUES ?o {{ {other} {one} }} }} ORDER BY ?o"))[0]
        return str(first) == one

    for number in range(len(samples)):
        found = [
            str(row[0])
            for row in compiled(dataset, f"{PROLOGUE}SELECT ?o {{ ?s :p{number} ?o }} ORDER BY ?o").evaluation()
        ]
        before = {pair for pair in permutations(found, 2) if is_before(*pair)}
        if not any({(a, b), (b, c), (c, a)} <= before for a, b, c in permutations(found, 3)):
            assert set(combinations(found, 2)) == before
            least = compiled(dataset, f"{PROLOGUE}SELECT (MIN(?o) AS ?least) {{ ?s :p{number} ?o }}").evaluation()
            assert str(next(least)[0]) == found[0]
            ordered += 1
    assert ordered > 15


def test_duckdb_maps_case_as_oxigraph_does_where_it_is_trusted_to():

    text = "".join(re.findall(f"[{SIMPLE_CASE}]", "".join(map(chr, range(sys.maxunicode)))))
    mapped = duckdb.execute("SELECT lower($1), upper($1)", [text]).fetchone()
    assert mapped == tuple(evaluated(f"{name}({Literal(text)})").value for name in ("LCASE", "UCASE"))


def test_computed_numbers_are_spelled_as_oxigraph_spells_them(box, write):
    chance = Random(0)
    numbers = [chance.uniform(-10, 10) * 10 ** chance.randint(-30, 30) for _ in range(300)]
    numbers += [2.0**power for power in range(-80, 85)] + [2.0**91]
    lines = (f'<urn:x:s> <urn:x:p> "{number!r}"^^<{random_queries.XSD}double> .\n' for number in numbers)
    dataset = box.install("numbers", write("numbers.nt", "".join(lines)))
    text = "SELECT (-?o AS ?a) (xsd:float(?o) AS ?b) (xsd:decimal(?o) AS ?c) (xsd:decimal(?o) / 7.5 AS ?d) { ?s ?p ?o }"
    assert listed(compiled(dataset, text).evaluation(), False) == listed(engine.evaluate(dataset.store, text), False)


def test_nan_comes_last_and_by_its_datatype(graph_of):
    with graph_of(odd=':a :p "NaN"^^xsd:float, 1e0 . :b :p "NaN"^^xsd:double, "INF"^^xsd:float .') as graph:
        text = "SELECT ?o { ?s ?p ?o } ORDER BY ?o ?s"
        ours = compiled(graph.queried, text).evaluation()
        assert listed(ours, True) == listed(engine.evaluate(graph.queried.store, text), True)
