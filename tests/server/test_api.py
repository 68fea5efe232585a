import json

import pytest
from conftest import Kbox, serving
from support import DBO, DBR, EX, turtle

from kbox_lite import KBox


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """With a time limit that no busy machine reaches."""
    folder = tmp_path_factory.mktemp("api")
    box = KBox(folder / "home")
    box.install("demo")
    (folder / "odd.ttl").write_text(turtle(':Zork rdfs:label "Zork" ; :madeBy :Infocom .'))
    box.install("odd", folder / "odd.ttl")
    with serving(Kbox(box.home.root), "--kb", "demo,odd", "--timeout", 60) as client:
        yield client


def test_the_api_answers_as_the_commands_do(service, demo_kbox):
    def command(*arguments, **options):
        return json.loads(demo_kbox(*arguments, "--format", "json", **options).stdout)

    text = "Einstein came back to Ulm."
    assert (
        service.post("/api/rank", json={"text": text, "top": 1}).json()["facts"]
        == command("rank", "--top", 1, stdin=text)[0]["facts"]
    )
    scores = service.get("/api/score", params={"subject": "Lord Byron", "predicate": "profession"}).json()
    assert scores == command("score", "Lord Byron", "--predicate", "profession")
    triples = [[row["subject"], row["predicate"], row["value"]] for row in scores]
    assert service.post("/api/score", json={"triples": triples}).json() == scores
    assert service.get("/api/lookup", params={"text": "zurich"}).json() == command("lookup", "zurich")
    found = service.get("/api/search", params={"text": "Polish composer", "kb": "demo"}).json()
    assert found == command("search", "Polish composer")
    assert service.post("/api/link", json={"text": text}).json() == command("link", stdin=text)[0]["entities"]
    top = service.get("/api/top?value=Physicist&value=nationality=Germany&limit=2&kb=demo").json()
    assert top == command("top", "Physicist", "nationality=Germany", "--limit", 2) != []
    paths = service.get("/api/connect?first=Einstein&second=Germany&kb=demo").json()
    assert paths == command("connect", "Einstein", "Germany") != []
    profile = service.get("/api/describe", params={"entity": "Ulm"}).json()
    knowledge = {fact["predicate"] for fact in profile["facts"] if fact.pop("is_knowledge")}
    assert (knowledge, profile.pop("is_person"), "city" in profile.pop("abstract")) == ({DBO + "country"}, False, True)
    assert profile == command("describe", "Ulm")
    assert service.post("/api/labels", json={"iris": [DBR + "Ulm", "no iri"]}).json() == {DBR + "Ulm": "Ulm"}


def test_a_request_chooses_its_datasets(service):
    def entities(path="/api/rank", **choice):
        answer = service.post(path, json={"text": "Warsaw lies in Poland, far from Zork.", **choice}).text
        return [name in answer for name in (DBR + "Poland", EX + "Zork")]

    assert entities() == entities(kb="odd,demo") == [True, True]
    assert entities(kb=["odd"]) == entities("/api/rank?kb=odd") == [False, True]
    assert entities(kb="demo") == [True, False]
    assert service.get("/api/describe?entity=Zork&kb=demo").status_code == 404
    assert service.get("/api/describe?entity=Zork&kb=demo&kb=odd").json()["label"] == "Zork"
    assert [each["name"] for each in service.get("/api/datasets?kb=odd").json()] == ["odd"]
    assert "choose among demo@" in service.get("/api/lookup?text=Ulm&kb=absent").json()["detail"]


def test_the_schema_of_each_graph_comes_with_queries_that_have_results(service):
    demo, odd = service.get("/api/schema").json()
    assert (odd["dataset"], odd["classes"], odd["triples"]) == ("odd", [], 2)
    assert f"<{EX}Zork> <{EX}madeBy> <{EX}Infocom>" in [each["example"] for each in odd["predicates"]]
    (cities,) = service.get("/api/schema?of=cities").json()
    uses = {(each["iri"], each.get("incoming", False)) for each in cities["predicates"]}
    assert {(DBO + "country", False), (DBO + "birthPlace", True)} <= uses
    (people,) = service.get("/api/schema?of=dbo:Agent&text=birth").json()
    assert {each["iri"] for each in people["predicates"]} == {DBO + "birthPlace", DBO + "birthDate"}
    for schema in (demo, odd, cities, people):
        assert len(schema["queries"]) >= 3
        for example in schema["queries"]:
            answer = service.get(f"/sparql/{schema['dataset']}", params={"query": example["query"]})
            assert answer.json()["results"]["bindings"], example


def test_the_service_tells_its_time_limit_and_when_it_started(service):
    about = service.get("/api/service").json()
    assert (about["timeout"], about["started"]) == (60, service.get("/api/service").json()["started"])


def test_a_browser_checks_the_pages_files_each_time(service):
    headers = service.get("/main.js").headers
    assert (headers["Cache-Control"], headers["Content-Type"]) == ("no-cache", "text/javascript; charset=utf-8")


def test_a_ranking_keeps_to_the_kinds_and_the_least_score(service):
    def facts(**options):
        return service.post("/api/rank", json={"text": "Marie Curie left Warsaw.", **options}).json()["facts"]

    assert {fact["kind"] for fact in facts(kinds=["definition"], min_score=0)} == {"definition"}
    assert facts(min_score=1) == []


def test_one_subject_takes_several_values(service):
    scores = service.get("/api/score?subject=Lord Byron&predicate=profession&value=Poet&value=Chemist").json()
    assert [each["value"] for each in scores] == ["Poet", "Chemist"]


def test_datasets_are_listed_without_their_paths(service, tmp_path_factory):
    response = service.get("/api/datasets")
    assert [(each["name"], each["endpoint"]) for each in response.json()] == [
        ("demo", "/sparql/demo"),
        ("odd", "/sparql/odd"),
    ]
    assert str(tmp_path_factory.getbasetemp()) not in response.text


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/describe?entity=Qqqq", None, 404),
        ("/api/score?subject=Ulm&predicate=nonsense", None, 400),
        ("/api/schema?of=unicorn", None, 404),
        ("/api/lookup", None, 422),
        ("/api/rank", {"text": "word " * 50_000}, 400),
        ("/api/rank", {"text": "\ud800 Ulm", "top": 0}, 422),
        ("/api/score", {"triples": [], "model": "/etc/hostname"}, 422),
        ("/%2e%2e/api.py", None, 404),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_failures_have_a_status_and_a_cause(service, path, body, status):
    headers = {"Content-Type": "application/json"}
    response = service.post(path, content=json.dumps(body), headers=headers) if body else service.get(path)
    assert response.status_code == status
    assert response.json()["detail"]
    assert "`kbox" not in response.text


def test_the_openapi_document_is_whole(service):
    response = service.get("/openapi.json")
    document = response.json()
    assert {f"/api/{name}" for name in ("rank", "score", "lookup", "describe", "datasets", "health")} <= document[
        "paths"
    ].keys()
    assert {part.partition('"')[0] for part in response.text.split("#/components/schemas/")[1:]} <= document[
        "components"
    ]["schemas"].keys()
    assert service.get("/api/health").json() == {"status": "ok"}


def test_a_body_that_is_not_declared_as_json_is_told_so(service):
    answer = service.post("/api/rank", data={"text": "Chopin"})
    assert (answer.status_code, "Content-Type: application/json" in answer.json()["detail"]) == (422, True)
