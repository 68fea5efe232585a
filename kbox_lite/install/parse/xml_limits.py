"""The limits on what an XML file's document type declares."""

import re
from xml.parsers import expat

from kbox_lite.errors import InputError

MAX_ENTITY_CHARACTERS = 1_000_000  # all of a file's entities, expanded
MAX_DEFAULT_CHARACTERS = 4000  # all of its attributes' defaults, which expat does not count as swelling

_REFERENCE = re.compile(r"&([^\s&;#<]+);")
_PREDEFINED = {"amp", "lt", "gt", "quot", "apos"}


class Doctype:
    """Holds a document type to the limits, and to what the file itself declares."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._sizes = dict.fromkeys(_PREDEFINED, 1)
        self._total_size = self._defaults_size = 0
        self._may_be_skipped = False
        self._tail = ""
        self._used: set[str] = set()

    def watch(self, parser: expat.XMLParserType) -> None:
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)  # with no handler, no file is opened
        parser.StartDoctypeDeclHandler = self._begin
        parser.EntityDeclHandler = self._declare
        parser.AttlistDeclHandler = self._declare_default
        parser.SkippedEntityHandler = self._refuse_unknown

    def check_references(self, chunk: bytes | str, has_begun: bool) -> None:
        """Where an unread document type might declare an entity, expat drops it from an attribute without a word."""
        if self._may_be_skipped:
            text = self._tail + (chunk if isinstance(chunk, str) else chunk.replace(b"\0", b"").decode("latin-1"))
            self._tail = text[-100:]
            self._used.update(_REFERENCE.findall(text))
            if has_begun and (unknown := self._used - self._sizes.keys()):
                self._refuse_unknown(min(unknown))

    def _begin(self, _root: str, system_id: str | None, *_: object) -> None:
        self._may_be_skipped = system_id is not None

    def _refuse_unknown(self, name: str, *_: object) -> None:
        raise InputError(f"{self._name} does not declare the entity '{name}', and kbox reads no other files")

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            raise InputError(f"{self._name} declares the external entity '{name}', and kbox reads no other files")
        self._may_be_skipped |= bool(is_parameter)
        size = len(value) + sum(self._sizes.get(inner, 0) for inner in _REFERENCE.findall(value))
        self._sizes[name] = size
        self._total_size += size
        if self._total_size > MAX_ENTITY_CHARACTERS:
            raise InputError(f"{self._name} has XML entities over the limit of {MAX_ENTITY_CHARACTERS:,} characters")

    def _declare_default(self, _element: str, key: str, _type: str, default: str | None, *_: object) -> None:
        self._defaults_size += 0 if default is None else len(key) + len(default)
        if self._defaults_size > MAX_DEFAULT_CHARACTERS:
            raise InputError(f"{self._name} has XML defaults over the limit of {MAX_DEFAULT_CHARACTERS:,} characters")
