"""The Query view."""

import json
import random

import pytest
from playwright.sync_api import expect
from support import EX

from page.samples import (
    ENDLESS,
    FORMULA,
    MARKUP,
    TRICKLE,
    at,
    button,
    cells,
    downloaded,
    parameters,
    run,
    settle,
    switch,
)

HAS_ZORK = f"ASK {{ <{EX}Zork> ?p ?o }}"
ONE_ROW = {"content_type": "text/tab-separated-values", "body": "?a\n1\n"}


def test_every_example_has_an_answer(page):
    page.goto(at("query", kb="demo"))
    examples = page.get_by_role("group", name="Examples").get_by_role("button")
    expect(examples.nth(1)).to_be_visible()
    for example in examples.all():
        example.click()
        settle(page)
        expect(page.locator("tbody tr, .answer").first).to_be_visible()


def test_each_kind_of_result(page):
    page.goto("/#query")
    for query, shown in (
        ("ASK { ?s ?p }", "syntax error at line 1"),
        ("SELECT * { ?s ?s ?s }", "no results"),
        ("ASK {}", "true"),
        ("SELECT * {}", "1 row"),
        (f"SELECT * {{ {ENDLESS} }}", "The first 334 rows"),
        (r'SELECT ("a \"b\" \\ \u00e9"@fr AS ?x) {}', r'a "b" \ é @fr'),
        (f"DESCRIBE <{EX}Zork>", "<b>hi</b>"),
        (f"SELECT * {{ ?s <{EX}knows> ?o ; <{EX}says> ?text }}", MARKUP),
    ):
        run(page, query)
        expect(page.locator(".outlet").first).to_contain_text(shown)


def test_any_text_reaches_the_table_and_the_spreadsheet_unchanged(page):
    dice = random.Random(7)
    pieces = [*"\"\\\t\n,;'<>@^ .é😀\x01\x7f", "^^<a>", '"@en', "_:b"]
    texts = sorted({"x" + "".join(dice.choices(pieces, k=dice.randrange(9))) for _ in range(80)})
    values = f"VALUES ?text {{ {' '.join(json.dumps(text, ensure_ascii=False) for text in texts)} }}"
    for form in ("CONSTRUCT { <urn:a> <urn:b> ?text }", "SELECT ?text"):
        page.goto(at("query", kb="village", query=f"{form} {{ {values} }}"))
        settle(page)
        assert sorted(page.locator("td:last-child").all_text_contents()) == texts
    assert sorted(text for (text,) in cells(downloaded(page, "CSV"))[1:]) == texts


def test_columns_come_in_the_order_in_which_they_were_written(page):
    page.goto("/#query")
    button(page, "Any triples").click()
    expect(page.get_by_role("columnheader")).to_have_text(["subject", "predicate", "object"])
    for query, columns in (
        ("# ?age\nselect distinct * { ?who a ?kind BIND('?age' AS ?note) BIND(1 AS ?age) }", "who kind note age"),
        ("SELECT (COUNT(?b) AS ?n) ?b { { SELECT * { ?a a ?b } } } GROUP BY ?b", "n b"),
    ):
        run(page, query)
        expect(page.get_by_role("columnheader")).to_have_text(columns.split())
        assert cells(downloaded(page, "CSV"))[0] == columns.split()


def test_the_menu_the_address_and_the_rows_agree(page):
    def agree(kb, answer):
        expect(page.locator(".answer")).to_have_text(answer)
        expect(page.get_by_label("Dataset")).to_have_value(kb)
        expect(page.get_by_role("heading", level=2)).to_contain_text(f"from {kb.replace(',', ' + ')}")
        assert parameters(page) == {"kb": kb, "query": HAS_ZORK}

    page.goto(at("query", query=HAS_ZORK))
    agree("demo,village", "true")
    page.get_by_label("Dataset").select_option("demo")
    agree("demo", "false")
    page.go_back()
    agree("demo,village", "true")
    for path, kb, answer in (("/sparql/demo", "demo", "false"), ("/sparql", "demo,village", "true")):
        page.goto(at("query", on=path, query=HAS_ZORK))
        agree(kb, answer)


@pytest.mark.parametrize("named", [{"kb": "atlas"}, {"on": "/sparql/atlas"}, {"kb": "atlas,demo"}, {"kb": "demo@0.0"}])
def test_a_link_to_a_graph_that_is_not_served_runs_on_no_other(page, named):
    queries = []
    page.on("request", lambda sent: sent.url.endswith("/sparql") and queries.append(sent))
    page.goto(at("query", **named, query=HAS_ZORK))
    button(page, "Run").click()
    expect(page.get_by_role("alert")).to_contain_text("not served here")
    expect(page.locator("option:checked")).to_contain_text("(not served)")
    assert not queries
    page.get_by_label("Dataset").select_option("village")
    expect(page.locator(".answer")).to_have_text("true")


def test_a_restarted_server_is_noticed(page, site, service):
    page.goto(at("query", kb="village", query=HAS_ZORK))
    expect(page.locator(".answer")).to_have_text("true")
    page.route("**/*", lambda route: route.continue_(url=route.request.url.replace(site, str(service.base_url))))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_role("alert")).to_contain_text("“village”, which is not served")
    expect(page.get_by_label("Dataset")).to_contain_text("odd@local")
    page.route("**/api/datasets*", lambda route: route.fulfill(json=[]))
    switch(page, "Datasets")
    expect(page.locator(".cards")).to_be_empty()
    page.unroute_all()
    switch(page, "Query")
    expect(page.locator(".answer")).to_have_text("true")
    page.go_back()
    expect(page.get_by_role("heading", level=2)).to_have_text(["demo", "village"])


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT (GROUP_CONCAT(?text) AS ?all) ('after' AS ?next) {{ ?s <{EX}text> ?text VALUES ?n {{ 1 2 3 4 5 }} }}",
        f"CONSTRUCT {{ ?s ?p ?text . ?s <{EX}then> 'after' }} {{ ?s ?p ?text FILTER(?p = <{EX}text>) }}",
    ],
    ids=["row", "triple"],
)
def test_a_huge_cell_is_shown_a_part_at_a_time(page, query):
    page.goto(at("query", kb="village", query=query))
    expect(page.get_by_role("cell", name="after", exact=True)).to_be_visible()
    assert len(page.get_by_role("table").text_content()) < 1000
    button(page, "Show more").click()
    expect(page.get_by_role("table")).to_contain_text("A download has the rest")
    assert 10_000 < len(page.get_by_role("table").text_content()) < 30_000
    assert downloaded(page, "CSV" if "SELECT" in query else "NT").count("word") >= 200_000


def test_stop_ends_a_query_and_a_download(page):
    page.goto(at("query", kb="demo"))
    run(page, f"SELECT (SUM(RAND()) AS ?n) {{ {ENDLESS} }}")
    with page.expect_event("requestfailed", lambda sent: sent.url.endswith("/sparql")):
        button(page, "Stop").click()
    expect(page.get_by_text("Stopped.")).to_be_visible()
    run(page, f"SELECT ?a {{ {ENDLESS} }}")
    button(page, "Download CSV").click()
    expect(page.get_by_text("Downloading… ").filter(has_text="B")).to_be_visible()
    with page.expect_event("requestfailed", lambda sent: sent.url.endswith("/sparql")):
        button(page, "Stop").click()
    expect(page.get_by_text("Stopped.")).to_be_visible()


def test_downloads_keep_text_from_becoming_formulas(page):
    texts = [FORMULA, "+cmd", "@SUM(1)", " -2+3", '"=1"', "-5", 'a,"b"\n\tc', "é"]
    page.goto(at("query", query=f"SELECT ?text {{ VALUES ?text {{ {' '.join(map(json.dumps, texts))} }} }}"))
    inert = sorted([f"'{text}"] for text in texts[:5]) + [[text] for text in texts[5:]]
    assert sorted(cells(downloaded(page, "CSV"))[1:]) == sorted(inert)
    assert sorted(cells(downloaded(page, "TSV"), "\t")[1:]) == sorted(inert)
    assert {row["text"]["value"] for row in json.loads(downloaded(page, "JSON"))["results"]["bindings"]} == set(texts)


def test_a_download_that_meets_the_time_limit_says_so_and_saves_nothing(page, service):
    saved = []
    page.on("download", lambda download: saved.append(download))
    page.route("**/sparql", lambda route: route.fulfill(**ONE_ROW), times=1)
    page.goto(str(service.base_url) + at("query", kb="demo", query=TRICKLE))
    button(page, "Download JSON").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was saved")
    expect(page.get_by_role("alert")).to_contain_text(f"limit of {service.get('/api/service').json()['timeout']:g} s")
    assert not saved


def test_rows_that_were_cut_short_are_shown_as_such(page):
    body = '?a\n1\n"hal\n\n"<!\0 THIS RESULT IS INCOMPLETE: it ran past a memory cap'
    page.route("**/sparql", lambda route: route.fulfill(**ONE_ROW | {"body": body}))
    page.goto(at("query", query="SELECT ?a {}"))
    expect(page.get_by_role("alert")).to_have_text("This result is incomplete: it ran past a memory cap.")
    expect(page.get_by_role("cell")).to_have_text(["1"])


def test_every_failure_has_words_and_can_be_tried_again(page):
    page.goto("/#query")
    for reply, words in (
        ({"status": 500}, "answered 500"),
        ({"status": 502, "content_type": "text/html", "body": "<b>Gateway</b>"}, "answered 502"),
        ({"status": 503, "json": {"error": 1}}, "answered 503"),
        ({"status": 504, "content_type": "application/json", "body": "{"}, "answered 504"),
        (None, "The server did not answer"),
    ):
        page.route(
            "**/sparql", lambda route, _, reply=reply: route.fulfill(**reply) if reply else route.abort(), times=1
        )
        run(page, "ASK {}")
        expect(page.get_by_role("alert")).to_contain_text(words)
    button(page, "Try again").click()
    expect(page.locator(".answer")).to_have_text("true")
