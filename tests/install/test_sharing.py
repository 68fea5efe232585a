import hashlib
import io
import json
import os
import shutil

import pytest
from pyoxigraph import CanonicalizationAlgorithm, Dataset, RdfFormat, parse
from support import EX, ROOT, ntriples, snapshot, tarred, triples, turtle, zipped

from kbox_lite import KBox, KBoxError
from kbox_lite.storage.manifest import FORMAT_VERSION
from kbox_lite.system.streams import zstd
from ranker import Ranker
from scorers import TripleScorer


def answers(box):
    with box.open() as graph:
        scores = TripleScorer(graph).rank("Lord Byron", "profession", explain=True)
        return triples(box, "demo"), scores, Ranker(graph).rank("Lord Byron left London.", explain=True)


def test_a_pack_gives_the_same_answers_in_another_home(kbox, box, write, server, tmp_path):
    box.install("demo", ROOT / "kbox_lite/demo/graph.ttl")
    box.install("texts", write("Lord Byron.txt", "Lord Byron was an English poet. He died in Greece."))
    box.derive_concepts("texts", "is-a")
    other = KBox(tmp_path / "other")
    for name in ("demo", "texts", "is-a"):
        written = json.loads(kbox("pack", name, "--format", "json", cwd=tmp_path).stdout)
        content = (tmp_path / written["path"]).read_bytes()
        assert written["sha256"] == hashlib.sha256(content).hexdigest()
        assert str(tmp_path).encode() not in zstd.decompress(content)
        for _ in range(2):
            other.install(name, server.serve(name, content))
    assert answers(other) == answers(box)
    assert (len(server.requests), other.info("texts").packed_from[0].location) == (3, "Lord Byron.txt")
    assert "--force" in kbox.fails("pack", "demo", cwd=tmp_path)


@pytest.mark.parametrize("damage", ["cut", "flipped", "swapped", "escaping", "newer", "other"])
def test_a_bad_pack_installs_nothing(box, write, tmp_path, damage):
    source = KBox(tmp_path / "source")
    source.install("mine", write("model.bin", b"weights"), kind="files")
    whole = source.pack("mine", tmp_path / "whole.kbox").read_bytes()
    tar = zstd.decompress(whole)
    manifest = (source.dataset("mine").path / "manifest.json").read_bytes().replace(b"files/model.bin", b"../x")
    content = {
        "cut": whole[:-9],
        "flipped": whole[:-2] + bytes([whole[-2] ^ 1]) + whole[-1:],
        "swapped": zstd.compress(tar.replace(b"weights", b"wEights")),
        "escaping": zstd.compress(tarred({"kbox-pack.json": manifest, "../x": b"weights"})),
        "newer": zstd.compress(tar.replace(b'"format":2', b'"format":9')),
        "other": ntriples(1),
    }[damage]
    cause = {"escaping": "outside", "newer": "upgrade kbox-lite", "other": "not a pack"}.get(damage, "damaged")
    with pytest.raises(KBoxError, match=cause):
        box.install("mine", write("a.kbox", content))
    assert not snapshot(box)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_what_each_format_version_stored_still_opens(box, version):
    """`tests/stored/make.py` writes a version's folder, which then never changes."""
    folder = ROOT / "tests" / "stored" / f"format-{version}"
    for pack in folder.glob("*.kbox"):
        box.install(pack.stem, pack)
        box.verify(pack.stem)
    with box.open() as graph:
        assert graph.query(
            "ASK { dbr:Ann_Lee a dbo:Poet . concept:ann_lee weight:7 concept:poet . phrase:Ann_Lee ?p ?o }"
        )
        assert [fact.object_label for fact in graph.describe("annie").facts if fact.entailed] == ["writer"]
        (score,) = TripleScorer(graph, model=folder / "model.json").score(
            [("Ann Lee", "profession", "Poet")], explain=True
        )
        assert {item.source for item in score.evidence} == {"prior", "graph", "corpus", "concepts", "vectors"}
        assert {fact.source for fact in Ranker(graph).rank("We met Ann Lee.", top=20, min_score=0)} == {
            "graph",
            "corpus",
            "triples",
        }
    assert box.locate("files").read_bytes() == b"weights"


def canonical(text, syntax):
    dataset = Dataset(parse(text, syntax))
    dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return dataset


@pytest.mark.parametrize(
    ("format", "syntax"), [(None, RdfFormat.N_QUADS), ("trig", RdfFormat.TRIG), ("json", RdfFormat.JSON_LD)]
)
def test_export_gives_back_what_was_installed(kbox, box, write, format, syntax):
    text = turtle(':g { :a :p [ :q "x\\n"@en ] } :h { :a :p 7 } :a :p :own .')
    box.install("mine", write("a.trig", text))
    exported = kbox("export", "mine", *(["--format", format] if format else [])).stdout
    assert canonical(exported, syntax) == canonical(text, RdfFormat.TRIG)


@pytest.mark.parametrize(("format", "syntax"), [("nt", RdfFormat.N_TRIPLES), ("turtle", RdfFormat.TURTLE)])
def test_whatever_a_dirty_dump_left_is_read_back_by_a_strict_parser(box, write, format, syntax):
    objects = [
        f'<{EX}a "b"#c#d>',
        '"\\uD83D\\uDE00\x01"',
        '"1,5"^^<http://www.w3.org/2001/XMLSchema#integer>',
        '"x"@en_GB',
        "_:1.a",
    ]
    box.install(
        "mine", write("a.nt", "".join(f"<http://dbpedia.org/resource/A_(b).> <{EX}p> {each} .\n" for each in objects))
    )
    box.export("mine", output := io.BytesIO(), format)
    assert len(list(parse(output.getvalue(), syntax))) == 5


def test_plain_files_are_kept_for_locate(kbox, box, write):
    model = zipped({"inner": b"x"})
    box.install("model", write("model.pt", model), kind="files")
    assert box.locate("model").read_bytes() == model
    box.install(
        "bundle", [write("a.zip", zipped({"in/a.txt": "a"})), write("more/b/c.gz", b"c").parents[1]], kind="files"
    )
    assert sorted(path.name for path in box.locate("bundle").rglob("*.*")) == ["a.txt", "c.gz"]
    assert kbox("locate", "bundle").stdout.strip() == str(box.locate("bundle"))
    assert box.info("bundle").files == 2


def entry(name, *files, requires=()):
    return f"""
        [{name}]
        kind = "rdf"
        licence = "CC0"
        default = "1"
        versions.1 = {{ requires = {list(requires)}, files = [{", ".join(f"{{ {file} }}" for file in files)}] }}
    """


def test_a_teams_catalogue_with_mirrors_requirements_and_packs(kbox, box, write, server, tmp_path):
    source = KBox(tmp_path / "source")
    source.install("base", write("base.nt", ntriples(2)))
    server.serve("team/base.kbox", source.pack("base", tmp_path / "base.kbox").read_bytes())
    server.serve("stale.nt", ntriples(1))
    checksum = hashlib.sha256(ntriples(3)).hexdigest()
    mirrored = (
        f'url = "gone.nt", mirrors = ["/stale.nt", "{server.serve("good.nt", ntriples(3))}"], sha256 = "{checksum}"'
    )
    text = entry("base", 'url = "base.kbox"') + entry("top", mirrored, requires=["base"])
    kbox("catalogue", "add", server.serve("team/datasets.toml", text.encode()), "--name", "team")
    assert "Would first install base@1" in kbox("install", "top", "--dry-run").stdout
    assert kbox("install", "top").stderr.count("trying a mirror") == 2
    assert [len(triples(box, name)) for name in ("base@1", "top@1")] == [2, 3]
    assert json.loads(kbox("catalogue", "list", "--format", "json").stdout)[0]["datasets"] == ["base", "top"]
    kbox("catalogue", "remove", "team")
    assert [row.installed for row in KBox(box.home.root).list("top")] == [True]


def test_a_later_catalogue_takes_over_a_name_only_when_told_to(box, write):
    write("a.nt", ntriples(1))
    first, second = (
        write(name, entry("team", f'url = "{url}"')) for name, url in (("one.toml", "a.nt"), ("two.toml", "."))
    )
    box.add_catalogue(first)
    box.add_catalogue(first)
    with pytest.raises(KBoxError, match=r"take over team \(from one\)"):
        box.add_catalogue(second)
    with pytest.raises(KBoxError, match="take over dbpedia"):
        box.add_catalogue(write("one.toml", entry("dbpedia", 'url = "a.nt"')))
    assert box.plan("team").inputs[0].named
    box.add_catalogue(second, override=True)
    assert not box.plan("team").inputs[0].named


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (entry("team", 'url = "file:///data/a.nt"'), "only name http"),
        (entry('"../up"', 'url = "a.nt"'), "not a dataset name"),
        (entry("team", 'url = "a.nt", sha265 = "x"'), "unknown field `sha265`"),
        ("#" * (11 << 20), "more than the 10,485,760 bytes"),
    ],
    ids=["local", "name", "field", "size"],
)
def test_a_bad_catalogue_is_refused(box, server, text, cause):
    with pytest.raises(KBoxError, match=cause):
        box.add_catalogue(server.serve("datasets.toml", text.encode()))
    assert not box.catalogues()


def test_requirements_in_a_circle_are_named(box, write):
    write("a.nt", ntriples(1))
    box.add_catalogue(
        write("a.toml", entry("a", 'url = "a.nt"', requires=["b"]) + entry("b", 'url = "a.nt"', requires=["a"]))
    )
    with pytest.raises(KBoxError, match="a@1 > b@1 > a@1"):
        box.install("a")


def test_a_union_joins_across_datasets_once_and_follows_its_members(kbox, box, write):
    box.install("big", write("big.ttl", turtle(":a :knows :b ; :owns _:x .") + ntriples(3000).decode()))
    box.install("small", write("small.ttl", turtle(':a :knows :b . :b :name "Bo" ; :owns _:x .')))
    query = f"PREFIX : <{EX}> SELECT ?name {{ :a :knows/:name ?name }}"
    assert "syntax error" in kbox.fails("sparql", "SELECT *", "--kb", "big,small")
    assert not box.home.unions()
    first, second = (kbox("sparql", query, "--kb", names) for names in ("big,small", "small,big"))
    assert first.stdout == second.stdout == '?name\n"Bo"\n'
    assert ("Combining" in first.stderr, second.stderr) == (True, "")
    assert box.open("big", "small").query(f"ASK {{ <{EX}a> <{EX}owns> ?x . <{EX}b> <{EX}owns> ?x }}") is False
    (union,) = box.home.unions()
    assert any(os.stat(path).st_nlink > 1 for path in union.path.glob("store/*.sst"))  # noqa: PTH116
    assert [row.triples for row in box.list("big,small")] == [3004]
    box.install("small", write("small.ttl", turtle(':b :name "Cy" .')), force=True)
    assert not box.home.unions()
    assert kbox("sparql", query, "--kb", "big,small").stdout == '?name\n"Cy"\n'
    kbox("remove", "big,small")
    assert not box.home.unions()
    assert box.verify("big").manifest.counts.triples == 3002


def test_links_and_hidden_files_are_files_too(box, write, tmp_path):
    folder = write("model/blob", "weights").parent
    write("model/.config", "x")
    (folder / "link").symlink_to("blob")
    for name, source in (("one", folder), ("two", shutil.make_archive(tmp_path / "a", "gztar", folder))):
        box.install(name, source, kind="files")
        assert {path.name: path.read_text() for path in box.locate(name).iterdir()} == {
            "blob": "weights",
            "link": "weights",
            ".config": "x",
        }


def test_an_export_to_a_file_takes_its_format_from_the_name(demo_kbox, demo, tmp_path):
    demo_kbox("export", "demo", "-o", tmp_path / "demo.TTL")
    assert (
        len(list(parse(path=tmp_path / "demo.TTL", format=RdfFormat.TURTLE)))
        == demo.datasets[0].manifest.counts.triples
    )
    assert "give --format" in demo_kbox.fails("export", "demo", "-o", tmp_path / "demo.csv")
    assert [path.name for path in tmp_path.glob("*demo*")] == ["demo.TTL"]
