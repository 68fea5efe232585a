import json
import shutil
from pathlib import Path

import pytest
from support import DBO, ntriples, snapshot, triples

from kbox_lite import KBox, KBoxError


def test_install_list_info_locate_remove(kbox, box):
    installed = json.loads(kbox("install", "demo", "--format", "json").stdout)
    assert installed == json.loads(kbox("info", "demo", "--format", "json").stdout)
    assert installed["triples"] == len(triples(box, "demo"))
    with box.open("demo") as graph:
        cities = len(list(graph.query("SELECT * { ?city a dbo:City }")))
    assert next(iter(installed["top_classes"].items())) == (DBO + "City", cities)
    text = kbox("info", "demo").stdout
    assert all(part in text for part in ("MIT", "dbo:City", "rdfs:label", "graph.ttl", "size"))
    rows = json.loads(kbox("list", "--format", "json").stdout)
    assert [row["name"] for row in rows if row["installed"]] == ["demo"]
    assert {line.split("\t")[0] for line in kbox("list", "YAGO").stdout.splitlines()} == {"yago", "dbpedia-yago-types"}
    folder = Path(kbox("locate", "demo").stdout.strip())
    assert (folder / "manifest.json").is_file()
    kbox("remove", "demo")
    assert not snapshot(box)
    assert "run `kbox install demo`" in kbox.fails("locate", "demo")


def test_a_repeat_does_nothing_even_from_a_copy(box, write):
    box.install("mine", write("a.nt", ntriples(3)))
    before = snapshot(box)
    box.install("mine", write("a.nt", ntriples(3)))
    box.install("mine", write("elsewhere/b.nt", ntriples(3)))
    assert snapshot(box) == before


def test_other_data_replaces_a_dataset_only_by_force(box, write):
    box.install("mine", write("a.nt", ntriples(3)))
    changed = write("a.nt", ntriples(3, 3))
    with pytest.raises(KBoxError, match="--force"):
        box.install("mine", changed)
    box.install("mine", changed, force=True)
    assert {value for _, _, value in triples(box, "mine")} == {"value 3", "value 4", "value 5"}
    assert len(list(box.home.root.glob("datasets/*"))) == 1


def test_a_failed_replacement_leaves_the_old_dataset_whole(box, write):
    box.install("mine", write("a.nt", ntriples(3)))
    before = snapshot(box)
    with pytest.raises(KBoxError, match=r"bad\.trig"):
        box.install("mine", [write("good.nt", ntriples(9)), write("bad.trig", "{")], force=True)
    assert snapshot(box) == before
    assert box.install("mine", write("good.nt", ntriples(9)), force=True).manifest.counts.triples == 9


def test_versions_stand_side_by_side(box, write):
    box.install("mine@2", write("a.nt", ntriples(2)))
    box.install("Mine@1", write("b.nt", ntriples(1)))
    assert [len(triples(box, name)) for name in ("mine@2", "mine@1", "mine")] == [2, 1, 1]
    with pytest.raises(KBoxError, match="say which to remove: mine@2, mine@1"):
        box.remove("mine")
    box.remove("mine@1")
    assert len(triples(box, "mine")) == 2


def test_own_files_under_a_catalogue_name_do_not_pass_for_a_release(box, write):
    manifest = box.install("dbpedia", write("a.nt", ntriples(1))).manifest
    assert (manifest.version, manifest.licence) == ("local", "CC BY-SA 3.0")
    box.install("dbpedia@2022.12.01", write("b.nt", ntriples(2)))
    box.install("dbpedia@2016-10", write("c.nt", ntriples(3)))
    assert box.dataset("dbpedia").version == "2022.12.01"


@pytest.mark.parametrize("name", ["../up", "a/b", "", ".", "a@../b", "a@", "a b", "x" * 65])
def test_a_name_cannot_be_a_path(box, write, name):
    with pytest.raises(KBoxError, match="is not a dataset name"):
        box.install(name, write("a.nt", ntriples(1)))


def test_the_home_is_the_option_then_the_variable_and_reading_creates_nothing(kbox, box, tmp_path, write):
    odd = tmp_path / "it's [a] höme*"
    kbox("--home", odd, "install", "mine", "--from", write("a.nt", ntriples(1)))
    assert kbox("lookup", "s0", "--home", odd).stdout.startswith("http://example.org/s0")
    assert "nothing is installed" in kbox.fails("lookup", "s0")
    kbox("list")
    assert not box.home.root.exists()


def test_a_home_can_be_moved(demo_box, tmp_path):
    moved = KBox(shutil.copytree(demo_box.home.root, tmp_path / "moved"))
    assert moved.open().lookup("Ulm")[0].label == "Ulm"


def test_a_home_that_cannot_be_written_is_named(kbox, write):
    assert "cannot change demo in" in kbox.fails("install", "demo", "--home", write("file", "") / "home")


def test_two_installs_at_once_publish_one_dataset(kbox, box):
    processes = [kbox.start("install", "demo") for _ in range(2)]
    messages = "".join(process.communicate()[1] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert messages.count("Installed demo@1") == 1
    assert len(box.home.builds()) == 1


def test_a_newer_format_is_refused_yet_can_be_listed_and_removed(box, write):
    manifest = box.install("mine", write("a.nt", ntriples(1))).path / "manifest.json"
    manifest.write_text('{"format": 99}')
    with pytest.raises(KBoxError, match=r"format 99.*upgrade kbox-lite"):
        box.open("mine")
    assert "format 99" in box.list("mine")[0].description
    assert box.remove("mine") == "mine@local"
