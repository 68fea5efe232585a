"""Workers of one kind. Slow jobs give up their turn and their priority, so that quick ones are still answered."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from kbox_lite.errors import BusyError, KBoxError, MemoryLimitError, TimeLimitError, WorkerError
from kbox_lite.progress import readable_size
from kbox_lite.service.worker import Worker
from kbox_lite.system.stoppable import CHECK_SECONDS, Job, Launch

MAX_WAITING = 256


@dataclass
class Limits:
    """The time is for each job. The memory is for what the slow jobs of all pools have taken, together."""

    seconds: float
    memory_bytes: int
    taken: dict[Worker, int] = field(default_factory=dict, init=False)
    jobs: int = field(default=0, init=False)  # that have begun


@dataclass(frozen=True)
class Staffing:
    noun: str  # what messages call a job
    quick: int  # jobs at once that are not yet slow
    most: int  # jobs at once
    patience: float  # seconds until a job is slow; one that ends sooner costs no worker, even if its caller left
    priority_seconds: float
    spares: int = 0  # workers kept ready beside those that are slow


@dataclass(eq=False)
class _Run:
    worker: Worker
    number: int = 0
    timer: asyncio.TimerHandle | None = None
    is_slow: bool = False
    is_abandoned: bool = False
    baseline: int | None = None  # of memory


class Pool:
    def __init__(self, launch: Launch, staffing: Staffing, limits: Limits) -> None:
        self._launch, self._staffing, self._limits = launch, staffing, limits
        self._quick, self._running = asyncio.Semaphore(staffing.quick), asyncio.Semaphore(staffing.most)
        self._idle: list[Worker] = []
        self._runs: list[_Run] = []  # the oldest first
        self._takers: list[asyncio.Future[Worker]] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._waiting = self._starting = self._handed = 0
        self._is_closed = False

    async def close(self) -> None:
        self._is_closed = True
        for task in self._tasks:
            task.cancel()
        workers = [*self._idle, *(run.worker for run in self._runs)]
        await asyncio.gather(*self._tasks, *(worker.end() for worker in workers), return_exceptions=True)

    @asynccontextmanager
    async def run(self, job: Job) -> AsyncIterator[Worker]:
        """The job is stopped at the time limit, at the memory cap, or when this block is left before it ends."""
        await self._turn()
        try:
            run = _Run(self._ready() or await self._next_ready())
        except BaseException:
            self._quick.release()
            self._running.release()
            raise
        self._runs.append(run)
        run.number = self._limits.jobs = self._limits.jobs + 1
        run.timer = asyncio.get_running_loop().call_later(CHECK_SECONDS, self._check, run)
        try:
            run.worker.submit(job)
            yield run.worker
        finally:
            if run.worker.exchange.is_done or run.worker.stopped_by:
                self._finish(run)
            else:
                run.is_abandoned = True
                self._spawn(self._see_out(run))

    def replenish(self) -> None:
        """Starts a worker for each job that lacks one, and the spares."""
        if self._is_closed:
            return
        wanted, spares = len(self._takers), self._staffing.spares
        if spares:
            slow = sum(run.is_slow for run in self._runs)
            wanted = max(wanted, max(slow, 1) + spares - len(self._runs) - len(self._idle) - self._handed)
        for _ in range(wanted - self._starting):
            self._starting += 1
            self._spawn(self._start())

    async def _turn(self) -> None:
        if self._waiting >= MAX_WAITING:
            raise BusyError(f"{MAX_WAITING} requests are waiting already: try again later")
        self._waiting += 1
        try:
            await self._quick.acquire()
            try:
                if not self._running.locked():
                    await self._running.acquire()
                else:
                    await asyncio.wait_for(self._running.acquire(), self._limits.seconds)
            except BaseException:
                self._quick.release()
                raise
        except TimeoutError:
            raise BusyError(f"{self._staffing.most} slow requests are running already: try again later") from None
        finally:
            self._waiting -= 1

    def _ready(self) -> Worker | None:
        while self._idle:
            if (worker := self._idle.pop()).is_alive:
                return worker
            worker.discard()
        return None

    async def _next_ready(self) -> Worker:
        """A new worker, or one that ends its job sooner."""
        taker: asyncio.Future[Worker] = asyncio.get_running_loop().create_future()
        self._takers.append(taker)
        self.replenish()
        try:
            await asyncio.wait([taker])  # which, if it is cancelled, leaves the future alone
        except asyncio.CancelledError:
            if not taker.done():
                self._takers.remove(taker)
            elif not taker.exception():
                self._handed -= 1
                self._offer(taker.result())
            raise
        worker = taker.result()
        self._handed -= 1
        return worker

    def _offer(self, worker: Worker) -> None:
        if self._is_closed or not worker.is_reusable or len(self._idle) >= self._staffing.quick * 3 // 2:
            worker.discard()
            self.replenish()
        elif self._takers:
            self._handed += 1
            self._takers.pop(0).set_result(worker)
        else:
            self._idle.append(worker)

    async def _start(self) -> None:
        try:
            worker = await Worker.start(self._launch)
        except KBoxError as error:  # the next request tries again
            while self._takers:
                self._takers.pop().set_exception(WorkerError(str(error)))
        else:
            self._offer(worker)
        finally:
            self._starting -= 1

    async def _see_out(self, run: _Run) -> None:
        try:
            with suppress(KBoxError):
                while not run.worker.exchange.is_done:
                    await run.worker.read()
        finally:
            self._finish(run)

    def _finish(self, run: _Run) -> None:
        assert run.timer
        run.timer.cancel()
        self._runs.remove(run)
        self._limits.taken.pop(run.worker, None)
        self._offer(run.worker)
        if not run.is_slow:
            self._quick.release()
        self._running.release()

    def _check(self, run: _Run) -> None:
        run.timer = asyncio.get_running_loop().call_later(CHECK_SECONDS, self._check, run)
        worker, staffing, limits = run.worker, self._staffing, self._limits
        seconds = worker.exchange.seconds
        if not run.is_slow and (seconds >= staffing.patience or worker.exchange.step):
            run.is_slow = True
            self._quick.release()
            self.replenish()
        if run.is_abandoned and self._repeats_a_step(run):
            worker.stop(WorkerError("the caller left"))
        if worker.exchange.is_paused or worker.stopped_by:
            run.baseline = None
            limits.taken.pop(worker, None)
            return
        memory = worker.memory()
        run.baseline = run.baseline or memory
        limits.taken[worker] = max(memory - run.baseline, 0)
        past = f"the {staffing.noun} ran past this server's"
        if seconds > limits.seconds:
            worker.stop(TimeLimitError(f"{past} limit of {limits.seconds:g} s"))
        elif sum(limits.taken.values()) > limits.memory_bytes and limits.taken[worker] == max(limits.taken.values()):
            worker.stop(MemoryLimitError(f"{past} memory cap of {readable_size(limits.memory_bytes)}"))
        elif run.is_abandoned and seconds >= staffing.patience:
            worker.stop(WorkerError("the caller left"))
        elif seconds > staffing.priority_seconds and worker.is_reusable and limits.jobs > run.number:
            worker.give_way()  # which costs a warm worker, so not before another job has come

    def _repeats_a_step(self, run: _Run) -> bool:
        """Then it only waits for the older job's index. Callers that give up and retry must not use up the workers."""
        step = run.worker.exchange.step
        return bool(step) and any(older.worker.exchange.step == step for older in self._runs[: self._runs.index(run)])

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
