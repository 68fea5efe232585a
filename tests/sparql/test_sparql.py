import json
import os
import signal
import sys
import time

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results
from support import DBO, DBR, ntriples, turtle

from kbox_lite.errors import QueryError, QuerySyntaxError

CAPITAL = "SELECT ?city { dbr:France dbo:capital ?city }"
ENDLESS = "{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and pseudo-terminals")


def test_a_query_comes_from_an_argument_a_file_or_stdin(demo_kbox, write):
    expected = f"?city\n<{DBR}Paris>\n"
    assert demo_kbox("sparql", CAPITAL).stdout == expected
    assert demo_kbox("sparql", write("my query.rq", "\ufeff# capital\r\n" + CAPITAL)).stdout == expected
    assert demo_kbox("sparql", "-", stdin=CAPITAL).stdout == expected
    assert demo_kbox("sparql", CAPITAL + " " * 5000).stdout == expected
    assert "cannot read absent.rq" in demo_kbox.fails("sparql", "absent.rq")


@pytest.mark.parametrize("format", ["json", "xml", "tsv"])
def test_solutions_come_in_the_w3c_formats(demo_kbox, format):
    def answer(query):
        output = demo_kbox("sparql", query, "--format", format).stdout
        return parse_query_results(output, QueryResultsFormat.from_extension(format))

    assert [row["city"].value for row in answer(CAPITAL)] == [DBR + "Paris"]
    assert bool(answer("ASK { dbr:France dbo:capital dbr:Rome }")) is False


@pytest.mark.parametrize(
    ("format", "syntax"),
    [
        (None, RdfFormat.N_TRIPLES),
        ("turtle", RdfFormat.TURTLE),
        ("json", RdfFormat.JSON_LD),
        ("xml", RdfFormat.RDF_XML),
    ],
)
def test_triples_come_in_the_rdf_formats(demo_kbox, format, syntax):
    output = demo_kbox("sparql", "DESCRIBE dbr:France", *(["--format", format] if format else [])).stdout
    assert (DBO + "capital", DBR + "Paris") in {
        (quad.predicate.value, quad.object.value) for quad in parse(output, syntax)
    }


def test_csv_and_a_format_that_does_not_fit(demo_kbox):
    assert demo_kbox("sparql", CAPITAL, "--format", "CSV").stdout.split() == ["city", DBR + "Paris"]
    assert "choose table, tsv" in demo_kbox.fails("sparql", CAPITAL, "--format", "turtle")


@posix_only
@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("CONSTRUCT { dbr:A weight:7 dbr:B } {}", "ends in no name"),
        ('CONSTRUCT { dbr:A dbo:p "a\\fb" } {}', "U+000C"),
        ('SELECT ("a\\bb" AS ?text) {}', "U+0008"),
    ],
)
def test_what_xml_cannot_hold_is_an_error_in_that_format_only(demo_kbox, service, query, cause):
    assert cause in demo_kbox.fails("sparql", query, "--format", "xml")
    assert json.loads(demo_kbox("sparql", query, "--format", "json").stdout)
    refused = service.get("/sparql", params={"query": query}, headers={"Accept": "application/xml"})
    assert (refused.status_code, cause in refused.text) == (406, True)


def test_a_terminal_gets_a_table_in_which_data_stays_text(demo_kbox):
    import pty

    ours, theirs = pty.openpty()
    query = 'SELECT * { dbr:France dbo:capital ?city BIND("[red]\\u001b[2J"@en AS ?text) }'
    with demo_kbox.start("sparql", query, stdout=theirs, env={"COLUMNS": "80"}) as process:
        assert process.wait(60) == 0
    assert "dbr:Paris  [red]\ufffd[2J @en" in os.read(ours, 10_000).decode()


def test_a_table_wraps_long_cells_and_loses_no_row(demo_kbox, demo):
    lines = demo_kbox("sparql", "SELECT ?p { ?s ?p ?o }", "--format", "table").stdout.splitlines()
    assert len(lines) - 2 == demo.datasets[0].manifest.counts.triples
    wrapped = demo_kbox("sparql", f'SELECT ("{"word " * 99}" AS ?text) {{}}', "--format", "table").stdout
    assert wrapped.count("word") == 99
    assert max(map(len, wrapped.splitlines())) <= 160


@pytest.mark.parametrize(
    ("query", "line", "column", "reason"),
    [
        ("SELEKT * {}", 1, 1, "unexpected 'SELEKT'"),
        ("SELECT * {\n  ?s ?p ?o ?extra\n  . ?a ?b ?c\n}", 2, 12, "unexpected '?extra'"),
        ('SELECT * { ?s ?p "é😀" ?o ?o }', 1, 23, "unexpected '?o'"),
        ("SELECT * {\n?s dbo:a/foo:p ?o }", 2, 10, "the prefix 'foo:' is not declared"),
        ("SELECT * { ?s ?p ?o\n\n", 1, 20, "ends too early"),
        ("", 1, 1, "ends too early"),
        ("SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY ?p", 1, 8, "?s is neither in GROUP BY"),
        ("SELECT (1 AS ?s) { ?s ?p ?o }", 1, 30, "overrides an existing variable"),
        ("ASK { ?s ?p ?o BIND(1 AS ?o) }", 1, 26, "?o is bound already"),
        ("ASK { FILTER(regex(?a)) }", 1, 14, "REGEX takes 2 or 3 arguments, not 1"),
        ('ASK { ?s ?p "open }', 1, 13, "string is not closed"),
        ("ASK { ?s ?p <relative> }", 1, 13, "no valid IRI"),
        ("ASK { ?s ?p dbr:AC/DC }", 1, 13, "full IRI in angle brackets"),
        ("ASK { ?s ?p ?o } LIMIT ten", 1, 24, "unexpected 'ten' in place of a whole number"),
        ("INSERT DATA { <a:a> <a:b> <a:c> }", 1, 1, "read-only"),
        ("ASK { dbr:Mercury_(planet) ?p ?o }", 1, 7, "full IRI in angle brackets"),
    ],
)
def test_a_syntax_error_has_its_place(demo, query, line, column, reason):
    with pytest.raises(QuerySyntaxError) as caught:
        demo.query(query)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert reason in caught.value.reason


def test_the_command_points_at_the_place(demo_kbox):
    assert demo_kbox("sparql", "ASK { ?s ?p ?o ?x }", status=1).stderr.splitlines() == [
        "error: syntax error at line 1, column 16: unexpected '?x'",
        "  ASK { ?s ?p ?o ?x }",
        "                 ^",
    ]


@pytest.mark.parametrize("spelling", ["SERVICE <{}>", "service silent <{}>", "?s ?p 1SeRvIcE#\n<{}>"])
def test_service_is_refused(demo, server, spelling):
    with pytest.raises(QueryError, match="SERVICE is refused"):
        demo.query(f"ASK {{ {spelling.format(server.url('sparql'))} {{ ?s ?p ?o }} }}")
    assert not server.requests


def test_the_word_service_is_not(demo):
    query = (
        'PREFIX service: <a:> SELECT ?service { BIND("SERVICE <a:b> {" AS ?service) FILTER(service:a != 1) } # SERVICE'
    )
    assert [row["service"].value for row in demo.query(query)] == ["SERVICE <a:b> {"]


def test_nesting_has_a_limit_that_ignores_strings(demo):
    assert demo.query("ASK " + "{" * 100 + "}" * 100) is True
    assert demo.query(f'ASK {{ FILTER("{"(" * 200}" != "") }}') is True
    with pytest.raises(QueryError, match="more than 100 deep"):
        demo.query("ASK " + "{" * 9000 + "}" * 9000)


def test_a_query_may_redeclare_a_prefix(demo):
    assert demo.query("PREFIX dbr: <a:> ASK { dbr:France ?p ?o }") is False


def test_rows_go_to_pandas(demo):
    query = "SELECT ?who (COUNT(?prize) AS ?prizes) ?unbound { ?who dbo:award ?prize } GROUP BY ?who ?unbound"
    frame = demo.query(query + " ORDER BY DESC(?prizes) LIMIT 1").to_pandas()
    assert frame.to_dict("records") == [{"who": DBR + "Marie_Curie", "prizes": 2, "unbound": None}]


@posix_only
@pytest.mark.parametrize("format", ["tsv", "table"])
def test_results_stream_and_a_closed_pipe_ends_them(demo_kbox, format):
    with demo_kbox.start("sparql", "SELECT * " + ENDLESS, "--format", format) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.wait(30) == -signal.SIGPIPE
        assert not process.stderr.read()


@posix_only
def test_ctrl_c_ends_a_query_that_is_still_computing(demo_kbox):
    with demo_kbox.start("sparql", "-") as process:
        # More than a pipe holds, so that the command has begun to read by the time this returns.
        process.stdin.write(f"SELECT (COUNT(*) AS ?n) {ENDLESS}" + " " * 300_000)
        process.stdin.close()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT


def test_the_only_graph_is_used_and_among_several_the_user_chooses(kbox, box, write):
    box.install("demo")
    box.install("concept-graph", write("a.tsv", "city\tulm\t1"))
    box.install("one", write("a.nt", ntriples(1)))
    count = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
    assert kbox("sparql", count).stdout.split() == ["?n", "1"]
    box.install("two", write("b.ttl", turtle(":a :b :c, :d .")))
    assert "choose one of one, two with --kb" in kbox.fails("sparql", count)
    answer = json.loads(kbox("sparql", count, "--kb", "two", "--format", "json").stdout)
    assert answer["results"]["bindings"][0]["n"]["value"] == "2"


@pytest.mark.parametrize("arguments", [["--help"], ["sparql", CAPITAL], ["list"]])
def test_quick_commands_import_nothing_heavy(demo_kbox, arguments):
    report = demo_kbox(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "pyoxigraph" in imported
    assert not imported & {"sqlalchemy", "duckdb", "gensim", "sklearn", "numpy", "httpx"}


def test_long_chains_are_refused_and_long_lists_are_not(demo):
    with pytest.raises(QueryError, match="patterns and operators"):
        demo.query(f"ASK {{ FILTER({' || '.join(['?a'] * 20_000)}) }}")
    assert demo.query(f"ASK {{ VALUES ?a {{ {'dbr:A-b.c -1.5 ' * 5000} }} }}") is True


@pytest.mark.parametrize(
    "query", [f"SELECT (COUNT(*) AS ?n) {ENDLESS}", f"ASK {{ {ENDLESS} FILTER(SHA512(STR(?a)) = STR(?j)) }}"]
)
@pytest.mark.parametrize("format", ["json", "table"])
def test_a_timeout_stops_the_query(demo_kbox, query, format):
    assert "ran past --timeout 0.3" in demo_kbox.fails("sparql", query, "--timeout", 0.3, "--format", format)


def test_a_remote_endpoint_gives_the_same_formats(demo_kbox, demo, server):
    def remote(query, body, media_type, *options, **expected):
        server.media_type = media_type
        return demo_kbox("sparql", query, "--server", server.serve("sparql", body), *options, **expected)

    solutions = demo.evaluate(CAPITAL).serialize(format=QueryResultsFormat.JSON)
    assert remote(CAPITAL, solutions, "application/sparql-results+json").stdout == demo_kbox("sparql", CAPITAL).stdout
    assert "PREFIX+dbo" in server.last_path.replace("%20", "+")
    assert remote(
        "DESCRIBE <a:a>", b"<a:a> <a:b> 1 .", "text/turtle; charset=utf-8", "--format", "table"
    ).stdout.split()[-3:] == ["a:a", "a:b", "1"]
    assert "cut short" in remote(CAPITAL, solutions[:-9], "application/sparql-results+json", status=1).stderr
    assert "not SPARQL results" in remote(CAPITAL, b"<p>", "text/html", status=1).stderr
    server.faults = [400]
    assert "HTTP 400" in remote(CAPITAL, b"", "", status=1).stderr


def test_virtuosos_blank_nodes_and_plain_xml_types_are_read(kbox, server):
    binding = '<results><result><binding name="a"><bnode>nodeID://b1</bnode></binding></result></results>'
    body = f'<sparql xmlns="http://www.w3.org/2005/sparql-results#"><head><variable name="a"/></head>{binding}</sparql>'
    server.media_type = "application/xml"
    assert kbox("sparql", "SELECT * {}", "--server", server.serve("sparql", body.encode())).stdout == "?a\n_:nodeIDb1\n"
