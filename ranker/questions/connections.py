"""The most telling paths between two entities: short ones, over rare relations, through no hub."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

from ranker.candidates.links import Link
from ranker.candidates.profiles import Profile
from ranker.candidates.sources import Sources
from ranker.candidates.statement import Statement
from ranker.candidates.ties import Tie
from ranker.wording.relations import PLAIN

_TRIED, _MIDDLES, _BRIDGE_HEADS = 300, 60, 25  # neighbours of each end
_EXTRA_HOP, _SAME_FORM = 0.7, 0.7  # factors: for each middle, and for each better path over the same relations


def connections(sources: Sources, first: Profile, second: Profile, top: int) -> list[tuple[Statement, float]]:
    """Best first, with scores up to 1. No two lead through the same entity."""
    (near, far), ends = (_neighbours(sources, end) for end in (first, second)), {first.id, second.id}
    links = sources.links.between(_pairs([first], [second]))
    # A hub's own list of neighbours is cut short, so each end's neighbours are also tried against the other end.
    for own, others, other in ((near, far, second), (far, near, first)):
        tried = sources.profiles.of(list(own)[:_TRIED]).values()
        for link in sources.links.between(_pairs(list(tried), [other])):
            if not link.is_obscure:
                others.setdefault(link.far if link.near == other.id else link.near, []).append(link)
    shared = [node for node in near if node in far and node not in ends][:_MIDDLES]
    links += [link for node in shared for link in near[node] + far[node]]
    if len(shared) < top:
        heads = [
            [node for node in own if node not in ends and node not in shared][:_BRIDGE_HEADS] for own in (near, far)
        ]
        bridges = sources.links.between(_pairs(*(list(sources.profiles.of(each).values()) for each in heads)))
        links += bridges
        links += [link for bridge in bridges for node in bridge[:2] for link in near.get(node, []) + far.get(node, [])]
    at: dict[str, list[Tie]] = defaultdict(list)
    for tie in sources.ties.of(link for link in links if not link.is_obscure):
        for end in () if tie.is_misfit else (tie.first, tie.second):
            at[end.id].append(tie)
    found = [sources.statement(first, path, ends) for path in _walks(at, [first.id], second.id)]
    chosen, used, forms = [], set[str](), Counter[tuple[str, ...]]()
    for path, score in sorted(((path, _telling(path)) for path in found), key=lambda item: (-item[1], item[0].text)):
        marks = {end.id for end in path.ends} - ends or {path.ties[0].relation.pattern}
        if used.isdisjoint(marks):
            form = tuple(tie.relation.pattern for tie in path.ties)
            chosen.append((path, score * _SAME_FORM ** forms[form]))
            used |= marks
            forms[form] += 1
    return sorted(chosen, key=lambda item: -item[1])[:top]


def _neighbours(sources: Sources, entity: Profile) -> dict[str, list[Link]]:
    """Those with whom it has the rarest relations first."""
    links = [
        link
        for link in sources.links.outgoing([entity]) + sources.links.incoming([entity])
        if link.fact.is_link and not link.is_obscure
    ]
    alike = Counter((link.label, link.is_outgoing) for link in links)
    found = defaultdict(list)
    for link in heapq.nsmallest(len(links), links, key=lambda link: alike[link.label, link.is_outgoing]):
        found[link.far].append(link)
    return dict(found)


def _pairs(ones: list[Profile], others: list[Profile]) -> Iterator[tuple[str, str]]:
    for one, other in product(ones, others):
        for pair in product(one.iris, other.iris):
            yield pair
            yield pair[::-1]


def _walks(at: dict[str, list[Tie]], visited: list[str], goal: str) -> Iterator[tuple[Tie, ...]]:
    for tie in at[visited[-1]]:
        if (node := tie.other(visited[-1]).id) == goal:
            yield (tie,)
        elif node not in visited and len(visited) < 3:
            yield from ((tie, *rest) for rest in _walks(at, [*visited, node], goal))


def _telling(path: Statement) -> float:
    middles = math.prod(_EXTRA_HOP * (1.05 - end.prominence**2) for end in path.ends[1:-1])
    return middles * math.prod(
        (1 if tie.is_attested or len(tie.links) > 1 else 0.85) * (0.9 if tie.relation.id == PLAIN else 1)
        for tie in path.ties
    )
