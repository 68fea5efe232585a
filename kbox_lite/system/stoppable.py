"""Work in a process of its own, since nothing but a kill interrupts a store or a model.

Both ways, the pipes carry frames: a kind, a length and a payload. The first job makes the worker's state, and each
later one is called with that state. A job announces one value, and may then write bytes. While it is in a step of a
`Progress`, such as building an index, it is paused: its clock stands, and nothing should stop it.
"""

import gc
import io
import os
import pickle
import struct
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, partial
from typing import IO, Any

from kbox_lite.errors import KBoxError, TimeLimitError, WorkerError
from kbox_lite.progress import SILENT, Progress, Report
from kbox_lite.system.processes import exit_with_parent, in_background

HEADER = struct.Struct("!cI")
CHECK_SECONDS = 0.05
DIED = "the worker process died, perhaps for lack of memory"
_JOB, _VALUE, _DATA, _LAST, _FAILURE, _NOTE, _PAUSE, _RESUME = (bytes([kind]) for kind in b"JVDLFNPR")
_FRAME_BYTES = 1 << 16
# Ctrl-C is the parent's to act on. The worker imports from where the parent does, and never runs the user's script.
_BOOT = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]; "
    f"from {__name__} import serve; serve()"
)

Job = Callable[[Any, "Answer"], None]


class Launch:
    """How to start a worker whose state is `prepare()`. A `Progress` within `prepare` hears from the worker."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        pickler = _Relaying(pickled := io.BytesIO())
        pickler.dump(partial(_prepared, prepare, gc.get_threshold()))
        self.first_job, self.progress = _frame(_JOB, pickled.getvalue()), pickler.progress
        self.command = [sys.executable, "-P", "-c", _BOOT, *map(str, sys.path)]
        self.options: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        if sys.platform == "win32":  # as multiprocessing does: a virtual environment's python.exe is only a go-between
            self.command[0] = sys._base_executable  # type: ignore[attr-defined]
            self.options["env"] = os.environ | {"__PYVENV_LAUNCHER__": sys.executable}


class _Relaying(pickle.Pickler):
    progress = SILENT

    def reducer_override(self, value: object) -> Any:
        if not isinstance(value, Progress):
            return NotImplemented
        self.progress = self.progress if value is SILENT else value
        return _parent, ()


class Exchange:
    """The parent's account of the job that a worker runs. Whoever owns the pipes feeds it the frames."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._pauses: list[tuple[str, AbstractContextManager[object] | None]] = []
        self._started = self._paused = time.monotonic()
        self.is_done = False
        self.value: Any = None

    def begin(self, job: Job) -> bytes:
        """What to send to the worker."""
        request = _frame(_JOB, pickle.dumps(job))
        self._started, self.is_done = time.monotonic(), False
        return request

    @property
    def is_paused(self) -> bool:
        return bool(self._pauses)

    @property
    def step(self) -> str:
        """The title of the outermost step that the job is in, if any."""
        return next((title for title, _ in self._pauses if title), "")

    @property
    def seconds(self) -> float:
        return (self._paused if self._pauses else time.monotonic()) - self._started

    def take(self, kind: bytes, payload: bytes) -> bytes | None:
        """The bytes that the job wrote, if the frame has some or is the last. Raises what the job raised."""
        self.is_done = kind in (_LAST, _FAILURE)
        if kind in (_DATA, _LAST):
            return payload
        if kind == _VALUE:
            self.value = pickle.loads(payload)
        elif kind == _FAILURE:
            raise pickle.loads(payload)
        elif kind == _NOTE:
            self._progress.note(payload.decode())
        elif kind == _PAUSE:
            self._paused = self._paused if self._pauses else time.monotonic()
            step = self._progress.step(payload.decode()) if payload else None
            self._pauses.append((payload.decode(), step))
            if step:
                step.__enter__()
        else:
            self._resume()
        return None

    def close(self) -> None:
        while self._pauses:
            self._resume()

    def _resume(self) -> None:
        if len(self._pauses) == 1:
            self._started += time.monotonic() - self._paused
        if step := self._pauses.pop()[1]:
            step.__exit__(None, None, None)


class Runner:
    """Runs jobs for callers that wait, on any thread. A worker that ends its job is kept for the next one."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        self._launch = Launch(prepare)
        self._idle: dict[int, list[subprocess.Popen[bytes]]] = {}  # by our own id, since a fork must not share them
        weakref.finalize(self, _end_all, self._idle)

    def run(self, job: Job, output: IO[bytes], seconds: float) -> Any:
        """The value that the job announces. Starting a worker does not count as its time."""
        idle, exchange = self._idle.setdefault(os.getpid(), []), Exchange(self._launch.progress)
        process = self._living(idle)
        is_new, process = not process, process or subprocess.Popen(self._launch.command, **self._launch.options)
        is_reusable = False
        try:
            if is_new:
                _await(process, self._launch.first_job, exchange, output, float("inf"))
            is_reusable = True
            _await(process, exchange.begin(job), exchange, output, seconds)
            return exchange.value
        finally:
            if is_reusable and exchange.is_done and process.poll() is None:
                idle.append(process)
            else:
                _end(process)
            exchange.close()

    def close(self) -> None:
        _end_all(self._idle)

    @staticmethod
    def _living(idle: "list[subprocess.Popen[bytes]]") -> "subprocess.Popen[bytes] | None":
        with suppress(IndexError):
            while (process := idle.pop()).poll() is not None:
                _end(process)
            return process
        return None


def _await(process: "subprocess.Popen[bytes]", job: bytes, exchange: Exchange, output: IO[bytes], limit: float) -> None:
    """A thread works the pipes, because Windows can neither time out nor interrupt a read."""

    def converse() -> None:
        assert process.stdin and process.stdout
        with suppress(OSError):  # the read reports it
            process.stdin.write(job)
            process.stdin.flush()
        while not exchange.is_done:
            if not (frame := _read(process.stdout)):
                raise WorkerError(DIED)
            output.write(exchange.take(*frame) or b"")

    conversation = in_background(converse)
    try:
        while not wait([conversation], CHECK_SECONDS).done:
            if exchange.seconds > limit and not exchange.is_paused:
                raise TimeLimitError(f"the query ran past its time limit of {limit:g} s")
    except BaseException:
        process.kill()
        wait([conversation])
        process.wait()
        raise
    conversation.result()


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


def _end_all(idle: "dict[int, list[subprocess.Popen[bytes]]]") -> None:
    for process in idle.pop(os.getpid(), ()):
        _end(process)


def _frame(kind: bytes, payload: bytes = b"") -> bytes:
    return HEADER.pack(kind, len(payload)) + payload


def _read(pipe: IO[bytes]) -> tuple[bytes, bytes] | None:
    if len(header := pipe.read(HEADER.size)) < HEADER.size:
        return None
    kind, size = HEADER.unpack(header)
    return (kind, payload) if len(payload := pipe.read(size)) == size else None


class _Parent(Progress):
    """The worker's end of the pipe."""

    def __init__(self) -> None:
        self._pipe, self._lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 1)  # what a library prints must not pass for a frame

    def send(self, frames: bytes) -> None:
        try:
            with self._lock:
                self._pipe.write(frames)
                self._pipe.flush()
        except OSError:  # the parent is gone
            os._exit(0)

    def note(self, message: str) -> None:
        self.send(_frame(_NOTE, message.encode(errors="replace")))

    @contextmanager
    def step(self, title: str) -> Iterator[Report]:
        self.send(_frame(_PAUSE, title.encode(errors="replace")))
        try:
            yield lambda done, total: None
        finally:
            self.send(_frame(_RESUME))


@cache
def _parent() -> _Parent:
    return _Parent()


class Answer:
    """Holds the start back, so that a short answer is one write and an early failure comes before any of it."""

    def __init__(self) -> None:
        self._frames, self._data = b"", bytearray()

    def announce(self, value: object) -> None:
        self._frames = _frame(_VALUE, pickle.dumps(value))

    def untimed(self) -> AbstractContextManager[object]:
        """A short pause that nobody is told of, for getting ready."""
        return _parent().step("")

    def write(self, data: bytes) -> int:
        self._data += data
        if len(self._data) >= _FRAME_BYTES:
            self.send(_DATA)
        return len(data)

    def flush(self) -> None:
        pass

    def send(self, kind: bytes) -> None:
        _parent().send(self._frames + _frame(kind, bytes(self._data)))
        self._frames, self._data = b"", bytearray()


def _prepared(prepare: Callable[[], object], gc_thresholds: tuple[int, int, int]) -> object:
    gc.set_threshold(*gc_thresholds)
    return prepare()


def serve() -> None:
    """A worker's whole life."""
    parent, state = _parent(), list[object]()
    exit_with_parent()
    while frame := _read(sys.stdin.buffer):
        try:
            job, answer = pickle.loads(frame[1]), Answer()
            if state:
                job(state[0], answer)
            else:
                state.append(job())
            answer.send(_LAST)
        except KBoxError as error:
            parent.send(_frame(_FAILURE, pickle.dumps(error)))
        except Exception as error:
            traceback.print_exc()
            parent.send(_frame(_FAILURE, pickle.dumps(WorkerError(f"the worker failed with {type(error).__name__}"))))
