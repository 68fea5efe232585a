"""Which engine runs, and that users cannot tell."""

import shutil

import pytest
from pyoxigraph import QueryResultsFormat
from support import DBR, EX, turtle

from kbox_lite import KBox
from kbox_lite.errors import QuerySyntaxError
from kbox_lite.indexes.triples import TRIPLES
from kbox_lite.sparql import engine
from kbox_lite.sparql.columnar import joins
from kbox_lite.sparql.planner import Planner
from kbox_lite.sparql.serializing import write_results

PROLOGUE = f"PREFIX : <{EX}> "
PAIRS = "{ ?a :in ?place . ?b :in ?place }"
TOWNS = "".join(
    f':t{n} :in :r{n % 3} ; :size {n} ; :name "T\\"{n}\\t,"@en . _:b{n % 9} :near :t{n} .\n' for n in range(900)
)


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("towns")
    (folder / "towns.ttl").write_text(turtle(TOWNS))
    (box := KBox(folder / "home")).install("towns", folder / "towns.ttl")
    with box.open("towns") as graph:
        Planner.of(graph.queried).table(graph.queried)
        yield graph


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT * { :t1 :in ?r OPTIONAL { ?r :name ?name } }", "Oxigraph: each pattern has a known subject"),
        ("SELECT * { ?t :size 7 ; :name ?name }", "Oxigraph: it is small"),
        (f"SELECT * {PAIRS} LIMIT 10", "Oxigraph: it is small"),
        (f"ASK {PAIRS}", "Oxigraph: it is small"),
        (f"SELECT (COUNT(*) AS ?n) {PAIRS}", "Columnar"),
        ("SELECT * { :t1 :in ?r . ?t :in ?r ; :in ?q . ?u :in ?q }", "Columnar"),
        (f"SELECT (SHA512(STR(?a)) AS ?n) {PAIRS}", "Oxigraph: the columnar engine does not cover the function SHA512"),
        (f"SELECT * {{ GRAPH ?g {PAIRS} }}", "Oxigraph: the columnar engine does not cover GRAPH"),
    ],
)
def test_the_engine_follows_from_the_work(towns, query, expected):
    assert str(engine.plan(towns.queried, PROLOGUE + query).plan).startswith(expected)


@pytest.mark.parametrize("format", ["json", "tsv", "csv", "xml"])
def test_each_format_has_oxigraphs_bytes(towns, format, tmp_path):
    query = (
        PROLOGUE
        + """SELECT ?t ?none ?name ?b (?n / 4 AS ?d) (?n * 1e-1 AS ?e) (?n > 5 AS ?large)
        { ?t :name ?name ; :size ?n OPTIONAL { ?b :near ?t FILTER(?n < 800) } } ORDER BY ?n"""
    )
    prepared, format = engine.plan(towns.queried, query), QueryResultsFormat.from_extension(format)
    with (tmp_path / "theirs").open("wb") as file:
        write_results(engine.evaluate(towns.queried.store, query), file, format)
    assert prepared.plan.compiled
    assert prepared.run().serialize(format) == (tmp_path / "theirs").read_bytes()


def test_pages_neither_overlap_nor_skip(towns):
    query = PROLOGUE + "SELECT ?a ?b { ?a :in ?r ; :size ?n . ?b :in ?r FILTER(?n < 10) } LIMIT 1000 OFFSET "
    assert engine.plan(towns.queried, query + "0").plan.compiled
    rows = [tuple(row) for offset in range(0, 4000, 1000) for row in towns.query(f"{query}{offset}")]
    assert len(set(rows)) == len(rows) == 3000


def test_oxigraph_takes_over_if_duckdb_gives_up(towns):
    query = (
        f"{PROLOGUE}SELECT (SUM(?n + 100000000000000000000.0) AS ?sum) (COUNT(*) AS ?all) {{ ?t :size ?n ; :in ?r }}"
    )
    assert engine.plan(towns.queried, query).plan.compiled
    assert [term and term.value for term in next(towns.query(query))] == [None, "900"]


def test_only_a_large_query_builds_the_table_and_it_serves_unions(graph_of, kbox):
    count = f"{PROLOGUE}SELECT (COUNT(*) AS ?n) {PAIRS}"
    with graph_of(towns=TOWNS, more=":new :in :r0 .") as graph:
        assert graph.query(f"{PROLOGUE}ASK {{ ?t :in :r0 ; :size 3 }}")
        assert not TRIPLES.find(graph.queried)
        rows = graph.query(count)
        shutil.rmtree(TRIPLES.find(graph.datasets[0]))
    assert next(rows)[0].value == str(301**2 + 2 * 300**2)
    explained = kbox("sparql", count, "--kb", "towns", "--explain")
    assert explained.stdout.startswith("Columnar") and "SELECT" in explained.stdout
    assert "Indexing towns" in explained.stderr


def test_numbers_among_text_can_be_ordered(graph_of):
    values = [f'{number * 37 % 211}, "{number * 53 % 199} km"' for number in range(200)]
    with graph_of(mixed=f':a :p {", ".join(values)}, 0.5e0, "1"^^xsd:float, "--02-29"^^xsd:gMonthDay .') as graph:
        found = [row[0] for row in graph.query(f"{PROLOGUE}SELECT ?o {{ :a ?p ?o }} ORDER BY ?o")]
    numbers = [float(term.value) for term in found if term.datatype.value.endswith(("integer", "double", "float"))]
    texts = [term.value for term in found if term.value.endswith("km")]
    assert (len(found), numbers, texts) == (402, sorted(numbers), sorted(texts))


def test_a_plan_serves_like_queries_and_no_result_is_kept(demo):
    for country, capital in [("France", "Paris"), ("Poland", "Warsaw"), ("France", "Paris")]:
        for name in (f"dbr:{country}", f"<{DBR}{country}>"):
            assert [row[0].value for row in demo.query(f"SELECT * {{ {name} dbo:capital ?city }}")] == [DBR + capital]
    with pytest.raises(QuerySyntaxError, match="no valid IRI"):
        demo.query(f"SELECT * {{ <{DBR}%zz> dbo:capital ?city }}")


def test_a_subquerys_order_is_kept(towns):
    largest = "SELECT ?t ?n { ?t :size ?n ; :in ?r . ?u :in ?r ; :size ?m FILTER(?m < 9) } ORDER BY DESC(?n) LIMIT 7"
    query = f"{PROLOGUE}SELECT DISTINCT ?name {{ {{ {largest} }} OPTIONAL {{ ?t :name ?name }} }}"
    assert engine.plan(towns.queried, query).plan.compiled
    assert [row[0].value[2:5] for row in towns.query(query)] == ["899", "898", "897"]


def test_the_joins_of_large_graphs_do_not_become_cross_products(towns, monkeypatch):
    monkeypatch.setattr(joins, "_CACHED_ROWS", 0)
    query = f"{PROLOGUE}SELECT (COUNT(*) AS ?n) {{ ?t :in [] ; :size [] ; :name [] }}"
    sql = engine.plan(towns.queried, query).plan.compiled.sql()
    ((_, steps),) = Planner.of(towns.queried).table(towns.queried).rows(f"EXPLAIN {sql}")
    assert (steps.count("HASH_JOIN"), sql.count("bit_or")) == (2, 2)


@pytest.mark.parametrize("path", [":p+", ":p|:q"])
def test_a_path_to_a_number_finds_that_number_alone(graph_of, path):
    graph = graph_of(mine=":a :p 255 . :b :p 256 . :c :p 300 .")
    rows = graph.query(f"PREFIX : <http://example.org/> SELECT ?s {{ ?s {path} 255 }}")
    assert [row[0].value for row in rows] == ["http://example.org/a"]
