"""The triples that a corpus's sentences assert, each with who it is about and how much it is worth reading."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kbox_lite.extraction.reverb import extract
from kbox_lite.text.sentences import Passage, unmarked
from kbox_lite.text.tokens import STOP_WORDS, argument_key, short_name

_LEAST_STORED, _LEAST_INDEXED = 0.5, 0.8  # confidence
STRAY_MERIT = 0.1  # the merit of a remark in passing, against that of the opening of its subject's own article
_NAME = re.compile(r"(?:[Tt]he )?[^\Wa-z_\d][\w.'’&-]*(?: (?:(?:of|de|van|von|al|the|and) )*[^\Wa-z_][\w.'’&-]*)*")
# What cannot be understood away from its document.
_IN_NEED_OF_CONTEXT = re.compile(
    r"\b(?:this|these|that|those|such|other|another|same|also|then|now|later|here|there|it|them|him|one|a|an|the)$"
    r"|\b(?:this|these|those|such|same|latter|former|then|now|later|still|again|here|there|its?|them|they|him|we|you)\b"
)


class OpenTriple(NamedTuple):
    """A key is empty for an argument that names no one. `merit`, up to 1, is its chance to be worth reading."""

    subject: str
    relation: str
    object: str
    merit: float
    subject_key: str
    object_key: str


def from_passages(passages: list[Passage]) -> list[OpenTriple]:
    return [triple for passage in passages for triple in _from_passage(passage)]


def _from_passage(passage: Passage) -> Iterator[OpenTriple]:
    name = short_name(passage.title)

    def resolved(phrase: str) -> str:
        """`Einstein`, and an opening `He`, in the article on Albert Einstein."""
        is_surname = " " not in phrase and name.istitle() and name.endswith(f" {phrase}")
        return name if name and (is_surname or (passage.position < 4 and phrase in ("He", "She"))) else phrase

    def key(phrase: str) -> str:
        if not _NAME.fullmatch(phrase) or phrase.lower() in STOP_WORDS:
            return ""
        return argument_key(passage.title if phrase == name else phrase)

    for found in extract(unmarked(passage.text)):
        if found.confidence >= _LEAST_STORED and found.stance == "asserted":
            subject, value = resolved(found.subject), resolved(found.object)
            stands_alone = not _IN_NEED_OF_CONTEXT.search(f"{found.relation} {value}") and key(subject)
            keys = (key(subject), key(value)) if stands_alone and found.confidence >= _LEAST_INDEXED else ("", "")
            merit = found.confidence * (
                max(1 / (1 + passage.position / 4), 2 * STRAY_MERIT) if subject == name else STRAY_MERIT
            )
            yield OpenTriple(subject, found.relation, value, merit, *keys)
