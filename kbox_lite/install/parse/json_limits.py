"""What Oxigraph's JSON-LD parser does not limit: nesting, and what a context's terms expand to."""

import re
from itertools import accumulate, islice
from typing import Any

from kbox_lite.errors import InputError
from kbox_lite.system.streams import BUFFER_BYTES, Stream

MAX_BYTES = 1 << 30  # the parser holds a whole document
MAX_NESTING = 100
MAX_TERM_CHARACTERS = 4000

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"|([{\[])|([}\]])', re.DOTALL)


def checked_text(stream: Stream, name: str) -> str:
    content = b"".join(islice(iter(lambda: stream.read(BUFFER_BYTES), b""), MAX_BYTES // BUFFER_BYTES + 1))
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is over the limit of 1 GiB for JSON-LD: split it, or convert it to N-Quads")
    text = content.decode()
    steps = (bool(token[1]) - bool(token[2]) for token in _STRING_OR_BRACKET.finditer(text))
    if any(depth > MAX_NESTING for depth in accumulate(steps)):
        raise InputError(f"{name} nests more than {MAX_NESTING} deep, which is the limit")
    return text


class TermSizes:
    """Checks a document's contexts in order, since each may build on those before it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._sizes: dict[str, int] = {}

    def check(self, definitions: dict[str, Any]) -> None:
        known: dict[str, int] = {}
        if any(_size(term, definitions, known, self._sizes, MAX_NESTING) > MAX_TERM_CHARACTERS for term in definitions):
            raise InputError(f"{self._name} has a context term over the limit of {MAX_TERM_CHARACTERS:,} characters")
        self._sizes |= known


def _size(term: str, definitions: dict[str, Any], known: dict[str, int], outer: dict[str, int], depth_left: int) -> int:
    """At least the length of the term's IRI."""
    if term not in definitions or term in known:
        return known.get(term) or outer.get(term, 0)
    known[term] = 0  # a cycle is the parser's to report
    value = definitions[term]
    iri = (value.get("@id") or value.get("@reverse") or term) if isinstance(value, dict) else value
    if not depth_left:
        return MAX_TERM_CHARACTERS + 1
    if isinstance(iri, str):
        prefix = iri.partition(":")[0]
        base = outer.get(term, 0) if term in ("@base", "@vocab") and ":" not in iri else 0
        known[term] = len(iri) + base + _size(prefix, definitions, known, outer, depth_left - 1)
    return known[term]
