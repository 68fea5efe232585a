"""A bk-node: something that could be told to the reader."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from kbox_lite.text.tokens import stem_set
from ranker.candidates.profiles import Profile
from ranker.candidates.ties import Tie

Kind = Literal["triple", "definition", "sentence"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(eq=False)
class Statement:
    """A triple has one tie, or those of a chain. The other kinds have a `position` in their source's text."""

    kind: Kind
    subject: Profile
    text: str
    sources: tuple[str, ...]
    ties: tuple[Tie, ...] = ()
    position: int = 0
    line: int = 0  # among all the lines of its subject's page

    @cached_property
    def stems(self) -> frozenset[str]:
        return stem_set(self.text)

    @cached_property
    def own_stems(self) -> frozenset[str]:
        """Without its subject's name."""
        return self.stems - self.subject.name_stems

    @cached_property
    def pairs(self) -> set[frozenset[str]]:
        """What its ties join. Two values of one entity are no repeat of each other even if they are equal."""
        return {
            frozenset((tie.first.id, tie.second.id, "" if tie.second.iris else tie.relation.pattern))
            for tie in self.ties
        }

    @cached_property
    def ends(self) -> list[Profile]:
        """The subject, and then the entity that each tie leads to."""
        ends = [self.subject]
        for tie in self.ties:
            ends.append(tie.other(ends[-1].id))
        return ends
