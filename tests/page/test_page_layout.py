"""Every view fits its screen."""

import pytest
from playwright.sync_api import expect
from support import DBR, EX

from page.samples import ARTICLE, at, enrich, settle

IS_CUT = (
    "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth && node.clientWidth).map(node => node.outerHTML)"
)


@pytest.mark.parametrize(("width", "scheme"), [(320, "light"), (375, "dark")])
def test_no_view_overflows_a_narrow_screen(page, width, scheme):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 700})
    enrich(page, f"{ARTICLE} {'long' * 50}").first.click()
    for address in (
        "/#enrich",
        "/#datasets",
        at("entity", text="Einstein"),
        at("entity", iri=DBR + "Albert_Einstein"),
        at("entity", iri="urn:lamp:7"),
        at("entity", iri=EX + "long" * 50),
        at("connect", first="Odile Brandt", second="Gannet Lamp"),
        at("top", value="Physicist"),
        at("query", query="SELECT * { ?s ?p ?o } LIMIT 5"),
        at("query", query="SELECT " + "wrong " * 50),
    ):
        page.goto(address)
        settle(page)
        assert page.locator("html, header, nav").evaluate_all(IS_CUT) == [], address
    for link in page.get_by_role("navigation").get_by_role("link").all():
        expect(link).to_be_in_viewport(ratio=1)


def test_a_class_shows_its_name_whatever_its_namespace(page):
    page.goto("/#datasets")
    expect(page.locator(".dataset", has_text="demo")).to_contain_text("dbo:City")
    classes = page.locator(".dataset", has_text="village").locator(".gauge a")
    expect(classes.filter(has_text="Lighthouse")).to_have_count(2)
    assert {"LighthouseKeeper", "Very" * 20 + "TallLighthouse"} < set(classes.all_text_contents())
    assert classes.evaluate_all(IS_CUT) == []
