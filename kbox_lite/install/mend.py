"""Repairs for the faults of published dumps that have one clear meaning."""

import re
from urllib.parse import quote

from pyoxigraph import NamedNode

from kbox_lite.terms import LONG_STRING, SHORT_STRING

_TERM = re.compile(
    rf"<(?P<iri>[^<>\n]*)>|\\.|#.*|(?P<string>{LONG_STRING}|{SHORT_STRING})"
    r"(?:(?P<untagged>\^\^(?:<http://www\.w3\.org/1999/02/22-rdf-syntax-ns#langString>|rdf:langString\b))"
    r"|(?P<language>@\w+(?:-\w+)*))?"
)
_SURROGATE_PAIR = re.compile(r"\\\\|\\u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})")
_CODE_POINT = re.compile(r"\\u([0-9a-fA-F]{4})|\\U(000[0-9a-fA-F]{5}|0010[0-9a-fA-F]{4})")
_AUTHORITY = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://\[[0-9A-Fa-f:.]+\]")
# All but what RFC 3987 allows: ASCII delimiters and unreserved characters, `ucschar`, and percent escapes.
_NOT_IN_IRI = re.compile(
    r"%(?![0-9A-Fa-f]{2})|[^A-Za-z0-9\-._~:/?#@!$&'()*+,;=%\xa0-\ud7ff\uf900-\ufdcf\ufdf0-\uffef"
    + "".join(rf"\U{plane:04x}0000-\U{plane:04x}fffd" for plane in range(1, 14))
    + r"\U000e1000-\U000efffd]"
)


def mend(line: bytes) -> bytes:
    """The line with its known faults put right. It may have others, so it must be parsed again."""
    try:
        return _TERM.sub(_mended_term, line.decode("utf-8-sig")).encode()
    except UnicodeError:
        return line


def _mended_term(term: re.Match[str]) -> str:
    if term["string"]:
        return _joined_surrogates(term["string"]) + (term["language"] or "").replace("_", "-")
    if term["iri"] is None:
        return term[0]
    try:
        return str(NamedNode(term["iri"]))
    except ValueError:
        return f"<{_mended_iri(term['iri'])}>"


def _mended_iri(written: str) -> str:
    iri = _CODE_POINT.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), _joined_surrogates(written.strip()))
    host = _AUTHORITY.match(iri)  # the one place where square brackets belong
    start = host.end() if host else 0
    before, mark, fragment = _NOT_IN_IRI.sub(lambda bad: quote(bad[0], safe=""), iri[start:]).partition("#")
    return iri[:start] + before + mark + fragment.replace("#", "%23")


def _joined_surrogates(text: str) -> str:
    def character(pair: re.Match[str]) -> str:
        return bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be") if pair[1] else pair[0]

    return _SURROGATE_PAIR.sub(character, text)
