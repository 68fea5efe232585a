"""RDF/XML, rewritten as the plain UTF-8 that Oxigraph reads rightly.

Expat decodes the file and resolves its entities, CDATA and comments. It also sees that the document ends, and limits
how far references may swell it.
"""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from xml.parsers import expat

from kbox_lite.errors import InputError
from kbox_lite.install.parse.rejects import FileFaults
from kbox_lite.install.parse.syntaxes import not_rdf
from kbox_lite.install.parse.xml_limits import Doctype
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.system.streams import Stream

_CHUNK_BYTES = 1 << 16
_SPECIAL = re.compile(r'[&<>"\t\r\n]')
_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_UNPREFIXED = {"about", "ID", "resource", "parseType", "type"}  # as RDF was written in 1999, which is still allowed
_RDF = PREFIXES["rdf"]
_SYNTAX_NAMES = ("RDF", "about", "resource", "nodeID", "datatype", "parseType")
_INSIDE = {"node": "property", "property": "node", "markup": "markup"}
_PARSE_TYPES = {"Resource": "property", "Collection": "node", "Triple": "node"}  # any other means Literal
_MISPLACED = {"node": ("resource", "datatype", "parseType"), "property": ("about",)}


def plain_xml(stream: Stream, name: str, faults: FileFaults) -> Iterator[bytes]:
    chunks = iter(lambda: stream.read(_CHUNK_BYTES), b"")
    head, rewriter = next(chunks, b""), _Rewriter(name, faults)
    try:
        try:
            yield rewriter.feed(head)
            rest: Iterator[bytes | str] = chunks
        except ValueError:  # expat leaves multi-byte encodings, such as Shift_JIS, to its caller
            rest, rewriter = codecs.iterdecode(chain([head], chunks), rewriter.encoding), _Rewriter(name, faults)
        yield from map(rewriter.feed, rest)
        yield rewriter.feed(b"", is_last=True)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        raise InputError(f"{name}, line {error.lineno} is not valid RDF/XML, or is cut short: {problem}") from error
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{name} cannot be read in the encoding that it declares ({error})") from error


class _Rewriter:
    def __init__(self, name: str, faults: FileFaults) -> None:
        self.encoding = "utf-8"
        self._name, self._faults = name, faults
        self._doctype = Doctype(name)
        self._parts: list[str] = []
        self._roles = ["node"]  # what may stand in each open element: node, property or markup
        self._rdf_names: dict[str, str] = {}  # `about` for `rdf:about`, by the file's own prefixes
        self._if_empty = ""  # what to write for the last start tag, should its element have no content
        self._is_ontology = False
        self._parser = parser = expat.ParserCreate()
        self._doctype.watch(parser)
        parser.buffer_text = True
        parser.XmlDeclHandler = self._declare
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text

    def feed(self, chunk: bytes | str, is_last: bool = False) -> bytes:
        self._parser.Parse(chunk, is_last)
        self._doctype.check_references(chunk, has_begun=bool(self._parts))
        ready = len(self._parts) if is_last else -1  # the last may yet be replaced
        parts, self._parts = self._parts[:ready], self._parts[ready:]
        return "".join(parts).encode()

    def _declare(self, _version: str, encoding: str | None, _standalone: int) -> None:
        self.encoding = encoding or self.encoding

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        role, self._if_empty = self._roles[-1], ""
        if len(self._roles) <= 2:
            self._refuse_owl_xml(tag.rpartition(":")[2], attributes)
        inner = _INSIDE[role]
        if attributes and role != "markup":
            attributes = self._prefixed(attributes)
            inner = self._check(tag, role, attributes) or inner
        self._roles.append("node" if self._rdf_names.get(tag) == "RDF" else inner)
        self._parts.append(_start_tag(tag, attributes))

    def _prefixed(self, attributes: dict[str, str]) -> dict[str, str]:
        if not _UNPREFIXED.isdisjoint(attributes):
            attributes = {f"rdf1999:{key}" if key in _UNPREFIXED else key: value for key, value in attributes.items()}
            attributes["xmlns:rdf1999"] = _RDF
        if _RDF in attributes.values():
            for key, value in attributes.items():
                if value == _RDF and key.startswith("xmlns"):
                    self._rdf_names |= {f"{key[6:]}:{name}".lstrip(":"): name for name in _SYNTAX_NAMES}
        return attributes

    def _check(self, tag: str, role: str, attributes: dict[str, str]) -> str | None:
        """Sets aside what Oxigraph would ignore. Gives the role of the content, if `rdf:parseType` sets one."""
        keys = {self._rdf_names[key]: key for key in attributes if key in self._rdf_names}
        for name in keys:
            if name in _MISPLACED[role] or (name in ("resource", "nodeID") and "parseType" in keys and role != "node"):
                text = _start_tag(tag, attributes).encode()
                self._faults.set_aside(self._parser.CurrentLineNumber, f"rdf:{name} has no meaning here", text)
        if role == "node" or "parseType" not in keys:
            return None
        key = keys["parseType"]
        if attributes[key] not in _PARSE_TYPES:
            del attributes[key]
            datatype = {key.replace("parseType", "datatype"): _RDF + "XMLLiteral"}
            self._if_empty = _start_tag(tag, attributes | datatype)  # Oxigraph refuses empty markup
            attributes[key] = "Literal"
        return _PARSE_TYPES.get(attributes[key], "markup")

    def _refuse_owl_xml(self, element: str, attributes: dict[str, str]) -> None:
        """RDF/XML may have the same root, but then with properties in it, whose names are in lower case."""
        if is_root := len(self._roles) == 1:
            self._is_ontology = element == "Ontology" and not any(key.endswith("about") for key in attributes)
        if self._is_ontology and ("ontologyIRI" in attributes or (not is_root and element[:1].isupper())):
            raise not_rdf(self._name, "OWL/XML")

    def _end(self, tag: str) -> None:
        if self._if_empty:
            self._parts[-1], self._if_empty = self._if_empty, ""
        self._roles.pop()
        self._parts.append(f"</{tag}>")

    def _text(self, text: str) -> None:
        self._if_empty = ""
        self._parts.append(text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;"))


def _start_tag(tag: str, attributes: dict[str, str]) -> str:
    written = "".join([f' {key}="{_escaped(value)}"' for key, value in attributes.items()])
    return f"<{tag}{written}>"


def _escaped(value: str) -> str:
    return (
        _SPECIAL.sub(lambda found: _NAMED.get(found[0], f"&#{ord(found[0])};"), value)
        if _SPECIAL.search(value)
        else value
    )
