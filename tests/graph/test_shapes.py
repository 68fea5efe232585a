import pytest
from support import DBO, DBR, EX, YAGO

from kbox_lite.linking import Linker
from kbox_lite.rdf.vocabulary import Role

WD, WDT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"

DBPEDIA = """
dbr:Ida_Roe dbo:occupation dbr:Ida_Roe__1 ; dbo:termPeriod dbr:Ida_Roe__Tenure__2 ; dbo:wikiPageID 7 ;
    dbo:careerStation dbr:Ida_Roe__CareerStation__3 ; dct:subject dbc:Mayors .
dbr:Ida_Roe__1 a dbo:PersonFunction ; dbo:title "Potter"@en, "mayor"@en .
dbr:Ida_Roe__Tenure__2 a dbo:Tenure ; dbo:office "Mayor of Ulm"@en ; dbo:successor dbr:Bo_Lind ;
    dbo:activeYearsStartDate "1990-05-01"^^xsd:date ; dbo:activeYearsEndDate "1998-04-30"^^xsd:date .
dbr:Ida_Roe__CareerStation__3 dbo:team dbr:Ulm_FC ; dbo:years "1975"^^xsd:gYear ; dbo:numberOfGoals 3 .
dbr:Ulm dbo:leaderFunction dbr:Ulm__PersonFunction__1 .
dbr:Ulm__PersonFunction__1 dbo:title "Mayor"@en ; dbo:person dbr:Bo_Lind .
"""


def brief(facts):
    def row(fact):
        terms = (term.rpartition("/")[2] for term in (fact.predicate, fact.object))
        return *terms, fact.start, fact.end, fact.unit, *(detail.object for detail in fact.details)

    return set(map(row, facts))


def test_dbpedias_helper_nodes_are_read_through_with_their_dates(graph_of):
    graph = graph_of(dbpedia=DBPEDIA)
    assert brief(graph.plain_facts([DBR + "Ida_Roe", DBR + "Ulm"])) == {
        ("occupation", "Potter", "", "", ""),
        ("occupation", "mayor", "", "", ""),
        ("office", "Mayor of Ulm", "1990-05-01", "1998-04-30", ""),
        ("successor", "Bo_Lind", "1990-05-01", "1998-04-30", "", "Mayor of Ulm"),
        ("team", "Ulm_FC", "1975", "", ""),
        ("leaderFunction", "Bo_Lind", "", "", "", "Mayor"),
    }
    assert [fact.object for fact in graph.plain_facts([DBR + "Ida_Roe"], [DBO + "office"])] == ["Mayor of Ulm"]
    incoming = graph.plain(graph.neighbourhoods([DBR + "Bo_Lind"], incoming=True))
    assert {fact.subject for fact in incoming} == {DBR + "Ida_Roe", DBR + "Ulm"}
    assert [match.label for match in graph.lookup("ida")] == ["Ida Roe"]


def test_blank_nodes_and_lists_are_read_through(graph_of, kbox):
    graph = graph_of(
        mine=""":pump :fault [ :cause "a worn seal" ; :found "2020-01-02"^^xsd:date ] ; :parts (:hose :valve) ;
            :mass [ schema:value 4 ; schema:unitText "kg" ] ; :loop _:a ; :nothing [] ; dct:subject :Plumbing ;
            :owner [ a schema:Role ; :owner :ann ; schema:startDate "2019" ] . _:a :next _:a ."""
    )
    assert brief(graph.plain_facts([EX + "pump"])) == {
        ("fault", "a worn seal", "", "", "", "2020-01-02"),
        ("parts", "hose", "", "", ""),
        ("parts", "valve", "", "", ""),
        ("mass", "4", "", "", "kg"),
        ("owner", "ann", "2019", "", ""),
        ("subject", "Plumbing", "", "", ""),
    }
    shown = kbox("describe", "pump", "--format", "table").stdout
    assert "(found: 2020-01-02)" in shown and "4 kg" in shown and "(from 2019)" in shown


@pytest.mark.parametrize(
    "page", ["", '; rdfs:comment "Vesta may refer to:"', "; dbo:wikiPageID 4 ; dbo:wikiPageWikiLink dbr:Rome"]
)
def test_a_page_with_only_a_label_is_no_entity(graph_of, page):
    graph = graph_of(dbpedia=f'dbr:Vesta rdfs:label "Vesta"@en {page} . <{DBR}Vesta_(asteroid)> a dbo:Planet .')
    meant = (DBR + "Vesta_(asteroid)",)
    assert (
        graph.describe("Vesta").iris == graph.resolve(["Vesta"])["Vesta"].iris == graph.favourite("Vesta").iris == meant
    )
    assert Linker(graph).link("We saw Vesta.")[0].entity.iris == meant


def test_yagos_prominence_units_and_generic_instances(graph_of):
    graph = graph_of(
        yago="""yago:Ida_Roe yago:siteLinks 2 ; schema:height "+1.70"^^yago:Metre ; rdfs:label "Ida Roe" ;
                yago:academicDegree yago:Master_of_Arts_generic_instance .
            yago:Ida_Roe_Q9 yago:siteLinks 90 ; a schema:Person ; rdfs:label "Ida Roe" .
            yago:Master_of_Arts_generic_instance rdfs:label "MA" ; a yago:Degree ."""
    )
    facts = [fact for fact in graph.plain_facts([YAGO + "Ida_Roe"]) if graph.vocabulary.is_knowledge(fact.predicate)]
    assert brief(facts) == {("height", "1.70", "", "", "metre"), ("academicDegree", "Master of Arts", "", "", "")}
    assert graph.prominence([YAGO + "Ida_Roe_Q9"]) == {YAGO + "Ida_Roe_Q9": 1}
    assert graph.lookup("MA", near=False) == []


def test_wikidatas_layout(graph_of):
    graph = graph_of(
        wikidata="""@prefix wikibase: <http://wikiba.se/ontology#> .
            wd:Q1 rdfs:label "Ida Roe"@en ; wdt:P31 wd:Q5 ; wdt:P106 wd:Q2 ; wdt:P27 wd:Q3 ;
                wdt:P214 "77" ; wdt:P9 "x" ;
                <http://www.wikidata.org/prop/P106> <http://www.wikidata.org/entity/statement/Q1-a> .
            <https://en.wikipedia.org/wiki/Ida_Roe_(potter)> schema:about wd:Q1 ; schema:name "Ida Roe (potter)"@en .
            wd:Q2 rdfs:label "potter"@en ; wdt:P279 wd:Q4 . wd:Q3 rdfs:label "Kingdom of the Netherlands"@en .
            wd:P106 rdfs:label "Beruf"@de, "occupation"@en ; wikibase:directClaim wdt:P106 .
            wd:P214 rdfs:label "VIAF ID"@en ; wikibase:directClaim wdt:P214 .
            wd:P9 rdfs:label "shelf mark"@en ; wikibase:directClaim wdt:P9 ;
                wikibase:propertyType wikibase:ExternalId .""",
        dbpedia=f"<{DBR}Ida_Roe_(potter)> a dbo:Person .",
    )
    known = {fact.predicate for fact in graph.plain_facts([WD + "Q1"]) if graph.vocabulary.is_knowledge(fact.predicate)}
    assert known == {WDT + "P106", WDT + "P27"}
    assert graph.term_labels([WDT + "P106"]) == {WDT + "P106": "occupation"}
    assert graph.describe("Ida Roe").iris == (WD + "Q1", DBR + "Ida_Roe_(potter)")
    assert graph.countries.called("Dutch").iris == (WD + "Q3",)
    assert [each.node for each in Linker(graph).link("Ida Roe is a Dutch potter.")] == [WD + "Q1", WD + "Q3", WD + "Q2"]


def test_a_predicate_is_judged_by_its_label(graph_of):
    graph = graph_of(
        mine=':p1 rdfs:label "has occupation" . :e1 :p1 "potter" ; :fullName "Ida Roe" ; dbp:label "EMI" .'
    )
    assert EX + "p1" in graph.vocabulary.predicates(Role.OCCUPATION)
    assert graph.describe("Ida Roe").label == "Ida Roe" and graph.is_person(graph.favourite("Roe"))


def test_only_countries_have_nationalities(graph_of):
    countries = graph_of(
        dbpedia="""dbr:Leeds a dbo:City ; dbo:demonym "Loiner" .
            dbr:African_Union a dbo:Country ; dbo:demonym "African" .
            dbr:Ruritania a dbo:Country ; dbo:demonym "Ruritanian" . dbr:Peru a dbo:Country ; dbo:demonym "Perulero" .
            :ann dbo:nationality dbr:Ruritania, dbr:African_Union ; dbo:birthPlace dbr:Leeds .
            :e1 rdfs:label "Chad" ; a :Clerk ."""
    ).countries
    found = countries.named_in(
        "A Loiner told us of African, South Korean, Ruritanian and Perulero towns in Papua New Guinea"
    )
    assert [each.label for each in found] == ["South Korea", "Ruritania", "Peru", "Papua New Guinea"]
    assert [each.label for each in countries.named_in("Nigerians in Niger", demonyms_only=True)] == ["Nigeria"]
    assert countries.called("dbr:Peru") == countries.of(DBR + "Peru") == countries.called("peruvians")
    assert countries.of(DBR + "Leeds") is countries.of(EX + "e1") is None
