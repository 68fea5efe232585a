"""One job over many chunks of input, on several processes, with the results in order."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TypeVar

from kbox_lite.errors import KBoxError
from kbox_lite.system.machine import is_windows

Item = TypeVar("Item")
Chunk = TypeVar("Chunk")
Result = TypeVar("Result")
Prepare = Callable[[], Callable[[Chunk], Result]]

_WORTH_PROCESSES = 4  # chunks, each of which should take about as long as starting a process
_MOST_ON_WINDOWS = 60  # workers: it waits for 63 handles at most, and the pool has its own
_work: Callable[[Any], Any]


def chunked(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def run(prepare: Prepare[Chunk, Result], chunks: Iterable[Chunk], jobs: int) -> Iterator[Result]:
    """`prepare` is pickled, and called once in each process to make the function that does the work."""
    chunks = iter(chunks)
    first = list(islice(chunks, _WORTH_PROCESSES)) if jobs > 1 else []
    if len(first) < _WORTH_PROCESSES:
        yield from map(prepare(), chain(first, chunks))
        return
    # Unlike multiprocessing's, these workers neither inherit our threads' locks nor run the user's script again.
    from loky import ProcessPoolExecutor

    jobs = min(jobs, _MOST_ON_WINDOWS) if is_windows() else jobs
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    settings = one_thread | {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}  # it takes the pages of mapped files for a leak
    pool = ProcessPoolExecutor(jobs, initializer=_start, initargs=(prepare, gc.get_threshold()), env=settings)
    try:
        yield from in_order(lambda chunk: pool.submit(_do, chunk).result, chain(first, chunks), ahead=2 * jobs)
    except BrokenExecutor as error:
        raise KBoxError("a worker process died, perhaps for lack of memory: try again with fewer jobs") from error
    finally:
        pool.shutdown(kill_workers=True)


def in_order(submit: Callable[[Chunk], Callable[[], Result]], chunks: Iterable[Chunk], ahead: int) -> Iterator[Result]:
    """`submit` starts a chunk, and returns a function that waits for its result."""
    running: deque[Callable[[], Result]] = deque()
    for chunk in chunks:
        running.append(submit(chunk))
        if len(running) > ahead:
            yield running.popleft()()
    while running:
        yield running.popleft()()


def _start(prepare: Prepare[Any, Any], gc_thresholds: tuple[int, int, int]) -> None:
    global _work
    gc.set_threshold(*gc_thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    _work = prepare()


def in_background(job: Callable[[], Result]) -> Future[Result]:
    """On a thread that, unlike an executor's, does not hold up the program's exit."""
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


def exit_with_parent() -> None:
    """So that no worker computes on after a `kill -9`."""

    def watch(parent: int) -> None:
        if is_windows():  # where an orphan keeps its parent's id
            import psutil

            with suppress(psutil.NoSuchProcess):
                psutil.Process(parent).wait()
        else:
            while os.getppid() == parent:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


def _do(chunk: object) -> Any:
    return _work(chunk)
