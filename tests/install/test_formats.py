import bz2
import gzip
import json
import lzma

import pytest
from pyoxigraph import RdfFormat, parse, serialize
from support import EX, ntriples, snapshot, tarred, triples, turtle, zipped

from kbox_lite import KBoxError
from kbox_lite.system.streams import zstd

SAMPLE = turtle(':a rdfs:label "Ångström"@sv ; :p :b, 7 . :b :note """two\nlines""" .')
EXPECTED = {tuple(term.value for term in quad.triple) for quad in parse(SAMPLE, RdfFormat.TURTLE)}


def sample_in(syntax):
    return serialize(parse(SAMPLE, RdfFormat.TURTLE), format=syntax)


PACKERS = {
    "nt.gz": gzip.compress,
    "nt.bz2": bz2.compress,
    "nt.xz": lzma.compress,
    "nt.zst": zstd.compress,
    "zip": lambda data: zipped({"in/a.nt": data}),
    "tar": lambda data: tarred({"./in/a.nt": data}),
    "tgz": lambda data: gzip.compress(tarred({"a.nt.bz2": bz2.compress(data)})),
    "tar.bz2": lambda data: bz2.compress(tarred({"a.zip": zipped({"a.nt": data})})),
}


@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        ("a.nt", RdfFormat.N_TRIPLES),
        ("a.nq", RdfFormat.N_QUADS),
        ("A.TTL", RdfFormat.TURTLE),
        ("a.trig", RdfFormat.TRIG),
        ("a.rdf", RdfFormat.RDF_XML),
        ("a.jsonld", RdfFormat.JSON_LD),
        ("a.owl", RdfFormat.TURTLE),
        ("download", RdfFormat.RDF_XML),
        ("a.json", RdfFormat.JSON_LD),
    ],
)
def test_every_syntax_gives_the_same_triples_even_after_a_bom(box, write, name, syntax):
    box.install("mine", write(name, b"\xef\xbb\xbf" + sample_in(syntax)))
    assert triples(box, "mine") == EXPECTED
    assert [match.iri for match in box.open("mine").lookup("angstrom")] == [EX + "a"]


@pytest.mark.parametrize("ending", PACKERS)
def test_every_container_gives_the_same_triples(box, write, ending):
    box.install("mine", write(f"a.{ending}", PACKERS[ending](sample_in(RdfFormat.N_TRIPLES))))
    assert triples(box, "mine") == EXPECTED


@pytest.mark.parametrize("ending", ["nt.gz", "nt.bz2", "nt.xz", "nt.zst"])
def test_every_stream_of_a_file_is_read(box, write, ending):
    pack = PACKERS[ending]
    assert (
        box.install(
            "mine", write(f"a.{ending}", pack(ntriples(2)) + pack(b"") + pack(ntriples(3, 2)) + pack(b""))
        ).manifest.counts.triples
        == 5
    )


@pytest.mark.parametrize("ending", PACKERS)
def test_a_file_cut_short_fails_and_changes_nothing(box, write, ending):
    whole = PACKERS[ending](ntriples(3000))
    with pytest.raises(KBoxError, match=r"cut\..* is damaged or cut short"):
        box.install("mine", write(f"cut.{ending}", whole[: len(whole) // 2]))
    assert not snapshot(box)


def test_a_tar_cut_between_members_fails(box, write):
    with pytest.raises(KBoxError, match="cut short"):
        box.install("mine", write("a.tar", tarred({"a.nt": ntriples(1), "b.nt": ntriples(1, 1)})[:1024]))


def test_a_damaged_later_bzip2_stream_is_not_taken_for_the_end(box, write):
    second = bytearray(bz2.compress(ntriples(2, 2)))
    second[1] ^= 1
    with pytest.raises(KBoxError, match="damaged"):
        box.install("mine", write("a.nt.bz2", bz2.compress(ntriples(2)) + second))


def test_compression_goes_by_content_not_by_name(box, write):
    sources = [write("a.nt.gz", ntriples(1)), write("b.nt", gzip.compress(ntriples(1, 1)))]
    assert box.install("mine", sources).manifest.counts.triples == 2


def test_a_folder_is_read_whole_and_other_files_are_passed_over_aloud(kbox, box, write, tmp_path):
    write("dump/a.nt", ntriples(2))
    write("dump/deep/b.ttl.bz2", bz2.compress(ntriples(2, 1)))
    write("dump/empty.nt.bz2", bz2.compress(b""))
    write("dump/README.md", "# About")
    write("dump/._a.nt", b"\x00\x05")
    write("dump/c.zip", zipped({"__MACOSX/c.nt": b"\x00", "package.json": "{}", "c.nt": ntriples(1, 9)}))
    messages = kbox("install", "mine", "--from", tmp_path / "dump").stderr
    assert "Skipped README.md" in messages
    assert len(triples(box, "mine")) == 4


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tql", f"<{EX}s> <{EX}p> <{EX}o> <{EX}g> .\n<{EX}s> <{EX}p> <{EX}o> <{EX}h> .\n<{EX}s> <{EX}p> <{EX}d> .\n"),
        ("a.trig", turtle(":g { :s :p :o } :h { :s :p :o } :s :p :d .")),
    ],
)
def test_quads_keep_their_graphs_and_the_default_graph_is_their_merge(box, write, name, text):
    counts = box.install("mine", write(name, text)).manifest.counts
    assert (counts.triples, counts.quads) == (2, 2)
    with box.open("mine") as graph:

        def column(query):
            return sorted(row[0].value.removeprefix(EX) for row in graph.query(query))

        assert column("SELECT ?g { GRAPH ?g { ?s ?p ?o } }") == ["g", "h"]
        assert column("SELECT ?o { ?s ?p ?o }") == ["d", "o"]
        assert column(f"SELECT ?o FROM <{EX}g> {{ ?s ?p ?o }}") == ["o"]
        assert graph.degrees([EX + "s"])[EX + "s"].outgoing == 2


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr("kbox_lite.install.parse.blocks.BLOCK_BYTES", 100)
    monkeypatch.setattr("kbox_lite.install.load.BATCH_BYTES", 1000)


@pytest.mark.usefixtures("tiny_blocks")
@pytest.mark.parametrize("ending", ["nt", "ttl", "trig"])
def test_a_blank_node_is_one_node_in_its_file_and_another_in_the_next(box, write, ending):
    text = f'_:a <{EX}first> "_:a <x>" .\n'.encode() + ntriples(60) + f"<{EX}x_:y> <{EX}last> _:a .\n".encode()
    box.install("mine", [write(f"a.{ending}", text), write(f"b.{ending}", text + b"\n")])
    rows = list(box.open("mine").query(f"SELECT * {{ ?node <{EX}first> ?text . <{EX}x_:y> <{EX}last> ?node }}"))
    assert len({row["node"] for row in rows}) == 2
    assert {row["text"].value for row in rows} == {"_:a <x>"}


@pytest.mark.usefixtures("tiny_blocks")
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize(
    ("ending", "last"), [("nt", f"<{EX}a> <{EX}p> <{EX}b> ."), ("ttl", turtle(":a :p" + " :b ,\n" * 200 + ":b ."))]
)
def test_the_limit_of_a_line_goes_by_any_line_end(box, write, monkeypatch, line_end, ending, last):
    monkeypatch.setattr("kbox_lite.install.parse.blocks.MAX_LINE_BYTES", 333)
    text = ntriples(100) + b"bad .\n" + ntriples(100, 100) + last.encode() + b"\n" + ntriples(100, 200)
    dataset = box.install("mine", write(f"a.{ending}", text.replace(b"\n", line_end)))
    assert dataset.manifest.counts.triples == 301
    assert [json.loads(row)["line"] for row in (dataset.path / "rejects.jsonl").read_text().splitlines()] == [101]
    with pytest.raises(KBoxError, match="has a line of more than"):
        box.install("long", write(f"b.{ending}", (ntriples(50) + b"#" * 500 + b"\n" + text).replace(b"\n", line_end)))


@pytest.mark.usefixtures("tiny_blocks")
def test_turtle_is_read_as_a_whole_parser_would_wherever_blocks_end(box, write):
    poem = f'"""a line.\n<{EX}not> <{EX}a> <{EX}triple> .\n' * 1 + "more.\n" * 60 + '"""'
    text = ntriples(9).decode() + turtle(f":a :p :b ;\n  :q :c .\n@prefix : <{EX}2/> .\n:a :poem {poem} .\n:z :p :z .")
    box.install("mine", write("a.ttl", text))
    assert triples(box, "mine") == {tuple(t.value for t in quad.triple) for quad in parse(text, RdfFormat.TURTLE)}


def test_side_tables_do_not_depend_on_how_lines_are_spelled(box, write):
    label = "http://www.w3.org/2000/01/rdf-schema#label"
    text = (
        f'# <{EX}no> <{label}> "Comment" .\r'
        f'\t<{EX}caf\\u00E9><{label}>"Caf\\u00E9 \\"a>b\\""@en. # remark\r\n'
        f"<{EX}x>\t<{EX}p>   <{EX}café>.\n<{EX}x> <{EX}p> <{EX}caf\\u00E9> ."
    )
    box.install("mine", write("a.nt", text))
    (match,) = box.open("mine").lookup("cafe a b")
    assert (match.iri, match.name, match.degree) == (EX + "café", 'Café "a>b"', 1)
    assert not box.open("mine").lookup("comment")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.nt", b"", "found no rdf data"),
        ("a.nt.bz2", b"<!DOCTYPE html>\n<html>Busy</html>", "is a web page"),
        ("a.nt", "a,b\n1,2\n", "mostly not N-Triples"),
        ("a.nt", ntriples(1).decode().encode("utf-16"), "UTF-16"),
        ("a.trig", turtle(":g {\n:a :b }"), r"a\.trig, line \d+ is not valid TriG"),
        ("a.rdf", '<?xml version="1.0"?><a', "not valid RDF/XML"),
        ("a.jsonld", '{"@id": ', "not valid JSON-LD"),
    ],
)
def test_a_file_that_is_not_what_it_claims_fails_with_the_cause(box, write, name, content, cause):
    with pytest.raises(KBoxError, match=cause):
        box.install("mine", write(name, content))
    assert not snapshot(box)


def test_limits_of_nesting_and_line_length(box, write):
    nested = ntriples(1)
    for name in ("a.nt", "a.zip", "a.zip", "a.zip", "a.zip"):
        nested = zipped({name: nested})
    with pytest.raises(KBoxError, match="nest more than 4 deep"):
        box.install("mine", write("a.zip", nested))
    with pytest.raises(KBoxError, match="line of more than 16 MiB"):
        box.install("mine", write("a.nt.gz", gzip.compress(b"<" + b"a" * (18 << 20), 1)))


def test_xml_that_is_cut_short_between_elements_fails(box, write):
    whole = sample_in(RdfFormat.RDF_XML)
    with pytest.raises(KBoxError, match="cut short"):
        box.install("mine", write("a.rdf", whole[: whole.index(b"</rdf:Description>") + 18]))


@pytest.mark.usefixtures("tiny_blocks")
def test_a_comment_that_ends_in_a_full_stop_ends_no_statement(box, write):
    text = "".join(f":s{n} :p {n} ;\n  # Checked{' twice' * (n % 9)}.\n  :q {n} .\n" for n in range(80))
    counts = box.install("mine", write("a.ttl", turtle(text))).manifest.counts
    assert (counts.triples, counts.rejected_lines) == (160, 0)


def test_relative_iris_of_different_members_stay_apart(box, write):
    box.install("mine", write("a.zip", zipped(dict.fromkeys(("a b.ttl", "c.ttl"), f"<#me> <{EX}p> 1 ."))))
    assert {subject.rpartition("/")[2] for subject, _, _ in triples(box, "mine")} == {"a%20b.ttl#me", "c.ttl#me"}


def test_linked_folders_are_read_once(box, write):
    folder = write("dump/a.nt", ntriples(1)).parent
    (folder / "more").symlink_to(write("other/b.nt", ntriples(1, 1)).parent)
    (folder / "loop").symlink_to(folder)
    assert len(box.install("mine", folder).manifest.sources) == 2


@pytest.mark.usefixtures("tiny_blocks")
def test_triples_quoted_in_a_long_string_are_not_loaded(box, write):
    box.install("mine", write("a.ttl", f"<{EX}a> <{EX}quotes> '''\n".encode() + ntriples(40) + b"''' .\n"))
    assert [predicate for _, predicate, _ in triples(box, "mine")] == [EX + "quotes"]


def test_a_term_past_the_limit_is_refused_though_its_lines_are_short(box, write):
    text = f"<{EX}a> <{EX}b> '''".encode() + (b"x" * 1000 + b"\n") * 17_000 + b"''' ."
    with pytest.raises(KBoxError, match="a term of more than 16 MiB"):
        box.install("mine", write("a.trig", text))
