"""Running a user's query: prefixes predeclared, no way out to the network, and errors with their place."""

import re
from itertools import accumulate

from pyoxigraph import QueryBoolean, QuerySolutions, QueryTriples, Store

from kbox_lite.errors import QueryError, QuerySyntaxError
from kbox_lite.terms import PREFIXES

Evaluation = QuerySolutions | QueryBoolean | QueryTriples
MAX_NESTING = 100  # the parser recurses, and overflows its stack somewhere past a thousand

_BRACKET = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""|\'\'\'(?:[^'\\]|\\.|'(?!\'\'))*+\'\'\'|"(?:[^"\\\n]|\\.)*+"'''
    r"""|'(?:[^'\\\n]|\\.)*+'|<[^<>"{}\s]*+>|\#[^\r\n]*|\\.|([(\[{])|([)\]}])""",
    re.DOTALL,
)
_UPDATE = re.compile("(?:INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY|WITH)(?![\\w:])", re.IGNORECASE)
_PADDING = 32  # more than the longest keyword


def evaluate(store: Store, query: str) -> Evaluation:
    depths = accumulate(bool(token[1]) - bool(token[2]) for token in _BRACKET.finditer(query))
    if max(depths, default=0) > MAX_NESTING:
        raise QueryError(f"the query nests brackets more than {MAX_NESTING} deep, which is the limit")
    if _uses_service(query):
        raise QueryError("SERVICE is refused, because queries stay offline: install that data instead")
    try:
        return store.query(query, prefixes=PREFIXES)
    except SyntaxError:
        raise _explained(query) from None
    except RuntimeError as error:
        raise QueryError(f"cannot evaluate the query: {error}") from error


def _uses_service(query: str) -> bool:
    """Asks the parser itself: misspelling the word changes how far it gets only if the word is a keyword."""
    misspelled, count = re.subn("(?i)(servic)(e)", lambda word: word[1] + chr(ord(word[2]) + 12), query)
    return count > 0 and _failure(misspelled + "\n!")[0] < _failure(query + "\n!")[0]


def _failure(malformed: str) -> tuple[tuple[int, int], str]:
    """The line and column at which the parser gives up, and its words."""
    try:
        Store().query(malformed, prefixes=PREFIXES)
    except SyntaxError as error:
        place = re.match(r"error at (\d+):(\d+)", str(error))
        return ((int(place[1]), int(place[2])) if place else (1, 1)), str(error)
    raise AssertionError("the query is well-formed")


def _explained(query: str) -> QuerySyntaxError:
    """The parser overshoots by the length of each keyword that it tries, so it is given room after each word."""
    lines = query.split("\n")
    spaced = (re.sub(r"(?<=\S)(?!\S)", " " * _PADDING, line) for line in lines)
    (number, column), message = _failure("\n".join(spaced))
    line_words = list(re.finditer(r"\S+", lines[number - 1]))
    reached = [word for index, word in enumerate(line_words) if word.start() + index * _PADDING < column]
    at_end = number == len(lines) and column > len(lines[-1]) + len(line_words) * _PADDING
    if at_end or not reached:
        written = query.rstrip().split("\n")
        reason = _remark(message) or "the query ends too early"
        return QuerySyntaxError(reason, len(written), len(written[-1]) + 1, written[-1])
    word = reached[-1]
    reason = _remark(message) or f"unexpected '{word[0][:40]}'"
    if "Prefix not found" in message and (prefix := re.search(r"[\w-]*:", word[0])):
        reason = f"the prefix '{prefix[0]}' is not declared"
    elif _UPDATE.match(word[0]):
        reason = "installed datasets are read-only, so updates are refused"
    elif re.match(r"\w+:[^<>\"]*[(),'!&/]", word[0]):
        reason += "; write a name that has punctuation as a full IRI in angle brackets"
    return QuerySyntaxError(reason, number, word.start() + 1, lines[number - 1])


def _remark(message: str) -> str | None:
    """A sentence among the parser's expected tokens, such as `The SELECT contains a variable that is unbound`."""
    sentence = re.search(r"\b(?!Prefix not)[A-Z][A-Za-z]*(?: [\w*?]+){2,}", message)
    return sentence[0] if sentence else None
