"""Finds the verb phrases of the form `V | V P | V W* P`, then the noun phrase on each side (Fader et al., 2011).

Each token becomes one letter, so that the patterns are regular expressions:

    N noun phrase   V verb   G participle   R adverb   J adjective   P preposition   O of   T to
    S possessive    W relative word   & conjunction   - hyphen   , comma   . anything else
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import msgspec

from kbox_lite.extraction.tagger import Token, tag
from kbox_lite.system.logistic import sigmoid, total
from kbox_lite.text.claims import Doubt, Stance, doubts
from kbox_lite.text.sentences import sentence_spans

MAX_SENTENCE_CHARACTERS = 1000  # anything longer is a list or a table

_NOUNS = r"N+(?:(?:S[JR]*|-|O[JR]*)N+)*"
_RELATION = re.compile(r"R?[VG][VGR]*(?:J?T[RV]*V[VGR]*)*(?:(?:J?[POT]{1,2}|(?<=V)N{1,3}[PT])(?=[JR]*N))?")
_OBJECT = re.compile(rf"[JR]*{_NOUNS}(?:(?:[PT]{{1,2}}|,?&)[JR]*{_NOUNS}(?!R?V))*|J+(?=[,.&])")
_SUBJECT = re.compile(rf"{_NOUNS}(?:[PT&][JR]*{_NOUNS})*")
_SUBORDINATORS = frozenset("that because although though while if whether unless whereas so".split())  # noqa: SIM905
_LETTERS = {"VBG": "G", "VBN": "G", "MD": "V", "TO": "T", "IN": "P", "RP": "P", "POS": "S", "CC": "&", ",": ","}
_LETTERS |= dict.fromkeys(("CD", "DT", "PRP", "PRP$", "$", "PDT", "FW"), "N")
_BY_FAMILY = {"VB": "V", "RB": "R", "JJ": "J", "NN": "N", "WD": "W", "WP": "W", "WR": "W"}
# Set by judgement, on ReVerb's kind of signs: the confidence orders extractions, and is no probability.
_WEIGHTS = {
    "bias": 0.5,
    "opens": 1.2,
    "closes": 0.8,
    "named subject": 0.5,
    "named object": 0.3,
    "runs on": -1.2,
    "in doubt": -1.0,
    "guessed subject": -1.0,
    "tokens": -0.03,
}


class Extraction(msgspec.Struct, frozen=True):
    """`spans` are the subject's, the relation's and the object's places in the text.

    It is a fact only if its `stance` is `asserted`. Otherwise the text denies, supposes or only reports it.
    """

    subject: str
    relation: str
    object: str
    confidence: float
    spans: tuple[tuple[int, int], tuple[int, int], tuple[int, int]]
    stance: Stance = "asserted"


def extract(text: str) -> list[Extraction]:
    return [
        extraction
        for start, end in sentence_spans(text)
        if end - start <= MAX_SENTENCE_CHARACTERS
        for extraction in _from_sentence(text, _without_asides(tag(text, start, end)), _doubts(text, start, end))
    ]


def _doubts(text: str, start: int, end: int) -> list[Doubt]:
    return [Doubt(start + each.start, start + each.end, each.stance) for each in doubts(text[start:end])]


def _from_sentence(text: str, tokens: list[Token], doubted: list[Doubt]) -> Iterator[Extraction]:
    letters = "".join(map(_letter, tokens))
    # A participle straight after a noun is as often a past tense, if the sentence has no other verb.
    letters = letters if "V" in letters else re.sub("(?<=[NR])G", "V", letters, count=1)
    subjects = [found.span() for found in _SUBJECT.finditer(letters)]
    previous = None
    for relation in _RELATION.finditer(letters):
        value = _OBJECT.match(letters, relation.end())
        subject, guess = _subject(letters, subjects, relation.start(), previous)
        is_finite = "V" in relation[0].partition("T")[0]
        if subject and is_finite:
            previous = subject
        if subject and value and (is_finite or tokens[relation.start()].tag == "VBN"):
            parts = subject, relation.span(), value.span()
            spans = tuple((tokens[start].start, tokens[end - 1].end) for start, end in parts)
            first, second, third = (_phrase(text, tokens[start:end]) for start, end in parts)
            stances = (each.stance for each in doubted if each.start < spans[2][1] and spans[1][0] < each.end)
            stance: Stance = next(stances, "asserted")
            confidence = _confidence(tokens, letters, parts, guess + (not is_finite), stance)
            yield Extraction(first, second, third, confidence, (spans[0], spans[1], spans[2]), stance)


def _subject(
    letters: str, phrases: list[tuple[int, int]], verb: int, previous: tuple[int, int] | None
) -> tuple[tuple[int, int] | None, float]:
    """The verb's subject, and how far that is a guess."""
    before = [span for span in phrases if span[1] <= verb]
    if not before:
        return None, 0
    start, end = before[-1]
    gap = letters[end:verb].replace("R", "")
    nearest = next(found.span() for found in re.compile(_NOUNS).finditer(letters, start, end) if found.end() == end)
    if gap in ("&", ",&") and previous:  # He was born in Ulm and studied in Zürich.
        return previous, 0.5
    if gap == ",":  # Einstein, a physicist, was born in Ulm.
        outer = [span for span in before[:-1] if letters[span[1] : span[1] + 1] == "," and span[0] == before[0][0]]
        return (outer[0] if outer else previous or (start, end)), 1
    if gap in ("W", ",W") or (not gap and letters[verb] == "G"):  # the city, which lies on the Danube
        return nearest, 0.7
    if not gap:
        opens_with_preposition = letters[start - 1 : start] in ("P", "T", "V", "G") and start > 0
        return (nearest if opens_with_preposition else (start, end)), opens_with_preposition * 0.7
    return None, 0


def _confidence(
    tokens: list[Token], letters: str, parts: tuple[tuple[int, int], ...], guess: float, stance: Stance
) -> float:
    (start, subject_end), (_, relation_end), (_, end) = parts
    signs = {
        "bias": 1,
        "opens": start == 0,
        "closes": end >= len(tokens) - 1 or letters[end] in ",.",
        "named subject": any(token.tag.startswith("NNP") for token in tokens[start:subject_end]),
        "named object": any(token.tag.startswith("NNP") for token in tokens[relation_end:end]),
        "runs on": letters[end : end + 1] in ("V", "G", "W", "T", "P", "O"),
        "in doubt": stance != "asserted",
        "guessed subject": guess,
        "tokens": len(tokens),
    }
    return round(float(sigmoid(total(_WEIGHTS, signs))), 3)


def _letter(token: Token) -> str:
    word = token.text.lower()
    if word == "of":
        return "O"
    if word in _SUBORDINATORS and token.tag != "DT":
        return "W" if word == "that" else "."
    if token.chunk.endswith("-NP") and token.tag != "CC":
        return "N"
    return (
        "-"
        if word in "-–"
        else "N"
        if word in "%$£€"
        else _LETTERS.get(token.tag) or _BY_FAMILY.get(token.tag[:2], ".")
    )


def _without_asides(tokens: list[Token]) -> list[Token]:
    """Without quotation marks, and without what stands in brackets."""
    kept, depth = [], 0
    for token in tokens:
        depth += token.text in ("(", "[")
        if not depth and token.text not in ('"', "“", "”", "``", "''"):
            kept.append(token)
        depth -= depth > 0 and token.text in (")", "]")
    return kept


def _phrase(text: str, tokens: list[Token]) -> str:
    gaps = [" " * bool(text[a.end : b.start].strip('"“”')) for a, b in pairwise(tokens)]
    return "".join(gap + token.text for gap, token in zip(["", *gaps], tokens, strict=True))
