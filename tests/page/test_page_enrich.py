"""The Enrich view."""

import json

import pytest
from playwright.sync_api import expect
from support import EX

from page.samples import ARTICLE, FORMULA, MARKUP, button, cells, downloaded, enrich

FILLER = "Nothing happened that day.\n" * 60
LONG = f"Marie Curie left Warsaw.\n{FILLER}{ARTICLE}\n{FILLER}Winston Churchill left London."


def facts_with_words(page, text):
    with page.expect_response("**/api/rank") as response:
        shown = enrich(page, text)
    facts = [(shown.nth(at), fact) for at, fact in enumerate(response.value.json()["facts"]) if fact.get("spans")]
    assert len(facts) > 1
    return facts


def test_pointing_at_a_fact_lights_its_words(page):
    for item, fact in facts_with_words(page, ARTICLE):
        item.hover()
        expect(page.locator("mark.lit")).to_have_text([ARTICLE[start:end] for start, end in sorted(fact["spans"])])
    page.mouse.move(0, 0)
    expect(page.locator(".lit")).to_have_count(0)


@pytest.mark.parametrize("size", [(1280, 720), (375, 667)], ids=["wide", "narrow"])
def test_the_lit_words_come_into_sight(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    in_sight = """marks => marks.some(mark => {
        const { x, y, height } = mark.getClientRects()[0];
        return document.elementFromPoint(x + 2, y + height / 2) === mark;
    })"""
    for item, _ in facts_with_words(page, LONG):
        item.focus()
        assert page.locator("mark.lit").evaluate_all(in_sight)


def test_a_held_fact_steps_through_its_places(page):
    facts = enrich(page, f"Albert Einstein spoke.\n{FILLER}Albert Einstein left.")
    facts.filter(has_text="Einstein").first.click()
    expect(page.locator("mark.lit").last).not_to_be_in_viewport()
    button(page, "Next of 2 places").click()
    expect(page.locator("mark.lit").last).to_be_in_viewport()


def test_the_picture_is_in_the_window_with_the_fact(page):
    for item, _ in facts_with_words(page, LONG):
        item.hover()
        expect(page.locator(".flow")).to_be_in_viewport(ratio=1)
        expect(page.locator(".flow .numbers .lit")).to_have_text(item.locator(".place").text_content())
    assert page.locator(".flow path").count() > 0


def test_a_click_holds_a_fact_until_another_or_escape(page):
    (first, _), (second, _), *_ = facts_with_words(page, ARTICLE)
    lit = page.locator("li.lit .fact")
    first.click()
    second.hover()
    page.locator(".article").hover()
    expect(lit).to_have_text(first.text_content())
    expect(page.locator("li.lit").get_by_role("link").first).to_be_visible()
    second.click()
    expect(lit).to_have_text(second.text_content())
    page.keyboard.press("Escape")
    expect(page.locator(".fact[aria-expanded=true]")).to_have_count(0)


def test_the_keyboard_meets_the_facts_first_and_the_marks_as_one_stop(page):
    facts = enrich(page, ARTICLE * 20)
    page.get_by_label("How many facts").focus()
    for _ in ("Copy", "CSV", "JSON", "the first fact"):
        page.keyboard.press("Tab")
    expect(facts.first).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(page.locator("li.lit .fact")).to_have_text(facts.nth(1).text_content())
    expect(page.locator("mark[tabindex='0']")).to_have_count(1)
    page.locator("mark[tabindex='0']").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("link").first).to_have_text("Ulm")
    page.keyboard.press("Escape")
    expect(page.locator("mark:focus")).to_have_text("Ulm")


def test_a_mark_shows_what_else_it_may_mean(page):
    enrich(page, "Tamsin Rook was seen in Paris.")
    button(page, "Tamsin Rook").click()
    meanings = page.get_by_role("dialog").get_by_role("link")
    expect(meanings).to_have_count(2)
    assert {link.get_attribute("title") for link in meanings.all()} == {EX + "Tamsin_poet", EX + "Tamsin_ship"}
    meanings.last.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Tamsin Rook")


def test_definitions_are_told_apart_and_can_be_left_out(page):
    definitions = enrich(page, "Quillon Vask met Albert Einstein.").filter(has=page.get_by_text("definition"))
    expect(definitions.first).to_be_visible()
    page.get_by_label("Definitions").uncheck()
    expect(page.locator(".article")).to_be_visible()
    expect(definitions).to_have_count(0)


def test_facts_are_copied_and_downloaded_as_text(page):
    def with_a_formula(route):
        ranking = route.fetch().json()
        ranking["facts"][0] |= {"sentence": f"{FORMULA}\t=2\n{MARKUP}", "object_label": "@risk"}
        route.fulfill(json=ranking)

    page.route("**/api/rank", with_a_formula)
    facts = enrich(page, ARTICLE)
    expect(facts.first).to_contain_text(MARKUP)
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    lines = page.evaluate("navigator.clipboard.readText()").splitlines()
    head, *rows = cells(downloaded(page, "CSV"))
    exact = json.loads(downloaded(page, "JSON"))
    assert len(lines) == len(rows) == len(exact) == facts.count()
    assert lines[0] == f"'{FORMULA} =2 {MARKUP}. [demo]"
    assert rows[0][head.index("sentence")] == "'" + exact[0]["sentence"]
    assert rows[0][head.index("object_label")] == "'@risk"
    assert [row[head.index("subject")] for row in rows] == [fact["subject"] for fact in exact]


def test_facts_are_copied_where_the_browser_offers_no_clipboard(page):
    facts = enrich(page, ARTICLE)
    page.evaluate("window.clipboard = navigator.clipboard; delete Navigator.prototype.clipboard")
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_focused()
    assert len(page.evaluate("window.clipboard.readText()").splitlines()) == facts.count()


def test_a_text_without_facts_says_why_and_one_that_fails_stays_in_the_editor(page):
    with page.expect_response("**/api/rank") as response:
        enrich(page, "Zzz qqq.")
    expect(page.get_by_role("main")).to_contain_text(f"No facts: {response.value.json()['note']}")
    page.route("**/api/rank", lambda route: route.fulfill(status=503, json={"detail": "the server is busy"}))
    button(page, "Edit the text").click()
    page.get_by_label("Article").fill(ARTICLE)
    button(page, "Enrich").click()
    expect(page.get_by_role("alert")).to_contain_text("the server is busy")
    expect(page.get_by_role("textbox", name="Article")).to_have_value(ARTICLE)
