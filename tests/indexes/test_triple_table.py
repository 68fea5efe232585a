"""The triple table holds exactly the store's triples, however they were written and however it was built."""

import random

import duckdb
import pytest
from pyoxigraph import DefaultGraph, Literal, NamedNode, Triple
from support import EX, turtle

from kbox_lite.indexes.triples import TRIPLES
from kbox_lite.rdf.terms import PREFIXES

XSD = PREFIXES["xsd"]
NODES = [f"<{EX}a>", f"<{EX}é>", f"<{EX}\\u00e9>", f"<{EX}x_:y#z>", "<urn:x:'q'>", "_:b", "_:b.1", "_:0a"]
TEXTS = ["", " ", "a", "a > b .", "_:b", "é", "\\u00E9", "\\U0001F600", "😀", '\\"q\\"', "\\\\", "\\\\n", "it\\'s"]
TEXTS += ["a\\tb", "a\tb", "a\\nb\\r", "\\u0000", "\x00", "\x1f", "\x01\\n", "\x7f\u2028", '\\"@en', '\\"^^<x>', "#"]
VALUES = ["7", "007", "+7", "-0", "1.50", "1e3", "NaN", "INF", "true", "1", "9" * 16, "9" * 25, "x", "2020", "0020"]
VALUES += ["2020-02-30", "2020-01-01", "2020-01-01+00:00", "2020-01-01T24:00:00", "PT60S"]
TYPES = "integer int nonNegativeInteger decimal double float boolean date dateTime gYear duration string anyURI"


def term(chance, forms):
    return chance.choice(
        [
            chance.choice(NODES),
            f'"{chance.choice(TEXTS)}"' + chance.choice(["", "@en", "@EN-gb", "@en--rtl", f"^^<{EX}unit>"]),
            f'"{chance.choice(VALUES)}"^^<{XSD}{chance.choice(TYPES.split())}>',
            f'<<( {chance.choice(NODES)} <{EX}p> "0{chance.randrange(3)}"^^<{XSD}integer> )>>',
        ][:forms]
    )


def awkward_quads(seed, forms):
    chance, lines = random.Random(seed), []
    for _ in range(1500):
        terms = [chance.choice(NODES), chance.choice(NODES[:4]), term(chance, forms)]
        terms += [f"<{EX}g>"] * (chance.random() < 0.1)
        gap = chance.choice([" "] * 6 + ["\t", "  "])
        lines.append(
            chance.choice(["", "", "", " "]) + gap.join(terms) + chance.choice([" .\n"] * 5 + [" . # <a> .\n\n"])
        )
    return "".join(lines)


def in_store(dataset):
    def cells(term):
        if isinstance(term, Literal):
            return (
                term.value,
                (term.language or "") + (f"--{term.direction}" if term.direction else ""),
                term.datatype.value,
            )
        if isinstance(term, Triple):
            return f"<<( {term} )>>", "", ""
        return term.value if isinstance(term, NamedNode) else str(term), None, None

    quads = dataset.store.quads_for_pattern(None, None, None, DefaultGraph())
    return sorted(((cells(s)[0], p.value, *cells(o)) for s, p, o, _ in quads), key=repr)


def in_table(dataset):
    with duckdb.connect(str(TRIPLES.of(dataset)), read_only=True) as table:
        rows = table.sql("""
            SELECT s.text, p.text, coalesce(o.text, t.text), language, datatype, object, value FROM triples AS t
            JOIN nodes s ON s.id = subject JOIN nodes p ON p.id = predicate
            LEFT JOIN nodes o ON o.id = object""").fetchall()
        stored = table.sql("SELECT predicate, subject, object FROM triples").fetchall()
    assert stored == sorted(stored)
    objects = {row[2:6] for row in rows}
    assert len(objects) == len({each[:3] for each in objects}) == len({each[3] for each in objects})
    assert all(float(row[2]) == row[6] for row in rows if row[4] == XSD + "integer" and row[6] is not None)
    return sorted((row[:5] for row in rows), key=repr)


@pytest.mark.parametrize("forms", [3, 4], ids=["plain", "with triple terms"])
def test_it_is_the_store_when_installed_rebuilt_and_combined(box, write, monkeypatch, forms):
    monkeypatch.setattr("kbox_lite.indexes.triple_feed.ROUND_BYTES", 1)
    monkeypatch.setattr("kbox_lite.indexes.triples.SLICE_TRIPLES", 100)
    for name in "ab":
        box.install(name, write(f"{name}.nq", awkward_quads(name, forms)), strict=True)
    with box.open("a", "b") as graph:
        for dataset in (*graph.datasets, graph.queried):
            assert len(stored := in_store(dataset)) == dataset.manifest.counts.triples > 500
            assert in_table(dataset) == stored
    with box.open("a") as graph:
        TRIPLES.make(graph.datasets[0], replace=True)
        assert in_table(graph.datasets[0]) == in_store(graph.datasets[0])


def test_iris_that_duckdb_hashes_alike_keep_their_own_links(graph_of):
    iris = [f"http://example.org/q/aa{one}bbbbbbb{two}cccccccc" for one in "abcdefghijkl" for two in "abcdefghijklmnop"]
    graph = graph_of(mine=turtle("".join(f"<{iri}> :p :o . " for iri in iris)))
    assert set(graph.degrees(iris).values()) == {(1, 0)}
