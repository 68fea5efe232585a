"""Progress on stderr: a bar on a terminal, a line for each step elsewhere."""

import atexit
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from kbox_lite.cli.output import printable, say
from kbox_lite.progress import Progress, Report, readable_size

if TYPE_CHECKING:
    import rich.progress

_SECONDS_BETWEEN_LINES = 5
_changing = threading.Lock()


class ConsoleProgress(Progress):
    def note(self, message: str) -> None:
        say(message)

    def step(self, title: str) -> AbstractContextManager[Report]:  # type: ignore[override]
        return self._shown(
            title, lambda done, total: readable_size(done) + f" of {readable_size(total or 0)}" * bool(total)
        )

    @contextmanager
    def tally(self, title: str) -> Iterator[Report]:
        said = time.monotonic()

        def report(done: int, total: int | None) -> None:
            nonlocal said
            draw(done, total)
            if not sys.stderr.isatty() and time.monotonic() - said > _SECONDS_BETWEEN_LINES:
                say(f"{title}: {_share(done, total)}")
                said = time.monotonic()

        with self._shown(title, _share) as draw:
            yield report

    @contextmanager
    def _shown(self, title: str, amount: Callable[[int, int | None], str]) -> Iterator[Report]:
        if not sys.stderr.isatty():
            say(title)
            yield lambda done, total: None
            return
        with _changing:
            bars = _bars()
            task = bars.add_task(printable(title), total=None, amount="")
            bars.start()

        def report(done: int, total: int | None) -> None:
            bars.update(task, completed=done, total=total, amount=amount(done, total))

        try:
            yield report
        finally:
            with _changing:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.stop()


def _share(done: int, total: int | None) -> str:
    return f"{done / total:.0%}" if total else f"{done:,}"


@cache
def _bars() -> "rich.progress.Progress":
    """One display for all steps, since a download goes on while its file is read."""
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[amount]}"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    bars = progress.Progress(*columns, console=Console(stderr=True), transient=True)
    atexit.register(bars.stop)  # a stalled download may never end its step
    return bars
