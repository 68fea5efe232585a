"""One job over many chunks of input, on several processes, with the results in order."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from itertools import chain, islice
from typing import Any, TypeVar

from kbox_lite.errors import KBoxError

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

_WORTH_PROCESSES = 4  # chunks, each of which should take about as long as starting a process
_work: Callable[[Any], Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run(prepare: Callable[[], Callable[[Chunk], Result]], chunks: Iterable[Chunk], jobs: int) -> Iterator[Result]:
    """`prepare` is pickled, and called once in each process to make the function that does the work."""
    chunks = iter(chunks)
    first = list(islice(chunks, _WORTH_PROCESSES)) if jobs > 1 else []
    if len(first) < _WORTH_PROCESSES:
        yield from map(prepare(), chain(first, chunks))
        return
    # Unlike multiprocessing's, these workers neither inherit our threads' locks nor run the user's script again.
    from loky import ProcessPoolExecutor

    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    pool = ProcessPoolExecutor(jobs, initializer=_start, initargs=(prepare, gc.get_threshold()), env=one_thread)
    running: deque[Future[Result]] = deque()
    try:
        for chunk in chain(first, chunks):
            running.append(pool.submit(_do, chunk))
            if len(running) > 2 * jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenExecutor as error:
        raise KBoxError("a worker process died, perhaps for lack of memory: try again with fewer jobs") from error
    finally:
        pool.shutdown(kill_workers=bool(running))


def _start(prepare: Callable[[], Callable[[Any], Any]], gc_thresholds: tuple[int, int, int]) -> None:
    global _work
    gc.set_threshold(*gc_thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    _work = prepare()


def exit_with_parent() -> None:
    """So that no worker computes on after a `kill -9`."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


def _do(chunk: object) -> Any:
    return _work(chunk)
