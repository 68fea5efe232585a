"""The Search, Connect and Top views, and an entity's own."""

import pytest
from playwright.sync_api import expect
from support import DBO, DBR, EX

from page.samples import MARKUP, at, button, cells, downloaded, parameters, settle


def card(page, title):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=title))


def test_a_suggestion_is_chosen_by_keyboard(page):
    page.goto("/#entity")
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.insert_text("winston church")
    expect(page.get_by_role("option").first).to_contain_text("Winston Churchill")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Winston Churchill")


def test_enter_searches_without_waiting_for_suggestions(page):
    page.route("**/api/lookup?*", lambda _: None)
    page.goto("/#entity")
    page.get_by_role("combobox").fill("axolotl breeders")
    page.keyboard.press("Enter")
    hit = card(page, "In the text").get_by_role("listitem").first
    expect(hit).to_contain_text("breeds axolotls")
    hit.get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Quillon Vask")


def test_markup_stays_text_and_any_iri_leads_only_to_its_view(page):
    page.goto(at("entity", text="zork"))
    card(page, "By name").get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(card(page, "Facts")).to_contain_text("<b>hi</b>")
    page.get_by_role("link", name="Quillon Vask").click()
    expect(page.locator(".about")).to_contain_text("breeds axolotls")
    expect(card(page, "Facts")).to_contain_text("Golden Wick (from 2019; jury: the harbour board)")
    page.get_by_role("link", name="Gannet Lamp").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Gannet Lamp")
    page.goto(at("entity", iri="javascript:alert(2)"))
    expect(card(page, "point to it")).to_contain_text(MARKUP)


@pytest.mark.parametrize("iri", [DBR + "Winston_Churchill", EX + "Odile"])
def test_a_person_has_scores_that_show_that_they_open(page, iri):
    page.goto(at("entity", iri=iri))
    score = card(page, "Professions").locator(".score").first
    expect(score.locator(".evidence")).to_be_hidden()
    score.get_by_text("Why").click()
    expect(score.get_by_role("listitem").first).to_be_visible()
    score.get_by_role("link", name="Top entities").click()
    expect(page.locator(".top .score").first).to_be_visible()


@pytest.mark.parametrize("iri", [DBO + "Person", DBO + "birthPlace", DBR + "London"])
def test_what_is_no_person_has_no_scores(page, iri):
    page.goto(at("entity", iri=iri))
    settle(page)
    expect(page.get_by_role("table").first).to_be_visible()
    expect(card(page, "from 0 to 7")).to_have_count(0)


def test_a_link_on_a_predicate_shows_its_uses(page):
    page.goto(at("query", kb="village", query="SELECT ?p { ?s ?p <urn:lamp:7> }"))
    page.get_by_role("table").get_by_role("link").click()
    expect(card(page, "pairs that it joins").get_by_role("row")).to_have_text(["Quillon VaskGannet Lamp"])
    page.get_by_role("link", name="All of them in village").click()
    expect(page.get_by_role("main")).to_contain_text("1 row from village")


@pytest.mark.parametrize(
    ("address", "words"),
    [
        (at("entity", iri=EX + "Nobody"), "None of the served datasets mentions this"),
        (at("entity", iri="urn:a> ?p ?o } #"), "is not an IRI"),
        (at("entity", text="qqqqzzzz"), "Nothing has a name like that"),
        (at("connect", first="Qqqqzzzz", second="Ulm"), "Qqqqzzzz"),
        (at("top", value="Qqqqzzzz"), "Qqqqzzzz"),
    ],
    ids=["iri", "not-iri", "name", "connect", "top"],
)
def test_what_is_unknown_gets_no_advice_for_the_command_line(page, address, words):
    page.goto(address)
    settle(page)
    expect(page.locator(".outlet").first).to_contain_text(words)
    expect(page.get_by_role("main")).not_to_contain_text("`kbox")


def test_a_huge_literal_and_many_values_come_a_part_at_a_time(page):
    page.goto(at("entity", iri=EX + "Saga"))
    button(page, "688 more").click()
    expect(button(page, "188 more")).to_be_visible()
    assert len(card(page, "Facts").text_content()) < 5000


def test_paths_between_two_entities(page):
    page.goto(at("entity", iri=EX + "Odile"))
    page.get_by_role("link", name="Connect it to").click()
    expect(page.get_by_label("From")).to_have_value("Odile Brandt")
    page.get_by_label("To", exact=True).fill("gannet la")
    page.get_by_role("option", name="Gannet Lamp").click()
    page.keyboard.press("Enter")
    stops = ["Odile Brandt", "Quillon Vask", "Gannet Lamp"]
    path = page.locator(".chain").first
    expect(path.get_by_role("link")).to_have_text(stops)
    expect(path.locator(".backwards")).to_have_count(0)
    assert parameters(page)["second_iri"] == "urn:lamp:7"
    assert "Quillon Vask" in cells(downloaded(page, "CSV"))[1][0]
    page.goto(at("connect", first="Gannet Lamp", second="Odile Brandt"))
    expect(path.get_by_role("link")).to_have_text(stops[::-1])
    expect(path.locator(".backwards")).to_have_count(2)


def test_each_example_of_top_has_entities_in_the_demo(page):
    page.goto("/#top")
    settle(page)
    for example in [link.get_attribute("href") for link in page.locator(".state a").all()]:
        page.goto(f"/{example}")
        settle(page)
        assert page.locator(".top .score").count() > 0, example


def test_the_top_entities_of_a_value(page):
    page.goto("/#top")
    page.get_by_label("Value").fill("physicists")
    with page.expect_response("**/api/top?*") as response:
        page.keyboard.press("Enter")
    names = [row["subject"] for row in response.value.json()]
    expect(page.locator(".score").get_by_role("link")).to_have_text(names)
    page.get_by_text("Why").first.click()
    expect(page.locator(".evidence li").first).to_be_visible()
    page.goto(at("top", value="physicists", offset=1))
    expect(page.locator(".score").first).to_contain_text(f"2 {names[1]}")
    page.get_by_role("link", name="Previous").click()
    page.get_by_role("link", name=names[0]).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(names[0])
