"""Graded background statements. A label fits any statement that has nearly its words, so that rewording keeps it."""

import json
import re
import zlib
from collections import defaultdict
from pathlib import Path

OWN = Path(__file__).with_suffix(".jsonl")  # model-labelled, by the same rubric as the published labels
LIKENESS = 0.7  # Jaccard
# These define the field `words`, as the published labels have it.
_BRACKETED, _WORD, _LETTERS = re.compile(r"\([^()]*\)"), re.compile(r"\w{3,}|\d+"), 6
_IGNORED = re.compile(r"the|and|for|was|were|are|ha[sd]|have|with|from|that|his|her|she")


def fingerprint(statement):
    """Sixteen bits for the beginning of each word outside brackets, so that labels need not carry the text."""
    outside = "".join(_BRACKETED.split(statement)).lower()
    beginnings = (word[0][:_LETTERS] for word in _WORD.finditer(outside) if not _IGNORED.fullmatch(word[0]))
    return frozenset(zlib.crc32(beginning.encode()).to_bytes(4)[2:].hex() for beginning in beginnings)


class Labels:
    def __init__(self, *paths):
        self._known = defaultdict(list)
        for row in (json.loads(line) for path in paths for line in path.read_text("utf-8").split("\n") if line):
            words = frozenset(row["words"].split()) if "words" in row else fingerprint(row["statement"])
            self._known[str(row["id"])].append((words, row["grade"]))

    def grade(self, document, statement):
        """`0` to `3`, `x` for harmful, or None."""
        words = fingerprint(statement)
        likeness, grade = max(
            (len(words & own) / (len(words | own) or 1), grade) for own, grade in self._known[str(document)]
        )
        return grade if likeness >= LIKENESS else None
