"""Each view, in headless Chromium."""

import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright
from support import EX

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MARKUP = "<img src=x onerror=alert(1)>"
pytestmark = pytest.mark.skipif(not BROWSER, reason="the page's tests need Chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def page(browser, service):
    """Fails a test on a script error, a dialog, or a request to anyone else."""
    faults = []
    with browser.new_page(base_url=str(service.base_url)) as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda sent: str(service.base_url) in sent.url or faults.append(sent.url))
        yield page
        assert page.locator("main img, main b, a[href^=javascript]").count() == 0
    assert not faults


def test_enrich_lights_the_words_that_a_fact_explains(page):
    page.goto("/")
    page.get_by_label("Article").fill("😀 <b>Today</b> Einstein came back to Ulm, and Zork waved.")
    page.keyboard.press("Control+Enter")
    fact = page.get_by_role("listitem").filter(has_text="Albert Einstein was born in Ulm")
    fact.hover()
    expect(page.locator(".article .lit")).to_have_text(["Einstein", "Ulm"])
    assert page.locator(".flow path.lit").count() > 0
    page.mouse.move(0, 0)
    expect(page.locator(".lit")).to_have_count(0)
    fact.focus()
    expect(page.locator(".article .lit")).to_have_count(2)
    page.get_by_label("Article").fill("We met Zork.")
    page.get_by_role("button", name="Enrich").click()
    expect(page.locator(".facts")).to_contain_text(MARKUP)
    page.get_by_label("Article").fill("Nothing of note.")
    page.get_by_role("button", name="Enrich").click()
    expect(page.get_by_text("names no entity")).to_be_visible()


def test_entity_by_keyboard_with_scores_and_their_evidence(page):
    page.goto("/#entity")
    page.get_by_role("combobox").press_sequentially("winston church")
    expect(page.get_by_role("option").first).to_contain_text("Winston Churchill")
    page.keyboard.press("Enter")
    politician = page.locator("details").filter(has=page.locator("summary", has_text="Politician"))
    expect(politician.locator("summary strong")).to_have_text("7")
    politician.locator("summary").click()
    expect(politician.get_by_text("dbo:occupation dbr:Politician")).to_be_visible()
    page.get_by_role("link", name="London").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("London")


def test_a_label_with_markup_stays_text(page):
    page.goto("/#entity?" + urlencode({"iri": EX + "Zork"}))
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.get_by_role("table")).to_contain_text("<b>hi</b>")
    assert page.get_by_role("table").get_by_role("link").count() == 0
    page.get_by_role("combobox").fill("zork")
    expect(page.get_by_role("option")).to_contain_text(MARKUP)


def test_query_examples_errors_downloads_and_shared_links(page):
    page.goto("/#query")
    for example in ("Pairs by", "The commonest", "Describe a", "Any triples"):
        page.get_by_role("button", name=example).click()
        expect(page.locator("tbody tr").first).to_be_visible()
    for query, shown in (
        ("ASK { ?s ?p }", "syntax error at line 1"),
        ("SELECT * { ?s ?s ?s }", "no results"),
        ("ASK {}", "true"),
        ("SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }", "The first 500 rows"),
        (f"SELECT * {{ ?s <{EX}knows> ?o ; <{EX}says> ?text }}", MARKUP),
    ):
        page.get_by_label("Query").fill(query)
        page.get_by_role("button", name="Run").click()
        expect(page.locator("[aria-live]").first).to_contain_text(shown)
    page.reload()
    expect(page.get_by_role("table").get_by_role("link")).to_have_text([MARKUP])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert "<b>hi</b>" in download.value.path().read_text()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_datasets_and_every_view_fit_a_narrow_screen(page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/#datasets")
    expect(page.locator(".card").first).to_contain_text(re.compile("demo.*triples.*MIT.*dbo:City"))
    for view, button, result in (
        ("Datasets", None, ".gauge"),
        ("Query", "Run", "table"),
        ("Enrich", "Try an example", ".flow"),
    ):
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        if button:
            page.get_by_role("button", name=button).click()
        expect(page.locator(result).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
