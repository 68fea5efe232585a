"""The top entities of a value."""

import json

import pytest
from support import turtle

from kbox_lite import KBox, KBoxError
from scorers import TripleScorer

EX = "http://example.org/"
PEOPLE = """
:Ada rdfs:comment "Ada is a French physicist." .
:Ben rdfs:comment "Ben is an American physicist." .
:Cy rdfs:comment "Cy is an American actor, singer, painter, poet and physicist." .
:Di rdfs:comment "Di is an American actress." .
:Ed rdfs:comment "Ed is a French actor and painter." ; dbo:genre :Farce .
:Flo rdfs:comment "Flo is a Dutch baker. Flo is not a physicist." .
:Press a dbo:Company ; rdfs:comment "Press is an American publisher." .
:Gil rdfs:comment "Gil is an American publisher." .
"""
FANS = "".join(f":fan{n} :admires :Ben, :Cy . " for n in range(9)) + ":fan0 :admires :Ada, :Di . :fan1 :admires :Ada ."


@pytest.fixture(scope="module")
def people_box(tmp_path_factory):
    folder = tmp_path_factory.mktemp("top")
    (folder / "people.ttl").write_text(turtle(PEOPLE + FANS))
    box = KBox(folder / "home")
    box.install("people", folder / "people.ttl")
    return box


@pytest.fixture(scope="module")
def scorer(people_box):
    with people_box.open() as graph:
        yield TripleScorer(graph)


def names(rows):
    return [row.subject for row in rows]


def test_score_and_prominence_both_count(scorer):
    rows = scorer.top("Physicist")
    assert names(rows)[:2] == ["Ben", "Ada"]  # Cy is as prominent as Ben, but hardly a physicist
    assert "Flo" not in names(rows)
    assert (rows[0].entity, rows[0].value, rows[0].score) == (EX + "Ben", "Physicist", 7)
    assert rows[0].prominence > rows[1].prominence
    assert [row.merit for row in rows] == sorted((row.merit for row in rows), reverse=True)


def test_the_scores_are_those_of_score(scorer):
    for row in scorer.top("Actor"):
        (alone,) = scorer.score([(row.entity, "profession", "Actor")])
        assert (row.score, row.expected) == (alone.score, pytest.approx(alone.expected, abs=0.02))


@pytest.mark.parametrize(
    "values",
    [
        "French actors",
        ["actress", "nationality=France"],
        [("citizenship", "French"), "Actor"],
        ["Actor", "genre=farce"],
    ],
)
def test_several_values_must_all_hold(scorer, values):
    assert names(scorer.top(values)) == ["Ed"]


def test_a_broader_value_includes_the_narrower_and_only_people_have_professions(scorer):
    assert names(scorer.top("scientists"))[:2] == ["Ben", "Ada"]
    assert names(scorer.top("Publisher")) == ["Gil"]
    assert scorer.top(["Publisher", "Physicist"]) == []


def test_pages_neither_overlap_nor_skip(scorer):
    whole = scorer.top("United States", "nationality")
    assert len(whole) >= 4
    assert [row for at in range(9) for row in scorer.top("USA", "nationality", 1, offset=at)] == whole


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("Phisicist",), "did you mean 'Physicist'"),
        (("Actor", "hobby"), "predicate 'hobby'"),
        ((" ",), "empty"),
        (([],), "1 to 20 values"),
        (("Actor", "profession", 0), "limit"),
    ],
)
def test_a_bad_request_says_why(scorer, arguments, cause):
    with pytest.raises(KBoxError, match=cause):
        scorer.top(*arguments)


def test_the_command_builds_its_index_once(kbox, graph_of):
    graph_of(people=PEOPLE + FANS)
    first, second = (kbox("top", "physicists", "--limit", 1, "--format", "jsonl") for _ in range(2))
    assert "Scoring every entity's profession" in first.stderr
    assert (second.stderr, second.stdout) == ("", first.stdout)
    assert json.loads(first.stdout)["entity"] == EX + "Ben"
    assert "Ben is an American physicist." in kbox("top", "Physicist", "--explain").stdout


def test_the_index_follows_the_datasets(box, write):
    def top():
        with box.open() as graph:
            return names(TripleScorer(graph).top("Poet"))

    box.install("a", write("a.ttl", turtle('dbr:Ann_Lee rdfs:comment "Ann Lee is a poet." .')))
    for name in ("Bo", "Cy"):
        more = f'dbr:{name} rdfs:comment "{name} is a poet." . dbr:Ann_Lee a dbo:Poet ; dbo:spouse dbr:Al .'
        box.install("b", write("b.ttl", turtle(more)), force=True)
        assert top() == ["Ann Lee", name]
    assert len(list(box.home.root.glob("datasets/*/indexes/top*"))) == 1


def test_a_damaged_index_is_built_again(box, graph_of):
    graph = graph_of(people=PEOPLE)
    before = TripleScorer(graph).top("Actor")
    (postings,) = box.home.root.glob("datasets/*/indexes/top*/postings.npy")
    postings.write_bytes(b"")
    assert TripleScorer(graph).top("Actor") == before


def test_neither_a_game_nor_the_article_on_a_profession_is_a_player(graph_of):
    graph = graph_of(
        mine=""":Al rdfs:comment "Al is a Danish footballer." . :Vejle rdfs:comment "Vejle is a football club." .
                :Footballer rdfs:comment "A footballer is an athlete." ."""
    )
    assert names(TripleScorer(graph).top("footballers")) == names(TripleScorer(graph).top("Athlete")) == ["Al"]
