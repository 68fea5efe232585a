import json

import pytest
from support import EX, turtle

from kbox_lite import KBox, KBoxError
from ranker import Ranker

GRAPH = """
:p1 rdfs:label "reports to" . :p2 rdfs:label "is supplied by" . :p3 rdfs:label "works for" .
:firm a :Company ; rdfs:label "Tidewater Pumps" ; dbo:headquarter :cork ; :hasCustomer :mill .
:mill a :Company ; rdfs:label "Ashby Mill" ; :renewalDate "2031-04-30"^^xsd:date ; :accountManager :tom .
:forge a :Company ; rdfs:label "Corran Forge" ; dbo:locationCity :bern .
:ida a dbo:Person ; rdfs:label "Ida Moss" ; schema:jobTitle "Chief Financial Officer" ; :p3 :firm ;
    dbo:birthPlace :bern ; dbo:residence :cork ; rdfs:comment "Ida Moss is a Swiss accountant." .
:tom a dbo:Person ; rdfs:label "Tom Reed" ; schema:jobTitle "Salesman" ; :p1 :ida ; :p3 :firm ; dbo:birthPlace :cork .
:pump a :Product ; rdfs:label "Heron P40" ; :p2 :forge ; :colour "green" ; :weightKg 12 ; :listPrice 950 .
:cork a dbo:Place ; rdfs:label "Cork" . :bern a dbo:Place ; rdfs:label "Bern" .
:lone rdfs:label "Lone Rock" ; :height 9 .
"""


@pytest.fixture(scope="module")
def own_box(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    (folder / "graph.ttl").write_text(turtle(GRAPH))
    (box := KBox(folder / "home")).install("own", folder / "graph.ttl")
    return box


@pytest.fixture(scope="module")
def ranker(own_box):
    with own_box.open() as graph:
        yield Ranker(graph)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Where was Ida Moss born?", "Bern"),
        ("where does Ida Moss live", "Cork"),
        ("Who does Tom Reed report to?", "Ida Moss"),
        ("Who supplies the Heron P40?", "Corran Forge"),
        ("What does the Heron P40 cost?", "950"),
        ("What colour is the Heron P40?", "green"),
        ("When is Ashby Mill due for renewal?", "30 April 2031"),
        ("Who is the CFO of Tidewater Pumps?", "Ida Moss"),
        ("Where was the account manager of Ashby Mill born?", "Cork"),
        ("Who supplies the Herron P40?", "Corran Forge"),
        ("Tom Reed asked Ida Moss whether the Heron P40 is still green.", "green"),
        ("Who is Ida Moss?", "Swiss accountant"),
    ],
)
def test_the_answer_comes_first(ranker, question, answer):
    assert answer in ranker.rank(question)[0].sentence


def test_two_hops_come_as_a_path_that_ends_in_the_answer(ranker):
    fact = ranker.rank("Where was the account manager of Ashby Mill born?")[0]
    assert [(step.subject, step.object) for step in fact.path] == [(EX + "mill", EX + "tom"), (EX + "tom", EX + "cork")]
    assert (fact.kind, fact.object) == ("triple", EX + "cork")


def test_connect_gives_short_paths_first_and_a_question_uses_it(ranker):
    paths = ranker.connect("Ida Moss", "Tom Reed")
    assert paths[0].sentence == "Tom Reed reports to Ida Moss"
    assert [len(fact.path) for fact in paths] == sorted(len(fact.path) for fact in paths)
    assert len(paths) > 1
    assert [fact.sentence for fact in ranker.rank("How are Ida Moss and Tom Reed related?", 5)] == [
        f.sentence for f in paths
    ]
    (far,) = ranker.connect("Ida Moss", EX + "pump")
    assert [step.object_label for step in far.path] == ["Bern", "Bern", "Corran Forge"]


def test_connect_says_what_is_wrong(ranker):
    assert ranker.connect("Ida Moss", "Lone Rock") == []
    with pytest.raises(KBoxError, match="no entity is called 'Zzyzx'"):
        ranker.connect("Ida Moss", "Zzyzx")
    with pytest.raises(KBoxError, match="name two entities"):
        ranker.connect("Ida Moss", EX + "ida")


def test_a_path_through_a_hub_is_found_but_tells_less(graph_of):
    crowd = "".join(f":p{n} dbo:birthPlace dbr:Cork ; :knows :p{n + 1} . " for n in range(400))
    both = "dbo:birthPlace dbr:Cork ; a dbo:Person ; dbo:award dbr:Reed_Prize . "
    paths = Ranker(graph_of(mine=f"{crowd} dbr:Ida_Moss {both} dbr:Tom_Reed {both}")).connect("Ida Moss", "Tom Reed")
    assert [fact.sentence for fact in paths] == [
        "Ida Moss and Tom Reed have both received the Reed Prize",
        "Ida Moss and Tom Reed were both born in Cork",
    ]


def test_the_command(demo_kbox):
    (path,) = json.loads(demo_kbox("connect", "Einstein", "Ulm", "--top", 1, "--format", "json").stdout)
    assert (path["sentence"], len(path["path"])) == ("Albert Einstein was born in Ulm", 1)
