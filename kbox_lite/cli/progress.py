"""Progress on stderr: a bar on a terminal, a line for each step elsewhere."""

import atexit
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from kbox_lite.cli.output import printable, say
from kbox_lite.progress import Progress, Report, readable_size

if TYPE_CHECKING:
    import rich.progress

_changing = threading.Lock()


class ConsoleProgress(Progress):
    def note(self, message: str) -> None:
        say(message)

    @contextmanager
    def step(self, title: str) -> Iterator[Report]:
        if not sys.stderr.isatty():
            say(title)
            yield lambda done, total: None
            return
        with _changing:
            bars = _bars()
            task = bars.add_task(printable(title), total=None, amount="")
            bars.start()

        def report(done: int, total: int | None) -> None:
            amount = readable_size(done) + (f" of {readable_size(total)}" if total else "")
            bars.update(task, completed=done, total=total, amount=amount)

        try:
            yield report
        finally:
            with _changing:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.stop()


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
