"""Loading blocks of N-Quads into a store, on several threads and in bounded memory."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from pyoxigraph import RdfFormat, Store, parse

from kbox_lite.install.nquads import may_have_blank_nodes
from kbox_lite.parallel import cores

BATCH_BYTES = 48 << 20
WORKERS = max(2, min(cores(), 6))


class Loader:
    """Takes valid lines only, so the store need not check them again. `observe` sees each batch too."""

    def __init__(self, store: Store, observe: Callable[[bytes], None] | None = None) -> None:
        self._store, self._observe = store, observe
        self._pool = ThreadPoolExecutor(WORKERS)
        self._running: deque[Future[None]] = deque()
        self._blocks: list[bytes] = []
        self._size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None:
                self._submit()
                self._wait(until=0)
        finally:
            self._pool.shutdown(cancel_futures=True)
            del self._store

    def add(self, block: bytes) -> None:
        self._blocks.append(block)
        self._size += len(block)
        if self._size >= BATCH_BYTES:
            self._submit()

    def _submit(self) -> None:
        batch, self._blocks, self._size = b"".join(self._blocks), [], 0
        self._wait(until=WORKERS)
        if batch:
            self._running.append(self._pool.submit(self._load, batch))

    def _wait(self, until: int) -> None:
        while len(self._running) > until:
            self._running.popleft().result()

    def _load(self, batch: bytes) -> None:
        if may_have_blank_nodes(batch):
            # `bulk_load` renames blank nodes at each call, which would split one that spans batches.
            self._store.bulk_extend(parse(batch, RdfFormat.N_QUADS, lenient=True))
        else:
            self._store.bulk_load(batch, RdfFormat.N_QUADS, lenient=True)
        if self._observe:
            self._observe(batch)
