"""The functions on text."""

import re

from pyoxigraph import Literal

from kbox_lite.indexes.triples_values import Kind
from kbox_lite.sparql.columnar import regexes
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.terms import (
    NO_LANGUAGE,
    NODES,
    Term,
    all_of,
    computed,
    first_of,
    language,
    lexical,
    literal,
    text_term,
    when,
)
from kbox_lite.sparql.syntax.algebra import Unsupported

# DuckDB maps case letter by letter, which is all there is to it in these ranges.
SIMPLE_CASE = (
    "\0-\xde\xe0-\u012f\u0131-\u0148\u014a-\u017f\u0400-\u052f\u0590-\u109f\u2000-\u206f\u3000-\u9fff\uac00-\ud7a3"
)


def _text(term: Term) -> str:
    return term.part(Kind.TEXT) if Kind.TEXT in term.kinds else "NULL::VARCHAR"


def plain(term: Term) -> str:
    """Its text where it is a string without a language."""
    return _text(term) if language(term) == NO_LANGUAGE else when(f"{language(term)} = ''", _text(term))


def _argument(term: Term, part: Term) -> str:
    """The second argument's text, where its language suits the first's."""
    return (
        _text(part)
        if language(part) == NO_LANGUAGE
        else when(f"{language(part)} IN ('', {language(term)})", _text(part))
    )


def _is_text(*terms: Term) -> bool:
    return all(term.certain and term.kinds == {Kind.TEXT} for term in terms)


def as_string(scope: Scope, term: Term) -> Term:
    return text_term(first_of([scope.iri_text(term), lexical(term)]), certain=term.certain and not term.kinds & NODES)


def length(scope: Scope, term: Term) -> Term:
    return computed({Kind.INTEGER: f"length({_text(term)})"}, certain=_is_text(term))


def holds(function: str, scope: Scope, term: Term, part: Term) -> str:
    return f"{function}({_text(term)}, {_argument(term, part)})"


def beside(is_before: bool, scope: Scope, term: Term, part: Term) -> Term:
    text, needle = _text(term), _argument(term, part)
    place = f"instr({text}, {needle})"
    found = f"left({text}, {place} - 1)" if is_before else f"substr({text}, {place} + length({needle}))"
    value = f"(CASE WHEN {place} > 0 THEN {found} WHEN {place} = 0 THEN '' END)"
    is_certain = _is_text(term, part) and language(part) == NO_LANGUAGE
    return text_term(value, f"if({place} > 0, {language(term)}, '')", certain=is_certain)


def substring(scope: Scope, term: Term, start: Term, count: Term | None = None) -> Term:
    def clamped(place: str) -> str:
        return when(f"{place} IS NOT NULL", f"least(greatest({place}, 0), {2**31})")

    first = f"try({start.part(Kind.INTEGER)}::BIGINT - 1)"
    text = _text(term)
    if count is not None:
        text = f"left({text}, {clamped(f'try({first} + {count.part(Kind.INTEGER)}::BIGINT)')})"
    return text_term(f"substr({text}, {clamped(first)} + 1)", language(term))


def concatenation(scope: Scope, *terms: Term) -> Term:
    first, *others = [language(term) for term in terms] or [NO_LANGUAGE]
    is_shared = all_of(f"{first} = {other}" for other in others)
    tag = NO_LANGUAGE if NO_LANGUAGE in (first, *others) else f"if({is_shared}, {first}, '')"
    return text_term(f"({' || '.join(map(_text, terms)) or NO_LANGUAGE})", tag, certain=_is_text(*terms))


def in_case(name: str, scope: Scope, term: Term) -> Term:
    text, unusual = _text(term), literal(f"[^{SIMPLE_CASE}]".replace("\0", r"\x00"))
    is_unusual = f"strlen({text}) > length({text}) AND regexp_matches({text}, {unusual})"
    quick = f"{'lower' if name == 'LCASE' else 'upper'}({text})"
    mapped = f"(CASE WHEN {is_unusual} THEN {scope.statement.table.map_case()}('{name}', {text}) ELSE {quick} END)"
    return text_term(mapped, language(term), certain=_is_text(term))


def language_matches(scope: Scope, tag: Term, wanted: Term) -> str:
    def lowered(text: str) -> str:
        return f"if(strlen({text}) = length({text}), lower({text}), translate({text}, '{upper}', '{upper.lower()}'))"

    upper, own, pattern = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", plain(tag), plain(wanted)
    return f"if({pattern} = '*', {own} != '', starts_with({lowered(own)} || '-', {lowered(pattern)} || '-'))"


def digest(function: str, scope: Scope, term: Term) -> Term:
    return text_term(f"{function}({plain(term)})")


def encoded_for_uri(scope: Scope, term: Term) -> Term:
    return text_term(f"url_encode({_text(term)})")


def regex(term: Term, pattern: object, flags: object = Literal("")) -> str:
    written, modes = _written(pattern), _written(flags)
    if not modes and (simple := re.fullmatch(r"(\^?)([\w ,:/-]*)", written)):
        return f"{'starts_with' if simple[1] else 'contains'}({_text(term)}, {literal(simple[2])})"
    return f"regexp_matches({_text(term)}, {literal(regexes.translated(written, modes))})"


def replaced(term: Term, pattern: object, replacement: object, flags: object = Literal("")) -> Term:
    written, modes, new = _written(pattern), _written(flags), _written(replacement)
    translated = regexes.translated(written, modes)
    groups = 0 if "q" in modes else re.sub(r"\\.|\[(?:\\.|[^\]])+\]|\(\?", "", written).count("(")
    is_agreed = re.fullmatch(rf"(?:[^$\\]|\$[0-{min(groups, 9)}](?!\w))*", new)
    if not is_agreed or (not written if "q" in modes else regexes.matches_nothing(written, modes)):
        raise Unsupported("a REPLACE with escapes, or of empty matches")
    template = literal(new.replace("$", "\\"))
    return text_term(f"regexp_replace({_text(term)}, {literal(translated)}, {template}, 'g')", language(term))


def _written(constant: object) -> str:
    if not isinstance(constant, Literal) or constant != Literal(constant.value):
        raise Unsupported("a regular expression that is computed")
    return constant.value
