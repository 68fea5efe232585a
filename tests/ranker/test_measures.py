from math import log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ranker.evaluation.measures import means

QUERIES, ITEMS = st.sampled_from("123"), st.sampled_from(["a", "b", "B", "ab", "c", "d", "é", "10", "9"])
SCORES = st.sampled_from([0.0, 1.0, 1 + 1e-9, 1 + 1e-6, -2.5]) | st.floats(-1e6, 1e6)


def test_a_worked_example():
    grades = {"ranked": {"a": 2, "b": 0, "c": 1}, "left out": {"a": 1}}
    ndcg = (2 / log2(3)) / (2 + 1 / log2(3))
    found = means(grades, {"ranked": {"b": 3.0, "a": 2.0, "x": 1.0}, "not judged": {"a": 1.0}}, 4)
    assert found == pytest.approx({"MAP": 0.25 / 2, "P@4": 0.25 / 2, "nDCG@4": ndcg / 2})


@settings(max_examples=200)
@given(
    st.dictionaries(QUERIES, st.dictionaries(ITEMS, st.integers(0, 4), min_size=1), min_size=1),
    st.dictionaries(QUERIES, st.dictionaries(ITEMS, SCORES)),
    st.integers(1, 12),
)
def test_the_measures_are_trec_evals(grades, run, top):
    peer = pytest.importorskip("ir_measures")
    measures = {"MAP": peer.AP, f"P@{top}": peer.P @ top, f"nDCG@{top}": peer.nDCG @ top}
    theirs = peer.calc_aggregate(list(measures.values()), grades, {query: run.get(query, {}) for query in grades})
    assert means(grades, run, top) == pytest.approx({name: theirs[measure] for name, measure in measures.items()})
