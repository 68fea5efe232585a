"""Running a user's query: prefixes predeclared, no way out to the network, and errors with their place."""

import re
from itertools import accumulate
from typing import Any

from pyoxigraph import QueryBoolean, QuerySolutions, QueryTriples, Store

from kbox_lite.errors import QueryError, QuerySyntaxError
from kbox_lite.rdf.terms import LONG_STRING, PREFIXES, SHORT_STRING

Evaluation = QuerySolutions | QueryBoolean | QueryTriples
# The parser and the planner recurse, and overflow their stack at a few times these.
MAX_NESTING, MAX_OPERATORS = 100, 1000

_TOKEN = re.compile(
    rf"""{LONG_STRING}|{SHORT_STRING}|<[^<>"{{}}\s]*+>|\#[^\r\n]*|:(?:\.*+(?:[\w:%·-]|\\.))*+|(?<=\s)-\d"""
    r"|([(\[{])|([)\]}])|(\|\|?|&&|[-+*/!;]|\.(?!\d)|\b(?:UNION|OPTIONAL|MINUS|BIND|FILTER|GRAPH|LATERAL)\b)",
    re.IGNORECASE,
)
_UPDATE = re.compile("(?:INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY|WITH)(?![\\w:])", re.IGNORECASE)
_PADDING = 32  # more than the longest keyword


def evaluate(store: Store, query: str, base_iri: str | None = None, **dataset: Any) -> Evaluation:
    """`dataset` takes pyoxigraph's `default_graph` and `named_graphs`."""
    _check_limits(query)
    if _uses_service(query, base_iri):
        raise QueryError("SERVICE is refused, because queries stay offline: install that data instead")
    try:
        return store.query(_with_dots_as(r"\.", query), prefixes=_used_prefixes(query), base_iri=base_iri, **dataset)
    except SyntaxError:
        raise _explained(query, base_iri) from None
    except RuntimeError as error:
        raise QueryError(f"cannot evaluate the query: {error}") from error


def check_syntax(query: str) -> None:
    evaluate(Store(), query)


def declared_prefixes(query: str) -> set[str]:
    return set(re.findall(r"(?i)\bprefix\s*([\w.-]*):", query))


def _used_prefixes(query: str) -> dict[str, str]:
    """Declaring all of them would take longer than a point query does."""
    return {name: namespace for name, namespace in PREFIXES.items() if f"{name}:" in query}


def _with_dots_as(spelling: str, query: str) -> str:
    """The parser refuses a name with two bare dots, `dbr:J._K._Rowling`. `_` stands in where columns must not move."""

    def respelled(token: re.Match[str]) -> str:
        is_name = token[0].startswith(":") and not token[0].startswith(":.")
        if not is_name or re.search(r"(?<![\w-])_$", query[max(token.start() - 2, 0) : token.start()]):
            return token[0]
        return re.sub(r"(\\.)|\.", lambda dot: dot[1] or spelling, token[0])

    return _TOKEN.sub(respelled, query) if query.count(".") > 1 else query


def _check_limits(query: str) -> None:
    if re.search("[\ud800-\udfff]", query):
        raise QueryError("the query is not UTF-8 text")
    tokens = _TOKEN.findall(query)
    if max(accumulate(bool(opening) - bool(closing) for opening, closing, _ in tokens), default=0) > MAX_NESTING:
        raise QueryError(f"the query nests brackets more than {MAX_NESTING} deep, which is the limit")
    if sum(bool(operator) for _, _, operator in tokens) > MAX_OPERATORS:
        raise QueryError(
            f"the query has more than {MAX_OPERATORS:,} patterns and operators: use VALUES or IN for lists"
        )


def _uses_service(query: str, base_iri: str | None) -> bool:
    """Asks the parser itself: misspelling the word changes how far it gets only if the word is a keyword."""
    misspelled, count = re.subn("(?i)(servic)(e)", lambda word: word[1] + chr(ord(word[2]) + 12), query)
    return count > 0 and _failure(misspelled + "\n!", base_iri)[0] < _failure(query + "\n!", base_iri)[0]


def _failure(malformed: str, base_iri: str | None) -> tuple[tuple[int, int], str]:
    """The line and column at which the parser gives up, and its words."""
    try:
        Store().query(_with_dots_as("_", malformed), prefixes=PREFIXES, base_iri=base_iri)
    except SyntaxError as error:
        place = re.match(r"error at (\d+):(\d+)", str(error))
        return ((int(place[1]), int(place[2])) if place else (1, 1)), str(error)
    raise AssertionError("the query is well-formed")


def _explained(query: str, base_iri: str | None) -> QuerySyntaxError:
    """The parser overshoots by the length of each keyword that it tries, so it is given room after each word."""
    lines = query.split("\n")
    spaced = (re.sub(r"(?<=\S)(?!\S)", " " * _PADDING, line) for line in lines)
    (number, column), message = _failure("\n".join(spaced), base_iri)
    line_words = list(re.finditer(r"\S+", lines[number - 1]))
    reached = [word for index, word in enumerate(line_words) if word.start() + index * _PADDING < column]
    at_end = number == len(lines) and column > len(lines[-1]) + len(line_words) * _PADDING
    if at_end or not reached:
        written = query.rstrip().split("\n")
        reason = _remark(message) or "the query ends too early"
        return QuerySyntaxError(reason, len(written), len(written[-1]) + 1, written[-1])
    word = reached[-1]
    reason = _remark(message) or f"unexpected '{word[0][:40]}'"
    declared = {*PREFIXES, *declared_prefixes(query)}
    undeclared = [prefix for prefix in re.findall(r"([\w-]*):", word[0]) if prefix not in declared]
    if "Prefix not found" in message and undeclared:
        reason = f"the prefix '{undeclared[0]}:' is not declared"
    elif _UPDATE.match(word[0]):
        reason = "installed datasets are read-only, so updates are refused"
    elif re.match(r"\w+:[^<>\"]*[(),'!&/]", word[0]):
        reason += "; write a name that has punctuation as a full IRI in angle brackets"
    return QuerySyntaxError(reason, number, word.start() + 1, lines[number - 1])


def _remark(message: str) -> str | None:
    """A sentence among the parser's expected tokens, such as `The SELECT contains a variable that is unbound`."""
    sentence = re.search(r"\b(?!Prefix not)[A-Z][A-Za-z]*(?: [\w*?]+){2,}", message)
    return sentence[0] if sentence else None
