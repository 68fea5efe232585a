"""Sentences: where they end, and how the WSDM Cup marks people in them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MARK = re.compile(r"\[([^\s|\]]+)\|([^\]]*)\]")  # [Albert_Einstein|Einstein]

_BREAK = re.compile(r"""\n\s*\n\s*|[.!?]["'”’)\]]*(\s+)(?=["'“‘(\[]?[A-Z0-9À-Þ])""")
_ABBREVIATION = re.compile(
    r"(?:\b[A-Z]|\.[A-Za-z]|\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|Gen|Col|Lt|Sgt|Capt|Gov|Sen|Rep|Rev|Mt|No|vs?|ca?|b|d"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec))\.$"
)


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
