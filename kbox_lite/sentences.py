"""Sentences: where they end, how the WSDM Cup marks people in them, and what they say that a thing is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kbox_lite.text import fold, short_name, words

MARK = re.compile(r"\[([^\s|\]]+)\|([^\]]*)\]")  # [Albert_Einstein|Einstein]

_BREAK = re.compile(r"""\n\s*\n\s*|[.!?]["'”’)\]]*(\s+)(?=["'“‘(\[]?[A-Z0-9À-Þ])""")
_ABBREVIATION = re.compile(
    r"(?:\b[A-Z]|\.[A-Za-z]|\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|Gen|Col|Lt|Sgt|Capt|Gov|Sen|Rep|Rev|Mt|No|vs?|ca?|b|d"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec))\.$"
)
_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_COPULA = re.compile(r"\b(?:is|was|are|were) (?:(?:also|best known as|known as|now) )?(?:an?|the|one of the) ")
_END_OF_DEFINITION = re.compile(
    r"[;:]|\.(?: |$)| (?:who|whose|which|that|where|when|known|best known|famous|noted|born in|based|from|widely"
    r"|considered|regarded|(?:and )?(?:is|was|has|had))\b"
)
_CONJUNCTION = re.compile(r" ?, ?(?:and )?| and | & | ?/ ?| as well as | turned ")
_COMPLEMENT = re.compile(
    r" (?:of|in|for|at|on|with|to|by|during|since|as|under|\w{3,}ed|\w{3,}ing (?:in|for|the|as)) .*"
)
_LEADING_NOISE = re.compile(r"^(?:(?:an?|the|former|retired|professional|also|later|current|sometime|occasional) )+")


class Passage(NamedTuple):
    """A sentence, and its position in the text about `title`. The WSDM Cup's marks are still in it."""

    title: str
    position: int
    text: str
    source: str


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = len(text) - len(text.lstrip())
    for gap in _BREAK.finditer(text, start):
        end = gap.start(1) if gap[1] else gap.start()
        if not gap[1] or gap[1].count("\n") > 1 or not _ABBREVIATION.search(text, max(end - 6, start), end):
            if end > start:
                yield start, end
            start = gap.end()
    if (end := len(text.rstrip())) > start:
        yield start, end


def sentences(text: str) -> list[str]:
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


def unmarked(text: str) -> str:
    return MARK.sub(r"\2", text) if "|" in text else text


def definition(title: str, sentence: str, opens_text: bool = True) -> str:
    """What the sentence says that its subject is: `German-born physicist and teacher`, or nothing.

    It is read from `X is a ...`, from `X, ...`, or, where it opens a description, from a bare phrase.
    """
    text = " ".join(_BRACKETS.sub("", sentence).split())
    name = short_name(title)
    if copula := _COPULA.search(text):
        is_short = copula.start() < len(name) + 30
        if not (opens_text or (is_short and set(words(text[: copula.start()])) & set(words(name)[-2:]))):
            return ""
        phrase = text[copula.end() :]
    elif text.startswith((f"{name}, ", f"{name} , ")):
        phrase = text[len(name) :].lstrip(" ,")
    elif opens_text and len(text) < 150 and fold(name) not in fold(text):
        phrase = text
    else:
        return ""
    return _END_OF_DEFINITION.split(phrase, 1)[0].strip(" ,")


def kinds(definition: str) -> list[str]:
    """The noun phrases of a definition, in order and in lower case: `german-born physicist`, `teacher`."""
    phrases = (_COMPLEMENT.sub("", phrase) for phrase in _CONJUNCTION.split(definition.lower()))
    return [kind for phrase in phrases if (kind := _LEADING_NOISE.sub("", phrase).strip()) and kind.count(" ") < 6]
