import pytest
from support import DBR, EX, YAGO


def test_a_shared_name_is_no_evidence(graph_of):
    graph = graph_of(
        dbpedia='dbr:Ada_Quill rdfs:label "Ada Quill"@en ; dbo:occupation dbr:Poet .',
        one=':a rdfs:label "Ada Quill" ; schema:jobTitle "plumber" . :b rdfs:label "王芳" ; :born 1980 .',
        two=':c foaf:name "Ada Quill" . :d rdfs:label "王方" ; :born 1999 .',
    )
    for iri in (DBR + "Ada_Quill", *(EX + name for name in "abcd")):
        assert graph.describe(iri).iris == (iri,)
    assert [graph.describe(name).iris for name in ("王芳", "王方")] == [(EX + "b",), (EX + "d",)]


def test_titles_that_differ_in_an_accent_or_a_capital_are_different_entities(graph_of):
    graph = graph_of(
        dbpedia="dbr:Motörhead a :Band . dbr:RAM a :Memory .", yago="yago:Motorhead a :Song . yago:Ram a :Sheep ."
    )
    for name, iri in {"Motörhead": DBR, "RAM": DBR, "Motorhead": YAGO, "Ram": YAGO}.items():
        assert graph.describe(name).iris == (iri + name,)


def test_a_stated_page_counts_before_the_iri(graph_of):
    graph = graph_of(
        dbpedia=f"""<{DBR}Ann_Arbor,_Michigan> a :City . dbr:Đà_Lạt a :City . dbr:Vega a :Star .
            <{DBR}Io_(moon)> a :Moon .""",
        yago="""yago:Ann_Arbor_Michigan schema:url "https://en.wikipedia.org/wiki/Ann_Arbor,_Michigan"^^xsd:anyURI .
            yago:D-Lat schema:url "https://en.wikipedia.org/wiki/%C4%90%C3%A0_L%E1%BA%A1t"^^xsd:anyURI .
            yago:Vega schema:url "https://en.wikipedia.org/wiki/Vega_(rocket)"^^xsd:anyURI .
            yago:Io__u0028_moon_u0029_ a :Moon .""",
    )
    assert graph.describe("Ann Arbor").iris == (DBR + "Ann_Arbor,_Michigan", YAGO + "Ann_Arbor_Michigan")
    assert graph.describe("yago:D-Lat").iris == (DBR + "Đà_Lạt", YAGO + "D-Lat")
    assert len(graph.describe("Io").iris) == 2
    assert graph.describe("dbr:Vega").iris == (DBR + "Vega",)


def test_same_as_joins_from_either_side_through_redirects_and_third_parties(graph_of):
    graph = graph_of(
        firm=":c1 owl:sameAs dbr:Old_Name ; :manager :e1 . :c2 owl:sameAs wd:Q1 ; :manager :e2 .",
        dbpedia="dbr:Old_Name dbo:wikiPageRedirects dbr:Acme . dbr:Acme a dbo:Company ; owl:sameAs wd:Q1 .",
    )
    ways = [EX + "c1", EX + "c2", DBR + "Acme", DBR + "Old_Name", "http://www.wikidata.org/entity/Q1"]
    (entity,) = set(graph.entities(ways).values())
    assert set(entity.iris) == set(ways[:3])
    assert len(graph.lookup("acme")) == 1


def test_a_graph_may_cite_an_entity_by_its_redirect(graph_of):
    graph = graph_of(
        firm=":c1 owl:sameAs dbr:Acme ; :rival dbr:Acme ; :supplier dbr:Old_Name .",
        dbpedia="dbr:Old_Name dbo:wikiPageRedirects dbr:Acme . dbr:Acme a dbo:Company .",
    )
    assert len(set(graph.entities([EX + "c1", DBR + "Acme", DBR + "Old_Name"]).values())) == 1


@pytest.mark.parametrize(
    "links",
    [
        "dbr:A a :T ; owl:sameAs :x . dbr:B a :T ; owl:sameAs :x .",
        "dbr:A a :T ; owl:sameAs :none . " + "".join(f":e{n} a :T ; owl:sameAs :none . " for n in range(80)),
    ],
    ids=["two pages", "a placeholder"],
)
def test_same_as_that_must_be_wrong_is_not_followed(graph_of, links):
    assert graph_of(dbpedia=links, yago="yago:A a :T .").describe("dbr:A").iris == (DBR + "A", YAGO + "A")
