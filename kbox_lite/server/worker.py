"""A process that runs queries, so that one which runs away can be killed.

It opens the store that its argument names, and says that it is ready. Then it reads a `Job` from each line of stdin,
and answers in frames: a kind, a length and a payload.
"""

import os
import signal
import struct
import sys
from contextlib import suppress
from functools import cache
from typing import IO, Any, cast

import msgspec
from pyoxigraph import NamedNode, QueryResultsFormat, QueryTriples, RdfFormat, Store

from kbox_lite.dataset import allow_many_open_files
from kbox_lite.errors import QueryError, QuerySyntaxError
from kbox_lite.graph.serializing import write_results
from kbox_lite.graph.sparql import evaluate
from kbox_lite.parallel import exit_with_parent

HEADER = struct.Struct("!cI")
TYPE, DATA, LAST, FAILURE = b"T", b"D", b"L", b"F"
_FRAME_BYTES = 1 << 16


class Job(msgspec.Struct, array_like=True):
    """The media types are those to answer in, or None if the client accepts none that fits."""

    store: str
    query: str
    base_iri: str
    default_graphs: list[str]
    named_graphs: list[str]
    solutions_type: str | None
    triples_type: str | None


class Failure(msgspec.Struct):
    status: int
    message: str


class _Answer:
    """Holds the start back, so that a short answer is one write and an early failure can still set the status."""

    def __init__(self) -> None:
        self._frames, self._data = b"", bytearray()

    def start(self, media_type: str) -> None:
        self._frames = _frame(TYPE, media_type.encode())

    def write(self, data: bytes) -> int:
        self._data += data
        if len(self._data) >= _FRAME_BYTES:
            self.send(DATA)
        return len(data)

    def flush(self) -> None:
        pass

    def send(self, kind: bytes) -> None:
        _send(self._frames + _frame(kind, bytes(self._data)))
        self._frames, self._data = b"", bytearray()


def _frame(kind: bytes, payload: bytes) -> bytes:
    return HEADER.pack(kind, len(payload)) + payload


def _send(frames: bytes) -> None:
    sys.stdout.buffer.write(frames)
    sys.stdout.buffer.flush()


def _run(job: Job, store: Store) -> Failure | None:
    dataset: dict[str, Any] = {}
    try:
        if job.default_graphs or job.named_graphs:  # together they replace the query's own FROM clauses
            dataset = {
                "default_graph": list(map(NamedNode, job.default_graphs)),
                "named_graphs": list(map(NamedNode, job.named_graphs)),
            }
        results = evaluate(store, job.query, base_iri=job.base_iri, **dataset)
    except QuerySyntaxError as error:
        return Failure(400, f"{error}\n{error.pointer}")
    except (QueryError, ValueError) as error:
        return Failure(400, str(error))
    media_type = job.triples_type if isinstance(results, QueryTriples) else job.solutions_type
    if media_type is None:
        return Failure(406, "the Accept header has no format for this kind of query")
    answer = _Answer()
    answer.start(media_type)
    formats = RdfFormat if isinstance(results, QueryTriples) else QueryResultsFormat
    try:
        write_results(results, cast(IO[bytes], answer), formats.from_media_type(media_type))
    except QueryError as error:
        return Failure(406, str(error))
    answer.send(LAST)
    return None


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    allow_many_open_files()
    if sys.platform == "linux":  # else each job that the server hands over takes the core from it
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    opened = cache(Store.read_only)
    with suppress(OSError, RuntimeError):  # the first job reports it
        opened(sys.argv[1])
    _send(_frame(LAST, b""))
    for line in sys.stdin.buffer:
        job = msgspec.json.decode(line, type=Job)
        try:
            failure = _run(job, opened(job.store))
        except BrokenPipeError:
            os._exit(0)
        except (OSError, RuntimeError) as error:
            failure = Failure(500, f"the query failed: {str(error).replace(job.store, 'the store')}")
        if failure:
            _send(_frame(FAILURE, msgspec.json.encode(failure)))


if __name__ == "__main__":
    main()
