"""N-Triples, N-Quads, Turtle and TriG, read so that a bad line never costs a good one.

Most dumps are clean N-Triples, so each block is first offered to the store as it is. One that the store refuses is
parsed here, and divided until the faulty statements stand alone, since the parser's own recovery lets an unclosed term
swallow the next line. TriG, whose statements lie inside graphs, is only mended on its way to the parser.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import chain

from pyoxigraph import RdfFormat, parse

from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.load import WORKERS
from kbox_lite.install.parse import blocks, turtle
from kbox_lite.install.parse.nquads import has_other_spellings, read_whole, reason, to_nquads
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.install.parse.repair import mend
from kbox_lite.system.streams import from_chunks

Offer = Callable[[bytes], Future[bool]]

_PARTS = 16
_MENDED_TOGETHER = 300  # lines


class _CannotResume(Exception):
    """A Turtle statement that spans lines is faulty."""

    def __init__(self, line: int) -> None:
        self.line = line


class LineReader:
    def __init__(self, member: Member, syntax: RdfFormat, faults: Faults) -> None:
        self._member, self._syntax, self._strict = member, syntax, faults.strict
        self._faults = faults.of(member.name, syntax.name)
        self._is_turtle = syntax == RdfFormat.TURTLE
        self._directives = b""
        self._base_iri = member.base_iri
        self._source = blocks.Blocks(member)
        self._ahead: deque[tuple[bytes, Future[bool] | None]] = deque()

    def blocks(self, offer: Offer) -> Iterator[bytes]:
        """As N-Quads, all that `offer` did not take."""
        line = 1
        for block, taken in self._offered(offer) if self._syntax != RdfFormat.TRIG else ():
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
        yield from self._rest(b"", line)
        self._faults.check()

    def _offered(self, offer: Offer) -> Iterator[tuple[bytes, Future[bool] | None]]:
        """Offers run a few blocks ahead, so that the store's threads have work while we wait for the first answer."""
        for text in self._source.of_statements() if self._is_turtle else self._source.of_lines():
            block = text if text.endswith(b"\n") else text + b"\n"
            self._ahead.append((block, offer(block) if len(block) >= blocks.BLOCK_BYTES else None))
            if len(self._ahead) > WORKERS:
                yield self._ahead.popleft()
        while self._ahead:
            yield self._ahead.popleft()

    def _salvaged(self, text: bytes, line: int) -> Iterator[bytes]:
        try:
            yield self._parsed(text)
            return
        except SyntaxError as error:
            fault = reason(error)
        lines = text.splitlines(keepends=True)
        ends = turtle.statement_ends(text) if self._is_turtle else range(1, len(lines))
        if not ends or (len(lines) <= _MENDED_TOGETHER and not self._strict):
            with suppress(SyntaxError):
                block = self._parsed(mended := mend(text))
                changed = _changed_lines(text, mended)
                self._faults.stop_if_strict(line + min(changed, default=0), fault)
                self._faults.repair(len(changed))
                yield block
                return
        if ends:
            step = max(len(ends) // _PARTS, 1)
            cuts = ends[step - 1 :: step]
            for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True):
                yield from self._salvaged(b"".join(lines[start:end]), line + start)
        elif not self._is_turtle or self._are_whole_statements(text, lines[-1]):
            yield from (self._statement(text, number) for number, text in enumerate(lines, line))
        else:
            raise _CannotResume(line)

    def _are_whole_statements(self, text: bytes, last_line: bytes) -> bool:
        """Whether these are facts on a line each, though some may have lost their full stop."""
        if turtle.has_string_across_lines(text):
            return False
        try:
            is_continued = turtle.has_continued_line(text)
            return not is_continued or (turtle.ends_statement(text) and bool(self._parsed(last_line)))
        except SyntaxError:
            return False

    def _statement(self, text: bytes, line: int) -> bytes:
        try:
            return self._parsed(text)
        except SyntaxError as error:
            fault = reason(error)
        with suppress(SyntaxError):
            block = self._parsed(mend(text))
            self._faults.stop_if_strict(line, fault)
            self._faults.repair(1)
            return block
        if self._is_turtle and turtle.is_directive(text):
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
        """All that is left, through one parser, which stops at a fault that cannot be mended."""
        texts = chain([unread], [block for block, _ in self._ahead], self._source.of_lines())
        stream = from_chunks(chain([self._directives], texts if self._strict else self._mended(texts)))
        for block in read_whole(self._member._replace(stream=stream, base_iri=self._base_iri), self._syntax, line - 1):
            self._faults.good += block.count(b"\n")
            yield block

    def _mended(self, texts: Iterable[bytes]) -> Iterator[bytes]:
        """A long string that runs from one text into the next is closed and opened again for the mending."""
        before = b""
        for text in texts:
            after = turtle.open_quotes(before + text)
            mended = mend(before + text + after).removeprefix(before).removesuffix(after)
            self._faults.repair(len(_changed_lines(text, mended)))
            yield mended
            before = after


def _changed_lines(text: bytes, mended: bytes) -> list[int]:
    pairs = zip(text.splitlines(), mended.splitlines(), strict=False) if text != mended else ()
    return [number for number, (old, new) in enumerate(pairs) if old != new]


def _validated(text: bytes, syntax: RdfFormat) -> bytes:
    quads = parse(text, syntax)
    if has_other_spellings(text):
        return to_nquads(quads)
    deque(quads, maxlen=0)
    return text
