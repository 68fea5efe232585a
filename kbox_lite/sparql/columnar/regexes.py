"""Oxigraph has Rust's regular expressions and DuckDB has RE2's. This is the part on which the two agree."""

import re

from pyoxigraph import Literal

from kbox_lite.sparql.columnar.table import evaluated
from kbox_lite.sparql.syntax.algebra import Unsupported

_SPACE = r"\t-\r \x{85}\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}"
_CLASSES = {"d": r"\p{Nd}", "s": _SPACE}
_ESCAPE = r"\\[nrt!-/:;=?@\[-^`{-~]"
_MEMBER = rf"(?:[^\\\[\]&~-]|{_ESCAPE})"
_ATOM = rf"[^\\\[\]{{}}()*+?|^$]|{_ESCAPE}|\\[dsDS]|\[\^?+-?(?:{_MEMBER}(?:-{_MEMBER})?|\\[ds])+-?\]|\)"
_REPEAT = r"(?:[*+?]|\{[0-9]{1,2}(?:,[0-9]{0,2})?\})\??"
_AGREED = re.compile(rf"(?:(?:{_ATOM})(?:{_REPEAT})?|\((?:\?:)?|[|^$])*+")
_PIECE = re.compile(r"\[(?:\\.|[^\]\\])+\]|\\.", re.DOTALL)


def translated(pattern: str, flags: str) -> str:
    if "q" in flags:
        pattern = re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", pattern)
    if not set(flags) <= set("ismq") or not _AGREED.fullmatch(pattern) or matches_nothing(pattern, flags) is None:
        raise Unsupported(f"the regular expression {pattern[:40]!r}")
    modes = "".join(sorted(set(flags) - {"q"}))
    return f"(?{modes})" * bool(modes) + _PIECE.sub(_with_unicode, pattern)


def matches_nothing(pattern: str, flags: str) -> bool | None:
    """Whether it matches the empty text, or None if Oxigraph refuses it."""
    answer = evaluated(f'REGEX("", {Literal(pattern)}, {Literal(flags.replace("q", ""))})')
    return answer.value == "true" if isinstance(answer, Literal) else None


def _with_unicode(piece: re.Match[str]) -> str:
    """RE2's own classes hold only ASCII."""
    text = piece[0]
    if text[0] == "[":
        return re.sub(r"\\(.)", lambda escape: _CLASSES.get(escape[1], escape[0]), text)
    members = _CLASSES.get(text[1].lower())
    return f"[{'^' * text[1].isupper()}{members}]" if members else text
