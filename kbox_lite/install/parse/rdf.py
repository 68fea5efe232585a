"""Every RDF syntax, read into blocks of valid N-Quads lines: the one form that the loader takes."""

import codecs
from collections.abc import Iterator

from pyoxigraph import DefaultGraph, RdfFormat, parse

from kbox_lite.errors import InputError
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.parse.jsonld import plain_json_ld
from kbox_lite.install.parse.nquads import scope_blank_nodes, to_nquads
from kbox_lite.install.parse.rdfxml import plain_xml
from kbox_lite.install.parse.recovery import LineReader, Offer
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.install.parse.syntaxes import refuse_lookalikes
from kbox_lite.install.parse.term_checks import read_checked
from kbox_lite.system.streams import MAX_LINE_BYTES, from_chunks


def read_rdf(member: Member, syntax: RdfFormat, number: int, faults: Faults, offer: Offer) -> Iterator[bytes]:
    """All that `offer` did not take. `number` keeps this file's blank nodes apart from those of other files."""
    head = member.stream.peek()
    if head.startswith(codecs.BOM_UTF8):
        member.stream.read(len(codecs.BOM_UTF8))
    if syntax != RdfFormat.RDF_XML and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{member.name} is UTF-16 text: save it as UTF-8")
    refuse_lookalikes(member.name, head.removeprefix(codecs.BOM_UTF8), syntax)
    if syntax in (RdfFormat.RDF_XML, RdfFormat.JSON_LD):
        own = faults.of(member.name, syntax.name)
        plain = (plain_xml if syntax == RdfFormat.RDF_XML else plain_json_ld)(member.stream, member.name, own)
        blocks = read_checked(member._replace(stream=from_chunks(plain)), syntax, own)
    else:
        blocks = LineReader(member, syntax, faults).blocks(offer)
    try:
        for block in blocks:
            scoped = scope_blank_nodes(block, f"f{number}")
            yield scoped
            if syntax.supports_datasets:
                yield _in_default_graph(scoped)
    except MemoryError as error:
        if "buffer maximal size" not in str(error):  # the parser's words for a term of 16 MiB
            raise
        raise InputError(
            f"{member.name} has a term of more than {MAX_LINE_BYTES >> 20} MiB, which is the limit"
        ) from error


def _in_default_graph(block: bytes) -> bytes:
    """The default graph is the merge of all graphs. A union at query time would repeat shared triples."""
    quads = parse(block, RdfFormat.N_QUADS, lenient=True)
    return to_nquads(quad.triple for quad in quads if not isinstance(quad.graph_name, DefaultGraph))
