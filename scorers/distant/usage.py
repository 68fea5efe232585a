"""How a graph uses one predicate: its values, and what goes with each of them."""

from collections import defaultdict
from functools import cached_property

import msgspec

from scorers.evidence.wording import endings


class UsedValue(msgspec.Struct, frozen=True, array_like=True):
    name: str
    subjects: int
    trust: float  # the log odds that a subject whose text names it has it, against those of the usual value
    cues: dict[str, float]  # traits that are commoner among its subjects, with the logarithm of how much
    broader: list[str]


class Usage(msgspec.Struct, dict=True, eq=False):
    """`values` are by term. `kinds` are what the predicate's subjects are often called: `band`, `company`."""

    values: dict[str, UsedValue]
    kinds: frozenset[str]
    is_whole: bool  # else the rarest values are left out

    def above(self, term: str) -> list[str]:
        return self.values[term].broader if term in self.values else [*endings(term)[1:]]

    def named_in(self, text: str) -> list[str]:
        """The values in a standard text, but not `rock` for the one in `hard rock`."""
        words, found, at = text.split(), [], 0
        while at < len(words):
            lengths = self._lengths.get(words[at], ())
            term = next((term for n in lengths if (term := " ".join(words[at : at + n])) in self.values), "")
            found += [term] * bool(term)
            at += term.count(" ") + 1
        return found

    @cached_property
    def _lengths(self) -> dict[str, list[int]]:
        lengths = defaultdict(set)
        for term in self.values:
            lengths[term.partition(" ")[0]].add(term.count(" ") + 1)
        return {word: sorted(found, reverse=True) for word, found in lengths.items()}
