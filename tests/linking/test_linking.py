import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DBR, EX, turtle

from kbox_lite import KBox, KBoxError
from kbox_lite.linking import Linker

WORLD = """
dbr:Paris a dbo:City ; dbo:country dbr:France . dbr:France a dbo:Country ; dbo:demonym "French" .
<http://dbpedia.org/resource/Paris,_Texas> a dbo:City ; dbo:isPartOf dbr:Texas ; :near dbr:Dallas .
dbr:Anatole_France a dbo:Person . dbr:Zou_Li-wen a dbo:Person . dbr:Hua_Mei-zou a dbo:Person .
dbr:Ann_Lee a dbo:Person . dbr:Lee a dbo:City . dbr:Free_Trade_Union :of dbr:France .
dbr:Ghent a dbo:City . dbr:In_Ghent a dbo:Film . dbr:Cholera a dbo:Disease . dbr:Report rdfs:comment "A text." .
<http://dbpedia.org/resource/Ladders!> a dbo:Work . <http://dbpedia.org/resource/Quorix_Ltd> a dbo:Company .
dbr:President_of_France a :Office . <http://dbpedia.org/resource/Aberdeen,_Maryland> :in dbr:Maryland .
dbr:Olga_Tverdin a dbo:Person ; dbo:birthPlace dbr:Ghent . dbr:The_Quorbles a dbo:Band .
<http://dbpedia.org/resource/Vesta_(asteroid)> rdfs:comment "Vesta is a rocky body in orbit beyond Mars." .
<http://dbpedia.org/resource/Vesta_(goddess)> rdfs:comment "Vesta is the deity of the hearth in temples." .
dbr:Good_Morning rdfs:label "Good Morning" . dbr:Nothing_Here rdfs:label "Nothing Here" .
:f rdfs:label "F#" ; :by :p . :g rdfs:label "G++" ; :by :p . :h rdfs:label "P&Q" ; :by :p . dbr:Zürich a dbo:City .
:who rdfs:label "World Hat Office" ; skos:altLabel "WHO" ; :seat dbr:Ghent . dbr:United_States a dbo:Country .
""" + "".join(f":a{n} :in dbr:France, dbr:Texas, dbr:Dallas . :b{n % 9} :in dbr:Paris . " for n in range(160))


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    (folder / "world.ttl").write_text(turtle(WORLD), "utf-8")
    box = KBox(folder / "home")
    box.install("world", folder / "world.ttl")
    with box.open() as graph:
        yield Linker(graph)


def linked(linker, text):
    return [(text[each.start : each.end], each.entity.label) for each in linker.link(text)]


def test_names_aliases_demonyms_and_surnames(demo):
    text = "The Danish physicist Niels Bohr left the U.S. for the University of Paris. Bohr's pole."
    assert [pair for pair in linked(Linker(demo), text) if not pair[0].islower()] == [
        ("Danish", "Denmark"),
        ("Niels Bohr", "Niels Bohr"),
        ("U.S.", "United States"),
        ("University of Paris", "University of Paris"),
        ("Bohr", "Niels Bohr"),
    ]


def test_a_query_in_lower_case(demo):
    found = linked(Linker(demo), "where was marie curie born in poland")
    assert found == [("marie curie", "Marie Curie"), ("poland", "Poland")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We flew to Paris.", ["Paris"]),
        ("From Dallas we drove across Texas to Paris.", ["Dallas", "Texas", "Paris, Texas"]),
        ("We drove to Paris, Texas.", ["Paris, Texas", "Texas"]),
        ("We met Ann Lee, and Lee left.", ["Ann Lee", "Ann Lee"]),
        ("We met Zou Li-wen and Hua Mei-zou. Zou left.", ["Zou Li-wen", "Hua Mei-zou", "Zou Li-wen"]),
        ("We met Zedric Tverdin, and Tverdin left.", []),
        ("Tverdin resigned.", ["Olga Tverdin"]),
        ("They thanked Mr Tverdin and President Olga Tverdin.", ["Olga Tverdin", "Olga Tverdin"]),
        ("Yesterday the Free Trade Union gathered. The FTU voted.", ["Free Trade Union", "Free Trade Union"]),
        ("In Ghent, it rained.", ["Ghent"]),
        ("The Quorbles sang.", ["The Quorbles"]),
        ("We rang the Dallas Water Board.", []),
        ("A report asks what spreads cholera in Ghent.", ["Cholera", "Ghent"]),
        ("In Ghent they climbed ladders.", ["Ghent"]),
        ("They sued Quorix Chairman Zedric Plome.", ["Quorix Ltd"]),
        ("They met the French President.", ["President of France"]),
        ("It rained in Aberdeen, Mary. and it was cold.", ["Aberdeen, Maryland", "Maryland"]),
        ("They saw the orbit of Vesta, a rocky body.", ["Vesta (asteroid)"]),
        ("They prayed at the hearth to Vesta, their deity.", ["Vesta (goddess)"]),
        ("She said Good Morning, and found Nothing Here.", []),
        ("We moved from F# to G++ at P&Q.", ["F#", "G++", "P&Q"]),
        ("The US pays the WHO.", ["United States", "World Hat Office"]),
        ("TELL US WHO LEFT, GHENT DEMANDS", ["Ghent"]),
        ("Tell us who left, Ghent demands.", ["Ghent"]),
    ],
)
def test_what_a_reader_would_take_a_name_for(world, text, expected):
    assert [label for _, label in linked(world, text)] == expected


def test_markup_is_not_prose_and_spans_count_it(world):
    text = (
        '<p class="Texas">In <a href="/Dallas">Z&uuml;rich</a> and <b>P&amp;Q</b></p><script>Paris</script>'
        "<!-- Dallas --> see [Ghent](https://example.org/wiki/Paris_(Texas)),"
        " www.example.org/Dallas or Paris@example.org"
    )
    assert linked(world, text) == [("Z&uuml;rich", "Zürich"), ("P&amp;Q", "P&Q"), ("Ghent", "Ghent")]


PIECES = [
    "Paris",
    "Ann Lee",
    "Texas",
    "the",
    "U.S.",
    "cholera",
    "<b>",
    "</p>",
    "&amp;",
    "&#233;",
    "](x)",
    "李",
    "ß",
    "\u0301",
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*PIECES, " ", "  ", ", ", ". ", "\n", "-", "'"]) | st.text(max_size=3), max_size=20))
def test_mentions_lie_in_order_within_any_text(world, pieces):
    text, reach = "".join(pieces), 0
    for mention in world.link(text, threshold=0):
        assert reach <= mention.start < mention.end <= len(text)
        assert 0 <= mention.confidence + sum(each.confidence for each in mention.alternatives) <= 1.01
        reach = mention.end


def test_true_namesakes_share_the_confidence_until_the_text_tells_them_apart(graph_of):
    staff = ':a rdfs:label "Ida Brandt" ; :office :Ulm . :b rdfs:label "Ida Brandt" ; :office :Graz .'
    linker = Linker(graph_of(staff=staff))
    (mention,) = linker.link("Ask Ida Brandt.")
    assert mention.confidence <= 0.5 and {mention.node, mention.alternatives[0].iri} == {EX + "a", EX + "b"}
    assert linker.link("Ask Ida Brandt in Graz.")[0].node == EX + "b"


def test_the_order_of_the_graphs_is_a_preference(graph_of, box):
    fans = "".join(f":fan{n} :likes dbr:Orion . " for n in range(300))
    graph_of(famous=f"dbr:Orion a dbo:Constellation . {fans}", firm=':p1 rdfs:label "Orion" ; :status "late" .')
    for names, expected in ((("firm", "famous"), EX + "p1"), (("famous", "firm"), DBR + "Orion"), ((), DBR + "Orion")):
        graph = pickle.loads(pickle.dumps(box.open(*names)))
        assert Linker(graph).link("Is Orion late?")[0].node == expected
        assert graph.describe("Orion").iris == (expected,) == (graph.lookup("orion")[0].iri,)


def test_ordinary_words_do_not_name_an_obscure_title(graph_of):
    crowd = "".join(f":e{n} :p :e{n + 1}, :e{n + 2}, :e{n + 3}, :e{n + 4} . " for n in range(8000))
    linker = Linker(graph_of(songs=f"dbr:Her_Brother a dbo:Work . dbr:Cold_Water a dbo:Work . {crowd}"))
    assert (
        linker.link("Her brother drank cold water in May.") == linker.link("is cold water good for her brother") == []
    )
    assert linked(linker, "They played Cold Water twice.") == [("Cold Water", "Cold Water")]


def test_a_name_in_another_language_counts_where_it_is_the_only_one(graph_of):
    linker = Linker(graph_of(mine=':a rdfs:label "Poison"@en, "Gift"@de ; a :T . :b rdfs:label "Zahnrad"@de ; a :T .'))
    assert linked(linker, "They sent a Gift and a Zahnrad.") == [("Zahnrad", "Zahnrad")]


def test_an_overlong_document_is_refused(world):
    with pytest.raises(KBoxError, match="over the limit"):
        world.link("a " * 1_000_001)


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_command_links_a_batch_and_a_bad_line_costs_only_itself(demo_kbox, write, jobs):
    batch = write(
        "a.jsonl", '{"id": 1, "text": "Niels Bohr met Einstein. Bohr left."}\n{"id": 2}\n{"id": 3, "text": ""}\n'
    )
    result = demo_kbox("link", batch, "--jobs", jobs, status=1)
    first, second, third = map(json.loads, result.stdout.splitlines())
    assert [(each["label"], each["spans"]) for each in first["entities"]] == [
        ("Niels Bohr", [[0, 10], [25, 29]]),
        ("Albert Einstein", [[15, 23]]),
    ]
    assert first["entities"][0]["confidence"] > 0.8 and first["entities"][0]["alternatives"] == []
    assert "line 2" in second["error"] and third == {"id": 3, "entities": []}


def test_evaluate_measures_a_run_or_the_linker_itself(demo_kbox, write):
    mentions = [
        {"span": [0, 10], "iri": "dbr:Niels_Bohr"},
        {"span": [15, 23], "title": "Albert_Einstein"},
        {"span": [27, 30], "title": "Ulm_Minster"},
        {"span": [35, 41], "title": "Quorra"},
    ]
    judged = write(
        "j.jsonl", json.dumps({"id": 1, "text": "Niels Bohr met Einstein in Ulm and Quorra.", "mentions": mentions})
    )
    run = write("run.jsonl", demo_kbox("link", judged).stdout)
    for arguments in ([judged], [judged, run]):
        (measures,) = json.loads(demo_kbox("evaluate", "links", *arguments, "--format", "json").stdout)
        assert measures == pytest.approx({"precision": 2 / 3, "recall": 0.5, "f1": 4 / 7, "links": 3, "mentions": 4})
    assert "none of the judged" in demo_kbox.fails(
        "evaluate", "links", judged, write("r.jsonl", '{"id": 9, "entities": []}')
    )
    assert "line 1" in demo_kbox.fails("evaluate", "links", run)


def test_a_region_that_has_only_a_label_is_not_linked_by_its_abbreviation(graph_of):
    graph = graph_of(
        mine="""<http://dbpedia.org/resource/Fresno,_California> rdfs:label "Fresno, California" ; dbo:mayor :Ann .
        dbr:California rdfs:label "California" ."""
    )
    mentions = Linker(graph).link("She flew to Fresno, Calif. yesterday.", threshold=0)
    assert [mention.entity.label for mention in mentions] == ["Fresno, California"]
