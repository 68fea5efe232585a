"""The signs that a statement answers a question."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kbox_lite.system.logistic import Features
from kbox_lite.text.tokens import stem_set, stems
from ranker.candidates.profiles import Profile
from ranker.candidates.statement import Statement
from ranker.questions.answers import relation_words
from ranker.questions.question import Question
from ranker.wording.sorts import Sort


class Signs(NamedTuple):
    coverage: float = 0  # the share of the question's words that the statement accounts for
    shortfall: float = 0  # against the statement that accounts for most
    asked: float = 0  # the same as coverage, without the names
    anchor: float = 0  # how sure and how specific the name is from which it starts
    text: float = 0
    definition: float = 0
    position: float = 0
    text_asked: float = 0
    two_hops: float = 0
    idle_hops: float = 0  # that no word of the question calls for
    label_asked: float = 0  # the share of the predicates' own words that the question has
    direction: float = 0  # `the capital of X` leads away from X, and `whose capital is X` towards it
    kind_asked: float = 0  # the answer is what the question's first words call it
    sort_agrees: float = 0
    sort_clashes: float = 0
    answer_given: float = 0
    joins: float = 0  # other entities of the question that the answer is tied to
    alike: float = 0
    support: float = 0
    attested: float = 0
    prominence: float = 0
    bias: float = 1


def features(question: Question, statements: Sequence[Statement]) -> list[Features]:
    alike = Counter((each.subject.id, *(tie.relation.pattern for tie in each.ties)) for each in statements)
    joined = defaultdict(set)
    for each in statements:
        if len(each.ties) == 1:
            joined[each.ends[-1].id].add(each.subject.id)
    called = question.calling(end for each in statements if each.ties for end in each.ends)
    rows = [
        _of_path(question, each, called)._replace(
            alike=math.log(alike[each.subject.id, *(tie.relation.pattern for tie in each.ties)]),
            joins=len(joined[answer(question, each).id] - {each.subject.id}),
        )
        if each.ties
        else _of_text(question, each)
        for each in statements
    ]
    best = max((row.coverage for row in rows), default=0)
    return [row._replace(shortfall=best - row.coverage)._asdict() for row in rows]


def answer(question: Question, path: Statement) -> Profile:
    """The path's end; or its middle, if the end is something that the question gives."""
    return path.ends[1] if len(path.ties) > 1 and question.naming(path.ends[-1]) else path.ends[-1]


def _of_text(question: Question, statement: Statement) -> Signs:
    explained = question.matching(statement.stems) | question.naming(statement.subject)
    return Signs(
        coverage=question.share(explained),
        anchor=_anchor(question, statement.subject),
        text=1,
        definition=statement.kind == "definition",
        position=math.log1p(statement.position),
        text_asked=_asked(question, explained),
    )


def _of_path(question: Question, path: Statement, called: Mapping[str, frozenset[str]]) -> Signs:
    found, start = answer(question, path), question.naming(path.subject)
    hops = [question.matching(relation_words(tie)) - start for tie in path.ties]
    is_confirmed = len(path.ties) == 1 and not found.iris and bool(question.naming(found))  # Is Apollo delayed?
    kinds = [called[end.id] for end in path.ends]
    explained = frozenset[str]().union(*hops, *kinds, *map(question.naming, path.ends))
    labels = [stem_set(tie.link.label) for tie in path.ties]
    is_sorted = bool(question.sorts) and found.sort is not Sort.UNKNOWN
    return Signs(
        coverage=question.share(explained),
        asked=_asked(question, explained),
        anchor=_anchor(question, path.subject),
        two_hops=len(path.ties) > 1,
        idle_hops=0 if is_confirmed else sum(not words for words in hops),
        label_asked=sum(min(len(question.matching(label) - start) / (len(label) or 1), 1) for label in labels)
        / len(labels),
        direction=_direction(question, path, hops[0]),
        kind_asked=not kinds[path.ends.index(found)].isdisjoint(question.asked[:2]),
        sort_agrees=is_sorted and found.sort in question.sorts,
        sort_clashes=is_sorted and found.sort not in question.sorts,
        answer_given=bool(question.naming(found)) and not is_confirmed,
        support=math.log(min(len(tie.links) for tie in path.ties)),
        attested=all(tie.is_attested for tie in path.ties),
        prominence=found.prominence,
    )


def _asked(question: Question, explained: frozenset[str]) -> float:
    return len(explained.intersection(question.asked)) / (len(question.asked) or 1)


def _anchor(question: Question, subject: Profile) -> float:
    named = question.story.reading.named.get(subject.id)
    return (
        max(mention.confidence for mention in named.mentions) * question.share(question.naming(subject)) ** 0.5
        if named
        else 0
    )


def _direction(question: Question, path: Statement, words: frozenset[str]) -> float:
    link = path.ties[0].link
    own = words & question.matching(stem_set(link.label))
    away = re.findall(r"(\w+) of\b|['’]s (\w+)|\b(?:does|did|do) .* (\w+)(?: \w\w)?\W*$", question.text)
    towards = re.findall(
        r"(?:whose|has|have|with) (?:an? |the )?((?:\w+ ){1,2})|^(?:who|which \w+|what) (\w+s)\b", question.text
    )
    leads_away = sum(
        sign for sign, found in ((1, away), (-1, towards)) if own & set(stems(" ".join(map(" ".join, found))))
    )
    return leads_away * (1 if link.near == path.subject.id else -1)
