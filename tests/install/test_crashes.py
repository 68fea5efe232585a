"""Crashes, full disks and races, with real processes."""

import gzip
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from support import EX, KILLED_AT, as_an_ordinary_user, ntriples, read_only, snapshot, tarred, triples, zipped

from kbox_lite import KBoxError

COUNT = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
# Presses Ctrl-C within the first call of a function, or of a module's code, whose file and name end as given.
INTERRUPTED_IN = """
import signal, sys
from kbox_lite.cli import main
place = sys.argv.pop(1)
def press(frame, event, _):
    if f"{frame.f_code.co_filename}:{frame.f_code.co_name}".endswith(place):
        sys.settrace(None)
        signal.raise_signal(signal.SIGINT)
sys.settrace(press)
main()
"""


def size(box):
    return len(triples(box, "mine")) if box.list("mine") and box.verify("mine") else None


def assert_tidy(box):
    assert len(box.home.builds()) == len(box.home.installed())
    assert not [*box.home.root.glob("staging/*"), *box.home.root.glob("downloads/*")]


@pytest.mark.parametrize(("job", "before", "after"), [("install", None, 5), ("upgrade", 3, 5), ("remove", 3, None)])
def test_kill_9_before_any_change_leaves_the_old_or_the_new_whole(box, write, tmp_path, job, before, after):
    box.install("new", write("new.nt", ntriples(5)))
    box.install("old", write("old.nt", ntriples(3)))
    old, new = (box.pack(name, tmp_path / f"{name}.kbox") for name in ("old", "new"))
    arguments = ["remove", "mine"] if job == "remove" else ["install", "mine", "--from", new, "--force"]
    outcomes = []
    for step in range(100):
        box.install("mine", old, force=True)
        if before is None:
            box.remove("mine")
        assert_tidy(box)
        command = [sys.executable, "-c", KILLED_AT, step, *arguments, "--home", box.home.root]
        status = subprocess.run(list(map(str, command)), capture_output=True).returncode
        outcomes.append(size(box))
        if status != -signal.SIGKILL:
            break
    assert (status, set(outcomes), outcomes[-1]) == (0, {before, after}, after)
    assert outcomes == sorted(outcomes, key=lambda outcome: outcome == after)


def test_kill_9_while_loading_keeps_the_old_and_the_finished_download(kbox, box, write, server):
    box.install("mine", write("old.nt", ntriples(3)))
    url, chance = server.serve("new.nt", ntriples(60_000)), random.Random(0)
    for _ in range(3):
        with kbox.start("install", "mine@2", "--from", url) as process:
            while process.poll() is None and not any(box.home.root.glob("downloads/*/" + "?" * 32)):
                time.sleep(0.01)
            time.sleep(chance.random() / 4)
            process.kill()
        assert len(triples(box, "mine@local")) == 3
    assert box.install("mine@2", url).manifest.counts.triples == 60_000
    assert len(set(server.requests)) == len(server.requests)
    assert_tidy(box)


@pytest.mark.parametrize(
    ("place", "last_step"),
    [
        ("growing_file.py:seek", "Reading"),  # within `io.BufferedReader`, which swallows it
        ("load.py:add", "Reading"),
        ("links.py:_fill_superclasses", "Indexing"),
        ("workspace.py:sync", "Indexing"),
    ],
)
def test_ctrl_c_stops_an_install_and_changes_nothing(box, write, place, last_step):
    arguments = ["install", "mine", "--from", write("a.nt", ntriples(100)), "--home", box.home.root]
    process = subprocess.run([sys.executable, "-c", INTERRUPTED_IN, place, *arguments], capture_output=True, text=True)
    assert process.returncode == 130
    assert process.stderr.splitlines()[-1].startswith(last_step)
    assert not snapshot(box)


def test_an_install_leaves_ctrl_c_as_it_found_it(box, write):
    before = signal.getsignal(signal.SIGINT)
    box.install("mine", write("a.nt", ntriples(3)))
    assert signal.getsignal(signal.SIGINT) is before


def test_the_space_check_covers_the_peak(box, write, monkeypatch):
    source = write("a.nt", ntriples(1000))
    room = shutil.disk_usage(source)._replace(free=int(1.5 * box.plan("mine", source).disk_bytes))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: room)
    with pytest.raises(KBoxError, match="free some space"):
        box.install("mine", source)


def test_space_is_checked_before_anything_is_fetched(box, write, server):
    release = f'{{ disk_bytes = {10**18}, files = [{{ url = "{server.url("a.nt")}" }}] }}'
    entry = f'[big]\nkind = "rdf"\nlicence = "CC0"\ndefault = "1"\nversions.1 = {release}'
    box.add_catalogue(write("a.toml", entry))
    with pytest.raises(KBoxError, match="free, and this needs about"):
        box.install("big")
    assert not server.requests


@pytest.mark.parametrize("room", [1_000, 100_000, 1_000_000])
def test_a_disk_that_fills_up_fails_the_install_and_keeps_the_old(kbox, box, write, server, room):
    box.install("mine", write("old.nt", ntriples(3)))
    before = snapshot(box)
    source = server.serve("a.nt", ntriples(100)) if room == 1_000 else write("new.nt", ntriples(50_000))

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    error = kbox.fails(
        "install", "mine", "--from", source, "--force", preexec_fn=fill_disk, env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert "too large" in error
    assert "nothing was changed" in error
    assert snapshot(box) == before


def test_a_disk_that_fills_up_in_mid_read_is_not_blamed_on_the_download(kbox, box, server):
    url = server.serve("a.nt.gz", gzip.compress(ntriples(500_000), 1))
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (4_000_000, 4_000_000))
    assert "see to the disk" in kbox.fails("install", "mine", "--from", url, preexec_fn=limit)
    assert any(box.home.root.glob("downloads/*/" + "?" * 32))


def test_a_read_only_home_can_be_read_and_says_so_when_written(kbox, box, write):
    box.install("demo")
    with read_only(box.home.root):
        for command in (["sparql", "ASK {}"], ["lookup", "Ulm"], ["verify", "demo"], ["install", "demo"]):
            kbox(*command, preexec_fn=as_an_ordinary_user)
        for command in (["remove", "demo"], ["install", "mine", "--from", write("a.nt", ntriples(1))]):
            assert "Permission denied" in kbox.fails(*command, preexec_fn=as_an_ordinary_user)


@pytest.mark.parametrize("job", ["upgrade", "remove"])
def test_a_reader_keeps_its_version_until_it_closes(kbox, box, write, job):
    box.install("mine", write("old.nt", ntriples(3)))
    with box.open("mine") as graph:
        kbox(
            *(
                ["remove", "mine"]
                if job == "remove"
                else ["install", "mine", "--from", write("new.nt", ntriples(5)), "--force"]
            )
        )
        assert size(box) == (None if job == "remove" else 5)
        assert next(graph.query(COUNT))[0].value == "3"
        assert graph.lookup("s1")[0].iri == EX + "s1"
    box.install("other", write("other.nt", ntriples(1)))
    assert_tidy(box)


def test_readers_that_open_during_upgrades_always_get_a_whole_version(kbox, box, write, tmp_path):
    packs = []
    for count in (3, 5):
        box.install("mine", write("a.nt", ntriples(count)), force=True)
        packs.append(box.pack("mine", tmp_path / f"{count}.kbox"))
    script = """if True:
        import sys, kbox_lite
        for pack in sys.argv[2:] * 15:
            kbox_lite.KBox(sys.argv[1]).install("mine", pack, force=True)"""
    seen = set()
    with subprocess.Popen([sys.executable, "-c", script, box.home.root, *packs]) as writer:
        while writer.poll() is None:
            with box.open() as graph:
                seen.add(next(graph.query(COUNT))[0].value)
    assert (writer.returncode, seen) == (0, {"3", "5"})


@pytest.mark.parametrize("damage", ["flip", "delete", "manifest"])
def test_verify_finds_damage_and_force_mends_it(kbox, box, damage):
    folder = box.install("demo").path
    triples(box, "demo")
    assert json.loads(kbox("verify", "demo", "--format", "json").stdout)["verified"] == "demo@1"
    path = folder / "manifest.json" if damage == "manifest" else max(folder.glob("store/*.sst"), key=os.path.getsize)
    content = path.read_bytes()
    path.unlink() if damage == "delete" else path.write_bytes(bytes([content[0] ^ 1]) + content[1:])
    assert "is damaged" in kbox.fails("verify", "demo")
    box.install("demo", force=True)
    assert box.verify("demo").id == "demo@1"


@pytest.mark.parametrize("name", ["../../../../escaped", "/tmp/escaped", "..\\escaped", "C:escaped"])
@pytest.mark.parametrize(("ending", "pack"), [("zip", zipped), ("tar", tarred)])
def test_archive_members_cannot_reach_outside(box, write, tmp_path, name, ending, pack):
    with pytest.raises(KBoxError, match="outside the dataset"):
        box.install("mine", write(f"a.{ending}", pack({name: b"x"})), kind="files")
    assert not list(tmp_path.rglob("*escaped"))


def rdf_xml(declarations, value):
    rdf = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
    body = f'<rdf:Description rdf:about="{EX}a"><rdf:value>{value}</rdf:value></rdf:Description>'
    return f'<?xml version="1.0"?><!DOCTYPE rdf:RDF [{declarations}]><rdf:RDF {rdf}>{body}</rdf:RDF>'


def test_small_entities_work_and_neither_xml_nor_json_ld_swells_or_calls_out(kbox, box, write, server):
    box.install("mine", write("a.rdf", rdf_xml('<!ENTITY e "fine">', "&e;")))
    assert {value for _, _, value in triples(box, "mine")} == {"fine"}
    laughs = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    terms = {"t0": EX + "x" * 10_000 + "/"} | {f"t{n + 1}": f"t{n}:{'x' * 100}/" for n in range(20_000)}
    files = {
        "laughs.rdf": rdf_xml(laughs, "&e12;"),
        "wide.rdf": rdf_xml(f'<!ENTITY e "{"x" * 900_000}">', "&e;" * 20_000),
        "external.rdf": rdf_xml(f'<!ENTITY e SYSTEM "{server.url("e")}">', "&e;"),
        "remote.jsonld": json.dumps({"@context": server.url("context"), "@id": EX, "a": 1}),
        "deep.jsonld": f'{{"{EX}p": ' * 50_000 + "1" + "}" * 50_000,
        "chain.jsonld": json.dumps({"@context": terms, "@id": EX, "t20000:a": 1}),
    }
    for name, content in files.items():
        assert name in kbox.fails("install", "other", "--from", write(name, content))
    assert not server.requests
