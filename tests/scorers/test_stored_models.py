"""Models that earlier releases stored."""

import json

from support import ROOT

from scorers import Model, TripleScorer

STORED = ROOT / "tests" / "stored" / "format-1" / "model.json"


def scores(graph, model, subject, predicate, *values):
    return [row.score for row in TripleScorer(graph, model=model).score((subject, predicate, v) for v in values)]


def changed(write, **fields):
    return write("model.json", json.dumps(json.loads(STORED.read_text("utf-8")) | fields))


def test_the_released_model_still_scores_sensibly_and_can_be_saved_again(demo, tmp_path):
    model = Model.load(STORED)
    politician, painter, false = scores(
        demo, model, "Winston Churchill", "profession", "Politician", "Painter", "Rapper"
    )
    assert politician == 7 > painter > false
    poland, japan = scores(demo, model, "Marie Curie", "nationality", "Poland", "Japan")
    assert poland >= 6 > 2 >= japan
    model.save(tmp_path / "again.json")
    assert Model.load(tmp_path / "again.json").scales == model.scales


def test_what_a_users_labels_taught_is_kept(graph_of, write):
    graph = graph_of(mine=':ann dct:description "poet and pilot" ; :mood "calm", "bold" .')
    weights = {"first": -4, "early": -4, "profession: defined": 5, "mood = bold": 4, "any: stated": 1, "mood: bias": -1}
    model = changed(write, weights=weights, references={"profession": ["Poet"], "mood": ["calm", "bold"]})
    poet, pilot = scores(graph, model, "ann", "profession", "Poet", "Pilot")
    calm, bold = scores(graph, model, "ann", "mood", "calm", "bold")
    assert poet + 3 < pilot
    assert calm < bold


def test_a_refitted_super_classifier_is_unchanged(demo, write):
    model = changed(write, method="catsear", weights={"starpath": 2, "bias": -3}, thresholds=[4])
    rows = TripleScorer(demo, model=model).score(("Lord Byron", "profession", value) for value in ("Poet", "Rapper"))
    assert [(row.score, row.expected) for row in rows] == [(5, 7), (2, 1)]
