"""Queries as people write them for DBpedia's endpoint, and as only Oxigraph reads them."""

import re
from random import Random

import pytest
from pyoxigraph import Store
from random_queries import Generator
from support import DBR, turtle

from kbox_lite.errors import QueryError, QuerySyntaxError
from kbox_lite.indexes.full_text import has_tantivy
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.sparql import engine

AWARDS = "{ ?who dbo:award ?prize }"
BORN = "{ ?who dbo:birthDate ?born }"
CAPITAL = "{ dbr:France dbo:capital ?city }"


def table(graph, query):
    rows = graph.query(query)
    return rows.columns, sorted(tuple(map(str, row)) for row in rows)


@pytest.mark.parametrize(
    ("pasted", "standard"),
    [
        (f"SELECT DISTINCT COUNT(?who) WHERE {AWARDS}", f"SELECT (COUNT(?who) AS ?callret_0) {AWARDS}"),
        (f"select (count(*)) {AWARDS}", f"SELECT (COUNT(*) AS ?callret_0) {AWARDS}"),
        (f"SELECT COUNT(*) AS ?n {AWARDS}", f"SELECT (COUNT(*) AS ?n) {AWARDS}"),
        (f"SELECT COUNT(DISTINCT ?who AS ?n) {AWARDS}", f"SELECT (COUNT(DISTINCT ?who) AS ?n) {AWARDS}"),
        (
            f"SELECT ?who, ?prize AS ?p,STR(?who) # why\n{AWARDS}",
            f"SELECT ?who (?prize AS ?p) (STR(?who) AS ?callret_2) {AWARDS}",
        ),
        (f"SELECT ?who COUNT(*) {AWARDS}", f"SELECT ?who (COUNT(*) AS ?callret_1) {AWARDS} GROUP BY ?who"),
        (
            f"SELECT YEAR(?born) AS ?y, COUNT(*) AS ?n {BORN} HAVING (COUNT(*) > 0)",
            f"SELECT ?y (COUNT(*) AS ?n) {BORN} GROUP BY (YEAR(?born) AS ?y)",
        ),
        (
            f"SELECT DISTINCT ?who {AWARDS} ORDER BY DESC(COUNT(?prize)), ?who LIMIT 1",
            "SELECT ?who { VALUES ?who { dbr:Marie_Curie } }",
        ),
        (
            f"SELECT * {{ {{ SELECT ?who COUNT(*) AS ?n {AWARDS} }} }}",
            f"SELECT (COUNT(*) AS ?n) ?who {AWARDS} GROUP BY ?who",
        ),
        (f"SELECT ?w {AWARDS} GROUP BY (?who AS ?w)", f"SELECT DISTINCT (?who AS ?w) {AWARDS}"),
        ("SELECT ?city { dbpedia:France dbpedia-owl:capital ?city }", f"SELECT ?city {CAPITAL}"),
        ("SELECT (dbpedia-de:Ulm AS ?a) {}", "SELECT (<http://de.dbpedia.org/resource/Ulm> AS ?a) {}"),
        ('SELECT (CONCAT ("a", "b") AS ?a) (TRUE AS ?b) {}', 'SELECT ("ab" AS ?a) (true AS ?b) {}'),
        (f"SELECT ?city FROM <http://dbpedia.org> {CAPITAL}", f"SELECT ?city {CAPITAL}"),
        (f"SELECT ?city {{ GRAPH <http://dbpedia.org> {CAPITAL} }}", f"SELECT ?city {CAPITAL}"),
    ],
)
def test_the_dialect_means_what_it_does_at_dbpedia(demo, pasted, standard):
    found = table(demo, pasted)
    assert found == table(demo, standard)
    assert found[1]


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT (BOUND(?who) AS ?b) (COUNT(*) AS ?n) {AWARDS}",
        f"SELECTDISTINCT?who{AWARDS}ORDERBY?who LIMIT3",
        "SELECT ?service { VALUES (?service ?b) { (1 2) } FILTER(?service<?b&&?b>?service) }",
        "SELECT (3 -1 * 2 AS ?a) (1--1 AS ?b) (!!true AS ?c) (1.e1 AS ?d) {}",
        f'VERSION "1.2" SELECT * {{ {AWARDS} LATERAL {{ SELECT ?who ?p {{ ?who ?p ?o }} ORDER BY ?p LIMIT 1 }} }}',
        'SELECT * { BIND(<<( dbr:A a "b"@en--ltr )>> AS ?t) OPTIONAL { << ?s ?p ?o ~ ?r >> ?q ?v {| ?x [] |} } }',
        "BASE <http://dbpedia.org/resource/> SELECT $o { <Fr\\u0061nce> !(a|^a)/(dbo:x|dbo:y)? $o ;; }",
        "SELECT * { OPTIONAL { (1 [ a ?c ] ()) ?p '''a'b''' } }",
    ],
)
def test_what_oxigraph_takes_keeps_its_meaning(demo, query):
    theirs = demo.queried.store.query(query, prefixes=PREFIXES)
    assert table(demo, query)[1] == sorted(tuple(map(str, row)) for row in theirs)


def test_a_damaged_query_is_refused_only_if_oxigraph_refuses_it():
    generator, chance, refused = Generator(1), Random(1), 0
    generator.graph()
    for _ in range(600):
        pieces = re.split(r"(\W)", generator.query())
        pieces[chance.randrange(len(pieces))] = chance.choice(["", "", " ", ".", "(", "?", "-", "<", "'", "1"])
        try:
            engine.check_syntax(query := "".join(pieces))
        except QueryError:
            refused += 1
            with pytest.raises((SyntaxError, RuntimeError)):
                Store().query(query, prefixes=PREFIXES)
    assert refused > 100


def test_a_graph_that_is_not_there_gets_a_notice(demo, demo_kbox, service):
    query, notice = f"SELECT * FROM <http://nowhere.example> {CAPITAL}", "demo has no graph <http://nowhere.example>"
    assert notice in demo_kbox("sparql", query).stderr
    assert notice in service.get("/sparql/demo", params={"query": query}).headers["kbox-notice"]
    with pytest.warns(UserWarning, match=notice):
        assert not demo.query(f"ASK {{ GRAPH <http://nowhere.example> {CAPITAL} }}")


@pytest.mark.parametrize(
    ("query", "format", "media_type"),
    [
        (f"SELECT * {CAPITAL}", "csv", "text/csv"),
        (f"SELECT * {CAPITAL}", "application/sparql-results xml", "application/sparql-results+xml"),
        (f"SELECT * {CAPITAL}", "text/html", "text/tab-separated-values"),
        (f"SELECT * {CAPITAL}", "JSON", "application/sparql-results+json"),
        (f"CONSTRUCT WHERE {CAPITAL}", "json", "application/ld+json"),
    ],
)
def test_the_endpoint_takes_dbpedias_parameters(service, query, format, media_type):
    parameters = {"query": query, "format": format, "default-graph-uri": "http://dbpedia.org", "timeout": "30000"}
    answer = service.get("/sparql/demo", params=parameters, headers={"Accept": "text/tab-separated-values"})
    assert (answer.headers["content-type"].partition(";")[0], DBR + "Paris" in answer.text) == (media_type, True)
    assert "kbox-notice" not in answer.headers


def test_in_a_union_the_name_means_one_member(graph_of):
    with graph_of(dbpedia=":a :p 1 .", mine=":a :p 2 .") as graph:
        assert [row[0].value for row in graph.query("SELECT ?o FROM <http://dbpedia.org> { ?s ?p ?o }")] == ["1"]


def test_a_named_graph_comes_before_the_publishers_name(box, write):
    box.install("dbpedia", write("a.trig", turtle("<http://dbpedia.org> { :a :p 1 } :g { :a :p 2 }")))
    with box.open("dbpedia") as graph:
        assert [row[0].value for row in graph.query("SELECT ?o FROM <http://dbpedia.org> { ?s ?p ?o }")] == ["1"]


@pytest.mark.skipif(not has_tantivy(), reason="needs tantivy")
def test_bif_contains_searches_words(graph_of):
    texts = ':a :p "The Red Sea"@en . :b :p "A sea of red tape" . :c :p "Reddish seals"@en ; :q :red .'
    searches = {
        "red": "ab",
        "'red sea'": "a",
        "sea AND NOT tape": "a",
        "'redd*' OR (tape and sea)": "bc",
        "'red se*'": "a",
    }
    with graph_of(texts=texts) as graph:
        for words, expected in searches.items():
            for query in (
                f'SELECT ?s {{ ?s ?p ?text . ?text bif:contains "{words}" . }}',
                f'SELECT ?s {{ ?s ?p ?text FILTER(<bif:contains>(?text, "{words}")) LATERAL {{}} }}',  # by Oxigraph
            ):
                assert "".join(sorted(row[0].value[-1] for row in graph.query(query))) == expected
        with pytest.raises(QueryError, match="bracket is not closed"):
            graph.query('ASK { ?s ?p ?o . ?o bif:contains "(red" }')
        with pytest.raises(QuerySyntaxError, match="a pattern of its own"):
            graph.query('ASK { ?s ?p [ bif:contains "red" ] }')
