"""Timing whole processes, Python calls and servers, and printing each beside its peer."""

import io
import socket
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import httpx
import psutil

RELEASE = "c8f5518"
ROOT = Path(__file__).parents[1]
KBOX = (sys.executable, "-m", "kbox_lite")
OXIGRAPH = Path(sys.executable).with_name("oxigraph")


class Run(NamedTuple):
    seconds: float
    peak_bytes: int = 0

    def __str__(self) -> str:
        time_taken = f"{_rounded(self.seconds)} s" if self.seconds >= 0.1 else f"{self.seconds * 1000:.3g} ms"
        return time_taken + (f", {self.peak_bytes / 1e9:.2f} GB" if self.peak_bytes > 5e7 else "")


def process(*command: object, times: int = 1) -> Run:
    """The median time, and the most memory that the process and its workers were seen to hold together."""
    runs = [_run_once(list(map(str, command))) for _ in range(times)]
    return Run(median(run.seconds for run in runs), max(run.peak_bytes for run in runs))


def kbox(*arguments: object, times: int = 1) -> Run:
    return process(*KBOX, *arguments, times=times)


def released_command(work: Path) -> tuple[object, ...]:
    """The release's own `kbox`, on a home of its own, since it cannot open what later ones install."""
    code = work / f"release-{RELEASE}"
    if not code.exists():
        archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], check=True, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(code, filter="data")
    # By the environment, so that its workers run the release too.
    return "env", f"PYTHONPATH={code}", sys.executable, "-P", "-m", "kbox_lite"


def python(script: str, *arguments: object, times: int = 1) -> Run:
    return process(sys.executable, "-c", script, *arguments, times=times)


def call(job: Callable[[], object], times: int = 1) -> Run:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return Run(median(once() for _ in range(times)))


def heading(title: str) -> None:
    print(f"\n## {title}\n\n| Work | Ours | Peer | Speed | Goal |\n|---|---|---|---|---|", flush=True)


def report(work: str, ours: Run, peer: Run | None = None, goal: str = "") -> None:
    """Without a peer where a user would have none to run."""
    speed = f"{_rounded(peer.seconds / ours.seconds)}x" if peer else ""
    print(f"| {work} | {ours} | {peer or ''} | {speed} | {goal} |", flush=True)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(*command: object, port: int = 0) -> Iterator[tuple[psutil.Process, int]]:
    """Runs a server on loopback. `{port}` in its command stands for the port."""
    port = port or free_port()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([str(part).replace("{port}", str(port)) for part in command], **quiet) as running:
        try:
            while running.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield psutil.Process(running.pid), port
        finally:
            running.terminate()


def web_client(port: int) -> httpx.Client:
    hooks = {"response": [httpx.Response.raise_for_status]}
    return httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=None, trust_env=False, event_hooks=hooks)


@contextmanager
def served(dataset: str) -> Iterator[httpx.Client]:
    command = (*KBOX, "serve", "--kb", dataset, "--port", "{port}", "--timeout", 600)
    with server(*command) as (_, port), web_client(port) as client:
        yield client


def _rounded(number: float) -> str:
    return f"{number:.3g}" if number < 100 else f"{number:,.0f}"


def _run_once(command: list[str]) -> Run:
    sizes, ended = [0], threading.Event()

    def watch(root: psutil.Process) -> None:
        while not ended.wait(0.1):
            with suppress(psutil.Error):
                sizes.append(sum(each.memory_info().rss for each in (root, *root.children(recursive=True))))

    with tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        child = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=said)
        threading.Thread(target=watch, args=(child,), daemon=True).start()
        child.communicate()
        seconds = time.perf_counter() - start
        ended.set()
        if child.returncode:
            said.seek(0)
            sys.exit(f"failed: {command}\n{said.read().decode()}")
    return Run(seconds, max(sizes))
