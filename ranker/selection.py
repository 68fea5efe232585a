"""What makes a list worth reading: nothing twice, nothing weak, and more than one subject."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ranker.candidates.statement import Statement

Chosen = list[tuple[int, float]]  # places among the candidates, with their scores

_SAME_SUBJECT, _SAME_RELATION = 0.97, 0.85  # factors, for each statement above that shares it
_SAME_POINT, _SAME_WORDS = 0.6, 0.75  # shared words, of the shorter statement's: about one subject, and about any


def best(scores: Sequence[float], top: int) -> Chosen:
    return sorted(enumerate(scores), key=lambda item: -round(item[1], 9))[:top]


def relative(chosen: Chosen) -> Chosen:
    return [(at, score / (chosen[0][1] or 1)) for at, score in chosen]


def varied(statements: Sequence[Statement], scores: Sequence[float], top: int, least: float) -> Chosen:
    """Variety decides which statements are taken. They keep their own scores, and the order of those."""
    left = [at for at, score in best(scores, len(scores)) if score >= least]
    used, taken = Counter[tuple[str, str]](), list[int]()

    def discounted(at: int) -> float:
        subject, relation = _traits(statements[at])
        return float(
            scores[at] * _SAME_SUBJECT ** used[subject] * _SAME_RELATION ** (used[relation] * bool(statements[at].ties))
        )

    while left and len(taken) < top:
        pick, most = left[0], 0.0
        for at in left:
            if scores[at] <= most:
                break
            if (score := discounted(at)) > most:
                pick, most = at, score
        left.remove(pick)
        if not any(_repeats(statements[pick], statements[at]) for at in taken):
            taken.append(pick)
            used.update(_traits(statements[pick]))
    return sorted(((at, scores[at]) for at in taken), key=lambda item: -item[1])


def _traits(statement: Statement) -> tuple[tuple[str, str], tuple[str, str]]:
    patterns = " ".join(tie.relation.pattern for tie in statement.ties)
    return (statement.subject.id, "subject"), (statement.subject.id, patterns)


def _repeats(one: Statement, other: Statement) -> bool:
    if one.ties and other.ties:
        return one.pairs <= other.pairs or other.pairs <= one.pairs
    if one.ties or other.ties:
        fact, text = (one, other) if one.ties else (other, one)
        said = [end.id == text.subject.id or end.name_stems <= text.stems for end in fact.ends]
        cued = (
            all(ends) and tie.relation.cues & text.stems for tie, ends in zip(fact.ties, pairwise(said), strict=True)
        )
        return any(cued) or _overlap(fact.stems, text.stems) >= _SAME_WORDS
    if one.subject.id != other.subject.id:
        return _overlap(one.stems, other.stems) >= _SAME_WORDS
    return one.kind == other.kind == "definition" or _overlap(one.own_stems, other.own_stems) >= _SAME_POINT


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / min(len(one), len(other)) if one and other else 1
