"""Ctrl-C that a library cannot swallow.

DuckDB, while it imports pandas, and `io.BufferedReader`, while it asks for the position, discard any exception.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_heard = threading.local()  # so that a job on another thread goes on


@contextmanager
def remembered() -> Iterator[None]:
    """Changes nothing unless Python's own handler is in charge of this thread."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, _remember)
    try:
        yield
        repeat_if_swallowed()
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        _heard.interrupt = False


def repeat_if_swallowed() -> None:
    if getattr(_heard, "interrupt", False):
        raise KeyboardInterrupt


def _remember(number: int, frame: FrameType | None) -> None:
    _heard.interrupt = True
    raise KeyboardInterrupt
