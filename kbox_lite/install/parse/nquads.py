"""Making and adjusting blocks of N-Quads lines."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from pyoxigraph import RdfFormat, parse, serialize

from kbox_lite.errors import InputError
from kbox_lite.install.fetch.archives import Member

_BLOCK_QUADS = 20_000
_ESCAPE_IN_IRI = re.compile(rb'\\[uU][^\s"<]*>')
_BLANK_NODE = re.compile(rb'_:(?![^\s<>"]*>(?!>))')  # may also match inside a literal, but not inside an IRI
_UP_TO_BLANK_NODE = re.compile(rb'((?:[^"<_#]++|"(?:[^"\\]++|\\.)*+"|<<|<[^>]*+>|#[^\n]*+|_(?!:))*+)(_:|\Z)')


def to_nquads(quads: Iterable[Any]) -> bytes:
    return serialize(quads, format=RdfFormat.N_QUADS) or b""


def in_blocks(quads: Iterator[Any]) -> Iterator[bytes]:
    return iter(lambda: to_nquads(islice(quads, _BLOCK_QUADS)), b"")


def read_whole(member: Member, syntax: RdfFormat, lines_before: int = 0) -> Iterator[bytes]:
    """For text that cannot be picked up again after a fault."""
    with naming_faults(member.name, syntax, lines_before):
        yield from in_blocks(parse(member.stream, syntax, base_iri=member.base_iri))


@contextmanager
def naming_faults(name: str, syntax: RdfFormat, lines_before: int = 0) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise  # which has its own message
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None)
        place = f", line {line + lines_before}" if line else ""
        raise InputError(f"{name}{place} is not valid {syntax.name}: {reason(error)}") from error


def reason(error: Exception) -> str:
    """The parser's words without its idea of the place, which counts from the start of a block."""
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return " ".join(re.sub(r"^Parser error (?:at|between) line [^:]*: ", "", message).split())[:300]


def has_other_spellings(block: bytes) -> bool:
    """The side tables need IRIs and line ends in one spelling, and UTF-8 even in comments."""
    try:
        if not block.isascii():
            block.decode()
    except UnicodeDecodeError:
        return True
    return b"\r" in block or (b"\\" in block and _ESCAPE_IN_IRI.search(block) is not None)


def may_have_blank_nodes(block: bytes) -> bool:
    return _BLANK_NODE.search(block) is not None


def scope_blank_nodes(block: bytes, scope: str) -> bytes:
    if not may_have_blank_nodes(block):
        return block
    prefix = f"_:{scope}_".encode()
    return _UP_TO_BLANK_NODE.sub(lambda match: match[1] + (match[2] and prefix), block)
