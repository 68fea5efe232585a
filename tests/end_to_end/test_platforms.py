"""Windows' rules for files, imposed on Linux, and homes with any name."""

import errno
import gzip
import io
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import EX, ntriples, triples, turtle, zipped

from kbox_lite import KBox, KBoxError
from kbox_lite.cli import main
from kbox_lite.system import machine

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="/proc says which files are open")


def in_use(path):
    """Whether this process has the file, or one in the folder, open or mapped."""
    used = [line.split(None, 5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()]
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            used += [] if link.is_dir() else [str(link.readlink())]
    return any(f"{each}/".startswith(f"{path}/") for each in used)


@pytest.fixture
def windows(monkeypatch, box):
    """Gives the files that were flushed."""
    import fcntl

    real = {name: getattr(os, name) for name in ("open", "fsync", "rename", "replace", "unlink")}
    flushed = []

    def refuse_if_used(*paths, dir_fd=None):
        folder = Path.cwd() if dir_fd is None else Path(f"/proc/self/fd/{dir_fd}").readlink()
        for path in paths:
            if in_use(folder / path):
                raise PermissionError(errno.EACCES, "The file is being used by another process", str(path))

    def open_no_folder(path, *arguments, **options):
        if sys._getframe(1).f_globals["__name__"].startswith("kbox_lite") and Path(path).is_dir():
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return real["open"](path, *arguments, **options)

    def fsync(descriptor):
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, "Bad file descriptor")
        flushed.append(Path(f"/proc/self/fd/{descriptor}").readlink().name)

    def replace(source, target):
        refuse_if_used(source, target)
        real["replace"](source, target)

    def rename(source, target):
        if Path(target).exists():
            raise FileExistsError(errno.EEXIST, "The file already exists", str(target))
        replace(source, target)

    def unlink(path, *, dir_fd=None):
        refuse_if_used(path, dir_fd=dir_fd)
        real["unlink"](path, dir_fd=dir_fd)

    for name, rule in zip(real, (open_no_folder, fsync, rename, replace, unlink), strict=True):
        monkeypatch.setattr(os, name, rule)
    monkeypatch.setattr(machine, "sys", type("sys", (), {"platform": "win32"}))
    return flushed


def left_in(box):
    return sorted(
        path.name for part in ("datasets", "unions", "staging", "downloads") for path in box.home.root.glob(f"{part}/*")
    )


def count(graph):
    (row,) = graph.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")
    return int(row["n"].value)


@on_linux
def test_a_datasets_whole_life_under_windows_rules(windows, box, write, server, tmp_path):
    first = box.install("a", server.serve("a.nt.gz", gzip.compress(ntriples(3))))
    assert {Path(name).name for name in first.manifest.files} <= set(windows)
    box.install("a", write("a.nt", ntriples(5)), force=True)
    box.install("b", box.pack("a", tmp_path / "a.kbox"))
    box.pack("b", tmp_path / "a.kbox", force=True)
    box.install("c", write("c.jsonl", '{"title": "Ida Moor", "text": "Ida Moor was born in Leeds."}'))
    with box.open("b", "c") as graph:
        assert count(graph) > 5
    assert triples(box, "b") == triples(box, "a")
    for name in "abc":
        box.remove(name)
    assert left_in(box) == []


@on_linux
def test_on_windows_a_reader_keeps_its_version_and_no_other(windows, box, write):
    box.install("a", write("a.ttl", turtle(':x rdfs:label "Old" .')))
    box.install("b", write("b.txt", "b"), kind="files")
    with box.open("a") as graph:  # which has read nothing yet
        box.remove("a")
        box.remove("b")
        assert left_in(box) == ["a@local+1"]
        assert [match.iri for match in graph.lookup("old")] == [EX + "x"]
    box.install("c", write("c.txt", "c"), kind="files")
    assert left_in(box) == ["c@local+1"]


@on_linux
def test_on_windows_a_bad_download_is_named_and_dropped(windows, box, write, server):
    with pytest.raises(KBoxError, match="cut short"):
        box.install("cut", server.serve("cut.nt.gz", gzip.compress(ntriples(500))[:-40]))
    url = server.serve("long.nt", ntriples(9))
    entry = f'[long]\nkind="rdf"\nlicence="CC0"\ndefault="1"\nversions.1.files=[{{url="{url}", bytes=10}}]'
    assert box.add_catalogue(write("aux.toml", entry)).name == "aux-2"
    with pytest.raises(KBoxError, match="more than the 10 bytes"):
        box.install("long")
    assert {path.suffix for path in box.home.root.glob("downloads/*/*")} == {".validator"}
    assert not list(box.home.root.glob("staging/*"))


@on_linux
def test_on_windows_an_install_waits_for_a_virus_scanner(windows, box, write, monkeypatch):
    refusals, rename = [PermissionError(errno.EACCES, "Access is denied")], os.rename

    def scanned(source, target):
        if refusals:
            raise refusals.pop()
        rename(source, target)

    monkeypatch.setattr(os, "rename", scanned)
    box.install("a", write("a.txt", "kept"), kind="files")
    assert not refusals and box.locate("a").read_text() == "kept"


@on_linux
@pytest.mark.parametrize("name", ["con", "NUL", "aux.v2", "com1@3"])
def test_on_windows_nothing_is_named_after_a_device(windows, box, write, name):
    for naming in (box.model_path, box.remove_catalogue, lambda name: box.install(name, write("a.nt", ntriples(1)))):
        with pytest.raises(KBoxError, match="for a device"):
            naming(name)
    assert box.model_path("console@con").name == "console@con.json"


@on_linux
@pytest.mark.parametrize("member", ["NUL", "in/con.txt", "prn /a", "notes.", "notes ", "name:stream", "why?.txt"])
def test_a_member_that_windows_cannot_name_is_refused_there_alone(box, write, request, member):
    archive = write("a.zip", zipped({member: "text"}))
    box.install("a", archive, kind="files")
    assert box.locate("a").read_text() == "text"
    pack = box.pack("a", archive.with_name("a.kbox"))
    request.getfixturevalue("windows")
    for source in (archive, pack):
        with pytest.raises(KBoxError, match="Windows allows no such name"):
            box.install("b", source, kind="files")


@on_linux
def test_names_that_differ_in_case_alone_never_overwrite_each_other(box, write, monkeypatch):
    archive = write("a.zip", zipped({"Notes": "one", "notes": "two"}))
    box.install("a", archive, kind="files")
    pack = box.pack("a", archive.with_name("a.kbox"))
    exists = Path.exists
    monkeypatch.setattr(Path, "exists", lambda path: exists(path) or exists(path.with_name(path.name.title())))
    for source in (archive, pack):
        with pytest.raises(KBoxError, match="letter case"):
            box.install("b", source, kind="files")


def test_output_is_utf8_with_lf_whatever_the_systems_habit(demo_box, monkeypatch):
    out = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", out)
    monkeypatch.setattr(
        sys, "argv", ["kbox", "lookup", "Maria Sklodowska", "--format", "json", "--home", str(demo_box.home.root)]
    )
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)
    with pytest.raises(SystemExit):
        main()
    out.flush()
    written = out.buffer.getvalue()
    assert "Skłodowska".encode() in written and b"\n" in written and b"\r" not in written


@on_linux
def test_on_windows_a_worker_ends_with_its_parent_though_the_parents_id_stays():
    worker = f"""
import os, threading, types
import {machine.__name__} as machine
from kbox_lite.system.processes import exit_with_parent
machine.sys = types.SimpleNamespace(platform="win32")
os.getppid = lambda parent=os.getppid(): parent
exit_with_parent()
print(os.getpid(), flush=True)
threading.Event().wait(60)
print("outlived it")
"""
    starter = "import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]])"
    with subprocess.Popen([sys.executable, "-c", starter, worker], stdout=subprocess.PIPE, text=True) as parent:
        assert psutil.pid_exists(int(parent.stdout.readline()))
        parent.kill()
        parent.wait()
        assert parent.stdout.read() == ""


@pytest.mark.skipif(sys.platform == "win32", reason="it allows few of these characters")
@pytest.mark.parametrize("name", ["why?/subject=1", "a #1 %20 * [x] {y} 'q' \"r\" \\ :z $HOME Größe 知识"])
def test_a_home_can_have_any_name(tmp_path, write, name):
    box = KBox(tmp_path / "homes" / name)
    box.install("a", write("a.ttl", turtle(':x rdfs:label "Ida Moor" ; :knows :y .')))
    box.install("b", box.pack("a", box.home.root / "a.kbox"))
    box.install("c", write("c.jsonl", '{"title": "Ida Moor", "text": "Ida Moor was born in Leeds."}'))
    with box.open("b", "c") as graph:
        assert EX + "x" in [match.iri for match in graph.lookup("ida moor")]
        assert count(graph) > 2
    assert [path.name for path in (tmp_path / "homes").iterdir()] == [name.partition("/")[0]]
