import bz2
import gzip
import hashlib
import random
import signal
import socket
import threading
import time
from contextlib import nullcontext

import pytest
from support import ntriples, snapshot, triples, zipped

from kbox_lite import KBox, KBoxError, Progress
from kbox_lite.errors import DownloadError

DUMP = ntriples(2000)


def first(count):
    return lambda body: body[:count]


@pytest.fixture
def catalogued(server, write, tmp_path):
    def catalogued(content=DUMP, **fields):
        fields = {"sha256": hashlib.sha256(content).hexdigest(), "bytes": len(content)} | fields
        file = ", ".join(f"{name} = {value!r}" for name, value in fields.items() if value)
        entry = f"""
            [team]
            kind = "rdf"
            licence = "CC0"
            default = "1"
            versions.1.files = [{{ url = "{server.serve("dump.nt", content)}", {file} }}]
        """
        box = KBox(tmp_path / "home")
        box.add_catalogue(write("datasets.toml", entry))
        return box

    return catalogued


def test_a_catalogue_name_is_all_that_it_takes(catalogued, server):
    box = catalogued()
    (source,) = box.install("team").manifest.sources
    assert (source.verified, source.location, len(triples(box, "team@1"))) == (True, server.url("dump.nt"), 2000)
    assert not any(box.home.root.glob("downloads/*"))
    box.install("team")
    assert len(server.requests) == 1


def test_the_cost_is_told_before_any_request_and_progress_reaches_the_end(catalogued, server):
    notes, reports = [], []

    class Recorder(Progress):
        def note(self, message):
            notes.append((message, len(server.requests)))

        def step(self, title):
            return nullcontext(lambda done, total: reports.append((title, done, total)))

    catalogued().install("team", progress=Recorder())
    assert notes[0] == ("Installing team@1 (1 file). Download: about 128 kB. Disk: about 1.22 MB. Licence: CC0.", 0)
    assert ("Downloading dump.nt", len(DUMP), len(DUMP)) in reports
    assert ("Reading dump.nt", len(DUMP), len(DUMP)) in reports


def test_the_command_follows_redirects_and_keeps_secrets_out_of_what_it_stores(kbox, box, server):
    server.files["latest.nt.gz"] = server.serve("real", gzip.compress(DUMP))
    url = server.url("latest.nt.gz?token=hush").replace("//", "//me:hush@")
    said = kbox("install", "mine", "--from", url).stderr + kbox("info", "mine").stdout
    assert "not verified" in said
    assert "hush" not in said + (box.locate("mine") / "manifest.json").read_text()
    assert "already installed" in kbox("install", "mine", "--from", url).stderr


def test_a_dropped_connection_resumes_however_often_it_gains_ground(catalogued, server):
    server.faults = [first(1000)] * 9
    assert catalogued().install("team").manifest.counts.triples == 2000
    assert [asked for _, asked in server.requests] == [None, *(f"bytes={n}000-" for n in range(1, 10))]


def test_a_later_run_resumes_too(catalogued, server):
    box = catalogued()
    server.faults = [first(5000), 403]
    with pytest.raises(DownloadError, match="HTTP 403"):
        box.install("team")
    box.install("team")
    assert server.requests[-1] == ("dump.nt", "bytes=5000-")


def test_a_server_that_ignores_ranges_is_read_from_the_start(catalogued, server):
    server.faults, server.honours_ranges = [first(1000)], False
    assert catalogued().install("team").manifest.counts.triples == 2000


@pytest.mark.parametrize("sends_etags", [True, False])
def test_a_file_that_changes_in_mid_download_is_not_spliced(box, server, sends_etags):
    def change(body):
        server.files["dump.nt"] = ntriples(2000, 5000)
        return body[:3000]

    server.faults, server.sends_etags = [change], sends_etags
    box.install("mine", server.serve("dump.nt", DUMP))
    assert {value for _, _, value in triples(box, "mine")} == {f"value {n}" for n in range(5000, 7000)}


def test_a_busy_server_is_tried_again_but_not_for_ever(catalogued, server):
    box = catalogued()
    server.faults = [503] * 6
    with pytest.raises(DownloadError, match=r"HTTP 503.*6 times"):
        box.install("team")
    server.faults = [429, 500, 502]
    assert box.install("team").manifest.counts.triples == 2000


def test_a_missing_file_fails_at_once(kbox, server):
    assert "gone.nt (HTTP 404 Not Found): check the address" in kbox.fails(
        "install", "mine", "--from", server.url("gone.nt")
    )
    assert len(server.requests) == 1


@pytest.mark.usefixtures("server")
def test_a_host_that_is_down_is_named(box):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(DownloadError, match=r"cannot download http://127\.0\.0\.1"):
            box.install("mine", f"http://127.0.0.1:{unused.getsockname()[1]}/a.nt")


@pytest.mark.parametrize(
    ("fields", "cause"), [({"sha256": "0" * 64}, "checksum"), ({"sha256": None, "bytes": 5}, "bytes")]
)
def test_other_bytes_than_promised_install_nothing_and_are_not_kept(catalogued, fields, cause):
    box = catalogued(**fields)
    with pytest.raises(DownloadError, match=cause):
        box.install("team")
    assert not snapshot(box)
    assert not [path for path in box.home.root.rglob("*") if path.stat().st_size == len(DUMP)]


def test_an_error_page_is_fetched_afresh_but_its_finished_neighbour_is_not(box, server):
    urls = [server.serve("a.nt", DUMP), server.serve("b.nt", b"<html>Busy</html>")]
    with pytest.raises(KBoxError, match="web page"):
        box.install("mine", urls)
    server.serve("b.nt", ntriples(1, 9000))
    assert box.install("mine", urls).manifest.counts.triples == 2001
    assert [name for name, _ in server.requests] == ["a.nt", "b.nt", "b.nt"]


def test_force_does_not_use_a_kept_download_that_has_changed_since(box, server):
    url = server.serve("my%20data.ttl", b"@prefix : <#> .\n:a :b :c .\n:d :e :f .\nbad\n").replace("%20", " ")
    with pytest.raises(KBoxError, match="line 4"):
        box.install("mine", url, strict=True)
    server.serve("my%20data.ttl", ntriples(5))
    assert box.install("mine", url, strict=True, force=True).manifest.counts.triples == 5


def test_a_malformed_url_is_shown_without_its_secrets(box):
    with pytest.raises(KBoxError, match=r"'http://127\.0\.0\.1:99999/a\.nt' is not"):
        box.plan("mine", "http://me:hush@127.0.0.1:99999/a.nt?token=hush")


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr("kbox_lite.install.fetch.http.SMALLEST_PIECE_BYTES", 10_000)


@pytest.mark.usefixtures("small_pieces")
def test_a_large_file_comes_in_pieces_each_asked_for_once(catalogued, server):
    assert catalogued().install("team").manifest.counts.triples == 2000
    pieces = {f"bytes={at}-{min(at + 10_000, len(DUMP)) - 1}" for at in range(10_000, len(DUMP), 10_000)}
    assert sorted(asked or "" for _, asked in server.requests) == sorted({"", *pieces})


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize("seed", range(8))
def test_pieces_that_fail_cost_no_byte(catalogued, server, seed):
    chance = random.Random(seed)
    server.faults = [chance.choice([None, None, None, 429, 503, first(chance.randrange(9000))]) for _ in range(5)]
    server.honours_ranges = seed % 4 > 0
    assert catalogued().install("team").manifest.sources[0].verified


@pytest.mark.usefixtures("small_pieces")
def test_a_file_that_changes_between_pieces_is_not_spliced(box, server):
    def change(body):
        server.files["dump.nt"] = ntriples(2000, 5000)
        return body

    server.faults = [None, change]
    box.install("mine", server.serve("dump.nt", DUMP))
    assert {value for _, _, value in triples(box, "mine")} == {f"value {n}" for n in range(5000, 7000)}


def stalled_until(event, at):
    def parts(body):
        yield body[:at]
        assert event.wait(60)
        yield body[at:]

    return parts


def test_a_file_is_read_while_it_arrives(box, server):
    reading = threading.Event()

    class Watcher(Progress):
        def step(self, title):
            return nullcontext(lambda done, total: title.startswith("Reading") and done and reading.set())

    server.faults, server.sends_etags = [stalled_until(reading, 3 << 20)], False
    dataset = box.install("mine", server.serve("a.nt", ntriples(60_000)), progress=Watcher())
    assert (dataset.manifest.counts.triples, len(server.requests)) == (60_000, 1)


@pytest.mark.parametrize("ending", ["nt", "nt.gz", "nt.bz2", "zip"])
def test_what_was_read_of_a_download_that_starts_over_is_forgotten(box, server, ending):
    packed = {"nt": bytes, "nt.gz": gzip.compress, "nt.bz2": bz2.compress, "zip": lambda text: zipped({"a.nt": text})}

    def change(body):
        yield body[:-10]
        while not any(box.home.root.glob("staging/*/dataset/store/*")):
            time.sleep(0.01)
        server.files[f"a.{ending}"] = packed[ending](ntriples(5, 9000))

    server.faults = [change]
    box.install("mine", server.serve(f"a.{ending}", packed[ending](DUMP + b"bad\n")))
    assert {value for _, _, value in triples(box, "mine")} == {f"value {n}" for n in range(9000, 9005)}
    assert box.dataset("mine").manifest.counts.rejected_lines == 0


@pytest.mark.parametrize("compress", [bytes, bz2.compress])
def test_ctrl_c_does_not_wait_for_a_stalled_server(kbox, box, server, compress):
    server.faults = [stalled_until(never := threading.Event(), 500)]
    with kbox.start("install", "mine", "--from", server.serve("a.nt", compress(DUMP))) as process:
        while "Reading" not in process.stderr.readline():
            pass
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        try:
            assert "Traceback" not in process.communicate(timeout=30)[1]
        finally:
            never.set()
    assert process.returncode == 130
    assert not snapshot(box)


def test_a_repeat_leaves_a_running_install_its_download(kbox, box, server):
    box.install("mine", url := server.serve("a.nt", DUMP))
    server.faults = [stalled_until(repeated := threading.Event(), 500)]
    with kbox.start("install", "mine", "--from", url, "--force") as forced:
        while "Reading" not in forced.stderr.readline():
            pass
        box.install("mine", url)
        repeated.set()
        forced.communicate()
    assert forced.returncode == 0


def test_a_large_sound_download_outlives_a_wrong_kind(box, server, monkeypatch):
    monkeypatch.setattr("kbox_lite.install.fetch.growing_file._SMALL_BYTES", 1000)
    url = server.serve("a.nt", DUMP)
    with pytest.raises(KBoxError, match="mostly not"):
        box.install("mine", url, kind="concepts")
    assert box.install("mine", url).manifest.counts.triples == 2000
    assert len(server.requests) == 1


def test_a_fault_in_the_content_is_told_before_the_download_ends(box, server):
    server.faults, server.sends_etags = [stalled_until(told := threading.Event(), 2 << 20)], False
    with pytest.raises(KBoxError, match="web page"):
        box.install("mine", server.serve("a.nt", b"<html>" + b" " * (3 << 20)))
    assert any(box.home.root.glob("downloads/*/*.part"))
    told.set()
