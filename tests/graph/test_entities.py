import json

import pytest
from support import DBO, DBR, EX, turtle

from kbox_lite import KBoxError

PLACES = """
dbr:Łódź rdfs:label "Łódź"@en, "Lodsch"@de .
dbr:Paris rdfs:label "Paris"@en . :a :in dbr:Paris . :b :in dbr:Paris . :c :in dbr:Paris .
<http://dbpedia.org/resource/Paris,_Texas> rdfs:label "Paris, Texas"@en ; :in :Texas .
dbr:Lutetia rdfs:label "Lutetia"@en ; dbo:wikiPageRedirects dbr:City_of_Light .
dbr:City_of_Light dbo:wikiPageRedirects dbr:Paris .
dbr:Loop dbo:wikiPageRedirects dbr:Pool . dbr:Pool dbo:wikiPageRedirects dbr:Loop .
dbr:France rdfs:label "France"@en ; dbo:demonym "French (adjective), Frenchman" .
:q1 skos:prefLabel "C++" ; skos:altLabel "CPP" . :q2 <https://schema.org/name> "C" . :q3 foaf:name "北京" .
"""


def test_lookup_ignores_case_and_accents_and_follows_every_kind_of_name(graph_of):
    graph = graph_of(mine=PLACES)
    expected = {
        "LODZ": DBR + "Łódź",
        "lodsch": DBR + "Łódź",
        "lutetia": DBR + "Paris",
        "city of light": DBR + "Paris",
        "frenchman": DBR + "France",
        "texas": EX + "Texas",
        "c++": EX + "q1",
        "cpp": EX + "q1",
        "c": EX + "c",
        "北京": EX + "q3",
    }
    for name, iri in expected.items():
        match = graph.lookup(name)[0]
        assert (match.iri, match.exact) == (iri, True), name
    assert graph.lookup("lodsch")[0].label == "Łódź"


def test_lookup_puts_the_most_prominent_first(graph_of):
    graph = graph_of(mine=PLACES)
    assert [match.label for match in graph.lookup("paris")] == ["Paris", "Paris, Texas"]
    assert len(graph.lookup("paris", limit=1)) == 1


@pytest.mark.parametrize("text", ["Albert Einstien", "einstein albert"])
def test_near_misses_are_offered_as_such(demo_kbox, text):
    result = demo_kbox("lookup", text, "--format", "json")
    assert "Near misses" in result.stderr
    assert [(match["label"], match["exact"]) for match in json.loads(result.stdout)] == [("Albert Einstein", False)]


@pytest.mark.parametrize("text", ["", "zzzzqq", "'; DROP TABLE names; --", "%", "\x00\n", "> } #"])
def test_odd_text_is_only_text(demo, text):
    assert demo.lookup(text) == []
    with pytest.raises(KBoxError, match="no entity is called"):
        demo.describe(text)


@pytest.mark.parametrize("name", ["einstein", "dbr:Albert_Einstein", f"<{DBR}Einstein>", "Albert_Einstein"])
def test_describe_gives_facts_with_labels_and_entailed_types(demo, name):
    facts = {fact.object: fact for fact in demo.describe(name).facts}
    assert (facts[DBR + "Ulm"].predicate_label, facts[DBR + "Ulm"].object_label) == ("birth place", "Ulm")
    assert [facts[DBO + name].entailed for name in ("Scientist", "Person", "Agent")] == [False, True, True]


def test_describe_on_the_command_line(demo_kbox):
    assert "demo (entailed)" in demo_kbox("describe", "Marie", "Curie", "--format", "table").stdout
    assert json.loads(demo_kbox("describe", "Ulm", "--format", "json").stdout)["iris"] == [DBR + "Ulm"]
    assert "did you mean 'Marie Curie'?" in demo_kbox.fails("describe", "Marie Curry")
    assert "no entity" in demo_kbox.fails("describe", "dbr:Nobody_At_All")


def test_types_close_over_cycles_and_across_datasets(graph_of):
    graph = graph_of(
        people=""":ann a :A ; :home [ :town :Ulm ] .
            :A rdfs:subClassOf :B . :B rdfs:subClassOf :A . :C rdfs:subClassOf :D .""",
        taxonomy=":B rdfs:subClassOf :C, [ a owl:Restriction ] .",
    )
    assert {fact.object for fact in graph.describe("ann").facts if fact.entailed} == {EX + "B", EX + "C", EX + "D"}


def test_the_demo_stays_out_of_real_answers_unless_named(box, write):
    box.install("demo")
    assert {match.source for match in box.open().lookup("Paris")} == {"demo"}
    box.install("mine", write("a.ttl", turtle(PLACES)))
    assert {match.source for match in box.open().lookup("Paris")} == {"mine"}
    assert box.open("demo", "mine").lookup("Ulm")[0].source == "demo"


PEOPLE = """
dbr:Hedwig_Oberhauser a dbo:Person ; skos:notation "HO-17" . dbr:Oberhauser a dbo:Village .
dbr:Hedwig_O._Lamb a dbo:Person .
<http://dbpedia.org/resource/Sol_(singer)> a dbo:Person . <http://dbpedia.org/resource/Sol_(painter)> a dbo:Person .
<http://dbpedia.org/resource/Luz_(singer)> a dbo:Person . <http://dbpedia.org/resource/Luz_(film)> a dbo:Film .
""" + "".join(f":fan{n} :likes dbr:Hedwig_Oberhauser, <{DBR}Luz_(singer)> . " for n in range(200))


def test_lookup_as_one_types(graph_of):
    graph, name = graph_of(mine=PEOPLE), "Hedwig Oberhauser"
    slips = ["Hedwig Oberhuaser", "Hewdig Oberhauser", "Oberhausser", "Obrhausser", "hedwg oberh"]
    others = [
        "oberhauser",
        "ober hed",
        "ho-17",
        "HO 17",
        "dbr:Hedwig_Oberhauser",
        "dbr:Hedwig_Ober",
        f"<{DBR}Hedwig_Oberhauser>",
    ]
    for text in [*(name[:length] for length in range(1, len(name) + 1)), *slips, *others]:
        assert graph.lookup(text)[0].label == name, text
    assert [(match.label, match.exact) for match in graph.lookup("Oberhauser")] == [(name, False), ("Oberhauser", True)]
    assert [match.label for match in graph.lookup("Oberhauser", near=False)] == ["Oberhauser"]


def test_a_bare_name_means_its_clear_favourite_or_lists_the_namesakes(graph_of, kbox):
    graph = graph_of(mine=PEOPLE)
    assert graph.favourite("Luz").label == "Luz (singer)" and graph.favourite("Nobody") is None
    with pytest.raises(KBoxError, match=r"'Sol' could be 'Sol \(painter\)'.*'Sol \(singer\)'"):
        graph.favourite("Sol")
    assert "It could also be Sol (singer)" in kbox("describe", "Sol").stderr
    assert graph.resolve(["Luz"]) == {} and graph.resolve(["Oberhauser"])["Oberhauser"].label == "Oberhauser"
