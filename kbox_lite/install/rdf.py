"""Every RDF syntax, read into blocks of valid N-Quads lines: the one form that the loader takes."""

import codecs
import re
from collections.abc import Iterator

from pyoxigraph import DefaultGraph, RdfFormat, parse

from kbox_lite.errors import InputError
from kbox_lite.install.faults import Faults
from kbox_lite.install.lines import LineReader
from kbox_lite.install.members import Member
from kbox_lite.install.nquads import read_whole, scope_blank_nodes, to_nquads
from kbox_lite.streams import suffix

_BY_SUFFIX = {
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
_LOOSE_SUFFIXES = (".rdf", ".rdfs", ".owl", ".xml", ".json")  # people give these to more than one syntax
_XML = re.compile(rb"\s*<(?:\?xml|!|[\w.-]+(?::[\w.-]+)?\s+[\w:.-]+\s*=|html)", re.IGNORECASE)
_JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*["}]')
_RDF_SIGN = re.compile(rb'22-rdf-syntax-ns#|"@(?:context|id|graph)"')


def syntax_of(member: Member) -> RdfFormat | None:
    """By the name where that settles it, else by the first bytes. None for a file that is not meant as RDF."""
    ending = suffix(member.name)
    if ending in _BY_SUFFIX:
        return _BY_SUFFIX[ending]
    head = member.stream.peek()[:65536].removeprefix(codecs.BOM_UTF8)
    is_meant = ending in _LOOSE_SUFFIXES and (ending not in (".xml", ".json") or _RDF_SIGN.search(head))
    if not (member.named or is_meant):
        return None
    return RdfFormat.RDF_XML if _XML.match(head) else RdfFormat.JSON_LD if _JSON.match(head) else RdfFormat.TURTLE


def read_rdf(member: Member, syntax: RdfFormat, number: int, faults: Faults) -> Iterator[bytes]:
    """`number` keeps this file's blank nodes apart from those of other files."""
    head = member.stream.peek()
    if head.startswith(codecs.BOM_UTF8):
        member.stream.read(len(codecs.BOM_UTF8))
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{member.name} is UTF-16 text: save it as UTF-8")
    if re.match(rb"\s*<(?:!doctype html|html)\b", head, re.IGNORECASE):
        raise InputError(f"{member.name} is a web page, not {syntax.name}: check where it came from")
    if syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS, RdfFormat.TURTLE):
        blocks = LineReader(member, syntax, faults).blocks()
    else:
        blocks = read_whole(member, syntax)
    for block in blocks:
        scoped = scope_blank_nodes(block, number)
        yield scoped
        if syntax.supports_datasets:
            yield _in_default_graph(scoped)


def _in_default_graph(block: bytes) -> bytes:
    """The default graph is the merge of all graphs. A union at query time would repeat shared triples."""
    quads = parse(block, RdfFormat.N_QUADS, lenient=True)
    return to_nquads(quad.triple for quad in quads if not isinstance(quad.graph_name, DefaultGraph))
