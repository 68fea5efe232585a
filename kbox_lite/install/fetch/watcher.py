"""The link between a download and whoever is waiting for it."""

import threading
from concurrent.futures import CancelledError
from pathlib import Path


class Follower:
    """Learns where a file's bytes will appear, and can call the fetching off."""

    def __init__(self, cancelled: threading.Event | None = None) -> None:
        self._cancelled = cancelled or threading.Event()

    def expect(self, path: Path, size: int | None) -> None:
        """The file only ever grows. A download that starts over does so in a new one."""

    def check(self, after_seconds: float = 0) -> None:
        if self._cancelled.wait(after_seconds):
            raise CancelledError
