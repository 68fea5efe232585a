"""N-Triples, N-Quads and Turtle, read so that a bad line never costs a good one.

A block that parses is passed on whole. One that does not is divided until the faulty statements stand alone,
since the parser's own recovery lets an unclosed term swallow the next line.
"""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from pyoxigraph import RdfFormat, parse

from kbox_lite.install.faults import Faults
from kbox_lite.install.members import Member
from kbox_lite.install.mend import mend
from kbox_lite.install.nquads import read_whole, reason, to_nquads
from kbox_lite.streams import MAX_LINE_BYTES, from_chunks, line_too_long
from kbox_lite.terms import LONG_STRING

BLOCK_BYTES = 1 << 20
_PARTS = 8
_ESCAPE_IN_IRI = re.compile(rb'\\[uU][^\s"<]*>')
_DIRECTIVE = re.compile(rb"\s*(?:@prefix|@base|prefix\s|base\s)", re.IGNORECASE)
_NOT_CODE = re.compile(
    rf"{LONG_STRING}|(\"\"\"|''')|\"(?:[^\"\\\n]|\\.)*+\"?|'(?:[^'\\\n]|\\.)*+'?|<[^<>\n]*>|\\.|#.*".encode()
)
_UNCLOSED, _IN_STRING = b"\0", b"\n\1"  # what `_code` leaves of long strings
_CONTINUED = re.compile(rb"[;,\[(]\s*$|\S\s*\n\s*[;,\])]", re.MULTILINE)


class _CannotResume(Exception):
    """A Turtle statement that spans lines is faulty, or was cut by the end of the block."""

    def __init__(self, line: int) -> None:
        self.line = line


class LineReader:
    def __init__(self, member: Member, syntax: RdfFormat, faults: Faults) -> None:
        self._member, self._syntax = member, syntax
        self._faults = faults.of(member.name, syntax.name)
        self._is_turtle = syntax == RdfFormat.TURTLE
        self._directives = b""
        self._base_iri = member.base_iri

    def blocks(self) -> Iterator[bytes]:
        line = 1
        while block := self._next_block():
            try:
                yield from self._salvaged(block, line)
            except _CannotResume as stop:
                yield from self._rest(b"".join(block.splitlines(keepends=True)[stop.line - line :]), stop.line)
                return
            line += block.count(b"\n") + (block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0)
        self._faults.check()

    def _next_block(self) -> bytes:
        """Ends at a line's end, and for Turtle at what looks like a statement's."""
        stream = self._member.stream
        parts, extra = [stream.read(BLOCK_BYTES)], 0
        while line := stream.readline(MAX_LINE_BYTES):
            if len(line) == MAX_LINE_BYTES:
                raise line_too_long(self._member.name)
            parts.append(line)
            extra += len(line)
            is_whole_line = len(parts) > 2
            if not self._is_turtle or (is_whole_line and _ends_statement(_code(line))) or extra > BLOCK_BYTES:
                break
        block = b"".join(parts)
        return block if not block or block.endswith(b"\n") else block + b"\n"

    def _salvaged(self, text: bytes, line: int) -> Iterator[bytes]:
        try:
            yield self._parsed(text)
        except SyntaxError:
            lines = text.splitlines(keepends=True)
            ends = _statement_ends(text) if self._is_turtle else list(range(1, len(lines)))
            if ends:
                step = max(len(ends) // _PARTS, 1)
                cuts = ends[step - 1 :: step]
                for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True):
                    yield from self._salvaged(b"".join(lines[start:end]), line + start)
            elif not self._is_turtle or self._are_whole_statements(lines):
                yield from (self._statement(text, number) for number, text in enumerate(lines, line))
            else:
                yield self._statement(text, line, spans_lines=True)

    def _are_whole_statements(self, lines: list[bytes]) -> bool:
        """Whether these are facts on a line each, though some may have lost their full stop."""
        code = _code(b"".join(lines))
        if _UNCLOSED in code or _IN_STRING in code:
            return False
        try:
            return not _CONTINUED.search(code) or (_ends_statement(code) and bool(self._parsed(lines[-1])))
        except SyntaxError:
            return False

    def _statement(self, text: bytes, line: int, spans_lines: bool = False) -> bytes:
        try:
            return self._parsed(text)
        except SyntaxError as error:
            fault = reason(error)
        with suppress(SyntaxError):
            block = self._parsed(mend(text))
            self._faults.repair(line, fault)
            return block
        if spans_lines or (self._is_turtle and _DIRECTIVE.match(text)):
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
        stream = from_chunks(
            chain([self._directives + unread], iter(partial(self._member.stream.read, BLOCK_BYTES), b""))
        )
        return read_whole(self._member._replace(stream=stream, base_iri=self._base_iri), self._syntax, line - 1)


def _validated(text: bytes, syntax: RdfFormat) -> bytes:
    quads = parse(text, syntax)
    if b"\r" in text or _ESCAPE_IN_IRI.search(text):  # the side tables need IRIs and line ends in one spelling
        return to_nquads(quads)
    deque(quads, maxlen=0)
    return text


def _code(turtle: bytes) -> bytes:
    """The same lines without their comments, strings and IRIs, whose punctuation means nothing."""

    def blanked(token: re.Match[bytes]) -> bytes:
        if token[0].startswith(b"#"):
            return b""
        return _UNCLOSED if token[1] else b"x" + _IN_STRING * token[0].count(b"\n")

    return _NOT_CODE.sub(blanked, turtle.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(_UNCLOSED, b"x"))


def _statement_ends(turtle: bytes) -> list[int]:
    """The numbers of the lines that end in a full stop, but for the last line."""
    has_asides = b"#" in turtle or b'"""' in turtle or b"'''" in turtle
    lines = (_code(turtle) if has_asides else turtle).splitlines()
    return [number for number, line in enumerate(lines[:-1], 1) if _ends_statement(line)]


def _ends_statement(code: bytes) -> bool:
    return code.rstrip(b" \t").removesuffix(b"\n").rstrip(b" \t").endswith(b".")
