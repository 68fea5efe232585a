"""Sentences: where they end, and how the WSDM Cup marks people in them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MARK = re.compile(r"\[([^\s|\]]+)\|([^\]]*)\]")  # [Albert_Einstein|Einstein]

# Those after which a capital or a digit is no sign of a new sentence. No sentence splitter that is quick enough for a
# corpus has wheels for every system that we support.
ABBREVIATION = (
    r"(?:Mrs?|Ms|Messrs|Dr|Prof|St|Ste|Jr|Sr|Gen|Maj|Col|Lt|Sgt|Capt|Cmdr|Adm|Gov|Sen|Rep|Pres|Rev|Fr|Hon|Mt|Ft|Nos?|Vol"
    r"|Fig|Inc|Corp|Co|Ltd|Bros|vs?|ca?|b|d|approx|cf|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
)

_BREAK = re.compile(r"""\n\s*\n\s*|[.!?]["'”’)\]]*(\s+)(?=["'“‘(\[]?([^\W_a-z]))""")
_ABBREVIATED = re.compile(rf"(?:\b[^\W\d_a-z]|\.[A-Za-z]|\b{ABBREVIATION})\.$")
# These open a sentence even after an initial or an abbreviation: `World War I. The`.
_OPENING = re.compile(r"(?:The|It|Its|He|His|She|Her|They|Their|This|These|There|In|But|However|After)\b[ ,]")
_BEFORE_A_NAME = re.compile(r"\b(?:vs?|cf|e\.g|i\.e|Mrs?|Ms|Dr|Prof)\.$")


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
        if not gap[1] or gap[1].count("\n") > 1 or _is_an_end(text, max(end - 8, start), gap):
            if end > start:
                yield start, end
            start = gap.end()
    if (end := len(text.rstrip())) > start:
        yield start, end


def _is_an_end(text: str, start: int, gap: re.Match[str]) -> bool:
    if gap[2].islower():
        return False
    if not _ABBREVIATED.search(text, start, gap.start(1)):
        return True
    return bool(_OPENING.match(text, gap.end())) and not _BEFORE_A_NAME.search(text, start, gap.start(1))


def sentences(text: str) -> list[str]:
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


def unmarked(text: str) -> str:
    return MARK.sub(r"\2", text) if "|" in text else text
