"""Predicates that the graph itself must teach."""

import pytest
from support import turtle

from kbox_lite import KBox
from scorers import Label, TripleScorer
from scorers.training import train

# The predicate is opaque, and only its label says what it is.
SHOPS = """:p9 rdfs:label "sector" .
    :Spain a dbo:Country . :odd :p9 :Spain . :Acme a :Firm . :Firm rdfs:subClassOf :Organisation .
    :Nova a :Firm ; rdfs:comment "Nova is a firm in Spain. It writes accounting software, and owns no bakery." .
    :Orbit a :Firm ; rdfs:comment "Orbit is a shipping firm." .
    :Quiet a :Firm ; :supplier :Millers .
    :Branch a :Firm ; :parent :soft0 .
    :Town a :City ; rdfs:comment "Town is a city with a shipping museum." .
""" + "".join(
    f""":bake{n} a :Firm ; :p9 :Bakery ; :supplier :Millers .
        :soft{n} a :Firm ; :p9 :Software ; :supplier :Cloud{n} .
        :ship{n} a :Firm ; :p9 :Shipping ; :supplier :Docks .
        :other{n} a :Firm ; :p9 :Trade{n} ."""
    for n in range(8)
)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("any")
    (folder / "a.ttl").write_text(turtle(SHOPS))
    box = KBox(folder / "home")
    box.install("shops", folder / "a.ttl")
    with box.open() as graph:
        yield graph


def scores(graph, subject, *values, predicate="sector", **options):
    return [row.score for row in TripleScorer(graph, **options).score((subject, predicate, v) for v in values)]


@pytest.mark.parametrize(
    ("subject", "true", "least"),
    [("Nova", "Software", 4), ("Orbit", "Shipping", 6), ("Quiet", "Bakery", 3), ("Branch", "Software", 5)],
    ids=["a later sentence", "its definition", "a shared supplier", "its parent's value"],
)
def test_a_value_that_is_not_stated_is_inferred(graph, subject, true, least):
    score, *others = scores(graph, subject, true, *sorted({"Software", "Shipping", "Bakery"} - {true}))
    assert score >= least > 2 >= max(others)


def test_suggestions_are_the_predicates_values_for_the_things_that_have_it(graph):
    scorer = TripleScorer(graph)
    assert [row.value for row in scorer.rank("Orbit", "sector")] == ["Shipping"]
    assert [row.value for row in scorer.rank("Nova", "sector")] == ["Software"]  # a country is a stray
    assert scorer.rank("Town", "sector") == []
    assert {row.subject for row in scorer.top("Shipping", "sector")} == {"Orbit", *(f"ship{n}" for n in range(8))}


def test_types_include_the_entailed_ones(graph):
    assert {row.value for row in TripleScorer(graph).rank("Acme", "type")} == {"Firm", "Organisation"}
    firm, organisation, city = scores(graph, "Orbit", "Firm", "Organization", "City", predicate="type")
    assert min(firm, organisation) >= 6 > 2 >= city


def test_labels_adjust_one_predicate_and_leave_the_others(graph):
    labels = [
        Label(f"{kind}{n}", "sector", *pair)
        for n in range(8)
        for kind, *pair in (("bake", "Bakery", 2), ("soft", "Software", 7))
    ]
    model = train(graph, labels)
    assert scores(graph, "bake0", "Bakery", model=model) < scores(graph, "soft0", "Software", model=model)
    assert scores(graph, "Orbit", "Firm", predicate="type", model=model) == scores(
        graph, "Orbit", "Firm", predicate="type"
    )
