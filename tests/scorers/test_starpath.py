import gzip
import json

import pytest
from support import DBR

from kbox_lite import KBoxError
from scorers import TripleScorer

DBPEDIA = """
dbr:Ann_Lee rdfs:label "Ann Lee"@en ; a dbo:Senator ; dbp:occupation "Film producer, art director"@en ;
    dbo:occupation dbr:Ann_Lee__PersonFunction__1 ; dbo:birthPlace dbr:Lagos ; dbo:genre dbr:Jazz ;
    dbo:citizenship dbr:United_States ; dbo:spouse dbr:Singer .
dbr:Ann_Lee__PersonFunction__1 dbo:title "Émigré novelist"@en .
dbo:Senator rdfs:subClassOf dbo:Politician .
dbr:Lagos dbo:country dbr:Nigeria .
dbr:USA dbo:wikiPageRedirects dbr:United_States .
<http://dbpedia.org/resource/Bo_Ray_(poet)> rdfs:label "Bo Ray (poet)"@en ; foaf:name "Bo Ray" ; a dbo:Poet .
"""
YAGO = 'yago:Ann_Lee rdfs:label "Ann Lee"@eng ; a yago:wikicat_Nigerian_jazz_pianists, yago:wordnet_judge_110225219 .'


def test_the_three_levels(graph_of):
    expected = {
        ("profession", "Senator"): 5,
        ("profession", "Politician"): 5,  # entailed
        ("profession", "Jazz Pianist"): 5,  # YAGO's type, stemmed
        ("profession", "Judge"): 5,
        ("profession", "emigre Novelist"): 5,  # behind a PersonFunction node
        ("profession", "Film Producer"): 5,
        ("profession", "Film Critic"): 3,
        ("profession", "Singer"): 2,  # another predicate
        ("profession", "Person Function"): 2,
        ("profession", "Wikicat"): 2,
        ("nationality", "Nigeria"): 5,  # the birth place's country
        ("nationality", "Niger"): 2,
        ("nationality", "USA"): 5,
        ("nationality", "United Kingdom"): 3,
        ("genre", "Jazz"): 5,
        ("dbo:genre", "dbr:Jazz"): 5,
    }
    scorer = TripleScorer(graph_of(dbpedia=DBPEDIA, yago=YAGO), method="starpath")
    scores = scorer.score(("Ann Lee", *pair) for pair in expected)
    assert [((score.predicate, score.value), score.score) for score in scores] == list(expected.items())


def test_a_token_counts_once_but_paths_add_up(graph_of):
    graph = graph_of(mine=':ann dbp:occupation "film critic", "film editor" . :bo dbp:occupation "film", "director" .')
    scores = TripleScorer(graph, "starpath").score((name, "profession", "Film director") for name in ("ann", "bo"))
    assert [score.score for score in scores] == [3, 5]


def test_a_namesake_is_not_taken_for_the_subject(graph_of):
    scorer = TripleScorer(graph_of(dbpedia=DBPEDIA), "starpath")
    scores = scorer.score((name, "profession", "Poet") for name in ("Bo Ray", "Bo Ray (poet)"))
    assert [(score.score, score.entity) for score in scores] == [(2, None), (5, DBR + "Bo_Ray_(poet)")]


def test_an_unknown_method_or_predicate_is_refused(demo):
    with pytest.raises(KBoxError, match="not a scoring method"):
        TripleScorer(demo, "magic")
    with pytest.raises(KBoxError, match="no graph in use has the predicate 'proffesion'"):
        TripleScorer(demo, "starpath").score([("Einstein", "proffesion", "Physicist")])


CUP = 'Marie Curie\tChemist\t7\n"Weird" Al\tSinger\t1\nMarie Curie\tPainter\t0\n'
SCORED = 'Marie Curie\tChemist\t5\n"Weird" Al\tSinger\t2\nMarie Curie\tPainter\t2\n'


@pytest.mark.parametrize(
    "content",
    [
        CUP,
        gzip.compress(CUP.encode()),
        '\ufeffList\r\n\r\nProfession;Person\r\nChemist;Marie Curie\r\nSinger;"""Weird"" Al"\r\n;\r\n'
        "Painter;Marie Curie",
    ],
)
def test_the_cups_format_goes_in_and_comes_out(demo_kbox, write, content):
    options = ("--predicate", "profession", "--method", "starpath", "--format", "tsv")
    result = demo_kbox("score", write("list", content), *options)
    assert result.stdout == SCORED
    assert '"Weird" Al' in result.stderr


def test_a_subject_and_values_on_the_command_line(demo_kbox):
    options = ("--predicate", "nationality", "--method", "starpath", "--format", "json")
    scores = json.loads(demo_kbox("score", "Einstein", "Switzerland", "Spain", *options).stdout)
    assert [(score["value"], score["score"]) for score in scores] == [("Switzerland", 5), ("Spain", 2)]


def test_a_bad_row_is_refused_with_its_line(demo_kbox):
    assert "line 3" in demo_kbox.fails("score", "-", "--predicate", "profession", stdin="A\tB\n\nC\n")


def test_the_column_of_the_predicate_is_read_and_a_stray_comma_is_refused(demo_kbox):
    options = ("score", "-", "--predicate", "profession", "--method", "starpath")
    assert (
        demo_kbox(*options, stdin="person,nationality,profession\nMozart,Austria,Composer").stdout
        == "Mozart\tComposer\t5\n"
    )
    for header in ("", "name,value\n"):
        assert "more cells" in demo_kbox.fails(*options, stdin=header + "A,Poet\nAl King, Jr.,Poet\nB,Poet\n")
