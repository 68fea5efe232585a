"""Inputs that are read while they are still being downloaded and checked."""

import io
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kbox_lite.errors import DamagedError, InputError
from kbox_lite.install.fetch.sources import Fetched, fetch
from kbox_lite.install.fetch.watcher import Follower
from kbox_lite.install.plan import Input
from kbox_lite.progress import Progress
from kbox_lite.storage.manifest import Source
from kbox_lite.system.machine import is_windows
from kbox_lite.system.processes import in_background

_POLL_SECONDS = 0.02
_SMALL_BYTES = 10 << 20


class Superseded(Exception):
    """What was read is not what arrived in the end: the download started over, or came from a mirror."""


class Arrival(Follower):
    def __init__(self, given: Input, cancelled: threading.Event) -> None:
        super().__init__(cancelled)
        self.input = given
        self.fetched: Future[Fetched] = Future()
        self.failure: Exception | None = None  # of this input or another, which dooms the install
        self._early: tuple[Path, int] | None = None
        self._opened: tuple[io.FileIO, int] | None = None

    def expect(self, path: Path, size: int | None) -> None:
        if size is not None and not is_windows():  # which cannot rename an open file
            self._early = path, size

    @property
    def source(self) -> Source:
        return self.fetched.result().source

    @contextmanager
    def open(self) -> Iterator["ArrivingFile"]:
        """Ends once the whole file has passed its checks. Their verdict comes before any fault in the content."""
        try:
            yield self.peek()
        except InputError as error:
            if self.fetched.done() or self.failure or self.input.sha256 or self.input.mirrors:
                self._confirm()
                self.distrust(isinstance(error, DamagedError))
            raise
        self._confirm()

    def peek(self) -> "ArrivingFile":
        """The file that `open` will give, however the download goes meanwhile."""
        while not self._opened:
            if self.fetched.done():
                self._opened = io.FileIO(self.fetched.result().path), self.source.bytes
            elif early := self._early:
                with suppress(FileNotFoundError):
                    self._opened = io.FileIO(early[0]), early[1]
            if not self._opened:
                wait([self.fetched], _POLL_SECONDS)
        return ArrivingFile(*self._opened, self)

    def distrust(self, is_damaged: bool) -> None:
        """Drops an unreadable download that is damaged, or small enough to be an error page, and has no checksum."""
        source = self.source
        if Input(source.location).is_remote and not source.verified and (is_damaged or source.bytes < _SMALL_BYTES):
            self.close()
            self.fetched.result().path.unlink(missing_ok=True)

    def close(self) -> None:
        if self._opened:
            self._opened[0].close()
            self._opened = None

    def _confirm(self) -> None:
        if self.failure:
            raise self.failure
        file, size = self._opened or (None, 0)
        arrived = self.fetched.result().path.stat()
        is_same = file and os.path.samestat(os.fstat(file.fileno()), arrived) and size == self.source.bytes
        self.close()
        if not is_same:
            raise Superseded


class ArrivingFile(io.RawIOBase):
    """A read waits for its bytes. If they will never come, or the install is doomed, the file ends early."""

    def __init__(self, file: io.FileIO, size: int, arrival: Arrival) -> None:
        self.size, self._file, self._arrival = size, file, arrival
        self._position, self._waits, self._seeking = 0, True, threading.Lock()

    def read_at(self, start: int, count: int) -> bytes:
        end, fetched = min(start + count, self.size), self._arrival.fetched
        while self._waits and not fetched.done() and os.fstat(self._file.fileno()).st_size < end:
            wait([fetched], _POLL_SECONDS)
        if self._arrival.failure:
            return b""
        with self._seeking:
            self._file.seek(start)
            return self._file.read(max(end - start, 0))

    def stop_waiting(self) -> None:
        self._waits = False

    def readinto(self, buffer: Any) -> int:
        data = self.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self.size)[whence]) < 0:
            raise OSError("the file is too short")
        self._position = position
        return position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


@contextmanager
def arriving(inputs: Sequence[Input], downloads: Path, recheck: bool, progress: Progress) -> Iterator[list[Arrival]]:
    """Fetches the inputs in order on another thread. One that fails takes the later ones with it."""
    cancelled = threading.Event()
    arrivals = [Arrival(given, cancelled) for given in inputs]

    def fetch_all() -> None:
        try:
            for arrival in arrivals:
                arrival.fetched.set_result(fetch(arrival.input, downloads, recheck, progress, arrival))
        except Exception as error:
            for arrival in arrivals:
                arrival.failure = error
                if not arrival.fetched.done():
                    arrival.fetched.set_exception(error)

    fetching = in_background(fetch_all)
    try:
        yield arrivals
    finally:
        cancelled.set()
        wait([fetching], timeout=2)  # a stalled connection is left behind, and will write nothing
        for arrival in arrivals:
            arrival.close()
