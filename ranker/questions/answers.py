"""Following a question's words from its entities, over one or two hops."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache

from kbox_lite.rdf.terms import title
from kbox_lite.text.tokens import stem_set
from ranker.candidates import gather
from ranker.candidates.links import Link
from ranker.candidates.profiles import of_text
from ranker.candidates.sources import Sources
from ranker.candidates.statement import Kind, Statement
from ranker.candidates.ties import Tie
from ranker.questions.question import Question
from ranker.wording.relations import known_as

_EVERYWHERE = ("trade", "border")  # relations that lead from any country to most others
_ANCHORS, _FIRST_HOPS, _MIDDLES, _SECOND_HOPS, _ALIKE = 8, 150, 30, 150, 12


def candidates(sources: Sources, question: Question, kinds: Collection[Kind]) -> list[Statement]:
    found = list(_paths(sources, question)) if "triple" in kinds else []
    return found + gather.written(sources, question.story, kinds, is_answer=True)


def _paths(sources: Sources, question: Question) -> Iterator[Statement]:
    """Each statement's subject is the named entity at which its path starts."""
    anchors = {entity.id: entity for entity in question.anchors(_ANCHORS)}
    around = sources.links.outgoing(anchors.values()) + sources.links.incoming(anchors.values())
    around += sources.links.from_hubs(anchors.values())
    first = _best(question, around, _FIRST_HOPS)
    steps = list(dict.fromkeys(link.far for link in first if link.fact.is_link and link.far not in anchors))
    middles = sources.profiles.of(steps[:_MIDDLES]).values()
    onward = sources.links.outgoing(middles) + sources.links.incoming(middles)
    second = _best(question, [link for link in onward if link.far in anchors or _promise(question, link)], _SECOND_HOPS)
    at: dict[str, list[Tie]] = defaultdict(list)
    for tie in sources.ties.of(first + second):
        for end in (tie.first, tie.second):
            at[end.id].append(tie)
    through = {middle.id for middle in middles}
    for node, anchor in anchors.items():
        for tie in at[node]:
            yield sources.statement(anchor, [tie], anchors)
            is_detour = tie.relation.id in _EVERYWHERE and not question.matching(relation_words(tie))
            if (middle := tie.other(node).id) in through and not is_detour:
                for following in at[middle]:
                    end = following.other(middle)
                    is_new = question.matching(relation_words(following)) - question.matching(relation_words(tie))
                    if end.id != node and (is_new or question.naming(end)):
                        yield sources.statement(anchor, [tie, following], anchors)


def relation_words(tie: Tie) -> frozenset[str]:
    return tie.relation.cues.union(*(stem_set(link.label) for link in tie.links))


def _best(question: Question, links: list[Link], count: int) -> list[Link]:
    """Those whose words the question has, or that lead to where another entity's do; and not too many alike."""
    starts = Counter(far for _, far in {(link.near, link.far) for link in links})
    places = Counter[tuple[str, str, bool]]()
    ranked = []
    for link in sorted(links, key=lambda link: -starts[link.far]):
        places[group := (link.near, link.label, link.is_outgoing)] += 1
        promise = (
            _promise(question, link)
            + 0.2 * min(starts[link.far] - 1, 2)
            + 0.1 / places[group]
            + 0.01 * link.is_outgoing
        )
        ranked.append((promise / (1 + places[group] // _ALIKE), link))
    return [link for _, link in heapq.nlargest(count, ranked, key=lambda item: item[0])]


def _promise(question: Question, link: Link) -> float:
    own = question.names.get(link.near, frozenset())
    value = question.naming(of_text(title(link.far) if link.fact.is_link else link.far)) if link.is_outgoing else ()
    return question.share((question.matching(_label_words(link.label)) | set(value)) - own)


@lru_cache(maxsize=20_000)
def _label_words(label: str) -> frozenset[str]:
    return stem_set(label).union(*(relation.cues for relation in known_as(label)))
