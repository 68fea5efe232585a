"""JSON-LD, made ready for a parser that fetches no context, and that skips what it cannot name."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from kbox_lite.errors import InputError
from kbox_lite.install.parse import schema_org
from kbox_lite.install.parse.json_limits import TermSizes, checked_text
from kbox_lite.install.parse.rejects import FileFaults
from kbox_lite.install.parse.term_checks import DROPPED
from kbox_lite.system.streams import Stream

_KEYWORDS = (
    "base|container|context|direction|graph|id|import|included|index|json|language|list|nest|none|prefix|propagate"
    "|protected|reverse|set|type|value|version|vocab"
)
_RESERVED = rf"@(?!(?:{_KEYWORDS})(?![A-Za-z]))[A-Za-z]+"  # looks like a keyword, so parsers ignore it
_NOTABLE = rf'(?:@|\\u0040)context"\s*:\s*|(?P<reserved>{_RESERVED})"(?P<is_key>\s*:\s*)?'
_JSON_TERM = {"@type": "@json"}
_DECODER = json.JSONDecoder()


def plain_json_ld(stream: Stream, name: str, faults: FileFaults) -> Iterator[bytes]:
    return map(str.encode, _Document(checked_text(stream, name), name, faults).parts())


class _Document:
    def __init__(self, text: str, name: str, faults: FileFaults) -> None:
        self._text, self._name, self._faults = text, name, faults
        self._sizes = TermSizes(name)
        self._line, self._counted = 1, 0
        self._has_json_literals, self._json_keys = '"@json"' in text, {"@value"}

    def parts(self) -> Iterator[str]:
        text, done = self._text, 0
        try:
            self._set_aside_loose(json.loads(text, object_hook=self._outline, parse_int=float))
        except json.JSONDecodeError as error:
            raise InputError(f"{self._name} is not valid JSON-LD: {error}") from error
        json_keys = "|".join(map(re.escape, self._json_keys))
        notable = re.compile(rf'"(?<!\\")(?:{_NOTABLE}|(?P<literal>{json_keys})"\s*:\s*(?=[{{\[]))')
        while found := notable.search(text, done):
            if found["reserved"] and not found["is_key"]:
                yield f'{text[done : found.start()]}"{DROPPED}{found["reserved"]}"'
                done = found.end()
                continue
            value, end = _DECODER.raw_decode(text, found.end())
            self._line += text.count("\n", self._counted, found.start())
            self._counted = found.start()
            if found["reserved"]:
                reason = f"'{found['reserved']}' is no keyword of JSON-LD"
                self._faults.set_aside(self._line, reason, text[found.start() : end].encode())
            is_context = not (found["reserved"] or found["literal"])
            yield text[done : found.end()] + json.dumps(self._context(value)) if is_context else text[done:end]
            done = end
        yield text[done:]

    def _outline(self, node: dict[str, Any]) -> dict[str, Any] | None:
        """Keeps only values and the terms of JSON literals, so that the document is never in memory as objects."""
        if self._has_json_literals:
            self._json_keys.update(key for key, value in node.items() if value == _JSON_TERM)
            if node.get("@type") == "@json" and "@value" not in node:
                return _JSON_TERM
        if "@graph" in node and not isinstance(node["@graph"], str):  # a string defines a term
            self._set_aside_loose(node["@graph"])
        return node if "@value" in node or "@list" in node else None

    def _set_aside_loose(self, items: Any) -> None:
        for item in items if isinstance(items, list) else [items]:
            if isinstance(item, list):
                self._set_aside_loose(item)
            elif item is not None:
                self._faults.set_aside(None, "a value or a list belongs to no property", json.dumps(item).encode())

    def _context(self, context: Any) -> Any:
        if isinstance(context, list):
            return [self._context(part) for part in context]
        if isinstance(context, str):
            return self._remote(context)
        if not isinstance(context, dict):
            return context
        imported = self._remote(str(context.pop("@import"))) if "@import" in context else {}
        self._sizes.check(context)
        return imported | {term: self._definition(term, value) for term, value in context.items()}

    def _definition(self, term: str, value: Any) -> Any:
        iri = value.get("@id", value.get("@reverse", term)) if isinstance(value, dict) else value
        if not term.startswith("@") and (iri is None or re.fullmatch(_RESERVED, str(iri))):
            if re.fullmatch(r"[^:/]+", term):
                return {"@id": DROPPED + term, "@type": "@json"}  # so that the whole value reaches the rejects
            # A term that is written as an IRI cannot be given another.
            self._faults.set_aside(self._line, f"the context drops every '{term}'", json.dumps({term: value}).encode())
        if isinstance(value, dict) and "@context" in value:
            return value | {"@context": self._context(value["@context"])}
        return value

    def _remote(self, address: str) -> dict[str, Any]:
        if not schema_org.ADDRESS.fullmatch(address):
            raise InputError(f"{self._name} names a remote @context, and kbox fetches none: paste it into the file")
        return self._schema_org

    @cached_property
    def _schema_org(self) -> dict[str, Any]:
        """Only the terms in use, since a crawl names the context anew in each of a million nodes."""
        used = {"@vocab"} | {found[1] for found in re.finditer(r'"(\w+)(?=[":])', self._text)}
        return {term: value for term, value in schema_org.CONTEXT.items() if term in used}
