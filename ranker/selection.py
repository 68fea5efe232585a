"""What makes a list worth reading: no trivia, nothing that the document states, and variety."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from kbox_lite.graph.reader import Fan
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.text.tokens import short_name, stem_set
from ranker.candidates.collector import Candidate
from ranker.link import Mention
from ranker.model import utility
from ranker.model.salience import Scene
from ranker.model.weights import Weights
from ranker.relevance.source_nodes import Named

_CUE_REACH = 40  # characters on either side of two mentions
_PLACED_IN = re.compile(r", (?:in )?| in (?:the )?")
_PLACE = "{s} is in {o}"
_FAMOUS = 1000  # links

# Factors on a fact's score.
_IMPLIED = 0.9  # by `Tucson, Arizona`
_SELF_EVIDENT = 0.6  # as in `the Parliament of India is in India`
_COMMON_KNOWLEDGE = 0.6  # about a famous entity, and leading away from the document
_UNCURATED, _RAW = 0.6, 0.75  # a predicate without a sentence pattern; one that is only as typed in an infobox
_TYPE, _TRIVIAL = 0.25, 0.02
_SAME_PAIR, _SAME_RELATION, _SAME_ENTITY, _SAME_KIND = 0.005, 0.5, 0.97, 0.96  # for each fact above that shares it


def worth(scene: Scene, fans: Mapping[str, Fan], weights: Weights) -> list[float]:
    stated = [_is_stated(scene, candidate) for candidate in scene.candidates]
    explained = {frozenset(each.ends) for each, is_stated in zip(scene.candidates, stated, strict=True) if is_stated}
    return [
        0 if is_stated else _informativeness(each, fans, weights) * _novelty(scene, each, explained)
        for each, is_stated in zip(scene.candidates, stated, strict=True)
    ]


def _novelty(scene: Scene, candidate: Candidate, explained: set[frozenset[str]]) -> float:
    named = [end for end in candidate.ends if end in scene.reading.named]
    first, second = (scene.labels.get(end, "") for end in candidate.ends)
    factors = (
        (_IMPLIED, _is_implied(scene, candidate, explained)),
        (_SELF_EVIDENT, bool(first and second) and (first.endswith(f" {second}") or second.endswith(f" {first}"))),
        (_COMMON_KNOWLEDGE, len(named) == 1 and scene.degrees[named[0]] > _FAMOUS),
    )
    return math.prod(factor for factor, applies in factors if applies)


def varied(scene: Scene, scores: Sequence[float], top: int) -> list[tuple[int, float]]:
    """The best candidates with their scores, each marked down for what it shares with those above it."""
    left = sorted((at for at, score in enumerate(scores) if score > 0), key=lambda at: -scores[at])
    used: Counter[object] = Counter()
    chosen: list[tuple[int, float]] = []

    def traits(at: int) -> list[tuple[object, float]]:
        each = scene.candidates[at]
        is_tangent = not all(end in scene.reading.named for end in each.ends)
        relation = each.phrasing.pattern if each.merit is None else "extracted"
        relations = [
            ((end, relation), _SAME_PAIR if each.is_value else _SAME_RELATION if is_tangent else 1) for end in each.ends
        ]
        return [
            (frozenset(each.ends), _SAME_PAIR),
            *((end, _SAME_ENTITY) for end in each.ends),
            *relations,
            ((relation,), _SAME_KIND),
        ]

    while left and len(chosen) < top:
        best, best_score = left[0], 0.0
        for at in left:
            if scores[at] <= best_score:
                break
            score = scores[at] * math.prod(factor ** used[trait] for trait, factor in traits(at))
            if score > best_score:
                best, best_score = at, score
        chosen.append((best, best_score))
        left.remove(best)
        used.update(trait for trait, _ in traits(best))
    return chosen


def _informativeness(candidate: Candidate, fans: Mapping[str, Fan], weights: Weights) -> float:
    """A predicate says the more, the fewer entities it pairs with each one: `capital` much, `gender` nothing."""
    if candidate.merit is not None:
        return float(candidate.merit**1.7)  # a stray remark must not outrank a curated fact about a minor entity
    first = candidate.spellings[0]
    if first.is_literal:
        return utility.of_fact(weights, first.predicate, first.object)
    fan = min((fans.get(fact.predicate, Fan()) for fact in candidate.spellings), key=math.prod)
    is_trivial = fan.subjects > 500 and not candidate.is_value
    specificity = 1 / (1 + 0.05 * math.log(max(math.prod(fan), 1)))
    support = 1 + 0.1 * math.log(len(candidate.spellings))
    is_raw = all(fact.predicate.startswith(PREFIXES["dbp"]) for fact in candidate.spellings)  # as typed in an infobox
    reliability = (1 if candidate.phrasing.is_curated else _UNCURATED) * (_RAW if is_raw else 1)
    return specificity * support * reliability * (_TYPE if candidate.is_value else _TRIVIAL if is_trivial else 1)


def _is_stated(scene: Scene, candidate: Candidate) -> bool:
    reading = scene.reading
    first, second = (reading.named.get(end) for end in candidate.ends)
    if first and second:
        if first.sentences.isdisjoint(second.sentences):
            return False
        return any(
            candidate.phrasing.cues & stem_set(reading.around(one, other, _CUE_REACH))
            or (not candidate.phrasing.cues and _are_apposed(reading.between(one, other)))
            for one, other in _meetings(first, second)
        )
    named, other = (first, candidate.ends[1]) if first else (second, candidate.ends[0])
    words = stem_set(short_name(scene.labels.get(other, other)))
    words = words - reading.name_stems or words
    cues = frozenset() if candidate.is_value or _names_a_role(candidate) else candidate.phrasing.cues
    sentences = map(reading.stems_of, named.sentences if named and words else ())
    return any(words <= sentence and (not cues or cues & sentence) for sentence in sentences)


def _names_a_role(candidate: Candidate) -> bool:
    return not candidate.phrasing.cues.isdisjoint(stem_set("occupation profession"))


def _is_implied(scene: Scene, candidate: Candidate, explained: set[frozenset[str]]) -> bool:
    """`Tucson, Arizona` all but says where Tucson is."""
    first, second = (scene.reading.named.get(end) for end in candidate.ends)
    if not (first and second and candidate.phrasing.pattern == _PLACE):
        return False
    gaps = (scene.reading.between(*pair) for pair in _meetings(first, second))
    return frozenset(candidate.ends) in explained or any(map(_PLACED_IN.fullmatch, gaps))


def _meetings(first: Named, second: Named) -> Iterator[tuple[Mention, Mention]]:
    """Mentions of the two that follow each other."""
    in_order = sorted([*first.mentions, *second.mentions], key=lambda mention: mention.start)
    return ((one, other) for one, other in pairwise(in_order) if one.node != other.node)


def _are_apposed(gap: str) -> bool:
    return gap in (" ", ", ", ", the ", " is the ", " was the ")
