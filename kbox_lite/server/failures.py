"""How a request ends without an answer: with a status, or because its client left."""

import asyncio
from types import TracebackType

from starlette.types import Receive

from kbox_lite import errors

_STATUSES = {
    errors.NotFoundError: 404,
    errors.FormatError: 406,
    errors.WorkerError: 500,
    errors.BusyError: 503,
    errors.TimeLimitError: 504,
    errors.MemoryLimitError: 507,
}
_UNWATCHED_SECONDS = 0.05  # a watcher would cost more than a point query does


class Refusal(errors.KBoxError):
    """A failure that only HTTP knows."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def status_of(error: errors.KBoxError) -> int:
    if isinstance(error, Refusal):
        return error.status
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


class WhileConnected:
    """Cancels its block when the client leaves."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self._has_left = receive, False

    def __enter__(self) -> None:
        task = asyncio.current_task()
        assert task
        self._task = task
        self._watcher: asyncio.TimerHandle | asyncio.Task[None]
        self._watcher = task.get_loop().call_later(_UNWATCHED_SECONDS, self._start_watching)

    def __exit__(self, kind: type[BaseException] | None, _: object, __: TracebackType | None) -> None:
        self._watcher.cancel()
        if self._has_left and not self._task.uncancel() and kind is asyncio.CancelledError:
            raise Refusal(499, "the client left")

    def _start_watching(self) -> None:
        self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass
        self._has_left = True
        self._task.cancel()
