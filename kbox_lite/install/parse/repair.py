"""Repairs for the faults of published dumps that have one clear meaning."""

import re
from functools import lru_cache, partial
from urllib.parse import quote

from pyoxigraph import NamedNode

from kbox_lite.rdf.terms import LONG_STRING, SHORT_STRING

_IN_IRI = r"A-Za-z0-9\-._~:/?@!$&'()*+,;="  # RFC 3987's delimiters and unreserved characters, but for `#`
# What needs no look is passed over in one step, since each match costs a call.
_SOUND = rf"""[^<"'\\#]++|<<|<[{_IN_IRI}]*+(?:#[{_IN_IRI}]*+)?>|"[^"\\\n]++"(?!\^|@[\w-]*_)"""
_TERM = re.compile(
    rf"(?P<sound>(?:{_SOUND})*+)(?P<term><(?P<iri>[^<>\r\n]*)>|\\.|#[^\r\n]*|(?P<string>{LONG_STRING}|{SHORT_STRING})"
    r"(?:(?P<untagged>\^\^(?:<http://www\.w3\.org/1999/02/22-rdf-syntax-ns#langString>|rdf:langString\b))"
    r"|(?P<language>@\w+(?:-\w+)*))?|.|\Z)"
)
_SURROGATE_PAIR = re.compile(r"\\\\|\\u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})")
_CODE_POINT = re.compile(r"\\u([0-9a-fA-F]{4})|\\U(000[0-9a-fA-F]{5}|0010[0-9a-fA-F]{4})")
_AUTHORITY = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://\[[0-9A-Fa-f:.]+\]")
# RFC 3987 also allows percent escapes and `ucschar`.
_NOT_IN_IRI = re.compile(
    rf"%(?![0-9A-Fa-f]{{2}})|[^{_IN_IRI}#%\xa0-\ud7ff\uf900-\ufdcf\ufdf0-\uffef"
    + "".join(rf"\U{plane:04x}0000-\U{plane:04x}fffd" for plane in range(1, 14))
    + r"\U000e1000-\U000efffd]"
)
_escape = lru_cache(maxsize=1000)(partial(quote, safe=""))


def mend(text: bytes) -> bytes:
    """The lines with their known faults put right, and the others as they are. They must be parsed again."""
    try:
        return _TERM.sub(lambda match: match["sound"] + _mended_term(match), text.decode("utf-8-sig")).encode()
    except UnicodeError:
        return text


def mend_language(tag: str) -> str:
    return tag.replace("_", "-")


def _mended_term(match: re.Match[str]) -> str:
    term, written, string = match.group("term", "iri", "string")
    if string:
        return _joined_surrogates(string) + mend_language(match["language"] or "")
    if written is None:
        return term
    iri = joined = _joined_surrogates(written.strip(" \t"))
    if "\\" in iri:
        iri = _CODE_POINT.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), iri)
    mended = mend_iri(iri)
    return f"<{joined if mended == iri or _is_iri(iri) else mended}>"


def _is_iri(text: str) -> bool:
    """One is, though it has a private-use character, if that stands in its query."""
    try:
        return "?" in text and bool(NamedNode(text))
    except ValueError:
        return False


def mend_iri(iri: str) -> str:
    host = _AUTHORITY.match(iri)  # the one place where square brackets belong
    start = host.end() if host else 0
    before, mark, fragment = _NOT_IN_IRI.sub(lambda bad: _escape(bad[0]), iri[start:]).partition("#")
    return iri[:start] + before + mark + fragment.replace("#", "%23")


def _joined_surrogates(text: str) -> str:
    def character(pair: re.Match[str]) -> str:
        return bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be") if pair[1] else pair[0]

    return _SURROGATE_PAIR.sub(character, text) if "\\" in text else text
