"""JSON-LD and RDF/XML, parsed without checks so that the parser skips nothing. Each term is checked here instead."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Triple, parse

from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.parse.nquads import naming_faults, to_nquads
from kbox_lite.install.parse.rejects import FileFaults
from kbox_lite.install.parse.repair import mend_iri, mend_language
from kbox_lite.rdf.terms import PREFIXES

DROPPED = "x-kbox-dropped:"  # put before a name that even an unchecked parser would skip, so that it arrives here

_CHECKED_TOGETHER = 500
_LANG_STRING = PREFIXES["rdf"] + "langString"
_SCHEME = re.compile(r"\s*[A-Za-z][A-Za-z0-9+.-]*:")


def read_checked(member: Member, syntax: RdfFormat, faults: FileFaults) -> Iterator[bytes]:
    mender = _Mender(member.base_iri, faults)
    with naming_faults(member.name, syntax):
        parser = parse(member.stream, syntax, base_iri=member.base_iri, lenient=True)
        while quads := list(islice(parser, _CHECKED_TOGETHER)):
            block = to_nquads(quads)
            if not _is_sound(block, quads):
                block = to_nquads(filter(None, map(mender.quad, quads)))
            faults.good += block.count(b"\n")
            yield block
    if not faults.good:
        faults.check()


def _is_sound(block: bytes, quads: list[Quad]) -> bool:
    """That it parses is not enough, since an unchecked IRI may hold `>` and whole triples."""
    try:
        return DROPPED.encode() not in block and list(parse(block, RdfFormat.N_QUADS)) == quads
    except SyntaxError:
        return False


class _Mender:
    def __init__(self, base_iri: str, faults: FileFaults) -> None:
        self._folder, self._faults = base_iri[: base_iri.rfind("/") + 1], faults
        self._fault = ""

    def quad(self, quad: Quad) -> Quad | None:
        self._fault = ""
        try:
            mended = Quad(*map(self._term, (quad.subject, quad.predicate, quad.object, quad.graph_name)))
        except ValueError as error:
            self._faults.set_aside(None, str(error), to_nquads([quad]).replace(DROPPED.encode(), b""))
            return None
        if self._fault:
            self._faults.stop_if_strict(None, self._fault)
            self._faults.repair(1)
        return mended

    def _term(self, term: Any) -> Any:
        if isinstance(term, NamedNode):
            return self._iri(term.value)
        if isinstance(term, Literal):
            return self._literal(term)
        if isinstance(term, BlankNode):
            try:
                return BlankNode(term.value)
            except ValueError:  # these syntaxes allow labels that N-Quads does not
                return BlankNode(f"hex-{term.value.encode().hex()}")
        return Triple(*map(self._term, term)) if isinstance(term, Triple) else term

    def _iri(self, iri: str) -> NamedNode:
        if iri.startswith(DROPPED) or not _SCHEME.match(iri):
            raise ValueError(f"the context gives '{iri.removeprefix(DROPPED)[:200]}' no IRI")
        try:
            return NamedNode(iri)
        except ValueError as error:
            self._fault = f"{iri[:200]!r} is not a valid IRI: {error}"
        written = iri.removeprefix(self._folder)  # a space in front makes an IRI pass for a relative one
        with suppress(ValueError):
            return NamedNode(mend_iri((written if written[:1].isspace() and _SCHEME.match(written) else iri).strip()))
        raise ValueError(self._fault)

    def _literal(self, literal: Literal) -> Literal:
        value, language = literal.value.replace(DROPPED, ""), literal.language
        if language is None and literal.datatype.value != _LANG_STRING:
            return Literal(value, datatype=self._iri(literal.datatype.value))
        if language is None:
            self._fault = f"{value[:200]!r} is an rdf:langString without a language"
        if not language:  # which is how XML says that there is none
            return Literal(value)
        fault = f"{language[:200]!r} is not a valid language tag"
        if (mended := mend_language(language)) != language:
            self._fault = fault
        with suppress(ValueError):
            return Literal(value, language=mended, direction=literal.direction)
        raise ValueError(fault)
