"""Where Turtle's statements end, judged without parsing, since the text may be faulty."""

import re

from kbox_lite.rdf.terms import LONG_STRING

_DIRECTIVE = re.compile(rb"\s*(?:@prefix|@base|prefix\s|base\s)", re.IGNORECASE)
_IN_LINE = r""""(?:[^"\\\r\n]++|\\.)*+"?|'(?:[^'\\\r\n]++|\\.)*+'?|<<|<[^<>\r\n]*+>|\\.|#[^\r\n]*+"""
_QUOTES = '"""|\'{3}'
_NOT_CODE = re.compile(f"{LONG_STRING}|({_QUOTES})|{_IN_LINE}".encode())
_UP_TO_UNCLOSED = re.compile(rf"(?:[^\"'<\\#]++|{LONG_STRING}|(?!{_QUOTES})(?:{_IN_LINE}|[<\\]))*+".encode())
_UNCLOSED, _IN_STRING = b"\0", b"\n\1"  # what `_code` leaves of long strings
_CONTINUED = re.compile(rb"[;,\[(]\s*$|\S\s*\n\s*[;,\])]", re.MULTILINE)


def is_directive(line: bytes) -> bool:
    return _DIRECTIVE.match(line) is not None


def may_have_long_strings(text: bytes) -> bool:
    return b'"""' in text or b"'''" in text


def open_quotes(text: bytes) -> bytes:
    """The quotes of a long string that these lines leave open, if any. They stand for it before the next lines."""
    closed = may_have_long_strings(text) and _UP_TO_UNCLOSED.match(text)
    return text[closed.end() : closed.end() + 3] if closed else b""


def has_string_across_lines(text: bytes) -> bool:
    code = _code(text)
    return _UNCLOSED in code or _IN_STRING in code


def has_continued_line(text: bytes) -> bool:
    return _CONTINUED.search(_code(text)) is not None


def ends_statement(text: bytes) -> bool:
    return _ends_in_full_stop(_code(text))


def statement_ends(text: bytes) -> list[int]:
    """The numbers of the lines that end in a full stop, but for the last line."""
    lines = (_code(text) if b"#" in text or b"\\." in text or may_have_long_strings(text) else text).splitlines()
    return [number for number, line in enumerate(lines[:-1], 1) if _ends_in_full_stop(line)]


def _code(text: bytes) -> bytes:
    """The same lines without their comments, strings and IRIs, whose punctuation means nothing."""

    def blanked(token: re.Match[bytes]) -> bytes:
        if token[0].startswith(b"#"):
            return b""
        return _UNCLOSED if token[1] else b"x" + _IN_STRING * token[0].count(b"\n")

    return _NOT_CODE.sub(blanked, text.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(_UNCLOSED, b"x"))


def _ends_in_full_stop(code: bytes) -> bool:
    return code.rstrip(b" \t").removesuffix(b"\n").rstrip(b" \t").endswith(b".")
