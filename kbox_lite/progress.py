"""How long jobs report on themselves. The library is silent; the command line draws."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[int, int | None], None]  # bytes done, and bytes in all if known


class Progress:
    """Ignores every report. Subclass it to show them. A download reports from a thread of its own."""

    def note(self, message: str) -> None:
        """Something that the user should know, though the job goes on."""

    @contextmanager
    def step(self, title: str) -> Iterator[Report]:
        """One stage of a job. One that can measure itself calls what this yields."""
        yield lambda done, total: None

    @contextmanager
    def tally(self, title: str) -> Iterator[Report]:
        """A stage that counts things, not bytes."""
        yield lambda done, total: None


SILENT = Progress()


def readable_size(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.3g} {unit}" if size < 999 else f"999 {unit}"
        size /= 1000
    return f"{size:.3g} TB"
