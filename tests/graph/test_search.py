import json

import pytest
from support import DBR

from kbox_lite import KBoxError

pytest.importorskip("tantivy")


def test_words_of_an_abstract_find_its_entity(demo_kbox):
    lines = demo_kbox("search", "theory of relativity", "physicist", "--format", "jsonl", "--limit", 3).stdout
    best, *others = map(json.loads, lines.splitlines())
    assert (best["iri"], best["label"], len(others)) == (DBR + "Albert_Einstein", "Albert Einstein", 2)
    assert "relativity" in best["snippet"]


@pytest.mark.parametrize("text", ['radium" OR (', "RADIUM:*", "rádium \0 the"])
def test_a_search_is_words_and_never_syntax(demo, text):
    assert DBR + "Radium" in [hit.iri for hit in demo.search(text)]


def test_a_corpus_page_joins_its_entity_or_stands_alone(box, write, graph_of):
    graph_of(mine='dbr:Ann_Lee rdfs:comment "A poet." . dbr:Lee dbo:wikiPageRedirects dbr:Ann_Lee .')
    pages = [("Ann Lee", "Ann Lee is a poet. She keeps bees in Cork."), ("Honey", "Bees make it.")]
    box.install("texts", write("a.jsonl", "\n".join(json.dumps({"title": t, "text": text}) for t, text in pages)))
    with box.open() as graph:
        hits = graph.search("poet keeping bees")
        assert [(hit.iri, hit.snippet) for hit in hits] == [
            (DBR + "Ann_Lee", "She keeps bees in Cork."),
            (None, "Bees make it."),
        ]
        assert len(graph.search("Lee")) == 1
        assert graph.search("the of") == graph.search("zebra") == []
        with pytest.raises(KBoxError, match="at most 200 words"):
            graph.search("bees " * 201)


def test_a_small_dataset_is_found_beside_a_large_one(graph_of):
    large = "".join(f':e{n} rdfs:comment "A {"sensor" if n < 3 else "thing"} of kind {n}." . ' for n in range(500))
    graph = graph_of(large=large, small=':Apollo rdfs:comment "A project to build a nitrate sensor." .')
    assert graph.search("nitrate sensor")[0].label == "Apollo"


def test_the_very_word_beats_another_with_its_stem(graph_of):
    graph = graph_of(
        mine=""":Klein rdfs:comment "Relations theory." .
        :Einstein rdfs:comment "A physicist who is known for the theory of relativity." ."""
    )
    assert [hit.label for hit in graph.search("theory of relativity")] == ["Einstein", "Klein"]
