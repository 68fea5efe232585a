"""One job over many chunks of input, on several processes, with the results in order."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing import get_context, parent_process
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from kbox_lite.dataset import Dataset
from kbox_lite.errors import KBoxError
from kbox_lite.graph import Graph

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")
Prepare = Callable[[Graph], Callable[[Chunk], Result]]  # run once in each process; it must be picklable

_WORTH_PROCESSES = 4  # chunks, each of which should take about as long as starting a process
_work: Callable[[Any], Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run(graph: Graph, prepare: Prepare[Chunk, Result], chunks: Iterable[Chunk], jobs: int) -> Iterator[Result]:
    chunks = iter(chunks)
    first = list(islice(chunks, _WORTH_PROCESSES)) if jobs > 1 else []
    if len(first) < _WORTH_PROCESSES:
        yield from map(prepare(graph), chain(first, chunks))
        return
    # Stores and DuckDB have threads, which a forked process would not get.
    with ProcessPoolExecutor(jobs, get_context("spawn"), _start, (graph.datasets, prepare, gc.get_threshold())) as pool:
        running: deque[Future[Result]] = deque()
        try:
            for chunk in chain(first, chunks):
                running.append(pool.submit(_do, chunk))
                if len(running) > 2 * jobs:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenProcessPool as error:
            raise KBoxError("a worker process died, perhaps for lack of memory: try fewer --jobs") from error
        finally:
            pool.shutdown(cancel_futures=True)


def _start(datasets: tuple[Dataset, ...], prepare: Prepare[Any, Any], gc_thresholds: tuple[int, int, int]) -> None:
    global _work
    gc.set_threshold(*gc_thresholds)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _work = prepare(Graph(datasets))
    threadpool_limits(1)  # each process has one core


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do(chunk: object) -> Any:
    return _work(chunk)
