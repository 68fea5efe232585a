import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results
from rdflib import Graph, URIRef
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON, POST, POSTDIRECTLY, XML, SPARQLWrapper
from support import DBO, DBR, EX, ntriples

CAPITAL = "SELECT ?city { dbr:France dbo:capital ?city }"
ENDLESS = "{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
RUNAWAY = f"SELECT (COUNT(*) AS ?n) {ENDLESS}"


def ask(client, query, path="/sparql", accept="*/*", **parameters):
    parameters = {name.replace("_", "-"): value for name, value in parameters.items()}
    return client.get(path, params={"query": query, **parameters}, headers={"Accept": accept})


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_sparqlwrapper_by_get_and_both_posts(service):
    for configure in (
        str,
        lambda w: w.setMethod(POST),
        lambda w: (w.setMethod(POST), w.setRequestMethod(POSTDIRECTLY)),
    ):
        wrapper = SPARQLWrapper(f"{service.base_url}/sparql", returnFormat=JSON)
        wrapper.setQuery(CAPITAL)
        configure(wrapper)
        assert wrapper.queryAndConvert()["results"]["bindings"][0]["city"]["value"] == DBR + "Paris"
    wrapper = SPARQLWrapper(f"{service.base_url}/sparql/", returnFormat=XML)
    wrapper.setQuery("CONSTRUCT WHERE { dbr:France dbo:capital ?city }")
    assert list(wrapper.queryAndConvert().objects()) == [URIRef(DBR + "Paris")]


def test_rdflibs_store(service):
    graph = Graph(SPARQLStore(f"{service.base_url}/sparql/demo"))
    assert graph.value(URIRef(DBR + "France"), URIRef(DBO + "capital")) == URIRef(DBR + "Paris")
    assert len(Graph(SPARQLStore(f"{service.base_url}/sparql/odd"), URIRef(EX + "g"))) == 1


def test_our_own_command_can_ask_it(service, kbox):
    assert kbox("sparql", CAPITAL, "--server", f"{service.base_url}/sparql").stdout == f"?city\n<{DBR}Paris>\n"


@pytest.mark.parametrize(
    ("accept", "solutions", "triples"),
    [
        ("", "application/sparql-results+json", "text/turtle"),
        (
            "text/csv;q=0.5, application/sparql-results+xml;q=0.4, application/n-triples",
            "text/csv",
            "application/n-triples",
        ),
        ("application/json, */*", "application/sparql-results+json", "application/ld+json"),
        ("text/*, text/turtle;q=0", "text/tab-separated-values", None),
        ("image/png", None, None),
    ],
)
def test_content_negotiation(service, accept, solutions, triples):
    for query, expected in ((CAPITAL, solutions), ("DESCRIBE dbr:Ulm", triples)):
        response = ask(service, query, accept=accept)
        assert response.status_code == (200 if expected else 406)
        assert response.headers["Content-Type"].partition(";")[0] == (expected or "text/plain")


def test_dataset_parameters_replace_the_querys_own(service):
    def subjects(query, **parameters):
        return ask(service, query, "/sparql/odd", "text/csv", **parameters).text.split()[1:]

    assert subjects(f"SELECT ?s FROM <{EX}h> {{ ?s ?p ?o }}") == [EX + "c"]
    assert subjects(f"SELECT ?s FROM <{EX}h> {{ ?s ?p ?o }}", default_graph_uri=EX + "g") == [EX + "a"]
    assert subjects("SELECT ?s { GRAPH ?g { ?s ?p ?o } }", default_graph_uri=EX + "g") == []
    assert subjects("SELECT ?s { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }", named_graph_uri=EX + "h") == [
        EX + "c"
    ]


def test_the_service_describes_itself(service):
    triples = {
        (quad.predicate.value.rpartition("#")[2], quad.object.value)
        for quad in parse(service.get("/sparql").text, RdfFormat.TURTLE)
    }
    assert ("endpoint", f"{service.base_url}/sparql") in triples


@pytest.mark.parametrize(
    ("method", "target", "media_type", "body", "status"),
    [
        ("GET", "?query=ASK{", None, None, 400),
        ("GET", "?query=ASK{}&query=ASK{}", None, None, 400),
        ("GET", "?query=%FF", None, None, 400),
        ("GET", "?query=ASK{}&default-graph-uri=no iri", None, None, 400),
        ("GET", "/absent?query=ASK{}", None, None, 404),
        ("PUT", "?query=ASK{}", None, None, 405),
        ("POST", "", "text/plain", b"ASK {}", 415),
        ("POST", "", "application/sparql-query; charset=UTF-16", "ASK {}".encode("utf-16"), 415),
        ("POST", "", "application/sparql-query", b"CLEAR ALL", 400),
        ("POST", "", "application/sparql-update", b"CLEAR ALL", 403),
        ("POST", "", "application/x-www-form-urlencoded", b"update=CLEAR+ALL", 403),
        ("POST", "", "application/sparql-query", b"ASK " + b"{" * 50_000, 400),
        ("POST", "", "application/sparql-query", b" " * (3 << 20), 413),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_refused(service, method, target, media_type, body, status):
    headers = {"Content-Type": media_type} if media_type else {}
    assert service.request(method, "/sparql" + target, content=body, headers=headers).status_code == status


def test_a_body_without_a_length_has_the_same_limit(service):
    headers = {"Content-Type": "application/sparql-query"}
    assert service.post("/sparql", content=iter([b" " * (1 << 20)] * 3), headers=headers).status_code == 413


def test_service_is_refused_but_not_the_word(service, server):
    for query in (
        f"ASK {{ sErViCe SILENT <{server.url('x')}> {{}} }}",
        f"ASK {{ <a> <b> 1SERVICE<{server.url('x')}>{{}} }}",
    ):
        assert "SERVICE is refused" in ask(service, query).text
    assert ask(service, 'ASK { ?service <service> "SERVICE" }').json()["boolean"] is False
    assert not server.requests


def test_foreign_hosts_and_origins_get_nothing_unless_asked_for(service, serve, box):
    foreign = {"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}
    assert [service.get(path, headers=foreign[0]).status_code for path in ("/", "/sparql", "/api/health")] == [400] * 3
    assert "Access-Control-Allow-Origin" not in service.get("/sparql", headers=foreign[1]).headers
    box.install("demo")
    with serve("--allow-host", "elsewhere.example", "--cors", "http://elsewhere.example") as client:
        assert (
            client.get("/sparql", headers=foreign[0] | foreign[1]).headers["Access-Control-Allow-Origin"]
            == "http://elsewhere.example"
        )


def test_runaway_queries_are_stopped_while_quick_ones_are_answered(service):
    with ThreadPoolExecutor(6) as threads:
        runaways = [threads.submit(ask, service, RUNAWAY) for _ in range(6)]
        answers = []
        while not all(runaway.done() for runaway in runaways):
            answers.append(ask(service, CAPITAL, accept="text/csv").text.split())
    assert [runaway.result().status_code for runaway in runaways] == [504] * 6
    assert len(answers) > 6
    assert all(answer == ["city", DBR + "Paris"] for answer in answers)


def test_a_result_that_is_cut_short_never_looks_whole(service):
    query, body = f"SELECT ?a {{ {ENDLESS} FILTER(RAND() < 0.1) }}", bytearray()
    with (
        pytest.raises(httpx.RemoteProtocolError),
        service.stream(
            "GET", "/sparql", params={"query": query}, headers={"Accept": "text/tab-separated-values"}
        ) as response,
    ):
        for chunk in response.iter_bytes():
            body += chunk
    assert b"INCOMPLETE" in body[-200:]
    with pytest.raises(SyntaxError):
        list(parse_query_results(bytes(body), QueryResultsFormat.TSV))


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        (
            b"GET /sparql HTTP/1.1\r\nHost: localhost\r\nCookie: ".ljust((2 << 20) + 1, b"a"),
            b"headers are over the limit",
        ),
        (b"GET /sparql?query=%s HTTP/1.1\r\nHost: localhost\r\n\r\n" % (b"a" * 70_000), b"POST the query"),
    ],
    ids=["headers", "address"],
)
def test_an_oversized_head_is_refused(service, head, cause):
    with socket.create_connection((service.base_url.host, service.base_url.port), timeout=30) as connection:
        connection.sendall(head)
        assert cause in connection.makefile("rb").read()


def test_large_bodies_do_not_add_up_to_the_limit_of_the_head(service):
    for _ in range(3):
        assert service.post("/sparql", data={"query": "ASK {}", "padding": "a" * 2_000_000}).status_code == 200


def test_a_query_ends_at_the_memory_cap_when_its_client_leaves_and_with_the_server(serve, box):
    def slow_workers():
        with suppress(psutil.NoSuchProcess):
            return [worker for worker in client.process.children() if worker.nice() != client.process.nice()]
        return slow_workers()

    box.install("demo")
    with serve("--memory", 150, "--timeout", 100) as client:
        assert ask(client, f"SELECT * {ENDLESS} ORDER BY ?a").status_code == 507
        for ending in ("client", "server"):
            with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
                eventually(lambda: not slow_workers())
                target = client.build_request("GET", "/sparql", params={"query": RUNAWAY}).url.raw_path
                connection.sendall(b"GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n" % target)
                eventually(lambda: ask(client, "ASK {}") and slow_workers())
                (worker,) = slow_workers()
                if ending == "server":
                    client.process.kill()
            eventually(lambda worker=worker: not worker.is_running() or worker.status() == "zombie")


def test_kb_chooses_among_the_served_datasets(service):
    def holds(path="/sparql", **parameters):
        return [ask(service, f"ASK {{ <{iri}> ?p ?o }}", path, **parameters).json()["boolean"] for iri in subjects]

    subjects = DBR + "Ulm", EX + "Zork"
    assert holds(kb="demo") == holds("/sparql/demo", kb="demo") == [True, False]
    assert holds(kb="odd") == [False, True]
    assert holds(kb="odd, demo") == holds(kb=["demo", "odd"]) == holds(kb="") == [True, True]
    assert ask(service, "ASK {}", kb="absent").status_code == 404
    assert ask(service, "ASK {}", "/sparql/demo", kb="odd").status_code == 400


def test_several_graphs_get_an_endpoint_each_and_no_union(serve, kbox, box, write):
    box.install("one", write("a.nt", ntriples(1)))
    box.install("two", write("b.nt", ntriples(2)))
    with serve() as client:
        assert [
            len(ask(client, "SELECT * { ?s ?p ?o }", f"/sparql/{name}").json()["results"]["bindings"])
            for name in ("one", "two")
        ] == [1, 2]
        assert "use one of /sparql/one, /sparql/two" in ask(client, "ASK {}").text
        assert "restart with --kb one,two" in ask(client, "ASK {}", kb="one,two").text
        assert "choose another --port" in kbox.fails("serve", "--port", client.base_url.port)
    assert not box.home.unions()
