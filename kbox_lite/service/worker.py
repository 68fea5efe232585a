"""A stoppable process, as an event loop sees it."""

import asyncio
import os
import sys
from contextlib import suppress
from functools import cached_property

import psutil

from kbox_lite.errors import KBoxError, WorkerError
from kbox_lite.system.stoppable import DIED, HEADER, Exchange, Job, Launch


class Worker:
    def __init__(self, process: asyncio.subprocess.Process, exchange: Exchange) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._header: bytes | None = None  # outlasts a read that is cancelled halfway
        self.exchange = exchange
        self.is_reusable = True
        self.stopped_by: KBoxError | None = None

    @classmethod
    async def start(cls, launch: Launch) -> "Worker":
        """Returns once it is ready, so that starting up does not pass for slow work."""
        try:
            process = await asyncio.create_subprocess_exec(*launch.command, **launch.options, limit=1 << 20)
        except OSError as error:
            raise WorkerError(f"cannot start a worker process ({error.strerror})") from error
        worker = cls(process, Exchange(launch.progress))
        try:
            worker._input.write(launch.first_job)
            await worker.read()
        except BaseException:
            worker.discard()
            raise
        return worker

    @cached_property
    def _handle(self) -> psutil.Process:
        return psutil.Process(self._process.pid)

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None and not self._output.at_eof()

    def submit(self, job: Job) -> None:
        self._input.write(self.exchange.begin(job))

    async def read(self) -> bytes:
        """The next part of what the job writes. By then, `exchange` has the value that it announced."""
        while True:
            try:
                self._header = self._header or await self._output.readexactly(HEADER.size)
                kind, size = HEADER.unpack(self._header)
                payload, self._header = await self._output.readexactly(size), None
            except asyncio.IncompleteReadError:
                self.stop(WorkerError(DIED))
            if self.stopped_by:
                raise self.stopped_by
            if (data := self.exchange.take(kind, payload)) is not None:
                return data

    def memory(self) -> int:
        with suppress(psutil.Error):
            return int(self._handle.memory_info().rss)
        return 0

    def give_way(self) -> None:
        """A priority cannot be raised again, so this worker will not be used again."""
        self.is_reusable = False
        with suppress(psutil.Error, OSError):
            self._handle.nice(19 if sys.platform != "win32" else psutil.IDLE_PRIORITY_CLASS)
            if sys.platform == "linux":  # where each thread has its own
                for thread in self._handle.threads():
                    os.setpriority(os.PRIO_PROCESS, thread.id, 19)

    def stop(self, reason: KBoxError) -> None:
        self.stopped_by, self.is_reusable = self.stopped_by or reason, False
        if self._process.returncode is None:
            with suppress(psutil.Error):  # asyncio's own `kill` may reap the process under its watcher, which complains
                self._handle.kill()

    def discard(self) -> None:
        self.stop(WorkerError("the work was stopped"))
        self.exchange.close()
        self._input.close()
        self._output._transport.close()  # type: ignore[attr-defined]  # else unread output keeps its pipe open

    async def end(self) -> None:
        self.discard()
        await self._process.wait()
