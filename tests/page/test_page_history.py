"""Work is never lost, and Back returns to where the reader was."""

import pytest
from playwright.sync_api import expect
from support import DBR

from page.samples import ARTICLE, at, button, enrich, parameters, run, settle, switch

FIELDS = {"Enrich": "Article", "Search": "Search", "Connect": "To", "Top": "Value", "Query": "Query"}


def field(page, view):
    return page.get_by_label(FIELDS[view], exact=True)


def test_what_is_typed_outlives_a_change_of_view_a_reload_and_back(page):
    page.goto("/#datasets")
    for view in FIELDS:
        switch(page, view)
        field(page, view).fill(f"unsent in {view}")
        page.reload()
        expect(field(page, view)).to_have_value(f"unsent in {view}")
    for view in reversed(FIELDS):
        expect(field(page, view)).to_have_value(f"unsent in {view}")
        page.go_back()
    for view in FIELDS:
        switch(page, view)
        expect(field(page, view)).to_have_value(f"unsent in {view}")


@pytest.mark.parametrize(("view", "example"), [("Enrich", "Try an example"), ("Query", "Any triples")])
def test_an_example_leaves_two_ways_back_to_what_was_typed(page, view, example):
    page.goto(f"/#{view.lower()}")
    field(page, view).fill("my own words")
    button(page, example).click()
    expect(field(page, view)).not_to_have_value("my own words")
    page.go_back()
    expect(field(page, view)).to_have_value("my own words")
    button(page, example).click()
    button(page, example).click()
    page.reload()
    button(page, "Restore what I typed").click()
    expect(field(page, view)).to_have_value("my own words")
    expect(field(page, view)).to_be_focused()


def test_a_link_to_a_graph_keeps_the_typed_query(page):
    page.goto("/#query")
    field(page, "Query").fill("ASK { unfinished")
    switch(page, "Datasets")
    page.locator(".dataset", has_text="village").get_by_role("link", name="Query it").click()
    expect(page.get_by_label("Dataset")).to_have_value("village")
    expect(field(page, "Query")).to_have_value("ASK { unfinished")


def test_back_and_forward_go_through_the_queries_with_their_rows(page):
    queries = {word: f"SELECT ('{word}' AS ?word) {{}}" for word in ("one", "two", "three")}
    page.goto("/#query")
    for query in queries.values():
        run(page, query)
    for step, word in ((page.go_back, "two"), (page.go_back, "one"), (page.go_forward, "two"), (page.reload, "two")):
        step()
        expect(page.get_by_role("cell")).to_have_text(word)
        expect(field(page, "Query")).to_have_value(queries[word])
        assert parameters(page)["query"] == queries[word]


def test_back_returns_to_the_place_among_the_rows(page):
    page.goto(at("query", kb="demo", query="SELECT ?s { ?s a ?type } LIMIT 100"))
    link = page.get_by_role("table").get_by_role("link").nth(60)
    link.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    link.click()
    expect(page.locator(".about")).to_be_visible()
    assert page.evaluate("scrollY") == 0 < place
    for step in (page.go_back, page.reload):
        step()
        expect(link).to_be_in_viewport()
        assert page.evaluate("scrollY") == place


def test_back_returns_to_the_entity_with_what_was_open(page):
    page.goto(at("entity", iri=DBR + "Winston_Churchill"))
    page.get_by_role("button", name="Why").first.click()
    page.get_by_role("link", name="London", exact=True).first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("London")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Winston Churchill")
    expect(page.locator(".evidence").first).to_be_visible()


def test_an_enriched_article_returns_with_its_held_fact_and_its_place(page):
    enrich(page, "Nothing happened that day.\n" * 80 + ARTICLE).first.click()
    page.locator(".article").evaluate("pane => pane.scrollTop = 333")
    switch(page, "Datasets")
    for step in (page.go_back, page.reload):
        step()
        expect(page.locator(".fact").first).to_have_attribute("aria-expanded", "true")
        assert page.locator(".article").evaluate("pane => pane.scrollTop") == 333
    assert "Einstein" not in page.url
    button(page, "Edit the text").click()
    field(page, "Enrich").fill("Marie Curie left Warsaw.")
    button(page, "Enrich").click()
    expect(page.locator(".article")).to_have_text("Marie Curie left Warsaw.")
    page.go_back()
    expect(page.locator(".article")).to_contain_text(ARTICLE)


def test_a_full_storage_gives_up_its_oldest_visits_and_keeps_the_text(page):
    page.goto("/")
    settle(page)
    page.evaluate("""() => {
        for (let size = 1 << 20, n = 0; size >= 1; n++)
            try { sessionStorage.setItem(`visit:0:${n}`, JSON.stringify("x".repeat(size))); } catch { size /= 2; }
    }""")
    field(page, "Enrich").fill(ARTICLE * 10)
    page.reload()
    expect(field(page, "Enrich")).to_have_value(ARTICLE * 10)
