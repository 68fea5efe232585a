"""A small model-written, model-judged set, on which the shipped weights must beat no weights."""

import json

import msgspec
import pytest
from support import turtle

from kbox_lite import KBox
from ranker import Ranker
from ranker.model.weights import shipped

# Each entity's page. A reader of the stories below would want the sentences that are marked with a star.
PAGES = {
    "France": """France is a country in Europe.|France has many kinds of cheese.|France has a mild climate.
        |France was settled by the Gauls.""",
    "Paris": "Paris is a large city.|Paris has many cafés and parks.|Paris hosted a world fair in 1889.",
    "Corvex Air": """*Corvex Air is the largest regional airline in France and a subsidiary of Halden Group.
        |Corvex Air paints tail fins blue.|*Corvex Air cut pilots' pay by a tenth in 2019, which led to a long strike.
        |Corvex Air serves biscuits on board.""",
    "Maud Ferrant": """*Maud Ferrant (born 1970) is a French politician who has served as Minister of Transport
        since 2021.
        |Maud Ferrant was born in a small village.|Maud Ferrant enjoys sailing and chess.
        |*Maud Ferrant led the government's talks with the pilots' unions during the strike of 2019.""",
    "Velmar Dam": """*The Velmar Dam is a hydroelectric dam on the Oris river that supplies a third of
        the region's power.
        |Velmar Dam appears on a postage stamp.|*Cracks in the wall of the Velmar Dam forced an evacuation in 1987.
        |Velmar Dam has a gift shop.""",
    "Orvane Institute": """*The Orvane Institute is a government agency that inspects the safety of dams and bridges.
        |The Orvane Institute has a canteen and a library.|The Orvane Institute changed logos twice.""",
}
STORIES = [
    "Corvex Air pilots strike over pay\n\nFlights from Paris were cancelled across France as pilots at Corvex Air "
    "walked out. Maud Ferrant urged Corvex Air and the unions to resume talks. "
    "Ferrant said that the strike hurt travellers.",
    "Cracks found in Velmar Dam\n\nVillages in France face evacuation after the Orvane Institute found cracks "
    "in the wall of the Velmar Dam. The Orvane Institute will send its safety report to Paris.",
]


def sentences(page):
    return [" ".join(sentence.split()) for sentence in page.split("|")]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judged")
    classes = ["Country", "City", "Company", "Person", "Place", "Organisation"]
    lines = [
        f"dbr:{name.replace(' ', '_')} a dbo:{kind} ; "
        f"rdfs:comment {json.dumps(' '.join(sentences(page)).replace('*', ''))} ."
        for (name, page), kind in zip(PAGES.items(), classes, strict=True)
    ]
    lines += [f":shop{n} dbo:country dbr:France ; dbo:location dbr:Paris ." for n in range(200)]
    lines += [f"dbr:France yago:dealsWith dbr:{name} ." for name in ("Spain", "Italy", "Chile", "Kenya")]
    (folder / "graph.ttl").write_text(turtle("\n".join(lines)))
    (box := KBox(folder / "home")).install("judged", folder / "graph.ttl")
    with box.open() as graph:
        yield graph


def useful_in_the_first_three(graph, weights):
    useful = {sentence[1:] for page in PAGES.values() for sentence in sentences(page) if sentence.startswith("*")}
    return sum(fact.sentence in useful for story in STORIES for fact in Ranker(graph, weights=weights).rank(story, 3))


def test_the_fitted_weights_put_useful_statements_first(graph):
    assert useful_in_the_first_three(graph, shipped()) >= 5
    assert useful_in_the_first_three(graph, msgspec.structs.replace(shipped(), usefulness={})) < 5
