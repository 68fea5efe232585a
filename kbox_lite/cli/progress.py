"""Progress on stderr: a bar on a terminal, a line for each step elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from kbox_lite.cli.output import printable, say
from kbox_lite.progress import Progress, Report, readable_size


class ConsoleProgress(Progress):
    def note(self, message: str) -> None:
        say(message)

    @contextmanager
    def step(self, title: str) -> Iterator[Report]:
        if not sys.stderr.isatty():
            say(title)
            yield lambda done, total: None
            return
        from rich import progress
        from rich.console import Console

        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[amount]}"),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
        )
        with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(printable(title), total=None, amount="")

            def report(done: int, total: int | None) -> None:
                amount = readable_size(done) + (f" of {readable_size(total)}" if total else "")
                bar.update(task, completed=done, total=total, amount=amount)

            yield report
