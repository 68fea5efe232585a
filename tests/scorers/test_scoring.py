"""The default method, training and evaluation."""

import json
import random
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DBR, turtle

from kbox_lite import KBoxError
from kbox_lite.system.logistic import sigmoid
from scorers import Label, Model, TripleScorer, training
from scorers.default import fitting
from scorers.default.decision import decide
from scorers.distant import people
from scorers.evaluation import evaluate
from scorers.metrics import measure

PROFESSIONS = ["poet", "painter", "singer", "lawyer", "pilot", "dancer"]


def scores(graph, subject, predicate, *values, **options):
    return [row.score for row in TripleScorer(graph, **options).score((subject, predicate, v) for v in values)]


def test_the_shipped_model_orders_professions_with_no_training(demo):
    politician, painter, false = scores(demo, "Winston Churchill", "profession", "Politician", "Painter", "Guitarist")
    assert politician == 7 > painter > false
    assert scores(demo, "Winston Churchill", "profession", "Guitarist")[0] <= 2
    assert scores(demo, "dbr:Marie_Curie", "nationality", "Poland") >= [6]
    assert scores(demo, "Marie Curie", "nationality", "Japan") <= [3]


@pytest.mark.parametrize(
    ("word", "value"), [("actress", "Actor"), ("footballer", "Soccer Player"), ("screenwriter", "Screenwriting")]
)
def test_other_wordings_count(graph_of, word, value):
    graph = graph_of(mine=f':ann rdfs:comment "Ann is a Dutch {word}." . :bo rdfs:comment "Bo is a Dutch judge." .')
    assert scores(graph, "ann", "profession", value) >= [6]
    assert scores(graph, "bo", "profession", value) <= [3]


def test_order_of_mention_counts(graph_of):
    graph = graph_of(
        mine=':ann dct:description "poet, judge and pilot" . :bo dct:description "pilot, judge and poet" .'
    )
    ann, bo = TripleScorer(graph).score((name, "profession", "Poet") for name in ("ann", "bo"))
    assert ann.expected > bo.expected


def test_each_source_works_alone_and_a_silent_one_changes_nothing(box, write):
    box.install("graph", write("a.ttl", turtle('dbr:Ann_Lee a dbo:Painter ; dbo:occupation "painter" .')))
    box.install("texts", write("Ann Lee.txt", "Ann Lee is a Welsh painter."))
    box.install("concepts", write("a.tsv", "painter\tann lee\t3"), kind="concepts")
    box.install("silent", write("b.tsv", "poet\tbo ray\t3"), kind="concepts")

    def expected(*names):
        rows = TripleScorer(box.open(*names)).score(("Ann Lee", "profession", v) for v in ("Painter", "Poet"))
        return [row.expected for row in rows]

    painter_before, poet_before = expected("silent")
    for size in (1, 2, 3):
        for names in combinations(("graph", "texts", "concepts"), size):
            painter, poet = expected(*names)
            assert painter > poet
            assert painter - poet > painter_before - poet_before
            assert expected(*names, "silent") == [painter, poet]


def test_candidates_are_found_and_ranked(demo_kbox):
    def ranked(subject, predicate):
        return json.loads(demo_kbox("score", subject, "--predicate", predicate, "--format", "json").stdout)

    rows = ranked("Shakespeare", "profession")
    assert {"Playwright", "Poet", "Actor"} <= {row["value"] for row in rows}
    assert not {"Person", "Agent"} & {row["value"] for row in rows}
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert {row["value"] for row in ranked("Einstein", "nationality")} == {"Germany", "Switzerland", "United States"}
    assert "did you mean 'Marie Curie'" in demo_kbox.fails("score", "Marie Curry", "--predicate", "profession")


def test_any_type_like_predicate_works(graph_of):
    graph = graph_of(
        mine=""":band dbo:genre dbr:Jazz, dbr:Folk_music ; rdfs:comment "The band is a jazz quartet." .
                :firm :industry "Steel" ."""
    )
    assert [row.value for row in TripleScorer(graph).rank("band", "genre")] == ["Jazz", "Folk music"]
    jazz, folk, opera = scores(graph, "band", "dbo:genre", "Jazz", "Folk", "Opera")
    assert jazz > folk > opera
    steel, wine = scores(graph, "firm", "industry", "Steel", "Wine")
    assert steel >= 4 > 2 >= wine


@pytest.mark.parametrize(
    ("subject", "predicate"),
    [("Lord Byron", "profession"), ("Einstein", "nationality"), ("Hedy Lamarr", "profession"), ("Mozart", "type")],
)
def test_explanations_add_up_and_no_support_counts_against(demo, subject, predicate):
    rows = TripleScorer(demo).rank(subject, predicate, explain=True)
    assert rows
    for row in rows:
        assert row.evidence[0].source == "prior"
        assert sum(item.effect for item in row.evidence) == pytest.approx(row.expected, abs=0.02)
        assert all(item.reason.endswith(".") for item in row.evidence)
        assert all(item.effect >= 0 for item in row.evidence if item.triples or item.sentences or item.concepts)


def test_an_explanation_is_in_words(demo_kbox):
    said = demo_kbox("score", "Lord Byron", "Poet", "--predicate", "profession", "--explain").stdout
    assert "Starts at" in said
    assert "prior" not in said
    assert "It is described so, first." in said
    assert "English poet" in said
    assert "dbo:occupation dbr:Poet" in said


def test_output_says_who_was_taken_and_when_it_is_only_a_prior(kbox, graph_of):
    graph_of(mine=f"<{DBR}Bo_Ray_(poet)> a dbo:Poet . dbr:Al_Day a dbo:Judge . <{DBR}Al_Day_(poet)> a dbo:Poet .")
    result = kbox("score", "Bo Ray", "Poet", "--predicate", "profession", "--format", "table")
    assert "only a prior" in result.stdout
    assert "did you mean 'Bo Ray (poet)'" in result.stderr
    said = kbox("score", "Al Day", "Poet", "--predicate", "profession").stderr
    assert said == "Took 'Al Day' for dbr:Al_Day. Others of that name: dbr:Al_Day_(poet).\n"


def test_order_batches_and_processes_do_not_change_scores(demo, monkeypatch):
    people = ["Einstein", "Mozart", "Marie Curie", "Nobody", "Victor Hugo"]
    triples = [(name, *pair) for name in people for pair in (("profession", "Poet"), ("profession", "Physicist"))]
    together = TripleScorer(demo).score(triples)
    monkeypatch.setattr("scorers.evidence.questions.CHUNK_SUBJECTS", 1)
    shuffled = random.Random(0).sample(range(len(triples)), len(triples))
    assert TripleScorer(demo).score([triples[at] for at in shuffled], jobs=2) == [together[at] for at in shuffled]


def test_scoring_imports_neither_gensim_nor_scikit_learn(kbox, box, write):
    box.install("demo")
    box.install("vectors", write("a.vec", "2 1\nAlbert_Einstein 1\nphysicist 1\n"))
    options = ("--predicate", "profession", "--kb", "demo,vectors")
    report = kbox("score", "Einstein", *options, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "sqlalchemy" in report
    assert "gensim" not in report
    assert "sklearn" not in report


@given(st.floats(-8, 8), st.lists(st.floats(-4, 4), min_size=7, max_size=7))
def test_each_objective_picks_its_best_score(total, thresholds):
    chances = sigmoid(total - np.sort([thresholds]))
    each = -np.diff([1, *chances[0], 0])
    for objective, loss in (("closest", abs), ("within-2", lambda error: abs(error) > 2)):
        losses = [sum(chance * loss(truth - given) for truth, chance in enumerate(each)) for given in range(8)]
        assert losses[decide(chances, [1], objective)[0]] == pytest.approx(min(losses))


@given(st.lists(st.integers(-50, 50), min_size=2, max_size=9), st.randoms())
def test_deciding_together_keeps_the_order_whatever_the_input_order(tenths, chance):
    def decided(totals):
        return decide(sigmoid(np.array(totals)[:, None] / 10 - np.linspace(-3, 1.5, 7)), [len(totals)], "closest")

    shuffled = chance.sample(tenths, len(tenths))
    assert sorted(zip(shuffled, decided(shuffled), strict=True)) == list(
        zip(sorted(tenths), sorted(decided(tenths)), strict=True)
    )


def test_a_likely_order_is_not_lost_in_a_tie():
    chances = sigmoid(np.array([[0.02], [0.73]]) - np.linspace(-3, 1.5, 7))
    assert decide(chances, [1, 1], "closest") == [5, 5]
    assert decide(chances, [2], "closest") == [4, 5]


def test_the_measures():
    truth_and_given = {"a": [(7, 7), (4, 1), (0, 3)], "b": [(5, 5), (5, 4)], "c": [(1, 1)]}
    scored = [(Label(name, "p", "", truth), given) for name, pairs in truth_and_given.items() for truth, given in pairs]
    assert measure(scored) == pytest.approx((6, 4 / 6, 7 / 6, (1 / 3 + 1 + 0) / 3))


@pytest.fixture
def contrary_labels(graph_of, write):
    """Labels by which the last profession in a description matters most: the shipped model thinks otherwise."""
    chance = random.Random(1)
    people = {f"person{n}": chance.sample(PROFESSIONS, 2) for n in range(30)}
    graph_of(mine="".join(f':{name} dct:description "{first} and {last}" . ' for name, (first, last) in people.items()))
    rows = [
        f"{name},{value},{score}"
        for name, values in people.items()
        for value, score in zip(values, (1, 7), strict=True)
    ]
    return write("labels.csv", "\n".join(["Person,Profession,Score", *rows]))


def test_training_fits_a_users_labels_and_cross_validation_shows_it(kbox, contrary_labels):
    def asd(*options):
        results = json.loads(
            kbox("evaluate", "scores", f"profession={contrary_labels}", *options, "--format", "json").stdout
        )
        return results[0]["asd"]

    kbox("train", f"profession={contrary_labels}", "--name", "contrary")
    assert asd() > 3 > 1 > max(asd("--model", "contrary"), asd("--cv"))
    assert "--force" in kbox.fails("train", f"profession={contrary_labels}", "--name", "contrary")
    assert "kbox train" in kbox.fails("score", "x", "y", "--predicate", "profession", "--model", "absent")


def test_cross_validation_never_sees_the_subject_that_it_scores(graph_of, monkeypatch):
    labels = [Label(f"person{n}", "profession", value, n % 8) for n in range(12) for value in ("Poet", "Pilot")]
    graph, seen, fit = graph_of(mine=":a :b :c ."), [], fitting.fit
    monkeypatch.setattr(fitting, "fit", lambda rows, _: seen.append({row.subject for row in rows}) or fit(rows))
    folds = list(training.Trainer(graph, labels, "default").folds())
    assert sorted(label for _, held_out in folds for label in held_out) == sorted(labels)
    assert all(label.subject not in known for known, (_, held) in zip(seen, folds, strict=True) for label in held)
    with pytest.raises(KBoxError, match="5 subjects"):
        evaluate(graph, labels[:4], cv=True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [("B\tPoet\t8", "0 to 7"), ("B\tPoet", "0 to 7"), ("B\t\t3", "a value"), ("A\tPoet\t2", "another score")],
)
def test_a_bad_label_is_refused_with_its_line(demo_kbox, write, row, cause):
    error = demo_kbox.fails(
        "evaluate", "scores", f"profession={write('a.tsv', f'A{chr(9)}Poet{chr(9)}1{chr(10)}{row}')}"
    )
    assert "line 2" in error
    assert cause in error


@pytest.mark.parametrize(
    ("content", "cause"), [('{"format": 3}', "newer kbox-lite"), ("[]", "not a model"), ("\x80", "not a model")]
)
def test_a_file_that_is_no_model_of_ours_is_refused(write, content, cause):
    with pytest.raises(KBoxError, match=cause):
        Model.load(write("model.json", content))


def test_a_background_is_learned_from_descriptions():
    from kbox_lite.text.sentences import Passage

    trades = [f"{first}{second}ist" for first in "bcdfgh" for second in ("al", "ol", "ul", "il", "el", "yl")]
    passages = [
        Passage(f"Ann {n} ({trade})", 0, f"Ann {n} (born 1950) is a Dutch hobbyist, {trade} and Mayor of York.", "mine")
        for trade in trades
        for n in range(5)
    ]
    terms = people.learn(passages, ["dutch"]).terms
    assert terms["balist"].primacy > 0 > terms["hobbyist"].primacy
    assert terms["hobbyist"].per_million == 1_000_000
    assert terms["hobbyist"].is_profession


def test_a_typed_name_means_its_clear_favourite_with_values_too(graph_of):
    star = "<http://dbpedia.org/resource/Vesna_(singer)>"
    graph = graph_of(
        mine=f"""{star} rdfs:label "Vesna (singer)" ; dbo:occupation dbr:Singer .
        dbr:Spring_goddess dbo:region dbr:Europe . dbr:Vesna dbo:wikiPageRedirects dbr:Spring_goddess . """
        + "".join(f":song{number} dbo:artist {star} . " for number in range(300))
    )
    assert graph.resolve(["Vesna"])["Vesna"].id.endswith("Spring_goddess")
    (score,) = TripleScorer(graph).score_subject("Vesna", "profession", ["Singer"])
    assert (score.subject, f"<{score.entity}>") == ("Vesna", star)
