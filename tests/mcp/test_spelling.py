"""Whatever a tool shows of a term, a query reads as that term."""

from hypothesis import assume, example, given
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode

from kbox_lite.rdf.spelling import spelled
from kbox_lite.rdf.terms import PREFIXES, as_iri

LOCAL = st.text(st.sampled_from("aZ09_-.%:/(),'é×ª·\u037e\u0301–中😀"), max_size=6)
TEXT = st.text(st.characters(codec="utf-8"), max_size=8) | st.just("\\u0041")


def read_back(graph, term):
    (row,) = graph.query(f"SELECT ?term {{ VALUES ?term {{ {spelled(term, 100)} }} }}")
    return row[0]


@given(st.sampled_from([*PREFIXES.values(), "http://example.org/"]), LOCAL)
@example(PREFIXES["dbr"], "J._K._Rowling")
@example(PREFIXES["dbr"], "Apple_Inc.")
@example("urn:", "isbn:1")
def test_an_iri(demo, namespace, local):
    assume(as_iri(f"<{namespace}{local}>"))
    node = NamedNode(namespace + local)
    assert read_back(demo, node) == node
    assert as_iri(spelled(node, 100)) == node.value


@given(st.builds(Literal, TEXT | st.integers() | st.booleans()) | st.builds(Literal, TEXT, language=st.just("pl")))
@example(Literal("1867-11-07", datatype=NamedNode(PREFIXES["xsd"] + "date")))
def test_a_literal(demo, literal):
    assert read_back(demo, literal) == literal
