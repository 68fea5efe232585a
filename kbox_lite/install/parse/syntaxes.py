"""Which RDF syntax a file is in."""

import re

from pyoxigraph import RdfFormat

from kbox_lite.errors import InputError
from kbox_lite.system.streams import suffix

RDF_SUFFIXES = {
    ".nt": RdfFormat.N_TRIPLES,
    ".ntriples": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".nquads": RdfFormat.N_QUADS,
    ".tql": RdfFormat.N_QUADS,
    ".ttl": RdfFormat.TURTLE,
    ".turtle": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".trig": RdfFormat.TRIG,
    ".jsonld": RdfFormat.JSON_LD,
}
LOOSE_SUFFIXES = (".rdf", ".rdfs", ".owl", ".xml", ".json")  # people give these to more than one syntax
_XML = re.compile(rb"\s*<(?:\?xml|!|[\w.-]+(?::[\w.-]+)?\s+[\w:.-]+\s*=|html)", re.IGNORECASE)
_JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*["}]')
_RDF_SIGN = re.compile(rb'22-rdf-syntax-ns#|"@(?:context|id|graph)"')
_COMMENTS = rb"(?:\s|#[^\r\n]*+)*+"
_OTHER_OWL = {
    "OWL's functional syntax": re.compile(_COMMENTS + rb"(?:Prefix|Ontology)\s*\("),
    "OWL's Manchester syntax": re.compile(_COMMENTS + rb"(?:Prefix:\s+[\w.-]*:\s*<|Ontology:)"),
}


def syntax_of(name: str, head: bytes, named: bool) -> RdfFormat | None:
    """By the name where that settles it, else by the first bytes. None for a file that is not meant as RDF."""
    ending = suffix(name)
    if ending in RDF_SUFFIXES:
        return RDF_SUFFIXES[ending]
    head = head[:65536].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")  # the signs are ASCII, in UTF-16 too
    is_meant = ending in LOOSE_SUFFIXES and (ending not in (".xml", ".json") or _RDF_SIGN.search(head))
    if not (named or is_meant):
        return None
    return RdfFormat.RDF_XML if _XML.match(head) else RdfFormat.JSON_LD if _JSON.match(head) else RdfFormat.TURTLE


def refuse_lookalikes(name: str, head: bytes, syntax: RdfFormat) -> None:
    """Says what a file is, where the parser would only say that it is faulty."""
    if re.match(rb"\s*<(?:!doctype html|html)\b", head, re.IGNORECASE):
        raise InputError(f"{name} is a web page, not {syntax.name}: check where it came from")
    for other, sign in _OTHER_OWL.items():
        if sign.match(head):
            raise not_rdf(name, other)


def not_rdf(name: str, owl_syntax: str) -> InputError:
    return InputError(f"{name} is in {owl_syntax}, which is not RDF: save it as RDF/XML or Turtle, as Protégé can")
