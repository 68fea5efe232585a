"""Every format reads back, through a parser that is not ours, to the rows that were written."""

import csv
import io
import json
from contextlib import redirect_stdout

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import BlankNode, Literal, NamedNode, Quad, QueryResultsFormat, RdfFormat, Store, serialize
from support import DBO, DBR

from kbox_lite.cli.options import Format
from kbox_lite.cli.output import write_records
from kbox_lite.errors import QuerySyntaxError
from kbox_lite.graph.export import export
from kbox_lite.sparql.engine import evaluate
from kbox_lite.sparql.serializing import write_results

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

XSD = "http://www.w3.org/2001/XMLSchema#"
PIECES = [*"a,;\"'\\\t\n\r <>&#é李😀\x85\u2028", "\r\n", "]]>", '"""', "\\n", "&amp;", "_:b", "@en"]
NAMES = [*"aZ1,.'()&;=!*+$~-_:/@é", "%2C", "J._K._", ",_"]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
iris = st.lists(st.sampled_from(NAMES), max_size=4).map(lambda parts: NamedNode(DBR + "".join(parts)))
literals = st.one_of(
    texts.map(Literal),
    texts.map(lambda text: Literal(text, language="en-gb")),
    st.builds(lambda text, datatype: Literal(text, datatype=datatype), texts, iris),
    st.sampled_from([Literal(-7), Literal(True), Literal("1.5", datatype=NamedNode(XSD + "decimal"))]),
)
predicates = st.sampled_from([DBO + "p", DBO + "a.b.c", DBO + "a,b"]).map(NamedNode)
typings = st.builds(Quad, iris, st.just(NamedNode(str(rdflib.RDF.type))), predicates)
graphs = st.lists(st.builds(Quad, iris, predicates, iris | literals) | typings, max_size=6)


def theirs(term):
    if isinstance(term, Literal):
        datatype = None if term.language or term.datatype.value == XSD + "string" else term.datatype.value
        return rdflib.Literal(term.value, term.language, datatype)
    return term and rdflib.URIRef(term.value)


def store_of(quads):
    store = Store()
    store.extend(quads)
    return store


def answer(store, query, format):
    write_results(evaluate(store, query), output := io.BytesIO(), format)
    return output.getvalue()


def csv_rows(data, **dialect):
    return list(csv.reader(io.StringIO(data, newline=""), strict=True, **dialect))


@pytest.mark.parametrize("format", ["csv", "tsv", "json", "xml"])
@given(graphs, st.sampled_from(["?o", "?s ?unbound ?o"]))
def test_solutions_read_back(format, quads, columns):
    store, query = store_of(quads), f"SELECT {columns} {{ ?s ?p ?o }}"
    rows = [list(row) for row in store.query(query)]
    data = answer(store, query, QueryResultsFormat.from_extension(format))
    if format == "csv":
        header = columns.replace("?", "").split()
        assert csv_rows(data.decode()) == [header, *([term.value if term else "" for term in row] for row in rows)]
        return
    if format == "tsv":  # each cell is Turtle; rdflib's own reader of TSV also ends lines at U+2028
        cells = csv_rows(data.decode(), delimiter="\t", quoting=csv.QUOTE_NONE)[1:]
        found = [
            [next(rdflib.Graph().parse(data=f"[] a {cell} .").objects()) if cell else None for cell in row]
            for row in cells
        ]
    else:
        found = [list(row) for row in rdflib.query.Result.parse(io.BytesIO(data), format=format)]
    assert found == [list(map(theirs, row)) for row in rows]


@pytest.mark.parametrize(
    ("syntax", "format"),
    [
        (RdfFormat.N_TRIPLES, "nt"),
        (RdfFormat.TURTLE, "turtle"),
        (RdfFormat.JSON_LD, "json-ld"),
        (RdfFormat.RDF_XML, "xml"),
    ],
)
@given(graphs)
def test_triples_read_back(syntax, format, quads):
    data = answer(store_of(quads), "CONSTRUCT WHERE { ?s ?p ?o }", syntax)
    assert set(rdflib.Graph().parse(data=data, format=format)) == {tuple(map(theirs, quad.triple)) for quad in quads}


def test_exports_read_back(box, write):
    objects = [NamedNode(DBR + first + second) for first in NAMES for second in ["", *NAMES]]
    objects += [Literal(first + second) for first in PIECES for second in PIECES]
    quads = [Quad(NamedNode(DBR + "J._K._Rowling"), NamedNode(DBO + "a.b.c"), each) for each in objects]
    source = write("a.ttl", serialize(quads, format=RdfFormat.TURTLE, prefixes={"dbr": DBR}))
    dataset = box.install("mine", source)
    for ours, format in {"nt": "nt", "nq": "nquads", "turtle": "turtle", "trig": "trig", "json": "json-ld"}.items():
        export(dataset, output := io.BytesIO(), ours)
        found = rdflib.Dataset().parse(data=output.getvalue(), format=format)
        assert set(found.triples((None, None, None))) == {tuple(map(theirs, quad.triple)) for quad in quads}, ours


def test_csv_keeps_unbound_rows_blank_nodes_and_quoted_triples():
    store = store_of([Quad(BlankNode("b"), NamedNode(DBO + "p"), Literal(1))])
    query = 'SELECT ?x { { ?x ?p ?o } UNION { VALUES ?x { UNDEF <<( <a:b,c> <a:p> "x" )>> } } }'
    rows = csv_rows(answer(store, query, QueryResultsFormat.CSV).decode())
    assert sorted(rows[1:]) == [[""], ['<<( <a:b,c> <a:p> "x" )>>'], ["_:b"]]


def test_the_command_and_the_endpoint_quote_a_comma(demo_kbox, service):
    query = f"SELECT * {{ VALUES (?a ?b) {{ (<{DBR}Ely,_Nevada> dbr:W._B._Yeats) }} }}"
    served = service.get("/sparql", params={"query": query}, headers={"Accept": "text/csv"}).text
    for data in (served, demo_kbox("sparql", query, "--format", "csv").stdout):
        assert csv_rows(data) == [["a", "b"], [DBR + "Ely,_Nevada", DBR + "W._B._Yeats"]]


@given(st.lists(st.tuples(texts, texts), max_size=4))
def test_records_read_back(rows):
    def written(format):
        with redirect_stdout(io.StringIO()) as output:
            write_records(rows, format, ("a", "b"), list)
        return output.getvalue()

    assert json.loads(written(Format.JSON)) == list(map(list, rows))
    assert list(map(json.loads, written(Format.JSONL).splitlines())) == list(map(list, rows))
    on_one_line = str.maketrans(dict.fromkeys("\t\n\r\x85\u2028", " "))  # plain TSV has no way to write these
    found = csv_rows(written(Format.TSV), delimiter="\t", quoting=csv.QUOTE_NONE)
    assert found == [[cell.translate(on_one_line) for cell in row] for row in rows]


@pytest.mark.parametrize("name", ["W._B._Yeats", "a.b.c.d", "a..b.c", r"a.b.c\.", r"a.b.\(c\)", "1.2.3", "é.%2C.x:y"])
def test_a_name_may_hold_dots(name):
    iri = NamedNode(DBR + name.replace("\\", ""))
    store = store_of([Quad(iri, iri, iri)])
    query = f'SELECT ("x:a.b.c" AS ?text) (<x:a.b.c> AS ?iri) {{ dbr:{name} ?p dbr:{name}. _:a.b ?q ?r }} # :a.b.c'
    assert [[term.value for term in row] for row in evaluate(store, query)] == [["x:a.b.c", "x:a.b.c"]]


def test_dots_in_names_do_not_move_an_error():
    query = "ASK { VALUES ?x { " + "dbr:a.b.c.d " * 30 + "} oops ?x ?y ?z }"
    with pytest.raises(QuerySyntaxError, match=f"column {query.index('oops') + 1}: unexpected 'oops'"):
        evaluate(Store(), query)
