"""N-Triples, N-Quads and Turtle, read so that a bad line never costs a good one.

Most dumps are clean N-Triples, so each block is first offered to the store as it is. One that the store refuses is
parsed here, and divided until the faulty statements stand alone, since the parser's own recovery lets an unclosed term
swallow the next line.
"""

import operator
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import chain

from pyoxigraph import RdfFormat, parse

from kbox_lite.install import turtle
from kbox_lite.install.faults import Faults
from kbox_lite.install.load import BATCH_BYTES, WORKERS
from kbox_lite.install.members import Member
from kbox_lite.install.mend import mend
from kbox_lite.install.nquads import has_other_spellings, read_whole, reason, to_nquads
from kbox_lite.streams import MAX_LINE_BYTES, from_chunks, line_too_long

Offer = Callable[[bytes], Future[bool]]

BLOCK_BYTES = BATCH_BYTES
_PARTS = 16
_MENDED_TOGETHER = 300  # lines


class _CannotResume(Exception):
    """A Turtle statement that spans lines is faulty, or was cut by the end of the block."""

    def __init__(self, line: int) -> None:
        self.line = line


class LineReader:
    def __init__(self, member: Member, syntax: RdfFormat, faults: Faults) -> None:
        self._member, self._syntax, self._strict = member, syntax, faults.strict
        self._faults = faults.of(member.name, syntax.name)
        self._is_turtle = syntax == RdfFormat.TURTLE
        self._directives = b""
        self._base_iri = member.base_iri
        self._held: deque[bytes] = deque()
        self._ahead: deque[tuple[bytes, Future[bool] | None]] = deque()

    def blocks(self, offer: Offer) -> Iterator[bytes]:
        """As N-Quads, all that `offer` did not take."""
        line = 1
        for block, taken in self._offered(offer):
            lines = block.count(b"\n") + (block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0)
            try:
                if taken and taken.result():
                    self._faults.good += lines
                else:
                    yield from self._salvaged(block, line)
            except _CannotResume as stop:
                yield from self._rest(b"".join(block.splitlines(keepends=True)[stop.line - line :]), stop.line)
                return
            line += lines
        self._faults.check()

    def _offered(self, offer: Offer) -> Iterator[tuple[bytes, Future[bool] | None]]:
        """Offers run a few blocks ahead, so that the store's threads have work while we wait for the first answer."""
        may_be_in_string = False
        while block := self._next_block():
            is_worth_it = len(block) >= BLOCK_BYTES and not may_be_in_string
            self._ahead.append((block, offer(block) if is_worth_it else None))
            may_be_in_string = may_be_in_string or (self._is_turtle and turtle.may_have_long_strings(block))
            if len(self._ahead) > WORKERS:
                yield self._ahead.popleft()
        while self._ahead:
            yield self._ahead.popleft()

    def _next_block(self) -> bytes:
        """Ends at a line's end, and for Turtle at what looks like a statement's."""
        parts, extra = [self._read()], 0
        begun = len(parts[0]) - max(parts[0].rfind(b"\n"), parts[0].rfind(b"\r")) - 1
        while line := self._read_line():
            if begun + len(line) >= MAX_LINE_BYTES:
                raise line_too_long(self._member.name)
            parts.append(line)
            begun = 0
            extra += len(line)
            is_whole_line = len(parts) > 2
            if not self._is_turtle or (is_whole_line and turtle.ends_statement(line)) or extra > BLOCK_BYTES:
                break
        block = b"".join(parts)
        return block if not block or block.endswith(b"\n") else block + b"\n"

    def _read(self) -> bytes:
        held, self._held = b"".join(self._held), deque()
        return held + self._member.stream.read(BLOCK_BYTES)

    def _read_line(self) -> bytes:
        """`readline` runs on past lines that end in CR alone. They are held, and the last may be unfinished."""
        if len(self._held) <= 1:
            text = b"".join(self._held) + self._member.stream.readline(MAX_LINE_BYTES)
            self._held = deque(text.splitlines(keepends=True))
        return self._held.popleft() if self._held else b""

    def _salvaged(self, text: bytes, line: int) -> Iterator[bytes]:
        with suppress(SyntaxError):
            yield self._parsed(text)
            return
        lines = text.splitlines(keepends=True)
        if len(lines) <= _MENDED_TOGETHER and not self._strict:
            with suppress(SyntaxError):
                block = self._parsed(mended := mend(text))
                self._faults.repair(sum(map(operator.ne, lines, mended.splitlines(keepends=True))))
                yield block
                return
        if ends := turtle.statement_ends(text) if self._is_turtle else range(1, len(lines)):
            step = max(len(ends) // _PARTS, 1)
            cuts = ends[step - 1 :: step]
            for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True):
                yield from self._salvaged(b"".join(lines[start:end]), line + start)
        elif not self._is_turtle or self._are_whole_statements(text, lines[-1]):
            yield from (self._statement(text, number) for number, text in enumerate(lines, line))
        else:
            yield self._statement(text, line, spans_lines=True)

    def _are_whole_statements(self, text: bytes, last_line: bytes) -> bool:
        """Whether these are facts on a line each, though some may have lost their full stop."""
        if turtle.has_string_across_lines(text):
            return False
        try:
            is_continued = turtle.has_continued_line(text)
            return not is_continued or (turtle.ends_statement(text) and bool(self._parsed(last_line)))
        except SyntaxError:
            return False

    def _statement(self, text: bytes, line: int, spans_lines: bool = False) -> bytes:
        try:
            return self._parsed(text)
        except SyntaxError as error:
            fault = reason(error)
        with suppress(SyntaxError):
            block = self._parsed(mend(text))
            self._faults.stop_if_strict(line, fault)
            self._faults.repair(1)
            return block
        if spans_lines or (self._is_turtle and turtle.is_directive(text)):
            raise _CannotResume(line)
        self._faults.reject(line, fault, text)
        return b""

    def _parsed(self, text: bytes) -> bytes:
        """`text` as N-Quads lines. Most dumps are that already, DBpedia's `.ttl` files among them."""
        try:
            block = _validated(text, RdfFormat.N_TRIPLES if self._is_turtle else self._syntax)
        except SyntaxError:
            if not self._is_turtle:
                raise
            parser = parse(self._directives + text, RdfFormat.TURTLE, base_iri=self._base_iri)
            block = to_nquads(parser)
            self._base_iri = parser.base_iri or self._base_iri
            self._directives = "".join(f"@prefix {name}: <{iri}> . " for name, iri in parser.prefixes.items()).encode()
        self._faults.good += block.count(b"\n") if b"<" in block else 0
        return block

    def _rest(self, unread: bytes, line: int) -> Iterator[bytes]:
        ahead = [block for block, _ in self._ahead]
        more = iter(self._read, b"")
        stream = from_chunks(chain([self._directives + unread], ahead, more))
        return read_whole(self._member._replace(stream=stream, base_iri=self._base_iri), self._syntax, line - 1)


def _validated(text: bytes, syntax: RdfFormat) -> bytes:
    quads = parse(text, syntax)
    if has_other_spellings(text):
        return to_nquads(quads)
    deque(quads, maxlen=0)
    return text
