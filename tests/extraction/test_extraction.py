import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import triples

from kbox_lite.extraction import extract
from kbox_lite.text.hit_index import HitIndex
from ranker.relevance.web_jaccard import web_jaccard


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Darwin wrote a book.", [("Darwin", "wrote", "a book")]),
        ("Einstein (1879-1955) was born in Ulm.", [("Einstein", "was born in", "Ulm")]),
        ("Faust made a deal with the devil.", [("Faust", "made a deal with", "the devil")]),
        (
            "Curie, a chemist, lived in Paris and died in Savoy.",
            [("Curie", "lived in", "Paris"), ("Curie", "died in", "Savoy")],
        ),
        ("What a day!", []),
    ],
)
def test_relations_follow_reverbs_patterns(sentence, expected):
    assert [(found.subject, found.relation, found.object) for found in extract(sentence)] == expected


def test_a_hedged_clause_is_less_sure_than_a_plain_one():
    plain, *_, hedged = extract("Darwin wrote a book. Nobody knows whether Darwin might write a book.")
    assert 1 > plain.confidence > hedged.confidence > 0


@given(
    st.lists(
        st.sampled_from(["Ann", "was", "born", "in", "the", "U.S.", ",", "(", ")", "'s", "and", ".", "\n", "é", '"'])
    )
)
def test_spans_are_in_order_and_hold_their_words(words):
    text = " ".join(words)
    for found in extract(text):
        assert sorted(found.spans) == list(found.spans)
        for phrase, (start, end) in zip((found.subject, found.relation, found.object), found.spans, strict=True):
            assert text[start:end].startswith(phrase.split()[0])


def test_the_command(kbox):
    rows = json.loads(kbox("extract", "--format", "json", "--min-confidence", 0.5, stdin="Darwin wrote a book.").stdout)
    assert [(row["subject"], row["relation"], row["object"]) for row in rows] == [("Darwin", "wrote", "a book")]


def test_a_corpuss_triples_can_be_queried(box, write, monkeypatch):
    monkeypatch.setattr("kbox_lite.indexes.open_triples._EXTRACTED_TOGETHER", 1)  # enough chunks for several processes
    box.install(
        "mine", write("Ann Lee.txt", "She was born in Cork. Lee wrote a novel. It rained. It poured. It stopped.")
    )
    assert box.open().query("ASK { phrase:Ann_Lee relation:was_born_in phrase:Cork ; relation:wrote phrase:a_novel }")


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee\twas born in\tCork\n",
        "Subject,Relation,Object\r\nAnn Lee,was born in,Cork\r\n",
        "source,target,relationship\nAnn Lee,Cork,was born in\n",
        "source,subject,predicate,object,confidence\nthe web,Ann Lee,was born in,Cork,0.9\n",
        "Entity;Attribute;Value\nAnn Lee;was born in;Cork\n",
        f"7\tAnn Lee\twas born in\tCork\tann lee\tbear in\tcork\t3\t0.93\t{'http://a|' * 20_000}\n",
    ],
    ids=["three", "csv", "edges", "more", "attributes", "ten"],
)
def test_files_of_triples_install(box, write, text):
    assert box.install("mine", write("a.tsv", text)).manifest.kind == "triples"
    assert triples(box, "mine") == {
        ("urn:kbox:phrase/Ann_Lee", "urn:kbox:relation/was_born_in", "urn:kbox:phrase/Cork")
    }


phrases = st.lists(st.sampled_from(["red", "green", "blue", "Łódź"]), min_size=1, max_size=2).map(" ".join)


@given(st.lists(phrases, max_size=8), phrases, phrases)
def test_web_jaccard_is_the_ratio_of_hit_counts(passages, first, second):
    left, right = (
        {at for at, text in enumerate(passages) if set(query.split()) <= set(text.split())} for query in (first, second)
    )
    expected = len(left & right) / max(len(left | right), 1)
    assert web_jaccard([HitIndex.of(passages)], [first], [second]).item() == pytest.approx(expected)


def test_a_chance_meeting_in_a_large_collection_counts_for_nothing(monkeypatch):
    monkeypatch.setattr("ranker.relevance.web_jaccard.PASSAGES_PER_CHANCE_HIT", 3)
    index = HitIndex.of(["red green", "red blue", "red blue"])
    assert web_jaccard([index], ["red"], ["green", "blue"]).tolist() == [[0, pytest.approx(2 / 3)]]


def test_no_row_is_lost_to_a_seeming_header_or_split_by_its_spelling(box, write):
    text = 'Ann Lee\tsaw\tZürich\nsubject\tpredicate\tclause\nAnn\xa0Lee\tsaw\tZu\u0308rich\n"two\nlines"\tare\tone\n'
    box.install("mine", write("a.tsv", text))
    assert {subject.rpartition("/")[2] for subject, _, _ in triples(box, "mine")} == {"Ann_Lee", "subject", "two_lines"}
    assert len(triples(box, "mine")) == 3
