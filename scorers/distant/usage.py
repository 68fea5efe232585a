"""How a graph uses one predicate: its values, and what goes with each of them."""

from collections import defaultdict
from collections.abc import Iterable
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

    def strongest(self, traits: Iterable[str]) -> float:
        """The most that the traits' cues add up to for any value."""
        sums = defaultdict[str, float](float)
        for trait in traits:
            for term, weight in self._cued.get(trait, ()):
                sums[term] += weight
        return max(sums.values(), default=0)

    @cached_property
    def _cued(self) -> dict[str, list[tuple[str, float]]]:
        cued = defaultdict(list)
        for term, value in self.values.items():
            for trait, weight in value.cues.items():
                cued[trait].append((term, weight))
        return cued

    @cached_property
    def _lengths(self) -> dict[str, list[int]]:
        lengths = defaultdict(set)
        for term in self.values:
            lengths[term.partition(" ")[0]].add(term.count(" ") + 1)
        return {word: sorted(found, reverse=True) for word, found in lengths.items()}
