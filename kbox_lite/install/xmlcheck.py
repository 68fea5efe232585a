"""What Oxigraph's RDF/XML parser does not check: that the document ends, and that its entities stay small."""

import io
import re
from typing import Any
from xml.parsers import expat

from kbox_lite.errors import InputError
from kbox_lite.streams import Stream

MAX_ENTITY_CHARACTERS = 1_000_000  # all of a file's entities, expanded


class CheckedXml(io.RawIOBase):
    """Passes bytes on once expat has seen them. Expat itself limits how far references may swell a file."""

    def __init__(self, stream: Stream, name: str) -> None:
        self._stream, self._name = stream, name
        self._entity_sizes: dict[str, int] = {}
        self._total_size = 0
        self._ended = False
        self._parser = expat.ParserCreate()
        self._parser.EntityDeclHandler = self._declare

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        try:
            if not self._ended:
                self._parser.Parse(bytes(buffer[:count]), not count)
        except expat.ExpatError as error:
            problem = expat.ErrorString(error.code)
            raise InputError(
                f"{self._name}, line {error.lineno} is not valid RDF/XML, or is cut short: {problem}"
            ) from error
        self._ended = not count
        return count

    def readable(self) -> bool:
        return True

    def _declare(self, name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            raise InputError(f"{self._name} declares the external entity '{name}', and kbox reads no other files")
        size = len(value) + sum(self._entity_sizes.get(inner, 0) for inner in re.findall(r"&([^&;]+);", value))
        self._entity_sizes[name] = size
        self._total_size += size
        if self._total_size > MAX_ENTITY_CHARACTERS:
            raise InputError(f"{self._name} has XML entities over the limit of {MAX_ENTITY_CHARACTERS:,} characters")
