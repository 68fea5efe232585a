"""Each row as text in a result format, written by DuckDB."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kbox_lite.indexes.triples_values import XSD, Kind
from kbox_lite.sparql.columnar.scope import Scope
from kbox_lite.sparql.columnar.terms import NODES, Term, datatype, first_of, language, lexical, literal, when


class Layout(NamedTuple):
    head: str
    row: str  # SQL
    separator: str
    foot: str


Writer = Callable[[Scope, Sequence[str]], Layout]


def as_tsv(scope: Scope, variables: Sequence[str]) -> Layout:
    def cell(term: Term) -> str:
        text = escaped = lexical(term)
        if term.kinds - NODES - _NEVER_ESCAPED:
            for character, escape in zip('\\"\t\n\r', '\\"tnr', strict=True):
                escaped = f"replace({escaped}, chr({ord(character)}), '\\{escape}')"
        is_bare = (
            f"{term.is_of([Kind.INTEGER, Kind.BOOLEAN])} OR {term.is_of([Kind.DECIMAL])} AND contains({text}, '.')"
        )
        quoted = f"""'"' || {escaped} || '"' || {_suffix(term, "@{}", "^^<{}>")}"""
        return _cell(scope, term, "<{}>", "_:{}", first_of([when(is_bare, text), quoted]))

    cells = ", '\t', ".join(cell(scope.variable(name)) for name in variables)
    return Layout("\t".join(f"?{name}" for name in variables) + "\n", f"concat({cells}, '\n')", "", "")


def as_json(scope: Scope, variables: Sequence[str]) -> Layout:
    def cell(name: str, term: Term) -> str:
        start = f'"{name}":{{"type":"%s","value":'
        suffix = _suffix(term, ',"xml:lang":"{}"', ',"datatype":"{}"')
        text = f"to_json({lexical(term)})::VARCHAR"
        written = f"{literal(start % 'literal')} || {text} || {suffix} || '}}'"
        return _cell(scope, term, start % "uri" + '"{}"}', start % "bnode" + '"{}"}', written)

    cells = ", ".join(cell(name, scope.variable(name)) for name in variables)
    names = json.dumps(list(variables), ensure_ascii=False, separators=(",", ":"))
    return Layout(
        f'{{"head":{{"vars":{names}}},"results":{{"bindings":[', f"'{{' || concat_ws(',', {cells}) || '}}'", ",", "]}}"
    )


_NEVER_ESCAPED = set(map(Kind, range(Kind.BOOLEAN, Kind.OTHER)))


def _cell(scope: Scope, term: Term, iri: str, blank: str, written_literal: str) -> str:
    """NULL if it is unbound. No IRI or label holds a character that needs an escape."""
    cases = []
    if Kind.NODE in term.kinds:
        text = scope.node_text(term)
        node = _filled(iri, text)
        if scope.statement.table.last_blank:
            node = f"if(starts_with({text}, '_:'), {_filled(blank, f'{text}[3:]')}, {node})"
        cases.append(node)
    if Kind.IRI in term.kinds:
        cases.append(_filled(iri, term.part(Kind.IRI)))
    if term.kinds - NODES:
        cases.append(f"({written_literal})")
    return first_of(cases)


def _suffix(term: Term, tagged: str, typed: str) -> str:
    own = _filled(typed, datatype(term))
    if Kind.TEXT not in term.kinds:
        return own
    rest = "''" if term.kinds - NODES == {Kind.TEXT} else f"if({datatype(term)} = '{XSD}string', '', {own})"
    return f"if({language(term)} = '', {rest}, {_filled(tagged, language(term))})"


def _filled(template: str, sql: str) -> str:
    before, _, after = template.partition("{}")
    return f"({literal(before)} || {sql} || {literal(after)})"
