"""The prose in a text that may have been pasted with its HTML or Markdown."""

import html
import re
from bisect import bisect_left, bisect_right

_MARKUP = re.compile(
    r"""(?P<inline></?(?:a|abbr|b|cite|em|font|i|mark|q|small|span|strong|u)(?:\s[^<>]*)?>)
    | (?P<block><(?P<hidden>script|style)\b.*?(?:</(?P=hidden)>|\Z) | <!--.*?(?:-->|\Z) | </?[a-z!?][^<>]*>)
    | (?P<entity>&(?:[a-z][a-z0-9]{1,30}|\#[0-9]{1,7}|\#x[0-9a-f]{1,6});)
    | (?P<target>\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)?(?:\s"[^"\n]*")?\))
    | (?<![\w.+-])(?:(?:[a-z]{2,10}://|www\.)[^\s<>"]+ | [\w.+-]+@[\w-]+\.[\w.-]+)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_MAY_HAVE_MARKUP = re.compile(r"[<&@]|\]\(|://|www\.")


class Prose:
    """`text` has no tags, entities or addresses. `span` leads back to the text as it was given."""

    def __init__(self, given: str) -> None:
        pieces, done, length = [], 0, 0
        self._places, self._shifts = [0], [0]
        for found in _MARKUP.finditer(given) if _MAY_HAVE_MARKUP.search(given) else ():
            pieces += [given[done : found.start()], _stand_in(found)]
            done, length = found.end(), length + len(pieces[-2]) + len(pieces[-1])
            self._places.append(length)
            self._shifts.append(done - length)
        self.text = "".join([*pieces, given[done:]])
        self._is_tag = [False, *(not piece for piece in pieces[1::2])]

    def span(self, start: int, end: int) -> tuple[int, int]:
        last = bisect_left(self._places, end)  # an entity that ends a name is a part of it, and a tag is not
        is_within = last < len(self._places) and self._places[last] == end and not self._is_tag[last]
        return start + self._shifts[bisect_right(self._places, start) - 1], end + self._shifts[last - 1 + is_within]


def _stand_in(found: re.Match[str]) -> str:
    if found["entity"]:
        character = html.unescape(found[0])
        return " " if character == found[0] else character
    return "" if found["inline"] else "\n\n" if found["block"] else "]" if found["target"] else "|"
