"""The query workers. Slow queries give up their turn and their priority, so that quick ones are still answered."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import msgspec
import psutil

from kbox_lite.machine import cores
from kbox_lite.progress import readable_size
from kbox_lite.server.worker import FAILURE, HEADER, LAST, Failure, Job

MAX_RUNNING, MAX_WAITING = 32, 256
_CHECK_SECONDS = 0.05
_SLOW_SECONDS = 0.5


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Worker:
    """One process, and the state of the query that it runs."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._handle = psutil.Process(process.pid)
        self.is_idle = self.is_reusable = True
        self.stopped_by: Refusal | None = None

    @classmethod
    async def start(cls, store: str) -> "Worker":
        """Returns once it is ready for `store`, so that starting up does not pass for a slow query."""
        pipe = asyncio.subprocess.PIPE
        command = (sys.executable, "-P", "-m", "kbox_lite.server.worker", store)
        worker = cls(await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, limit=1 << 20))
        try:
            await worker.frame()
        except BaseException:
            worker.discard()
            raise
        return worker

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None and not self._output.at_eof()

    def submit(self, job: Job) -> None:
        self.is_idle = False
        self._input.write(msgspec.json.encode(job) + b"\n")

    async def frame(self) -> tuple[bytes, bytes]:
        try:
            kind, size = HEADER.unpack(await self._output.readexactly(HEADER.size))
            payload = await self._output.readexactly(size)
        except asyncio.IncompleteReadError:
            raise self.stopped_by or Refusal(500, "the query crashed its worker") from None
        if self.stopped_by:
            raise self.stopped_by
        self.is_idle = kind in (LAST, FAILURE)
        if kind == FAILURE:
            failure = msgspec.json.decode(payload, type=Failure)
            raise Refusal(failure.status, failure.message)
        return kind, payload

    def memory(self) -> int:
        with suppress(psutil.Error):
            return int(self._handle.memory_info().rss)
        return 0

    def give_way(self) -> None:
        """A priority cannot be raised again, so this worker will not be used again."""
        self.is_reusable = False
        with suppress(psutil.Error):
            self._handle.nice(19 if sys.platform != "win32" else psutil.IDLE_PRIORITY_CLASS)

    def stop(self, reason: Refusal | None = None) -> None:
        self.stopped_by, self.is_reusable = self.stopped_by or reason, False
        with suppress(ProcessLookupError):
            self._process.kill()

    def discard(self) -> None:
        self.stop()
        self._process._transport.close()  # type: ignore[attr-defined]  # else unread output keeps its pipe open


class Pool:
    def __init__(self, seconds: float, memory_bytes: int) -> None:
        self.seconds, self._memory_bytes = seconds, memory_bytes
        self._quick_slots = 2 * cores()
        self._quick, self._running = asyncio.Semaphore(self._quick_slots), asyncio.Semaphore(MAX_RUNNING)
        self._idle: list[Worker] = []
        self._slow: set[Worker] = set()
        self._waiting = 0

    def close(self) -> None:
        for worker in (*self._idle, *self._slow):
            worker.discard()

    @asynccontextmanager
    async def worker(self, store: str, client_leaves: Callable[[], Awaitable[None]]) -> AsyncIterator[Worker]:
        """A worker that is stopped at the time limit, at the memory cap, or when the client leaves."""
        await self._turn()
        loop, has_quick_slot, worker = asyncio.get_running_loop(), True, None
        watchers: list[asyncio.TimerHandle | asyncio.Task[None]] = []

        async def watch(worker: Worker) -> None:
            nonlocal has_quick_slot
            has_quick_slot = False
            self._quick.release()
            self._slow.add(worker)
            await self._watch(worker, client_leaves)

        try:
            while self._idle and not self._idle[-1].is_alive:
                self._idle.pop().discard()
            worker = started = self._idle.pop() if self._idle else await Worker.start(store)
            watchers.append(loop.call_later(_CHECK_SECONDS, lambda: watchers.append(loop.create_task(watch(started)))))
            yield worker
        finally:
            for watcher in watchers:
                watcher.cancel()
            if worker:
                self._slow.discard(worker)
                if worker.is_idle and worker.is_reusable and len(self._idle) < self._quick_slots + cores():
                    self._idle.append(worker)
                else:
                    worker.discard()
            if has_quick_slot:
                self._quick.release()
            self._running.release()

    async def _turn(self) -> None:
        if self._waiting >= MAX_WAITING:
            raise Refusal(503, f"{MAX_WAITING} queries are waiting already: try again later")
        self._waiting += 1
        try:
            await self._quick.acquire()
            try:
                if not self._running.locked():
                    await self._running.acquire()
                else:
                    await asyncio.wait_for(self._running.acquire(), self.seconds)
            except BaseException:
                self._quick.release()
                raise
        except TimeoutError:
            raise Refusal(503, f"{MAX_RUNNING} slow queries are running already: try again later") from None
        finally:
            self._waiting -= 1

    async def _watch(self, worker: Worker, client_leaves: Callable[[], Awaitable[None]]) -> None:
        loop = asyncio.get_running_loop()
        start, left = loop.time() - _CHECK_SECONDS, asyncio.ensure_future(client_leaves())
        try:
            while not worker.stopped_by:
                await asyncio.wait([left], timeout=_CHECK_SECONDS)
                elapsed, sizes = loop.time() - start, {each: each.memory() for each in self._slow}
                if left.done():
                    worker.stop(Refusal(499, "the client left"))
                elif elapsed > self.seconds:
                    worker.stop(Refusal(504, f"the query ran past this server's limit of {self.seconds:g} s"))
                elif sum(sizes.values()) > self._memory_bytes and sizes[worker] == max(sizes.values()):
                    cap = readable_size(self._memory_bytes)
                    worker.stop(Refusal(507, f"the query ran past this server's memory cap of {cap}"))
                elif elapsed > _SLOW_SECONDS and worker.is_reusable:
                    worker.give_way()
        finally:
            left.cancel()
