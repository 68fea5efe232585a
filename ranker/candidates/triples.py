"""Graph facts that tie the story's entities to each other or lead a step beyond it, and chains of two."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from kbox_lite.extraction.tagger import usual_tag
from kbox_lite.rdf.terms import title
from kbox_lite.text.tokens import short_name, stem_set
from ranker.candidates.links import Link, Links
from ranker.candidates.ties import Tie
from ranker.relevance.story import Story
from ranker.wording.sorts import Sort

SUBJECTS, _WITH_INCOMING = 25, 4
# Relations that explain no meeting of two entities.
_IDLE = (
    "plain",
    "extracted",
    "trade",
    "border",
    "location",
    "citizenship",
    "birth-place",
    "death-place",
    "residence",
    "base",
    "origin",
)


def surroundings(links: Links, story: Story) -> list[Link]:
    """The named entities' facts, but for those under an infobox's obscure keys."""
    main = [part.profile for part in story.main(SUBJECTS)]
    # All sorts of things point to a country, and none of them explains it.
    pointed_to = [entity for entity in main[:_WITH_INCOMING] if entity.sort is not Sort.COUNTRY]
    found = links.outgoing(main) + links.from_hubs(main) + links.incoming(pointed_to)
    return [link for link in found if not link.is_obscure or _is_clear(story, link)]


def _is_clear(story: Story, link: Link) -> bool:
    """An infobox's key is understood if it is a phrase of nouns, and if it leads to something that the text names."""
    other = story.parts.get(link.far)
    is_between_places = other and Sort.COUNTRY in (other.profile.sort, story.parts[link.near].profile.sort)
    return (
        bool(other)
        and not is_between_places
        and all(usual_tag(word) in ("NN", "NNS", "JJ") for word in link.label.split())
    )


def shortlist(story: Story, links: Sequence[Link], count: int) -> tuple[list[Link], dict[str, float]]:
    """The links between named entities, and those to the `count` most promising others, with their promise."""
    alike = Counter((link.near, link.label, link.is_outgoing) for link in links)
    strengths: dict[str, dict[str, float]] = defaultdict(dict)
    for link in links:
        if link.far not in story.reading.named:
            part = story.parts[link.near]
            strength = (
                part.salience
                * (1 if link.is_outgoing else 0.5)
                / math.sqrt(alike[link.near, link.label, link.is_outgoing])
            )
            name = stem_set(short_name(title(link.far) if link.fact.is_link else link.far))
            strength *= 1 + bool(name <= part.profile.abstract_stems) + 3 * story.shared(name - part.profile.name_stems)
            strength *= 1 + 3 * story.shared(stem_set(link.label))
            strengths[link.far][link.near] = max(strength, strengths[link.far].get(link.near, 0))
    promise = {far: sum(each.values()) for far, each in strengths.items()}
    best = {far: promise[far] for far in heapq.nlargest(count, promise, key=promise.__getitem__)}
    return [link for link in links if link.far in best or link.far in story.reading.named], best


def chains(story: Story, ties: Sequence[Tie], count: int) -> Iterator[tuple[Tie, Tie]]:
    """Through an entity that the document does not name, between two that no single fact joins."""
    named, joined = story.reading.named, {frozenset((tie.first.id, tie.second.id)) for tie in ties}
    arms: dict[str, dict[str, Tie]] = defaultdict(dict)
    for tie in sorted(ties, key=lambda tie: -len(tie.links)):
        for near, far in ((tie.first, tie.second), (tie.second, tie.first)):
            if (
                near.id in named
                and far.id not in named
                and far.iris
                and tie.relation.id not in _IDLE
                and near.sort is not Sort.COUNTRY
            ):
                arms[far.id].setdefault(near.id, tie)

    def pairs() -> Iterator[tuple[float, tuple[Tie, Tie]]]:
        for each in arms.values():
            ends = sorted(each, key=lambda node: -story.parts[node].salience)[:3]
            for other in ends[1:]:
                if frozenset((ends[0], other)) not in joined:
                    prominence = each[other].other(other).prominence
                    yield story.parts[other].salience * (1 - prominence), (each[ends[0]], each[other])

    return (pair for _, pair in heapq.nlargest(count, pairs(), key=lambda item: item[0]))
