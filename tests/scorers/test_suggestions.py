"""What is suggested, and whether a reader would believe it."""

import pytest
from support import turtle

from kbox_lite import KBox, KBoxError
from scorers import TripleScorer

GRAPH = """
dbr:Ida_Roe a dbo:Person ; dbo:occupation dbr:Acme_Inc, dbr:Screenwriting, dbr:Real_estate ; dbo:birthPlace dbr:Ohio ;
    rdfs:comment "Ida Roe is an American businesswoman, founder of Acme Inc. and Zeta, and Governor of Ohio." .
dbr:Ohio dbo:demonym "Ohioan" ; dbo:country dbr:United_States .
dbr:Acme_Inc a dbo:Company ; rdfs:comment "Acme Inc is an American publisher." .
dbr:Leo_Paz rdfs:comment "Leo Paz is an Argentine soccer player." ; dct:description "Argentine footballer" .
dbr:Una_Day rdfs:comment "Una Day is a Scottish botanist who worked in Africa. She was never a nurse." .
dbr:Max_Orr dbo:occupation dbr:Max_Orr__1 . dbr:Max_Orr__1 a dbo:PersonFunction ; dbo:title "Rapper", "actor" .
dbr:Kit_Fay rdfs:comment "Kit Fay is a Welsh thatcher." ; dbo:occupation dbr:Thatcher .
dbr:Pia_Lum dct:description "New Zealand rower" .
dbr:Rex_Hale rdfs:comment "Rex Hale is an English politician." .
:e7 rdfs:label "Rex Hale" ; schema:jobTitle "Data Steward" ; rdfs:comment "Sits in the Leeds office." .
<http://dbpedia.org/resource/Zuri_(singer)> rdfs:comment "Zuri is a Kenyan singer." ; dbo:genre dbr:Soul, dbr:Pop .
<http://dbpedia.org/resource/Sam_Ito_(poet)> dbo:birthPlace dbr:Kobe .
<http://dbpedia.org/resource/Sam_Ito_(judge)> dbo:birthPlace dbr:Nara .
"""


@pytest.fixture(scope="module")
def scorer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suggestions")
    (folder / "a.ttl").write_text(turtle(GRAPH))
    (folder / "b.jsonl").write_text('{"title": "Rex Hale", "text": "Rex Hale is a politician. He led a party."}')
    box = KBox(folder / "home")
    box.install("graph", folder / "a.ttl")
    box.install("texts", folder / "b.jsonl")
    with box.open() as graph:
        yield TripleScorer(graph)


def scores(scorer, subject, *values, predicate="profession"):
    return [row.score for row in scorer.score((subject, predicate, value) for value in values)]


@pytest.mark.parametrize(
    ("subject", "predicate", "values"),
    [
        ("Ida Roe", "profession", {"Businessperson", "Screenwriter"}),
        ("Ida Roe", "nationality", {"United States"}),
        ("Leo Paz", "profession", {"Footballer"}),
        ("Una Day", "profession", {"Botanist"}),
        ("Una Day", "nationality", {"Scotland"}),
        ("Pia Lum", "nationality", {"New Zealand"}),
        ("Max Orr", "profession", {"Rapper", "Actor"}),
        ("Kit Fay", "profession", {"Thatcher"}),
        ("http://example.org/e7", "profession", {"Data Steward"}),
        ("Acme Inc", "profession", set()),
        ("Zuri", "profession", {"Singer"}),
    ],
)
def test_only_values_of_the_predicate_are_suggested_and_each_once(scorer, subject, predicate, values):
    assert sorted(row.value for row in scorer.rank(subject, predicate)) == sorted(values)


def test_close_namesakes_are_listed(scorer):
    with pytest.raises(KBoxError, match=r"Sam Ito \(judge\)"):
        scorer.rank("Sam Ito", "profession")


def test_a_broader_value_scores_about_as_high_as_a_narrower_one(scorer):
    assert min(scores(scorer, "Leo Paz", "Athlete") + scores(scorer, "Leo Paz", "Athlete", "Footballer")) >= 6
    assert min(scores(scorer, "Una Day", "Scientist", "Biologist", "Botanist")) >= 6
    assert scores(scorer, "Una Day", "United Kingdom", predicate="nationality") >= [6]


def test_a_city_or_a_continent_is_no_nationality(scorer):
    assert scores(scorer, "Ida Roe", "Ohio", "Africa", predicate="nationality") == [0, 0]


def test_what_a_text_denies_scores_nothing_and_is_explained(scorer):
    (row,) = scorer.score([("Una Day", "profession", "Nurse")], explain=True)
    assert (row.score, row.evidence[-1].reason) == (0, "A text denies it.")


def test_a_namesake_does_not_get_the_famous_ones_texts(scorer):
    politician, steward = scores(scorer, "http://example.org/e7", "Politician", "Data Steward")
    assert politician <= 2 < 7 == steward
    assert scores(scorer, "dbr:Rex_Hale", "Politician") == [7]
