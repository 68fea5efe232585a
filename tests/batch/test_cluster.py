"""`--scheduler`, on a real Dask cluster on loopback whose workers have homes of their own."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from distributed import Client
from support import ntriples

from kbox_lite import KBox, KBoxError
from scorers import TripleScorer

PEOPLE = ("Albert Einstein", "Marie Curie", "Hedy Lamarr", "Chopin")
TRIPLES = [(name, "profession", value) for name in PEOPLE for value in ("Physicist", "Actor")]


@contextmanager
def dask(*arguments, **options):
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen([sys.executable, "-m", "dask", *arguments, *loopback], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def scheduler(tmp_path):
    with dask("scheduler", "--port", "0", "--scheduler-file", tmp_path / "scheduler.json") as process:
        with Client(scheduler_file=tmp_path / "scheduler.json", set_as_default=False) as client:
            process.address = client.scheduler.address
        yield process


@pytest.fixture
def start_worker(scheduler, demo_box, tmp_path):
    pack = demo_box.pack("demo", tmp_path / "demo.kbox")

    @contextmanager
    def worker(name, dataset, source, environment):
        KBox(tmp_path / name).install(dataset, source)
        options = ["--name", name, "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path]
        environment = os.environ | {"KBOX_HOME": str(tmp_path / name)} | environment
        with dask("worker", scheduler.address, *options, env=environment) as process:
            with Client(scheduler.address) as client:
                client.wait_for_workers(len(started) + 1, timeout=60)
            yield process

    def start(dataset="demo@1", source=pack, **environment):
        started.append(running.enter_context(worker(f"worker{len(started)}", dataset, source, environment)))
        return started[-1]

    started = []
    with ExitStack() as running:
        yield start


def test_results_are_the_local_ones_though_a_worker_is_killed(scheduler, start_worker, demo_kbox, write):
    victim, _ = start_worker(), start_worker()
    texts = [f"{PEOPLE[number % 4]} left Poland for Paris in {1800 + number}." for number in range(300)]
    documents = write("a.jsonl", "\n".join(json.dumps({"id": at, "text": text}) for at, text in enumerate(texts)))
    with demo_kbox.start("rank", documents, "--scheduler", scheduler.address) as process:
        first = process.stdout.readline()
        victim.kill()
        assert process.poll() is None
        spread = first + process.stdout.read()
    assert process.returncode == 0
    assert [json.loads(line)["id"] for line in spread.splitlines()] == list(range(300))
    assert spread == demo_kbox("rank", documents, "--jobs", 1).stdout

    pairs = write("a.tsv", "".join(f"{subject}\t{value}\n" for subject, _, value in TRIPLES))
    score = ("score", pairs, "--predicate", "profession", "--format", "json", "--explain")
    assert demo_kbox(*score, "--scheduler", scheduler.address).stdout == demo_kbox(*score).stdout


@pytest.mark.parametrize(("name", "cause"), [("demo@1", "differs from yours"), ("demo@2", "is not installed")])
def test_a_worker_with_other_data_is_refused(scheduler, start_worker, demo, write, name, cause):
    start_worker(name, write("a.nt", ntriples(3)))
    with pytest.raises(KBoxError, match=rf"on the worker tcp://127.*demo@1 {cause}.*kbox pack"):
        TripleScorer(demo).score(TRIPLES, scheduler=scheduler.address)


def test_a_worker_with_another_release_is_refused(scheduler, start_worker, demo, write):
    site = write("site/kbox_lite-0.0.1.dist-info/METADATA", "Name: kbox-lite\nVersion: 0.0.1\n").parent.parent
    start_worker(PYTHONPATH=str(site))
    with pytest.raises(KBoxError, match=r"has kbox-lite 0\.0\.1"):
        TripleScorer(demo).score(TRIPLES, scheduler=scheduler.address)


def test_a_cluster_without_workers_is_not_waited_for_for_ever(scheduler, demo, monkeypatch):
    monkeypatch.setattr("kbox_lite.batch.cluster.PATIENCE_SECONDS", 0.2)
    with pytest.raises(KBoxError, match="no worker"):
        TripleScorer(demo).score(TRIPLES, scheduler=scheduler.address)


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "what://127.0.0.1:{port}", ""])
def test_an_address_without_a_scheduler_is_named(demo, monkeypatch, address):
    monkeypatch.setattr("kbox_lite.batch.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(KBoxError, match="no Dask scheduler answers at"):
            TripleScorer(demo).score(TRIPLES, scheduler=address.format(port=unused.getsockname()[1]))


def test_another_kind_of_server_is_not_waited_for(demo_kbox):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "no greeting" in demo_kbox.fails("rank", "--scheduler", address, stdin="Chopin left Poland.")


def test_a_lost_scheduler_is_one_line(scheduler, start_worker, demo_kbox, write):
    start_worker()
    documents = write("a.jsonl", '{"text": "Chopin left Poland."}\n' * 5000)
    with demo_kbox.start("rank", documents, "--scheduler", scheduler.address) as process:
        process.stdout.readline()
        scheduler.kill()
        said = process.communicate(timeout=100)[1]
    assert process.returncode == 1
    assert said.startswith("error: lost the Dask scheduler")
    assert said.count("\n") == 1
