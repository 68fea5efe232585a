import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import httpx
import psutil
import pytest
from hypothesis import HealthCheck, settings
from support import FileServer, turtle

from kbox_lite import KBox

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# A run in a shell's background ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and the workers must all give a test the same name."""
    return argname if isinstance(val, bytes) else None


class Kbox(NamedTuple):
    """Runs the real command on one home."""

    home: object

    def start(self, *arguments, **options):
        environment = os.environ | {"KBOX_HOME": str(self.home)} | options.pop("env", {})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [sys.executable, "-m", "kbox_lite", *map(str, arguments)]
        return subprocess.Popen(command, env=environment, **pipes | options)

    def __call__(self, *arguments, stdin="", status=0, **options):
        with self.start(*arguments, **options) as process:
            out, err = process.communicate(stdin, timeout=120)
        assert process.returncode == status, err
        assert "Traceback" not in err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def fails(self, *arguments, **options):
        """The error line of a command that is expected to fail."""
        errors = [
            line for line in self(*arguments, status=1, **options).stderr.splitlines() if line.startswith("error")
        ]
        assert len(errors) == 1
        return errors[0]


@pytest.fixture(autouse=True)
def _never_the_real_home(monkeypatch, tmp_path):
    monkeypatch.setenv("KBOX_HOME", str(tmp_path / "default-home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def box(tmp_path):
    return KBox(tmp_path / "home")


@pytest.fixture
def kbox(box):
    return Kbox(box.home.root)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def graph_of(box, write):
    """Installs each piece of Turtle as a dataset, and opens them together."""

    def graph_of(**datasets):
        for name, text in datasets.items():
            box.install(name, write(f"{name}.ttl", turtle(text)))
        return box.open(*datasets)

    return graph_of


@pytest.fixture(scope="session")
def demo_box(tmp_path_factory):
    box = KBox(tmp_path_factory.mktemp("demo"))
    box.install("demo")
    return box


@pytest.fixture(scope="session")
def demo(demo_box):
    with demo_box.open("demo") as graph:
        yield graph


@pytest.fixture
def demo_kbox(demo_box):
    return Kbox(demo_box.home.root)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("kbox_lite.install.fetch.http.FIRST_WAIT_SECONDS", 0.01)
    with FileServer() as server:
        yield server


@contextmanager
def serving(kbox, *options):
    """A real `kbox serve` on a free loopback port, and a client for it."""
    with kbox.start("serve", "--port", 0, "--format", "json", *options) as process:
        try:
            announcement = "".join(iter(lambda: process.stdout.readline().removesuffix("}\n"), "")) + "}"
            with httpx.Client(base_url=json.loads(announcement)["url"], timeout=60, trust_env=False) as client:
                client.process = psutil.Process(process.pid)
                yield client
        finally:
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=30)[1]
            assert "Traceback" not in said
            assert "running task(s)" not in said


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """The demo graph, and one with named graphs and hostile labels."""
    folder = tmp_path_factory.mktemp("service")
    box = KBox(folder / "home")
    box.install("demo")
    (folder / "odd.trig").write_text(
        turtle(""":g { :a :p :b } :h { :c :p :d }
        :Zork rdfs:label "Zork", "<img src=x onerror=alert(1)>"@en ;
            :knows <javascript:alert(2)> ; :says "<b>hi</b>" .""")
    )
    box.install("odd", folder / "odd.trig")
    with serving(Kbox(box.home.root), "--kb", "demo,odd", "--timeout", 2) as client:
        yield client


@pytest.fixture
def serve(kbox):
    return partial(serving, kbox)
