"""Virtuoso's `bif:contains`, on the index of a graph's strings."""

import re
from typing import Any

from pyoxigraph import Literal, NamedNode

from kbox_lite.errors import QueryError
from kbox_lite.indexes.full_text import STRINGS, Strings
from kbox_lite.sparql.planner import Planner
from kbox_lite.sparql.syntax.algebra import CONTAINS, Call, Query, walk
from kbox_lite.storage.dataset import Dataset

_TOKEN = re.compile(r"""\s*('[^']*'|"[^"]*"|[()]|[^\s()'"]+)""")
_MOST_TOKENS = 200
_LEAST_BEFORE_STAR = 2


def searched(dataset: Dataset, planner: Planner, query: Query) -> tuple[Query, dict[NamedNode, Any] | None]:
    """The query with the ids that each search finds, and the same as a function for Oxigraph."""
    matches: dict[str, list[int]] = {}
    for part in walk(query.select):
        match part:
            case Call(name, (str(), Literal() as words)) if name == CONTAINS:
                strings = STRINGS.of(dataset)
                matches[words.value] = strings.ids(_Search(strings, words.value).whole())
            case Call(name) if name == CONTAINS:
                raise QueryError("bif:contains takes a variable and a string")
    if not matches:
        return query, None
    texts: dict[str, set[str]] = {}
    table = planner.table(dataset)

    def contains(term: object, words: Literal) -> Literal:
        if words.value not in texts:
            texts[words.value] = table.texts(matches[words.value])
        is_text = isinstance(term, Literal) and bool(term.language or term == Literal(term.value))
        return Literal(is_text and term.value in texts[words.value])  # type: ignore[attr-defined]

    return query._replace(matches=matches), {NamedNode(CONTAINS): contains}


class _Search:
    """Words and quoted phrases, which may end in `*`, with AND, OR, AND NOT and brackets."""

    def __init__(self, strings: Strings, text: str) -> None:
        self._strings, self._text, self._library = strings, text, strings.tantivy
        self._tokens = [*_TOKEN.findall(text), ""]
        if len(self._tokens) > _MOST_TOKENS or _TOKEN.sub("", text).strip():
            self._refuse("it is too long, or a quote is not closed")

    def whole(self) -> Any:
        query = self._any()
        if self._tokens[0]:
            self._refuse(f"'{self._tokens[0]}' is unexpected")
        return query

    def _accept(self, *words: str) -> bool:
        if is_next := self._tokens[0].upper() in words:
            self._tokens.pop(0)
        return is_next

    def _any(self) -> Any:
        choices = [self._all()]
        while self._accept("OR", "|"):
            choices.append(self._all())
        return self._library.Query.boolean_query([(self._library.Occur.Should, choice) for choice in choices])

    def _all(self) -> Any:
        occur = self._library.Occur
        clauses = [(occur.Must, self._phrase())]
        while self._accept("AND", "&") or self._tokens[0].upper() not in ("", ")", "OR", "|"):
            clauses.append((occur.MustNot if self._accept("NOT") else occur.Must, self._phrase()))
        return self._library.Query.boolean_query(clauses)

    def _phrase(self) -> Any:
        if self._accept("("):
            query = self._any()
            return query if self._accept(")") else self._refuse("a bracket is not closed")
        if self._tokens[0].upper() in ("", ")", "AND", "OR", "NOT", "NEAR"):
            self._refuse("it takes words and quoted phrases, with AND, OR and AND NOT between them")
        written = self._tokens.pop(0).strip("'\"")
        make, schema, words = self._library.Query, self._strings.schema, self._strings.terms(written)
        if not words:
            return make.empty_query()
        if written.endswith("*"):
            if len(words[-1]) < _LEAST_BEFORE_STAR:
                self._refuse(f"a * needs {_LEAST_BEFORE_STAR} letters before it")
            words[-1] += ".*"
            return (
                make.regex_phrase_query(schema, "text", words)
                if words[1:]
                else make.regex_query(schema, "text", *words)
            )
        return make.phrase_query(schema, "text", words) if words[1:] else make.term_query(schema, "text", *words)

    def _refuse(self, reason: str) -> None:
        raise QueryError(f"cannot read the search {self._text[:60]!r} of bif:contains: {reason}")
