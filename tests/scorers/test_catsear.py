"""Each module on a case that is small enough to work out from the paper's equations."""

import json
import math

import pytest

from kbox_lite import KBoxError
from scorers import Label, TripleScorer
from scorers.training import train

GRAPH = """
dbr:Ada_Obi a dbo:Poet ; dbo:birthPlace dbr:Lagos . dbr:Lagos dbo:country dbr:Nigeria .
dbr:Nigeria dbo:demonym "Nigerian (formal), Naija"@en . dbr:Niger dbo:demonym "Nigerien"@en .
"""
CONCEPTS = [("poet", 6), ("nigerian poet", 3), ("naija novelist", 1), ("novelist", 2), ("nigerienne singer", 1)]
# Unit vectors by their angle from the subject's.
ANGLES = {"Ada_Obi": 0, "poet": 0, "singer": 180, "film": 30, "critic": 150, "novelist": 60}
ANGLES |= {"nigeria": 60, "niger": 90, "france": 180, "nigerian": 120, "naija": 0, "nigerien": 90}


@pytest.fixture
def graph(box, graph_of, write):
    graph_of(dbpedia=GRAPH)
    box.install("concept-graph", write("a.tsv", "".join(f"{name}\tada obi\t{count}\n" for name, count in CONCEPTS)))
    rows = [f"{word} {math.cos(math.radians(at)):.8f} {math.sin(math.radians(at)):.8f}" for word, at in ANGLES.items()]
    box.install("vectors", write("a.vec", "\n".join([f"{len(rows)} 2", *rows, ""])))
    return box.open()


def expected(graph, method, predicate, *values, subject="Ada Obi"):
    return [row.expected for row in TripleScorer(graph, method).score((subject, predicate, value) for value in values)]


def test_graph_cross_gives_the_weight_of_the_concept(graph):
    assert expected(graph, "graph-cross", "profession", "Poet", "Novelist", "Singer") == [7, 3, 0]


def test_graph_cross_gives_three_for_each_concept_with_a_whole_demonym(graph):
    assert expected(graph, "graph_cross_demonyms", "nationality", "Nigeria", "Niger") == [6, 0]
    assert expected(graph, "graph-cross-demonyms", "profession", "Nigeria") == [0]


def test_skip_gram_spreads_cosines_from_2_to_7(graph):
    # Cosines 1, -1, 0.5, and 0 for the mean of `film` and `critic`.
    scores = expected(graph, "skipgram", "profession", "Poet", "Singer", "Novelist", "Film critic")
    assert scores == pytest.approx([7, 2, 5.75, 4.5], abs=0.002)


def test_skip_gram_takes_a_countrys_nearest_demonym(graph):
    assert expected(graph, "skipgram-demonyms", "nationality", "Nigeria", "Niger") == pytest.approx([7, 2])
    assert expected(graph, "skipgram-demonyms", "profession", "Poet") == [0]


def test_catsear_weighs_the_five_scores_as_published(graph):
    nigeria = 0.5245 * 5 + 0.4532 * 7 + 0.3513 * 7 + 0.3824 * 0 + 0.3824 * 6 - 0.5606
    assert expected(graph, "catsear", "nationality", "Nigeria", "Niger")[0] == pytest.approx(nigeria, abs=0.002)
    scores = TripleScorer(graph, "catsear").score(
        [("Ada Obi", "profession", v) for v in ("Poet", "Singer")], explain=True
    )
    assert [row.score for row in scores] == [5, 2]
    assert {item.module: item.effect for item in scores[0].evidence} == {
        "starpath": 2.62,
        "graph-cross": 2.68,
        "skipgram": 3.17,
    }


def test_an_unknown_subject_is_a_7_only_inside_catsear(graph):
    assert expected(graph, "catsear", "profession", "Poet", subject="Nobody") == [
        round(0.5245 * 2 + 0.4532 * 7 - 0.5606, 3)
    ]
    (row,) = TripleScorer(graph, "skipgram").score([("Nobody", "profession", "Poet")])
    assert (row.score, row.found) == (5, False)


@pytest.mark.parametrize(("method", "advice"), [("skipgram", "kbox embed"), ("graph-cross", "kbox concepts")])
def test_a_module_without_its_source_says_how_to_get_one(demo, method, advice):
    with pytest.raises(KBoxError, match=advice):
        TripleScorer(demo, method)


def test_refitting_recovers_a_linear_rule(graph_of):
    people = [f"Person{n}" for n in range(12)]
    graph = graph_of(mine="".join(f":{name} a :Poet, :FilmCritic . " for name in people))
    truth = {"Poet": 7, "Film director": 3, "Singer": 1}  # 2 * starpath - 3
    model = train(graph, [Label(name, "profession", *pair) for name in people for pair in truth.items()], "catsear")
    assert (model.weights["starpath"], model.weights["bias"]) == pytest.approx((2, -3), abs=1e-3)
    scores = TripleScorer(graph, model=model).score(("Person0", "profession", value) for value in truth)
    assert [row.score for row in scores] == [5, 2, 2]


def test_embed_learns_from_the_cups_marks(kbox, box, write):
    pytest.importorskip("gensim")
    topics = {"Ann_Lee": "poet wrote verse rhyme stanza", "Bo_Ray": "boxer fought ring punch bout"}
    lines = [f"[{name}|They] , {words} ." for _ in range(150) for name, words in topics.items()]
    box.install("wiki-sentences", write("sentences", "\n".join(lines)))
    result = kbox("embed", "wiki-sentences", "--dimensions", 8, "--epochs", 40, "--format", "json")
    assert "pass 40 of 40" in result.stderr
    assert json.loads(result.stdout)["vectors"] == 12
    poet, boxer = expected(box.open(), "skipgram", "profession", "Poet", "Boxer", subject="Ann Lee")
    assert poet > boxer
    assert "--force" in kbox.fails("embed", "wiki-sentences")
