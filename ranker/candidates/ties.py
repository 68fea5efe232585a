"""Facts as a reader meets them: one for all its spellings, in a wording that fits, with disagreements settled."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kbox_lite.rdf.terms import Fact
from kbox_lite.text.sentences import sentences
from kbox_lite.text.tokens import stem_set
from ranker.candidates.links import Link, Links
from ranker.candidates.profiles import Profile, Profiles, of_text
from ranker.wording import relations
from ranker.wording.relations import Relation
from ranker.wording.sorts import Sort


@dataclass(eq=False)
class Tie:
    """`first` and `second` fill the relation's `{s}` and `{o}`."""

    first: Profile
    second: Profile
    relation: Relation
    links: list[Link] = field(default_factory=list)
    merit: float = 0  # of an extracted triple

    @property
    def link(self) -> Link:
        """The spelling that is shown: one with dates or details, and from an ontology, where there is a choice."""
        return min(self.links, key=lambda link: (not (link.fact.details or link.fact.start), link.is_raw))

    @property
    def is_raw(self) -> bool:
        return all(link.is_raw for link in self.links)

    @property
    def is_misfit(self) -> bool:
        """An infobox's familiar key between the wrong sorts, such as a stadium's `title`, means something else."""
        return self.is_raw and self.relation.id == relations.PLAIN and bool(relations.known_as(self.link.label))

    @property
    def is_attested(self) -> bool:
        """Whether the abstract of one end names the other."""
        pairs = ((self.first, self.second), (self.second, self.first))
        return any(other.name_stems and other.name_stems <= one.abstract_stems for one, other in pairs)

    def other(self, end: str) -> Profile:
        return self.second if self.first.id == end else self.first


class Ties:
    def __init__(self, profiles: Profiles, links: Links) -> None:
        self._profiles, self._links = profiles, links

    def of(self, links: Iterable[Link]) -> list[Tie]:
        ties = self._merged(links)
        disputable = [tie for tie in ties if tie.relation.is_single and not tie.link.fact.end]
        all_links = self._links.outgoing({tie.first.id: tie.first for tie in disputable}.values())
        rivals = defaultdict(list)
        for tie in self._merged(link for link in all_links if any(r.is_single for r in relations.known_as(link.label))):
            if not tie.link.fact.end:
                rivals[tie.first.id, tie.relation.id].append(tie)
        beaten = {tie for tie in disputable if not _prevails(tie, rivals[tie.first.id, tie.relation.id])}
        return [tie for tie in ties if tie not in beaten]

    def _merged(self, links: Iterable[Link]) -> list[Tie]:
        forward = list(dict.fromkeys(link if link.is_outgoing else link.reversed() for link in links))
        profiles = self._profiles.of([link.near for link in forward] + [k.far for k in forward if k.fact.is_link])
        merged: dict[tuple[str, ...], Tie] = {}
        for link in forward:
            subject, value = profiles[link.near], profiles[link.far] if link.fact.is_link else of_text(link.far)
            relation = relations.between(link.label, subject.sort, _sort_of_value(link, value), link.is_raw)
            first, second = (value, subject) if relation.is_inverse else (subject, value)
            ends = sorted((first.id, second.id)) if relation.is_symmetric else (first.id, second.id)
            if first.label != second.label:
                merged.setdefault(
                    (*ends, relation.pattern, _role(link.fact)), Tie(first, second, relation)
                ).links.append(link)
        return list(merged.values())


def _sort_of_value(link: Link, value: Profile) -> Sort:
    """An office is as often a literal as an entity."""
    return Sort.OFFICE if value.sort is Sort.TEXT and link.label in ("office", "position held") else value.sort


def _role(fact: Fact) -> str:
    return fact.start + fact.end


def _prevails(tie: Tie, rivals: list[Tie]) -> bool:
    weights = {rival.second.id: _evidence(rival) for rival in rivals}
    own = weights.pop(tie.second.id, None) or _evidence(tie)
    return all(own > weight for weight in weights.values())


def _evidence(tie: Tie) -> float:
    """A vote for each spelling, and more for an abstract's sentence that has both ends and a word for the relation."""

    def is_said(one: Profile, other: Profile) -> bool:
        said = (stem_set(sentence) for fact in one.abstracts for sentence in sentences(fact.object))
        return any(other.name_stems <= words and not words.isdisjoint(tie.relation.cues) for words in said)

    spellings = len({(link.fact.source, link.fact.predicate) for link in tie.links})
    return spellings + 1.5 * (is_said(tie.first, tie.second) + is_said(tie.second, tie.first))
