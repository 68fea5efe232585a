import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import triples

from kbox_lite.extraction import extract
from kbox_lite.text.claims import asserted, doubts, is_plain
from kbox_lite.text.definitions import definition

IN_DOUBT = [
    ("Ida Moss did not build the Corn Mill.", "denied"),
    ("Ida Moss didn’t build the Corn Mill.", "denied"),
    ("Ida Moss never\nowned the Corn Mill.", "denied"),
    ("Ida Moss owned no part of the Corn Mill.", "denied"),
    ("Neither Ida Moss nor Tom Reed owned the Corn Mill.", "denied"),
    ("Ida Moss failed to buy the Corn Mill.", "denied"),
    ("Ida Moss denies that she burned the Corn Mill.", "denied"),
    ("It is untrue that Ida Moss, a baker, owned the Corn Mill.", "denied"),
    ("No record proves that Ida Moss was a baker and owned the Corn Mill.", "denied"),
    ("That Ida Moss owned the Corn Mill is a myth.", "denied"),
    ("If Ida Moss retires, Tom Reed inherits the Corn Mill.", "supposed"),
    ("Tom Reed inherits the Corn Mill unless Ida Moss objects.", "supposed"),
    ("Ida Moss may have built the Corn Mill.", "supposed"),
    ("Ida Moss planned to buy the Corn Mill.", "supposed"),
    ("Historians wonder whether Ida Moss built the Corn Mill.", "supposed"),
    ("Ida Moss built the Corn Mill?", "supposed"),
    ("Rivals claimed Ida Moss burned the Corn Mill.", "reported"),
    ("A pamphlet says that Ida Moss burned the Corn Mill.", "reported"),
    ("Ida Moss allegedly burned the Corn Mill.", "reported"),
    ("Ida Moss was accused of burning the Corn Mill.", "reported"),
    ("Ida Moss is believed to have built the Corn Mill.", "reported"),
    ("Ida Moss burned the Corn Mill, according to a rival.", "reported"),
    ("Ida Moss burned the Corn Mill, a rival said.", "reported"),
]


@pytest.mark.parametrize(("sentence", "stance"), IN_DOUBT)
def test_what_is_denied_supposed_or_reported_is_not_asserted(sentence, stance):
    assert [doubt.stance for doubt in doubts(sentence)] == [stance]
    assert "Mill" not in asserted(sentence)
    assert not [found for found in extract(sentence) if "Mill" in found.object and found.stance == "asserted"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Ida Moss opened the Corn Mill in May 1901.",
        "Ida Moss not only built the Corn Mill but ran it.",
        "Ida Moss claimed the title at the Corn Mill.",
        "Ida Moss reports to the head of the Corn Mill.",
        "Ida Moss is No. 1 at the Corn Mill.",
        "Ida Moss is perhaps best known for the Corn Mill.",
        "Ida Moss would later run the Corn Mill.",
        "The United States built the Corn Mill.",
    ],
)
def test_lookalikes_are_asserted(sentence):
    assert asserted(sentence) == sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "Ida Moss is not a miller but a baker.",
        "Ida Moss is a baker, not a miller.",
        "Although not a miller, Ida Moss is a baker.",
        "Ida Moss was never a miller, brewer or smith; she is a baker.",
        "Ida Moss is a baker who wanted to be a miller.",
    ],
)
def test_doubt_ends_with_its_clause(sentence):
    assert "baker" in asserted(sentence)
    assert not {"miller", "brewer", "smith"} & set(asserted(sentence).replace(",", " ").replace(";", " ").split())


def test_an_outright_denial_can_be_quoted_but_no_report_can():
    assert is_plain("Ida Moss did not build the Corn Mill.")
    assert not any(is_plain(sentence) for sentence, stance in IN_DOUBT if stance != "denied" or "that" in sentence)


def test_a_reported_definition_is_none():
    assert definition("Ida Moss", "Rivals say that Ida Moss is a spy.") == ""


def test_a_corpus_stores_only_what_it_asserts(box, write):
    box.install("mine", write("Ida Moss.txt", " ".join(["Ida Moss was born in Leeds.", *dict(IN_DOUBT)])))
    values = {value.rpartition("/")[2] for _, _, value in triples(box, "mine")}
    assert "Leeds" in values
    assert not [value for value in values if "Mill" in value]


@given(st.lists(st.sampled_from(["Ida", "not", "said", "that", "but", ",", ";", "may", "is", "no", "n't", "\n"])))
def test_doubts_are_in_order_and_only_remove_words(words):
    sentence = " ".join(words)
    edges = [edge for doubt in doubts(sentence) for edge in doubt[:2]]
    assert edges == sorted(edges)
    assert all(word in sentence for word in asserted(sentence).replace(";", " ").split())
