"""Batches on a Dask cluster, whose workers each read their own copy of the datasets.

Jobs, chunks and results travel as bytes, so that Dask never takes a user's text for one of its keys.
"""

import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from importlib.metadata import version
from typing import Any

from kbox_lite.batch import pickling
from kbox_lite.errors import InputError, KBoxError
from kbox_lite.system import processes
from kbox_lite.system.processes import Chunk, Prepare, Result

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60  # for a cluster that has no worker


def run(prepare: Prepare[Chunk, Result], chunks: Iterable[Chunk], jobs: int, scheduler: str | None) -> Iterator[Result]:
    """On the cluster if a scheduler is named, and else on this machine."""
    return processes.run(prepare, chunks, jobs) if scheduler is None else _on_cluster(prepare, chunks, scheduler)


def _on_cluster(prepare: Prepare[Chunk, Result], chunks: Iterable[Chunk], address: str) -> Iterator[Result]:
    try:
        from distributed import Client
    except ImportError as error:
        raise KBoxError('--scheduler needs Dask: in the clone, run `pip install ".[cluster]"`') from error
    job = pickling.dumps(prepare)
    try:
        # Dask's own timeout ends with the connection, and another kind of server never answers its greeting.
        connect = partial(Client, address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
        client = processes.in_background(connect).result(timeout=CONNECT_SECONDS + 5)
    except (OSError, ValueError) as error:
        cause = str(error) or "no greeting came back"
        raise InputError(
            f"no Dask scheduler answers at '{address}' ({cause}): check the address and the port"
        ) from error

    def submit(chunk: Chunk) -> Callable[[], Result]:
        with _talking_to(address):
            return partial(_result, client, address, client.submit(_do, job, pickle.dumps(chunk), pure=False))

    with client:
        try:
            with _talking_to(address):
                threads = _checked_threads(client, job)
            yield from processes.in_order(submit, chunks, ahead=4 * threads)
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.run(_release, on_error="ignore")


def _checked_threads(client: Any, job: bytes) -> int:
    """Refuses the cluster before any output. A worker that joins later checks its copies with its first chunk."""
    _await_worker(client)
    ours = version("kbox-lite")
    for worker, theirs in sorted(client.run(version, "kbox-lite", on_error="return").items()):
        if theirs != ours and not isinstance(theirs, OSError):  # else it has just left
            found = f"kbox-lite {theirs}" if isinstance(theirs, str) else "no kbox-lite"
            raise KBoxError(f"the worker {worker} has {found}: install version {ours} there")
    for worker, fault in sorted(client.run(_check, job, on_error="return").items()):
        if fault and not isinstance(fault, OSError):
            raise KBoxError(f"on the worker {worker}, {fault}")
    return max(sum(client.nthreads().values()), 1)


def _result(client: Any, address: str, future: Any) -> Any:
    with _talking_to(address):
        while True:
            with suppress(TimeoutError):
                return pickle.loads(future.result(timeout=CONNECT_SECONDS))
            _await_worker(client)


@contextmanager
def _talking_to(address: str) -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker as error:
        raise KBoxError("several workers died on one chunk, perhaps for lack of memory: give them more") from error
    except (CancelledError, OSError) as error:
        raise KBoxError(f"lost the Dask scheduler at {address}, so the output is incomplete: see its log") from error


def _await_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError as error:
        raise KBoxError(f"the cluster has had no worker for {PATIENCE_SECONDS} s: run `dask worker`") from error


@contextmanager
def _on_worker() -> Iterator[None]:
    """So that a worker's own failure is not taken for the network's."""
    try:
        yield
    except OSError as error:
        raise KBoxError(f"a worker cannot read its datasets ({error}): see to its KBOX_HOME") from error


@_on_worker()
def _check(job: bytes) -> None:
    pickle.loads(job)


@_on_worker()
def _do(job: bytes, chunk: bytes) -> bytes:
    return pickle.dumps(_prepared(job, threading.get_ident())(pickle.loads(chunk)))


@lru_cache(maxsize=64)
def _prepared(job: bytes, thread: int) -> Any:
    """One for each thread, since a ranker is not for sharing."""
    return pickle.loads(job)()


def _release() -> None:
    _prepared.cache_clear()
