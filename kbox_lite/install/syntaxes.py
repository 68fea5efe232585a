"""Which RDF syntax a file is in."""

import codecs
import re

from pyoxigraph import RdfFormat

from kbox_lite.streams import suffix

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


def syntax_of(name: str, head: bytes, named: bool) -> RdfFormat | None:
    """By the name where that settles it, else by the first bytes. None for a file that is not meant as RDF."""
    ending = suffix(name)
    if ending in RDF_SUFFIXES:
        return RDF_SUFFIXES[ending]
    head = head[:65536].removeprefix(codecs.BOM_UTF8)
    is_meant = ending in LOOSE_SUFFIXES and (ending not in (".xml", ".json") or _RDF_SIGN.search(head))
    if not (named or is_meant):
        return None
    return RdfFormat.RDF_XML if _XML.match(head) else RdfFormat.JSON_LD if _JSON.match(head) else RdfFormat.TURTLE
