"""A query as a row of tokens, with the places for messages and for edits."""

import re
from functools import cached_property
from itertools import accumulate
from typing import NoReturn

from kbox_lite.errors import QueryError, QuerySyntaxError
from kbox_lite.rdf.terms import LONG_STRING, SHORT_STRING

# Oxigraph's parser and planner recurse, and overflow their stack at a few times these.
MAX_NESTING, MAX_OPERATORS = 100, 1000

# Names are told by the ASCII that they exclude, which compiles quickly. Oxigraph judges the other characters.
_LETTER = r"[^\x00-@\[-`{-\x7f]"
_VARIABLE = r"[^\x00-/:-@\[-^`{-\x7f]"
_NAME = r"[^\x00-,./:-@\[-^`{-\x7f]"
_LOCAL = r"(?:[^\x00-$&-,./;-@\[-^`{-\x7f]|\\[!#-/;=?@_~])"
_TOKEN = re.compile(
    r"(?:[ \t\r\n]++|#[^\r\n]*+)*+("
    rf"""[?$]{_VARIABLE}++|<[^<>"{{}}|^`\x00- ]*+>"""
    rf"|(?:{_LETTER}(?:\.*+{_NAME}++)*+|_)?:(?:(?!-){_LOCAL}++(?:\.++{_LOCAL}++)*+)?"
    rf"|{LONG_STRING}|{SHORT_STRING}|[A-Za-z][A-Za-z0-9_]*+|@[A-Za-z][A-Za-z0-9-]*+"
    r"|-?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)[eE][-+]?[0-9]++|[0-9]*+\.[0-9]++|[0-9]++)"
    r"|<<\(|\)>>|<<|>>|\{\||\|\}|\|\||&&|\^\^|[<>!]=|(?s:.)|\Z)"
)
_DEPTH = dict.fromkeys(("(", "[", "{", "<<", "<<(", "{|"), 1) | dict.fromkeys((")", "]", "}", ">>", ")>>", "|}"), -1)
_OPERATORS = {"|", "||", "&&", "-", "+", "*", "/", "!", ";", ".", "~", "{|"}
_OPERATORS |= {"UNION", "OPTIONAL", "MINUS", "BIND", "FILTER", "GRAPH", "LATERAL"}
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}


class Tokens:
    """`token` is the next one, and empty at the end. A keyword is in capitals."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.tokens = [word.upper() if word != "a" and word.isidentifier() else word for word in _TOKEN.findall(text)]
        self.token: str = self.tokens[0]
        self.edits: list[tuple[int, int, str]] = []
        self._operators = 0
        if len(self.tokens) > MAX_NESTING:
            if max(accumulate(_DEPTH.get(token, 0) for token in self.tokens)) > MAX_NESTING:
                raise QueryError(f"the query nests brackets more than {MAX_NESTING} deep, which is the limit")
            self.count_operators(sum(token in _OPERATORS for token in self.tokens))

    def count_operators(self, more: int) -> None:
        self._operators += more
        if self._operators > MAX_OPERATORS:
            raise QueryError(
                f"the query has more than {MAX_OPERATORS:,} patterns and operators: use VALUES or IN for lists"
            )

    def take(self) -> str:
        if not (token := self.token):
            self.unexpected()
        self.at += 1
        self.token = self.tokens[self.at]
        return token

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.at += 1
        self.token = self.tokens[self.at]
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.unexpected(f"'{token}'")

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [match.span(1) for match in _TOKEN.finditer(self.text)]

    def written(self, first: int, end: int) -> str:
        return self.text[self.spans[first][0] : self.spans[end - 1][1]]

    def replace(self, first: int, end: int, text: str) -> None:
        self.edits.append((self.spans[first][0], self.spans[end - 1][1], text))

    def insert(self, before: int, text: str) -> None:
        """Right after the token before, so that no comment swallows it."""
        place = self.spans[before - 1][1]
        self.edits.append((place, place, f" {text} "))

    def edited(self) -> str:
        pieces, done = [], 0
        for start, end, text in sorted(self.edits, key=lambda edit: edit[:2]):
            pieces += [self.text[done:start], text]
            done = end
        return "".join(pieces) + self.text[done:]

    def unexpected(self, wanted: str = "") -> NoReturn:
        if not self.token:
            self.fail("the query ends too early" + (wanted and f": {wanted} is missing"))
        if self.token in _UPDATES:
            self.fail("installed datasets are read-only, so updates are refused")
        if self.token in ("'", '"'):
            self.fail("this string is not closed on its line")
        reason = f"unexpected '{self.written(self.at, self.at + 1)[:40]}'"
        for at in range(self.at - 1, max(self.at - 8, -1), -1):
            if re.match(r"[\w-]*:[^\s<>\"]*?(?:[(,'!&/][^\s<>\"?:]+)(?!\S*:)", self.text[self.spans[at][0] :][:200]):
                self.fail(f"{reason}; write a name that has punctuation as a full IRI in angle brackets", at)
        self.fail(reason + (wanted and f" in place of {wanted}"))

    def fail(self, reason: str, at: int | None = None) -> NoReturn:
        at = self.at if at is None else at
        place = self.spans[at][0] if self.tokens[at] else self.spans[at - 1][1] if at else 0
        number, column = self.text.count("\n", 0, place), place - self.text.rfind("\n", 0, place)
        raise QuerySyntaxError(reason, number + 1, column, self.text.split("\n")[number].rstrip("\r"))
