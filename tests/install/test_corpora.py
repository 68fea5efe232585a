import json
import random
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import triples

from kbox_lite import KBoxError
from kbox_lite.text.definitions import definition, kinds
from kbox_lite.text.sentences import sentence_spans, sentences

TEXT = "Ann Lee (born 1 Jan. 1950) is an American poet and teacher. Dr. Lee lives in the U.S. Midwest."
SENTENCES = ["Ann Lee (born 1 Jan. 1950) is an American poet and teacher.", "Dr. Lee lives in the U.S. Midwest."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps({"id": 1, "title": "Ann Lee", "text": TEXT})),
        ("a.jsonl", "\ufeff" + json.dumps({"id": "Ann_Lee", "text": TEXT}) + "\r\n\r\n"),
        ("texts/Ann Lee.txt", TEXT),
        ("texts/Ann_Lee.md", "---\ntags: x\n---\n" + TEXT.replace("poet", "[*poet*](http://example.org/)")),
        ("texts/Ann_Lee.html", f"<html><script>x = 1</script><nav>Home</nav><p>{TEXT.replace('poet', '<b>poet</b>')}"),
    ],
)
def test_a_corpus_is_sentences_under_titles(box, write, name, content):
    path = write(name, content)
    manifest = box.install("mine", path.parent if "/" in name else path).manifest
    assert (manifest.kind, manifest.counts.sentences) == ("corpus", 2)
    found = box.open().passages_about(["ann lee"], 10)["ann lee"]
    assert sorted((passage.position, passage.text) for passage in found) == list(enumerate(SENTENCES))


def test_a_bad_line_of_a_corpus_is_set_aside(box, write):
    counts = box.install("mine", write("a.jsonl", '{"text": "One."}\n{"text": \n{"text": "Two."}')).manifest.counts
    assert (counts.sentences, counts.rejected_lines) == (2, 1)


def test_concepts_are_derived_from_abstracts_and_stay_with_the_demo(kbox, box, write):
    box.install("demo")
    kbox("concepts", "demo")
    concepts = {concept.phrase for concept in box.open().concepts(["Max Planck"])["Max Planck"]}
    assert concepts == {"german theoretical physicist", "theoretical physicist", "physicist"}
    box.install("mine", write("a.jsonl", json.dumps({"title": "Ann Lee", "text": TEXT})))
    box.derive_concepts("mine", "is-a")
    assert {value.rpartition("/")[2] for _, _, value in triples(box, "is-a")} == {"american_poet", "poet", "teacher"}
    assert [dataset.name for dataset in box.open().datasets] == ["is-a", "mine"]
    with pytest.raises(KBoxError, match="name a corpus, or a graph"):
        box.embed("is-a")


def test_a_graphs_abstracts_give_its_entities_vectors(box):
    pytest.importorskip("gensim")
    box.install("demo")
    box.embed("demo", dimensions=4, epochs=1)
    (vectors,) = box.open().vectors
    assert [bool(row.any()) for row in vectors.of_entities(["Marie Curie", "Nobody"])] == [True, False]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vec", b"2 2\nAnn_Lee 3 4\npoet 0 2\n"),
        ("glove.txt", b"Ann_Lee 3 4\r\npoet 0 2\r\n"),
        ("a.bin", b"2 2\nENTITY/Ann_Lee " + struct.pack("<2f", 3, 4) + b"\nPoet " + struct.pack("<2f", 0, 2)),
    ],
)
def test_word2vec_files_install(box, write, name, content):
    box.install("mine", write(name, content), kind="vectors")
    (vectors,) = box.open().vectors
    assert (vectors.of_entities(["Ann Lee"]) @ vectors.of_phrases(["poet"]).T).item() == pytest.approx(0.8)
    with pytest.raises(KBoxError, match="holds vectors, not triples"):
        box.open().query("ASK {}")


@pytest.mark.parametrize("content", [b"3 2\na 1 2\n", b"some words here\n", b""])
def test_a_broken_word2vec_file_is_refused(box, write, content):
    with pytest.raises(KBoxError, match=r"a\.vec"):
        box.install("mine", write("a.vec", content))


@pytest.mark.parametrize(
    ("sentence", "opens", "found"),
    [
        (
            "Ann Lee (1900 (?) – 1950) was a former actor, singer and pilot who flew.",
            True,
            ["actor", "singer", "pilot"],
        ),
        ("Ann Lee , Welsh poet and mayor of Bala .", False, ["welsh poet", "mayor"]),
        ("Welsh poet", True, ["welsh poet"]),
        ("Lee is also a painter.", False, ["painter"]),
        ("Her father was a painter.", False, []),
    ],
)
def test_definitions(sentence, opens, found):
    assert kinds(definition("Ann Lee (poet)", sentence, opens)) == found


@given(st.text('Aa .!?"\n(', max_size=40))
def test_sentences_lose_nothing_but_space(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
    assert all(start < end for start, end in sentence_spans(text))


def test_sentences_are_all_read_though_they_fill_the_cache_and_many_pages(box, write, monkeypatch):
    monkeypatch.setattr("kbox_lite.storage.side_tables.PAGE_ROWS", 7)
    monkeypatch.setattr("kbox_lite.storage.side_tables._MOST_SOUGHT", 4)
    texts = {f"T{number}": random.Random(number).randbytes(2_000_000).hex() for number in range(21)}
    box.install("mine", write("a.jsonl", "\n".join(json.dumps({"title": t, "text": x}) for t, x in texts.items())))
    with box.open() as first, box.open() as second:
        assert {title: passage.text for title, (passage,) in first.passages_about(texts, 1).items()} == texts
        assert sorted((passage.title, passage.text) for passage in second.all_passages()) == sorted(texts.items())


def test_vectors_are_the_same_whether_searched_for_or_held(box, write):
    box.install("mine", write("a.txt", "".join(f"w{n} {n} 1\n" for n in range(200))), kind="vectors")
    (vectors,) = box.open().vectors
    searched = vectors.of_phrases(["w3 w150", "unknown"])
    assert (vectors.of_phrases(["w3 w150", "unknown"] * 100)[:2] == searched).all()
    assert searched.tolist() == [pytest.approx([153 / 153.013, 2 / 153.013], abs=1e-4), [0, 0]]
