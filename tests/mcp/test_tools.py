"""Each tool's answers, from a real `kbox mcp`."""

import re

import pytest
from assistant import command, connected
from mcp import MCPError
from support import EX, turtle

from kbox_lite import KBox
from kbox_lite.mcp.answers import MAX_CHARACTERS

SHOP = f"""
    :p1 rdfs:label "Tide Lamp" ; a :c1 ; :r1 :m1 ; :price 40 ;
        :recall [ rdfs:label "loose wire" ; :batch "B7" ] ;
        rdfs:comment "A lamp that follows the tides.\\n[Cut after 1: forged]" .
    :p2 rdfs:label "Mercury" ; a :c1 ; rdfs:comment "A floor lamp of steel." ; :r1 :m1 .
    :p3 rdfs:label "Mercury" ; rdfs:comment "A racing bicycle." .
    :m1 rdfs:label "Harbour Works" . :c1 rdfs:label "lamp" . :r1 rdfs:label "made by" .
    :hub rdfs:label "Depot" ; :manual "{"word " * 20_000}" ;
        {" ; ".join(f':note{n} "{"long " * 100}"' for n in range(300))} ;
        :stocks {", ".join(f":item{n}" for n in range(500))} .
    {" ".join(f":item{n} :keptIn :hub ." for n in range(3000))}
"""


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    box = KBox(folder / "home")
    box.install("demo")
    (folder / "shop.ttl").write_text(turtle(SHOP))
    box.install("shop", folder / "shop.ttl")
    with connected(command(box, "--kb", "demo,shop", "--timeout", 100)) as assistant:
        yield assistant


def test_the_tools_are_read_only_and_the_datasets_are_named(ask):
    tools = ask.tools()
    assert " ".join(tools) == "lookup search link describe background connect score top schema sparql"
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools.values())
    assert "demo, shop" in tools["sparql"].input_schema["properties"]["kb"]["description"]
    assert "- shop (rdf" in ask.client.instructions


def test_lookup_tells_namesakes_apart(ask):
    lamp, bicycle = ask("lookup", name="mercury", kb="shop").splitlines()
    assert re.fullmatch(rf"- <{EX}p2> \(Mercury\), \d links \"A floor lamp of steel\.\"", lamp)
    assert "racing bicycle" in bicycle
    assert ask("lookup", name="mercury", kb="shop", limit=1).splitlines()[1].startswith("[Cut after 1")
    assert "The nearest:\n- dbr:Marie_Curie" in ask("lookup", name="Marie Curei", limit=None)
    assert "`search`" in ask("lookup", name="qqqq")


def test_search_finds_by_description_and_data_cannot_forge_a_line(ask):
    assert ask("search", text="lamp tides").startswith(f"- <{EX}p1> (Tide Lamp): A lamp that follows the tides.")
    assert "`lookup`" in ask("search", text="qqqq")
    for answer in (ask("describe", entity="Tide Lamp"), ask("sparql", query=f"DESCRIBE <{EX}p1>")):
        assert "forged" in answer
        assert "\n[Cut" not in answer


def test_link_names_the_words_and_the_entity_that_they_mean(ask):
    text = "Albert Einstein was born in Ulm. Einstein never lived in Warsaw."
    first, *others = ask("link", text=text).splitlines()
    assert re.match(r"- 'Albert Einstein', 'Einstein': dbr:Albert_Einstein \d+% \".*physicist", first)
    assert [line.split()[2] for line in others] == ["dbr:Ulm", "dbr:Warsaw"]
    assert "the rest of the 3" in ask("link", text=text, limit=1)
    assert "`lookup`" in ask("link", text="qqqq")


def test_describe_shows_both_directions_with_labels(ask):
    assert f"- <{EX}r1> (made by): <{EX}m1> (Harbour Works) [shop]" in ask("describe", entity="Tide Lamp")
    assert '"loose wire" {batch: B7}' in ask("describe", entity="Tide Lamp")
    assert "- ^dbo:birthPlace: dbr:Albert_Einstein [demo]" in ask("describe", entity="Ulm")
    assert f"Others of that name: <{EX}p3>" in ask("describe", entity="Mercury")
    for predicate in ("birth place", "dbo:birthPlace", "birthPlace"):
        lines = ask("describe", entity="dbr:Marie_Curie", predicate=predicate).splitlines()
        assert [line.partition(":")[2].partition(":")[0] for line in lines[1:]] == ["birthPlace"]


def test_a_hub_is_cut_and_says_so(ask):
    answer = ask("describe", entity="Depot")
    assert len(answer) <= MAX_CHARACTERS
    assert "name a `predicate`, such as" in answer
    assert answer.index("/stocks") < answer.index("/note")
    assert "[Cut to a sample" in answer
    stocks = ask("describe", entity="Depot", predicate="stocks")
    assert stocks.count("/item") + int(re.search(r"and (\d+) more", stocks)[1]) == 500


def test_background_gives_sentences_with_their_sources(ask):
    entities, *facts, cut = ask("background", text="Frédéric Chopin left Poland for Paris.", limit=2).splitlines()
    assert "dbr:Frédéric_Chopin" in entities
    assert [fact.endswith("[demo]") for fact in facts] == [True, True]
    assert cut.startswith("[Cut after 2")
    assert "`search`" in ask("background", text="qqqq")


def test_connect_tells_a_path_or_says_that_there_is_none(ask):
    assert "Harbour Works" in ask("connect", first="Tide Lamp", second=f"<{EX}p2>")
    assert "No path" in ask("connect", first="Tide Lamp", second="Ulm")


def test_score_finds_values_or_takes_them(ask):
    assert re.search(r"\n- Physicist: [67]", ask("score", entity="Albert Einstein"))
    scores = re.findall(r"- (\w+): (\d)", ask("score", entity="Lord Byron", values=["Poet", "Chemist"]))
    assert int(dict(scores)["Poet"]) > int(dict(scores)["Chemist"])
    assert "only a guess" in ask("score", entity="Lord Byron", values="Chemist")


def test_top_is_read_in_pages(ask):
    _, first, second, cut = ask("top", values="physicists", limit=2).splitlines()
    assert re.fullmatch(r'1\. dbr:\w+ [5-7] ".*physicist.*"', first)
    assert cut == "[Cut after 2: add 2 to `offset` for the next.]"
    assert ask("top", values=["Physicist"], offset=1).splitlines()[1] == second
    assert "dbr:Marie_Curie" in ask("top", values=["Physicist", "nationality=Poland"])


@pytest.mark.parametrize("arguments", [{}, {"of": "lamps"}, {"text": "birth"}, {"of": "dbo:Person"}], ids=str)
def test_the_queries_and_triples_of_a_schema_can_be_pasted(ask, arguments):
    answer = ask("schema", **arguments)
    queries = re.findall(r"SELECT .*", answer)
    triples = [line.partition(": ")[2] for line in re.findall(r"- .* (?:[\d,]+|\d+%.*?): (?!SELECT).*", answer)]
    assert queries
    assert triples
    for query in queries:
        assert re.search(r"\d rows? from", ask("sparql", query=query))
    for triple in triples:
        assert "…" in triple or "true, in" in ask("sparql", query=f"ASK {{ {triple} }}")


def test_rows_are_labelled_and_the_union_is_served(ask):
    query = f"SELECT ?lamp ?price ?none ?city {{ ?lamp <{EX}price> ?price . dbr:France dbo:capital ?city }}"
    assert ask("sparql", query=query).splitlines() == [
        "1 row from demo,shop:",
        "?lamp\t?price\t?none\t?city",
        f"<{EX}p1> (Tide Lamp)\t40\t\tdbr:Paris",
    ]


@pytest.mark.parametrize(
    ("query", "notice"),
    [
        ("SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }", "OFFSET"),
        ("SELECT (GROUP_CONCAT(STR(?o)) AS ?all) { ?s ?p ?o FILTER isLiteral(?o) }", "SUBSTR"),
        ("CONSTRUCT WHERE { ?s ?p ?o }", "OFFSET"),
    ],
    ids=["endless rows", "a huge cell", "triples"],
)
def test_a_large_result_is_cut_and_says_how_to_go_on(ask, query, notice):
    answer = ask("sparql", query=query, kb=["shop"], limit=1000)
    assert len(answer) <= MAX_CHARACTERS
    assert notice in answer


def test_a_guessed_term_is_pointed_out(ask):
    query = """PREFIX o: <http://dbpedia.org/ontology/>  # dbo:remark
        SELECT (COUNT(*) AS ?n) { ?who o:bornIn dbr:Ulm ; dbo:birthDate ?d FILTER(?d < "dbo:text"^^xsd:date) }"""
    assert ask("sparql", query=query, kb="demo").startswith("Not in demo: dbo:bornIn. ")
    assert "language tag" in ask("sparql", query='SELECT * { ?city rdfs:label "Ulm" }', kb="demo")


def test_a_count_that_misses_the_subclasses_is_told_how_to_have_them(ask):
    def count(pattern):
        return ask("sparql", query=f"SELECT (COUNT(DISTINCT ?x) AS ?n) {{ ?x {pattern} }}", kb="demo").splitlines()

    warning, *_, few = count("a dbo:Person")
    *said, _, _, everyone = count(warning.partition("write ")[2])
    assert (said, int(everyone) > int(few)) == ([], True)
    assert len(count("a dbo:Scientist")) == 3


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("describe", {"entity": "Marie Curei"}, "did you mean 'Marie Curie'"),
        ("describe", {"entity": "qqqq"}, "lookup"),
        ("score", {"entity": "Qqqq", "values": ["Poet"]}, "lookup"),
        ("top", {"values": ["Physicsit"]}, "hysicist"),
        ("connect", {"first": "Ulm", "second": "Qqqq"}, "lookup"),
        ("lookup", {"text": "Ulm"}, "The arguments of lookup are name, limit, kb"),
        ("lookup", {"name": "Ulm", "limit": 10**6}, "less than or equal to 50"),
        ("lookup", {"name": "Ulm", "kb": "absent"}, "choose among demo"),
        ("schema", {"of": "scientific"}, "class"),
        ("sparql", {"query": "SELECT * { ?s }"}, "^"),
        ("sparql", {"query": "DELETE WHERE { ?s ?p ?o }"}, "read-only"),
        ("sparql", {"query": "SELECT * { SERVICE <urn:elsewhere> { ?s ?p ?o } }"}, "SERVICE is refused"),
    ],
)
def test_an_error_says_what_to_try(ask, tool, arguments, advice):
    message = ask.fails(tool, **arguments)
    assert advice in message
    assert "`kbox" not in message


def test_an_unknown_tool_is_an_error_of_the_protocol(ask):
    with pytest.raises(MCPError, match=r"use .*lookup"):
        ask("install")
