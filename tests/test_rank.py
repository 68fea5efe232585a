import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DBO, DBR

from kbox_lite import KBoxError
from ranker import Ranker
from ranker.link import link
from ranker.propagate import propagate


def linked(graph, text):
    return [(text[mention.start : mention.end], mention.entity.label) for mention in link(graph, text)]


def test_entities_are_linked_by_name_alias_demonym_and_surname(demo):
    assert linked(demo, "The Danish physicist Niels Bohr left the U.S. for the University of Paris. Bohr's pole.") == [
        ("Danish", "Denmark"),
        ("Niels Bohr", "Niels Bohr"),
        ("U.S", "United States"),
        ("University of Paris", "University of Paris"),
        ("Bohr", "Niels Bohr"),
    ]


def test_a_fact_that_joins_two_mentions_comes_first(demo):
    facts = Ranker(demo).rank("Polish troops paraded through Warsaw.", top=5)
    assert {facts[0].subject, facts[0].object} == {DBR + "Poland", DBR + "Warsaw"}
    assert [fact.score for fact in facts] == sorted((fact.score for fact in facts), reverse=True)
    assert len({frozenset((fact.subject, fact.object)) for fact in facts}) == 5


def test_one_fact_in_two_graphs_is_one_result_and_plumbing_is_none(graph_of):
    graph = graph_of(
        dbpedia="dbr:Peru dbo:capital dbr:Lima ; dbo:wikiPageWikiLink dbr:Andes ; a owl:Thing ; dbo:wikiPageID 7 .",
        yago="yago:Peru yago:hasCapital yago:Lima . yago:Lima yago:isLocatedIn yago:Peru .",
    )
    (fact,) = Ranker(graph).rank("Floods in Peru reached Lima.")
    assert "capital" in fact.predicate.lower()


def test_facts_between_hubs_are_found(graph_of):
    spokes = "".join(f"dbr:Peru :has :a{n} . :b{n} :near dbr:Lima . " for n in range(1100))
    facts = Ranker(graph_of(mine=spokes + "dbr:Peru dbo:capital dbr:Lima .")).rank("Floods in Peru reached Lima.")
    assert facts[0].predicate == DBO + "capital"


@pytest.mark.parametrize("text", ["", "   ", "Nothing of note happened."])
def test_a_document_without_entities_has_no_facts(demo, text):
    assert Ranker(demo).rank(text) == []


def test_a_document_past_the_limit_is_refused(demo):
    with pytest.raises(KBoxError, match="limit"):
        Ranker(demo).rank("word " * 300_000)


def test_the_command_reads_text_folders_stdin_and_json_lines(demo_kbox, write):
    text = "Einstein came back to Ulm."
    folder = write("news/a.txt", text).parent
    batch = write("batch.jsonl", f'{{"id": 7, "text": "{text}"}}\r\n\r\n{{"id": "b", "text": ""}}')
    output = demo_kbox("rank", folder, batch, "-", "--top", "2", "--format", "jsonl", stdin=text).stdout
    rankings = [json.loads(line) for line in output.splitlines()]
    assert [ranking["id"] for ranking in rankings] == [str(folder / "a.txt"), 7, "b", "-"]
    assert rankings[0]["facts"] == rankings[1]["facts"] == rankings[3]["facts"]
    best = rankings[0]["facts"][0]
    assert [best[field] for field in ("subject", "predicate", "object", "source")] == [
        DBR + "Albert_Einstein",
        DBO + "birthPlace",
        DBR + "Ulm",
        "demo",
    ]
    assert "line 2" in demo_kbox.fails("rank", write("bad.jsonl", '{"text": ""}\n{"body": ""}'))


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12),
    st.lists(st.floats(0.1, 1), min_size=6, max_size=6),
)
def test_propagation_reaches_the_walks_fixed_point(edges, importance):
    links = np.zeros((6, 6))
    for first, second in edges:
        links[first, second] += 1
        links[second, first] += 1
    walk = links / np.maximum(links.sum(axis=0), 1)
    exact = np.linalg.solve(np.eye(6) - 0.5 * walk, 0.5 * np.array(importance) / sum(importance))
    assert propagate(edges, np.array(importance)) == pytest.approx(exact)
