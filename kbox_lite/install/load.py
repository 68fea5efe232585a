"""Loading blocks of N-Quads into a store, on several threads and in bounded memory."""

import errno
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

from pyoxigraph import RdfFormat, Store, parse

from kbox_lite.install.parse.nquads import has_other_spellings, may_have_blank_nodes
from kbox_lite.system.machine import cores, memory_bytes

# Oxigraph divides a batch among half the cores, and sorts parts of 8 MiB faster than large ones.
BATCH_BYTES = (8 << 20) * max(1, min(cores() // 2, 3))
_IN_FLIGHT_BYTES = min(memory_bytes() // 100, 128 << 20)  # text, which takes ten times its size while it loads
# More threads than cores leave RocksDB little time to merge files that `optimize` will merge again.
WORKERS = max(2, min(_IN_FLIGHT_BYTES // BATCH_BYTES, 8))

Result = TypeVar("Result")


class Loader:
    """`observe` sees each batch that the store has taken."""

    def __init__(self, store: Store, observe: Callable[[bytes], None] = lambda batch: None) -> None:
        self._store, self._observe = store, observe
        self._pool = ThreadPoolExecutor(WORKERS)
        self._running: deque[Future[object]] = deque()
        self._blocks: list[bytes] = []
        self._size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None:
                self._flush()
                self._wait(until=0)
        finally:
            self._pool.shutdown(cancel_futures=True)
            del self._store

    def add(self, block: bytes) -> None:
        """Takes valid lines only, so the store need not check them again."""
        self._blocks.append(block)
        self._size += len(block)
        if self._size >= BATCH_BYTES:
            self._flush()

    def offer(self, text: bytes) -> Future[bool]:
        """Loads unchecked text if all of it is plain N-Triples, and else none of it. Says which."""
        return self._submit(self._load_if_plain, text)

    def _flush(self) -> None:
        batch, self._blocks, self._size = b"".join(self._blocks), [], 0
        if batch:
            self._submit(self._load, batch)

    def _submit(self, job: Callable[[bytes], Result], batch: bytes) -> Future[Result]:
        self._wait(until=WORKERS)
        future = self._pool.submit(_with_errno, job, batch)
        self._running.append(future)  # type: ignore[arg-type]
        return future

    def _wait(self, until: int) -> None:
        while len(self._running) > until:
            self._running.popleft().result()

    def _load(self, batch: bytes) -> None:
        if may_have_blank_nodes(batch):
            # `bulk_load` renames blank nodes at each call, which would split one that spans batches.
            self._store.bulk_extend(parse(batch, RdfFormat.N_QUADS, lenient=True))
        else:
            self._store.bulk_load(batch, RdfFormat.N_QUADS, lenient=True)
        self._observe(batch)

    def _load_if_plain(self, text: bytes) -> bool:
        if has_other_spellings(text) or may_have_blank_nodes(text):
            return False
        try:
            self._store.bulk_load(text, RdfFormat.N_TRIPLES)  # which commits at the end, or not at all
        except (SyntaxError, MemoryError):
            return False
        self._observe(text)
        return True


def _with_errno(job: Callable[[bytes], Result], batch: bytes) -> Result:
    """The store's failures to write have none, and would pass for damage to the input."""
    try:
        return job(batch)
    except OSError as error:
        raise OSError(error.errno or errno.EIO, error.strerror or str(error)) from error
