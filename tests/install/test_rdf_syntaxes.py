"""Valid RDF loads whole, and what a parser would skip is mended or reported."""

import json
import random
from concurrent.futures import Future

import pytest
from pyoxigraph import CanonicalizationAlgorithm, Dataset, RdfFormat, parse
from support import EX, triples, turtle

from kbox_lite import KBoxError
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.parse.rdf import read_rdf
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.storage.manifest import Counts
from kbox_lite.system.streams import from_chunks

RDF = PREFIXES["rdf"]


def rejects(dataset):
    return [json.loads(line) for line in (dataset.path / "rejects.jsonl").read_text("utf-8").splitlines()]


def canonical(text, syntax=RdfFormat.TURTLE):
    dataset = Dataset(parse(text, syntax))
    dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


@pytest.fixture
def read(tmp_path):
    """The reader without a store, for tests of many files: what it gives, and the lines mended and rejected."""

    def read(content, syntax, strict=False):
        counts, taken = Counts(), []

        def offer(text):
            answer = Future()
            try:
                list(parse(text, RdfFormat.N_TRIPLES))
                taken.append(text)
                answer.set_result(True)
            except SyntaxError:
                answer.set_result(False)
            return answer

        member = Member("a", from_chunks([content.encode() if isinstance(content, str) else content]), True, EX + "a")
        blocks = list(read_rdf(member, syntax, 0, Faults(tmp_path / "rejects", counts, strict), offer))
        return canonical(b"".join(blocks + taken), RdfFormat.N_QUADS), counts.repaired_lines, counts.rejected_lines

    return read


def json_ld(node, **context):
    return json.dumps({"@context": {"p": EX + "p", **context}, "@graph": [{"@id": EX + "ok", "p": "kept"}, node]})


def rdf_xml(body, prolog=""):
    about = f'<rdf:Description rdf:about="{EX}s">{body}</rdf:Description>'
    return f'{prolog}<rdf:RDF xmlns:rdf="{RDF}" xmlns="{EX}">{about}</rdf:RDF>'


@pytest.mark.parametrize(
    ("value", "stored"),
    [
        ({"@id": EX + "a b"}, f"<{EX}a%20b>"),
        ({"@id": f" {EX}b "}, ":b"),
        ({"@id": "5%"}, f"<{EX}5%25>"),
        ({"@id": f"{EX}a>.#"}, f"<{EX}a%3E.#>"),
        ({"@value": "tyre", "@language": "en_GB"}, '"tyre"@en-GB'),
        ({"@value": "tyre", "@type": RDF + "langString"}, '"tyre"'),
        ({"@value": "1", "@type": EX + "a unit"}, f'"1"^^<{EX}a%20unit>'),
    ],
)
def test_json_ld_is_mended_as_n_triples_are(read, value, stored):
    text = json_ld({"@id": EX + "s", "p": value})
    assert read(text, RdfFormat.JSON_LD) == (canonical(turtle(f':ok :p "kept" . :s :p {stored} .')), 1, 0)
    with pytest.raises(KBoxError, match="without --strict"):
        read(text, RdfFormat.JSON_LD, strict=True)


@pytest.mark.parametrize(
    ("node", "context"),
    [
        ({"phone": "lost"}, {}),
        ({"_:key": "lost"}, {}),
        ({"@remark": {"p": "lost"}}, {}),
        ({"phone": {"p": "lost"}}, {"phone": None}),
        ({"phone": "lost"}, {"phone": {"@id": None}, "@vocab": EX}),
        ({EX + "lost": 1}, {EX + "lost": None}),
        ({"@type": "lost"}, {"lost": None}),
        ({"@type": "lost"}, {"@base": None}),
        ({"@type": "@lost"}, {}),
        ({"p": {"@id": "@lost"}}, {}),
        ({"p": {"@id": "http://a:lost/"}}, {}),
        ({"p": {"@value": "lost", "@language": "Old Norse"}}, {}),
        ({"@value": "lost"}, {}),
        ("lost", {}),
    ],
)
def test_what_json_ld_drops_is_kept_aside(read, tmp_path, node, context):
    text = json_ld(node, **context)
    assert read(text, RdfFormat.JSON_LD) == (canonical(turtle(':ok :p "kept" .')), 0, 1)
    assert "lost" in json.loads((tmp_path / "rejects").read_text())["text"]
    with pytest.raises(KBoxError, match="without --strict"):
        read(text, RdfFormat.JSON_LD, strict=True)


def test_json_ld_with_more_unmapped_keys_than_facts_installs(box, write):
    dataset = box.install("mine", write("a.jsonld", json_ld({"a": 1, "b": 2, "c": 3})))
    assert triples(box, "mine") == {(EX + "ok", EX + "p", "kept")}
    assert [reject["reason"] for reject in rejects(dataset)] == [f"the context gives '{key}' no IRI" for key in "abc"]


def test_valid_json_ld_is_no_fault(read):
    node = {"@id": "_:a b", "p": ["@handle", 'say "@context": 1', {"@id": "_:a b"}], "j": {"@context": "@x"}}
    text = json_ld(node, j={"@id": EX + "j", "@type": "@json"}, unused=None)
    facts = """:ok :p "kept" . _:a :p "@handle", 'say "@context": 1', _:a ; :j '{"@context":"@x"}'^^rdf:JSON ."""
    assert read(text, RdfFormat.JSON_LD, strict=True) == (canonical(turtle(facts)), 0, 0)


@pytest.mark.parametrize(
    "context",
    [
        "http://schema.org",
        "https://schema.org/",
        "https://www.schema.org",
        "https://schema.org/docs/jsonldcontext.json",
        ["https://schema.org", {"x": EX}],
        {"@import": "https://schema.org/"},
    ],
)
def test_the_context_of_schema_org_is_known_offline(read, context):
    inner = {"@context": context, "id": EX + "o", "foundingDate": "1901-02-03", "rdfs:label": "Trust"}
    node = {"@context": context, "id": EX + "s", "type": "Zoo", "url": EX + "u", "name": EX, "funder": inner}
    facts = f""":s a schema:Zoo ; schema:url :u ; schema:name "{EX}" ; schema:funder :o .
        :o schema:foundingDate "1901-02-03"^^schema:Date ; rdfs:label "Trust" ."""
    assert read(json.dumps([node]).replace("/", "\\/"), RdfFormat.JSON_LD) == (canonical(turtle(facts)), 0, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"@context": "https://schema.org.example/"}', "remote @context"),
        (json_ld({}, q={"@id": EX, "@context": EX}), "remote @context"),
        (json_ld({}, q={"@id": EX, "@context": {"r": EX + "r" * 4000}}), "context term over the limit"),
        ("[" * 101 + "]" * 101, "nests more than 100 deep"),
        ('{"title": "Plain JSON"}', "gives 'title' no IRI"),
    ],
)
def test_json_ld_that_is_refused(read, text, cause):
    with pytest.raises(KBoxError, match=cause):
        read(text, RdfFormat.JSON_LD)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("ISO-8859-1", "Señor"), ("windows-1252", "5 €"), ("UTF-16", "Łódź"), ("Shift_JIS", "東京")],
)
def test_xml_is_read_in_its_declared_encoding(box, write, encoding, word):
    text = rdf_xml(f"<p>{word}</p>", f'<?xml version="1.0" encoding="{encoding}"?>')
    box.install("mine", write("a.xml", text.encode(encoding)))
    assert triples(box, "mine") == {(EX + "s", EX + "p", word)}


@pytest.mark.parametrize(
    ("doctype", "body", "stored"),
    [
        ("", "<p>a <![CDATA[<&>]]> b<!-- c -->d<?e f?></p>", '"a <&> bd"'),
        ("", "<p>a&#13;\r\nb</p>", r'"a\r\nb"'),
        ("", '<p rdf:parseType="Literal"/>', '""^^rdf:XMLLiteral'),
        ("", '<p rdf:parseType="Resource"><q rdf:resource="o"/></p>', "[ :q :o ]"),
        ("", '<p rdf:parseType="Collection"><rdf:Description rdf:about="o"/></p>', "( :o )"),
        ("", "<p> </p>", '" "'),
        ("", '<p xml:lang="">a</p>', '"a"'),
        ("", f'<p resource="{EX}o"/>', ":o"),
        ("", '<p rdf:nodeID="a."/>', "[]"),
        ("", "<p>" + "a &amp; b " * 20_000 + "</p>", '"' + "a & b " * 20_000 + '"'),
        (f"[<!ENTITY a '{EX}'><!ENTITY b '&a;o'>]", "<p rdf:resource='&b;'/>", ":o"),
        ("[<!ENTITY a '<p>\"b\"</p>'>]", "&a;", "'\"b\"'"),
        ("[<!ENTITY % a '<!ENTITY b \"c\">'>%a;]", "<p>&b;</p>", '"c"'),
        ("[<!ATTLIST p xml:lang CDATA 'fi'>]", "<p>a</p>", '"a"@fi'),
        ("SYSTEM 'absent.dtd'", "<p>a&amp;</p>", '"a&"'),
    ],
    ids=lambda text: text[:30],
)
def test_valid_xml_loads(read, doctype, body, stored):
    text = rdf_xml(body, f"<!DOCTYPE rdf:RDF {doctype}>")
    assert read(text, RdfFormat.RDF_XML, strict=True) == (canonical(turtle(f":s :p {stored} .")), 0, 0)


@pytest.mark.parametrize("parse_type", ["Literal", "Markup"])
def test_markup_in_xml_is_kept_as_a_literal(read, parse_type):
    (quad,), *_ = read(rdf_xml(f'<p rdf:parseType="{parse_type}">a <b type="c">d</b></p>'), RdfFormat.RDF_XML)
    assert quad.object.value.startswith('a <b type="c"')


@pytest.mark.parametrize(
    "body",
    ['<p rdf:about="lost"/>', '<p><Oak rdf:resource="lost"/></p>', '<p rdf:parseType="Resource" rdf:resource="lost"/>'],
)
def test_an_xml_attribute_in_the_wrong_place_is_kept_aside(box, write, body):
    (reject,) = rejects(box.install("mine", write("a.rdf", rdf_xml("\n" + body))))
    assert (reject["line"], "lost" in reject["text"]) == (2, True)


def test_faulty_terms_in_xml_are_mended_or_kept_aside(read):
    text = rdf_xml(f'<p rdf:resource="{EX}a b"/><p xml:lang="en_GB">c</p><p xml:lang="Old Norse">d</p>')
    assert read(text, RdfFormat.RDF_XML) == (canonical(turtle(f':s :p <{EX}a%20b>, "c"@en-GB .')), 2, 1)


@pytest.mark.parametrize(
    ("prolog", "body", "cause"),
    [
        ("<!DOCTYPE a [<!ENTITY b SYSTEM 'absent.txt'>]>", "<p>&b;</p>", "external entity 'b'"),
        ("<!DOCTYPE a SYSTEM 'absent.dtd'>", "<p>&b;</p>", "does not declare the entity 'b'"),
        ("<!DOCTYPE a SYSTEM 'absent.dtd'>", "<p rdf:resource='&b;c'/>", "does not declare the entity 'b'"),
        (f"<!DOCTYPE a [<!ENTITY b '{'b' * 2000}'><!ENTITY c '{'&b;' * 600}'>]>", "", "entities over the limit"),
        (f"<!DOCTYPE a [<!ATTLIST p q CDATA '{'b' * 5000}'>]>", "", "defaults over the limit"),
        ("<?xml version='1.0' encoding='runes'?>", "", "encoding that it declares"),
        ("", "<p><Thing/>words</p>", "not valid RDF/XML"),
    ],
    ids=lambda text: text[:30],
)
def test_xml_that_is_refused(read, prolog, body, cause):
    with pytest.raises(KBoxError, match=cause):
        read(rdf_xml(body, prolog), RdfFormat.RDF_XML)


@pytest.mark.parametrize(
    ("text", "syntax"),
    [
        (f'<Ontology xmlns="{PREFIXES["owl"]}"><Declaration><Class IRI="#Oak"/></Declaration></Ontology>', "OWL/XML"),
        (f"# Trees\nPrefix(:=<{EX}>)\nOntology(Declaration(Class(:Oak)))", "functional"),
        (f"Prefix: : <{EX}>\nOntology:\nClass: Oak", "Manchester"),
    ],
)
def test_owl_that_is_not_rdf_is_named(box, write, text, syntax):
    with pytest.raises(KBoxError, match=f"{syntax}.*save it as RDF/XML or Turtle"):
        box.install("mine", write("a.owl", text))


def random_turtle(chance):
    """With `@en-GB` only as a language tag."""

    def gap():
        return chance.choice([" ", " ", "\n", "\n", ' # it\'s """ over.\n', "\n\n"])

    def long_string():
        quotes = chance.choice(['"""', "'''"])
        parts = ["Stop.\n", f"<{EX}no> <{EX}such> <{EX}fact> .\n" * 3, "<a b> # ", "\\" + quotes + " ", "\n", "x_y"]
        return quotes + "".join(chance.choices(parts, k=chance.randrange(9))) + quotes

    def value(depth):
        makers = [
            lambda: chance.choice(
                [":o", r":o\.", r":it\'s", f"<{EX}it's#a>", "1", "2.5", '""', "\"'''.\"", '"a"@en-GB']
            ),
            lambda: long_string() + chance.choice(["", "@en-GB"]),
            lambda: "<<( :a :b " + chance.choice([":c", '"1>0"']) + " )>>",
            lambda: "( " + "".join(value(depth + 1) + gap() for _ in range(chance.randrange(12))) + ")",
            lambda: f"[{gap()}:q{gap()}{value(depth + 1)}{gap()}]",
        ]
        return chance.choice(makers[: 5 if depth < 2 else 2])()

    def statement(number):
        if chance.random() < 0.1:
            return chance.choice([f"PREFIX : <{EX}{number}/>\n", f"<{EX}s> <{EX}p> <{EX}{number}> .\n" * 5])
        objects = chance.choice([",", "; :r"]).join(gap() + value(0) + gap() for _ in range(chance.randint(1, 3)))
        return f":s{number}{gap()}:p{objects}.{gap()}"

    text = f"@prefix : <{EX}> .\n" + "".join(map(statement, range(15)))
    return text.replace("\n", chance.choice(["\n", "\n", "\r\n", "\r"]))


@pytest.mark.parametrize("syntax", [RdfFormat.TURTLE, RdfFormat.TRIG], ids=str)
@pytest.mark.parametrize("statement_bytes", [100, 1 << 20])
def test_turtle_is_read_and_mended_alike_wherever_blocks_end(read, monkeypatch, syntax, statement_bytes):
    monkeypatch.setattr("kbox_lite.install.parse.blocks.STATEMENT_BYTES", statement_bytes)
    monkeypatch.setattr("kbox_lite.install.parse.recovery._MENDED_TOGETHER", 5)
    for seed in range(60):
        chance = random.Random(seed)
        monkeypatch.setattr("kbox_lite.install.parse.blocks.BLOCK_BYTES", chance.choice([1, 30, 100, 700, 10_000]))
        text = random_turtle(chance)
        whole, faulty = canonical(text), sum("@en-GB" in line for line in text.splitlines())
        assert read(text, syntax, strict=True) == (whole, 0, 0), seed
        assert read(text.replace("@en-GB", "@en_GB"), syntax) == (whole, faulty, 0), seed


def test_strict_names_the_line_inside_a_statement(read):
    with pytest.raises(KBoxError, match="line 3"):
        read('<s> <p> (\n1\n"a"@en_GB\n) .', RdfFormat.TURTLE, strict=True)
