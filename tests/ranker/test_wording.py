"""What the ranker says is never garbled or false by its own doing."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import turtle

from kbox_lite import KBox
from ranker import Ranker
from ranker.wording.definitions import as_definition
from ranker.wording.references import Subject
from ranker.wording.sorts import Sort

GRAPH = """
dbr:Ilse_Brandt a dbo:Person ; dbo:country dbr:Austria ; dbp:mawards dbr:Iron_Star ;
    dbo:termPeriod dbr:Ilse_Brandt__Tenure__1 .
dbr:Ilse_Brandt__Tenure__1 dbo:office "Mayor of Lindau"@en ; dbo:successor dbr:Otto_Falk ;
    dbo:activeYearsStartYear "1998"^^xsd:gYear ; dbo:activeYearsEndYear "2006"^^xsd:gYear .
dbr:Otto_Falk a dbo:Person . dbr:Austria a dbo:Country .
dbr:Falk_Arena a dbo:Stadium ; dbp:title dbr:Alpine_Cup ; dbo:country dbr:Austria .
dbr:Brandt_Motors a dbo:Company ; dbo:parent dbr:Brandt_Holding ; :price_eur 45000 .
dbr:Brandt_Holding a dbo:Company .
<http://dbpedia.org/resource/Tarvo_(province)> a dbo:Place ; dbo:capital dbr:Tarvo . dbr:Tarvo a dbo:Place .
dbr:Norland a dbo:Place ; dbo:capital dbr:Nordby ; yago:hasCapital dbr:Nordby, dbr:Sudby .
dbr:Westland a dbo:Place ; yago:hasCapital dbr:Nordby, dbr:Sudby .
dbr:Nordby a dbo:Place . dbr:Sudby a dbo:Place .
dbr:Elke_Roth a dbo:Person ; rdfs:comment "Elke Maria Roth (German: [ˈɛlkə]; born 2 May 1961), also known as Elli, \
is a Swiss glaciologist. She led the Rhone survey. This survey took years. Rivals claim that she faked a map."@en .
"""


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wording")
    (folder / "graph.ttl").write_text(turtle(GRAPH), "utf-8")
    page = {"title": "Elke Roth", "text": "Elke Roth is a glaciologist. In 1990 Roth climbed the Eiger."}
    (folder / "pages.jsonl").write_text(json.dumps(page))
    box = KBox(folder / "home")
    box.install("graph", folder / "graph.ttl")
    box.install("pages", folder / "pages.jsonl")
    with box.open() as graph:
        ranker = Ranker(graph)
        yield lambda text, **options: {fact.sentence for fact in ranker.rank(text, 50, min_score=0, **options)}


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("Ilse Brandt", "Ilse Brandt's country is Austria", "is in Austria"),
        ("Ilse Brandt", "Ilse Brandt was Mayor of Lindau from 1998 to 2006", "mawards"),
        ("Ilse Brandt", "Otto Falk succeeded Ilse Brandt as Mayor of Lindau", "Tenure"),
        ("Falk Arena", "Falk Arena is in Austria", "Alpine Cup"),
        ("Brandt Motors", "Brandt Motors is part of Brandt Holding", "child"),
        ("Brandt Motors", "Brandt Motors' price is 45,000 EUR", "price eur"),
        ("Tarvo", "The capital of Tarvo (province) is Tarvo", "of Tarvo is Tarvo"),
        ("Norland", "The capital of Norland is Nordby", "is Sudby"),
        ("Sudby", None, "capital"),
        ("Westland", None, "capital"),
    ],
)
def test_a_fact_is_worded_as_fits_its_ends_or_left_out(said, name, right, wrong):
    sentences = said(f"We read about {name}.", kinds=["triple"])
    assert right is None or right in sentences
    assert not [sentence for sentence in sentences if wrong in sentence]


def test_texts_give_one_definition_and_sentences_that_stand_alone(said):
    (definition,) = said("We met Elke Roth.", kinds=["definition"])
    assert definition in ("Elke Roth (born 1961) is a Swiss glaciologist.", "Elke Roth is a glaciologist.")
    assert said("We met Elke Roth.", kinds=["sentence"]) == {
        "Elke Roth led the Rhone survey.",
        "In 1990 Elke Roth climbed the Eiger.",
    }


def test_a_sentence_that_the_document_has_is_no_background(said):
    assert "Elke Roth led the Rhone survey." not in said("The Rhone survey was led by Elke Roth.")
    assert "Elke Roth led the Rhone survey." in said("Perhaps the Rhone survey was led by Elke Roth.")


@pytest.mark.parametrize(
    ("label", "sort", "opening", "expected"),
    [
        (
            "Ann Lee",
            Sort.PERSON,
            "Ann May Lee (/li/; 1 May 1901 – 2 June 1980) was a poet.",
            "Ann Lee (1901–1980) was a poet.",
        ),
        ("Norland", Sort.COUNTRY, "Norland, officially the Realm of Norland, is a country.", "Norland is a country."),
        ("Tarvo (river)", Sort.PLACE, "The Tarvo (pronounced [tarvo]) is a river.", "The Tarvo is a river."),
        ("Tarvo (river)", Sort.PLACE, "longest river of Norland", "Tarvo: longest river of Norland."),
        ("Ann Lee", Sort.PERSON, "[Ann_Lee|Ann Lee] , Irish poet .", "Ann Lee: Irish poet."),
        ("Norland", Sort.COUNTRY, "^2 Figures for Norland ^3 The code is NO.", None),
        ("Ann Lee", Sort.PERSON, "Ann Lee's father was a baker.", None),
        ("Ann Lee", Sort.PERSON, "Ann Lee was allegedly a spy.", None),
    ],
)
def test_a_definition_has_one_name_and_no_clutter(label, sort, opening, expected):
    assert as_definition(label, sort, opening) == expected


ANN = Subject("Ann Lee", Sort.PERSON, "Ann Lee is a poet.")
ACME = Subject("Acme", Sort.ORGANISATION, "Acme is a company in Cork.")


@pytest.mark.parametrize(
    ("subject", "previous", "sentence", "expected"),
    [
        (ANN, "Lee moved to Cork.", "However, her first book won a prize.", "Ann Lee's first book won a prize."),
        (ANN, "Lee moved to Cork.", "To fund her press, she sold a farm.", "To fund her press, Ann Lee sold a farm."),
        (ANN, "Bo Ray ran the press.", "He sold it to a bank.", None),
        (ANN, "Lee moved to Cork.", "[Bo_Ray|He] met Lee in Cork .", None),
        (ANN, "Lee moved to Cork.", "Doctor Lee was a surgeon in Cork.", None),
        (ANN, "Lee moved to Cork.", "Two years later she left Cork.", None),
        (ACME, "Acme grew fast.", "It makes ropes in Cork.", "Acme makes ropes in Cork."),
        (ACME, "Acme Tower was built in 1990.", "It has forty floors.", None),
        (ACME, "", "The company was sold in 2001.", "Acme was sold in 2001."),
        (ACME, "", "Rope exports to Spain doubled in 1995.", "Acme: Rope exports to Spain doubled in 1995."),
        (ACME, "", "This force was disbanded by Acme.", None),
        (ACME, "", "The strike ended in May.", None),
        (ACME, "", "A view of the Acme factory from the river.", None),
    ],
)
def test_a_sentence_names_its_subject_or_is_left_out(subject, previous, sentence, expected):
    assert subject.standing_alone(sentence, previous) == expected


@given(
    st.lists(st.sampled_from(["Ann", "Lee", "She", "her", "It", "was", "is", "a", "(", ")", "[", '"', ",", ".", "\\1"]))
)
def test_any_text_gives_a_whole_sentence_or_nothing(words):
    text = " ".join(words)
    for said in (
        ANN.standing_alone(text, text),
        ACME.standing_alone(text, text),
        as_definition("Ann Lee", Sort.PERSON, text),
    ):
        assert said is None or (said.rstrip('"').endswith(".") and "[" not in said and said.count('"') % 2 == 0)
