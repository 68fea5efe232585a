"""What the page's tests serve and type, and the steps that they share."""

import csv
from urllib.parse import parse_qsl, urlencode

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=HYPERLINK(1)"
LONG_NAMESPACE = "http://example.org/a/vocabulary/with/a/very/long/namespace/2031/edition#"
ODD = f"""
    :Zork rdfs:label "Zork", "{MARKUP}"@en ; :knows <javascript:alert(2)>, :Quillon ; :says "<b>hi</b>" .
    :Quillon rdfs:label "Quillon Vask" ; a <{LONG_NAMESPACE}LighthouseKeeper> ; :keeps <urn:lamp:7> ;
        :wonPrize [ rdfs:label "Golden Wick" ; schema:startDate "2019" ; :jury "the harbour board" ] ;
        rdfs:comment "Quillon Vask is a lighthouse keeper who breeds axolotls." .
    <urn:lamp:7> rdfs:label "Gannet Lamp" ; a <{LONG_NAMESPACE}{"Very" * 20}TallLighthouse> .
    :Odile rdfs:label "Odile Brandt" ; dbo:deathPlace dbr:Paris ; dbo:spouse :Quillon ; a dbo:Composer ;
        rdfs:comment "Odile Brandt was a German composer." .
    dbo:Composer rdfs:subClassOf dbo:Person .
    :Saga rdfs:label "The Saga" ; :text "{"word " * 200_000}" ; :verse {", ".join(map(str, range(700)))} .
    :Tamsin_ship rdfs:label "Tamsin Rook" ; :moored dbr:London .
    :Tamsin_poet rdfs:label "Tamsin Rook" ; :visited dbr:London, dbr:Paris .
"""
ARTICLE = "😀 <b>Today</b> Albert Einstein came back to Ulm, and Niels Bohr waved."
ENDLESS = "?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?n ?o"
TRICKLE = f"SELECT ?a {{ {ENDLESS} FILTER(STRENDS(MD5(CONCAT(STR(?a), STR(?d), STR(?g), STR(?j), STR(?m))), '0')) }}"


def at(view, **parameters):
    return f"/#{view}?{urlencode(parameters)}"


def parameters(page):
    return dict(parse_qsl(page.url.partition("?")[2]))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def switch(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()


def settle(page):
    expect(page.locator("main h1").first).to_be_attached()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def enrich(page, text):
    page.goto("/")
    page.get_by_label("Article").fill(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".article")).to_be_visible()
    return page.locator(".fact")


def run(page, query):
    page.get_by_label("Query").fill(query)
    button(page, "Run").click()


def downloaded(page, format):
    with page.expect_download() as download:
        button(page, f"Download {format}").click()
    return download.value.path().read_bytes().decode()


def cells(text, delimiter=","):
    assert text.startswith("\ufeff")
    return list(csv.reader(text[1:].splitlines(keepends=True), delimiter=delimiter))
