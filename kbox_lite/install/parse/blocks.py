"""Text cut into blocks that can be parsed one by one."""

from collections import deque
from collections.abc import Iterator

from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.load import BATCH_BYTES
from kbox_lite.install.parse import turtle
from kbox_lite.system.streams import MAX_LINE_BYTES, line_too_long

BLOCK_BYTES = BATCH_BYTES
STATEMENT_BYTES = 32 << 20  # a longer one is not held in memory


class Blocks:
    def __init__(self, member: Member) -> None:
        self._member = member
        self._held: deque[bytes] = deque()
        self._overlong = b""

    def of_lines(self) -> Iterator[bytes]:
        """All that is still unread."""
        if self._overlong:
            yield self._overlong
        while start := self._read():
            begun = len(start) - max(start.rfind(b"\n"), start.rfind(b"\r")) - 1
            yield start + self._read_line(begun)

    def of_statements(self) -> Iterator[bytes]:
        """Whole statements of Turtle. Ends early at one that is too long, which is left for `of_lines`."""
        for block in self.of_lines():
            quotes, more = turtle.open_quotes(block), bytearray()
            while line := self._read_line():
                more += line
                line = quotes + line
                quotes = turtle.open_quotes(line)
                if not quotes and b"." in line and turtle.ends_statement(line):
                    break
                if len(more) > STATEMENT_BYTES:
                    self._overlong = block + more
                    return
            yield block + more

    def _read(self) -> bytes:
        held, self._held = b"".join(self._held), deque()
        return held + self._member.stream.read(BLOCK_BYTES)

    def _read_line(self, begun: int = 0) -> bytes:
        """`readline` runs on past lines that end in CR alone. They are held, and the last may be unfinished."""
        if len(self._held) <= 1:
            text = b"".join(self._held) + self._member.stream.readline(MAX_LINE_BYTES)
            self._held = deque(text.splitlines(keepends=True))
        line = self._held.popleft() if self._held else b""
        if begun + len(line) >= MAX_LINE_BYTES:
            raise line_too_long(self._member.name)
        return line
