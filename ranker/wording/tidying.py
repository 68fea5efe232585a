"""A page's sentence without its clutter, and cut short where a clause ends."""

import re

from kbox_lite.text.claims import is_plain
from kbox_lite.text.sentences import unmarked
from ranker.wording.names import capitalised

_LONG, _LONGEST = 34, 52  # words: beyond the first a sentence is cut if it can be, and beyond the second left out
_SHORTEST_HEAD = 8

_ASIDE = re.compile(r" ?(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\[[^\[\]]*\])")
_LOOSE_SPACE = re.compile(r""" +(?=[,.;:!?%](?:[\s"]|$)|['’]s\b)|(?<=[$£]) (?=\d)|(?<=\d,) (?=000\b)""")
_RUN_ON = re.compile(r"(?<=[a-z]{2}\.)(?=(?:He|She|It|They|The|In) )")  # a second sentence, with no space before it
# Footnotes, markup, pointers, the holes that templates leave, and a sentence that was split at an abbreviation.
_DEBRIS = re.compile(
    r"[\^↑|{}<>=_*\[\]]|\((?!(?:born )?[\d–]+\))|https?:|www\.|\bIPA\b|\b(?:[Ss]ee|[Ff]igure|[Tt]able) (?:also"
    r"|below|above|\d)"
    r"|[,;:]\.|,,| (?:in|on|from|of|at|and)[.,]| (?:St|Mrs?|Dr|v|No)\.$"
)
_CLAUSE_END = re.compile(
    r";|, (?=(?:which|where|who|whose|including|making|with|followed by|and (?:is|was|has|had|the|it|he|she)) )"
)
_COPULA = re.compile(r" (?:is|was|are|were) ")
_PAST = re.compile(r"\b(?:has|had|became|[a-z]{3,}ed)\b")
_SUBORDINATE = re.compile(r"(?:Although|Though|While|When|After|Before|Because|Since|As|Despite|With)\b[^,]*$")


def tidy(sentence: str) -> str:
    """Without marks, asides in brackets, and a tokeniser's spaces."""
    text = " ".join(_ASIDE.sub("", unmarked(sentence)).split())
    text = _RUN_ON.split(text, 1)[0]
    return _LOOSE_SPACE.sub("", re.sub(r'" ?([^"]*?) ?"', r'"\1"', text))


def has_debris(text: str) -> bool:
    return bool(_DEBRIS.search(text)) or text.count('"') % 2 == 1 or text.count("“") != text.count("”")


def shortened(text: str) -> str:
    """Cut at the last end of a clause that leaves it short, or else at the first."""
    if text.count(" ") < _LONG:
        return text
    heads = [head for cut in _CLAUSE_END.finditer(text) if _is_a_sentence(head := text[: cut.start()])]
    short = [head for head in heads if head.count(" ") < _LONG]
    return f"{short[-1] if short else heads[0]}." if heads else text


def finished(text: str) -> str | None:
    """The sentence, if it is whole, clean, not too long, and fit to be quoted as a fact."""
    is_whole = text.rstrip('"”').endswith(".") and 3 <= text.count(" ") < _LONGEST
    return capitalised(text) if is_whole and not has_debris(text) and is_plain(text) else None


def _is_a_sentence(head: str) -> bool:
    has_verb = _COPULA.search(head) or _PAST.search(head.rpartition(", ")[2])
    return head.count(" ") >= _SHORTEST_HEAD and bool(has_verb) and not _SUBORDINATE.match(head)
