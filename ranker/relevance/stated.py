"""Background means not stated: does the document say this itself?"""

import re
from collections.abc import Iterator
from itertools import pairwise

from kbox_lite.linking import Mention
from kbox_lite.text.tokens import stem_set
from ranker.candidates.statement import Statement
from ranker.candidates.ties import Tie
from ranker.relevance.source_nodes import Named, Reading
from ranker.wording.sorts import Sort

_CUE_REACH = 40  # characters on either side of two mentions
_SAME_WORDS = 0.85
_APPOSED = re.compile(r" |, (?:the )?| (?:is|was) the ")
_PLACED_IN = re.compile(r", (?:in )?| in (?:the )?")


def is_stated(reading: Reading, statement: Statement) -> bool:
    if statement.ties:
        return any(_states(reading, tie) for tie in statement.ties)
    own = statement.own_stems
    named = reading.named.get(statement.subject.id)
    return any(
        len(own & reading.asserted_in(at)) >= _SAME_WORDS * len(own) for at in (named.sentences if named else ())
    )


def _states(reading: Reading, tie: Tie) -> bool:
    first, second, cues = reading.named.get(tie.first.id), reading.named.get(tie.second.id), tie.relation.cues
    if first and second:
        joint = _PLACED_IN if tie.relation.id == "location" else _APPOSED if tie.second.sort is Sort.OFFICE else None
        return not first.sentences.isdisjoint(second.sentences) and any(
            cues & stem_set(reading.around(one, other, _CUE_REACH))
            or (joint and joint.fullmatch(reading.between(one, other)))
            for one, other in _meetings(first, second)
        )
    named, other = (first, tie.second) if first else (second, tie.first)
    words = other.name_stems - reading.name_stems or other.name_stems
    needs_cue = other.sort not in (Sort.TEXT, Sort.OFFICE)
    sentences = map(reading.asserted_in, named.sentences if named and words else ())
    return any(words <= sentence and (not needs_cue or cues & sentence) for sentence in sentences)


def _meetings(first: Named, second: Named) -> Iterator[tuple[Mention, Mention]]:
    """Mentions of the two that follow each other."""
    in_order = sorted([*first.mentions, *second.mentions], key=lambda mention: mention.start)
    return ((one, other) for one, other in pairwise(in_order) if one.node != other.node)
