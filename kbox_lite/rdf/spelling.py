"""Terms as a query would spell them, so that what a reader is shown can be pasted into one."""

import re

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kbox_lite.rdf.terms import PREFIXES, compact

# Most of what SPARQL's PN_LOCAL allows without a backslash.
_LETTER = "(?:[A-Za-z0-9_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u037f-\u1fff\u3001-\ud7ff]|%[0-9A-Fa-f]{2})"
_PREFIXED = re.compile(rf"[a-z]+:{_LETTER}(?:{_LETTER}|[.:-])*(?<!\.)")
_BARE = {PREFIXES["xsd"] + "integer": r"-?\d+", PREFIXES["xsd"] + "boolean": "true|false"}


def spelled_iri(iri: str) -> str:
    short = compact(iri)
    return short if short != iri and _PREFIXED.fullmatch(short) else f"<{iri}>"


def spelled_literal(text: str, datatype: str, language: str | None = None) -> str:
    if datatype in _BARE and re.fullmatch(_BARE[datatype], text, re.ASCII):
        return text
    if language or datatype == PREFIXES["xsd"] + "string":
        return str(Literal(text)) + (f"@{language}" if language else "")
    return f"{Literal(text)}^^{spelled_iri(datatype)}"


def spelled(term: NamedNode | BlankNode | Literal | Triple, longest: int) -> str:
    """A literal of more than `longest` characters is cut, and ends in an ellipsis."""
    if isinstance(term, NamedNode):
        return spelled_iri(term.value)
    if isinstance(term, Literal):
        return spelled_literal(shortened(term.value, longest), term.datatype.value, term.language)
    return f"<<( {' '.join(spelled(part, longest) for part in term)} )>>" if isinstance(term, Triple) else str(term)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest].rstrip() + "…"
