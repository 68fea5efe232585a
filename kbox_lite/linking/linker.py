"""Which entity does each name in a document mean, if any?"""

import math
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from kbox_lite.errors import InputError
from kbox_lite.linking.candidates import Candidates
from kbox_lite.linking.coreference import with_short_forms
from kbox_lite.linking.features import Context
from kbox_lite.linking.markup import Prose
from kbox_lite.linking.model import Model, shipped
from kbox_lite.linking.options import Options, Question
from kbox_lite.linking.profiles import Profiles
from kbox_lite.linking.results import Alternative, LinkedEntity, Mention, by_entity
from kbox_lite.rdf.names import NameKind
from kbox_lite.system.logistic import sigmoid, total

THRESHOLD = 0.45
MAX_CHARACTERS = 2_000_000
_MOST_ALTERNATIVES, _LEAST_ALTERNATIVE = 3, 0.02


class Source(Protocol):
    """What the linker needs of a `Graph`."""

    @property
    def candidates(self) -> Candidates: ...

    def abstracts(self, iris: Iterable[str]) -> dict[str, list[tuple[str, str]]]: ...


class _Answer(NamedTuple):
    question: Question
    chances: list[float]  # of each option, if the span means one of them
    best: int


class Linker:
    """Keep one for many documents: it remembers the names and entities that it has met."""

    def __init__(self, graph: Source, model: Model | None = None) -> None:
        self._graph, self._model = graph, model or shipped()
        self._candidates, self._identities = graph.candidates, graph.candidates.identities
        self._profiles = Profiles(self._identities, graph.abstracts)
        self._options = Options(graph.candidates, self._profiles)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process makes its own, without our caches."""
        return Linker, (self._graph, self._model)

    def link(self, text: str, threshold: float = THRESHOLD) -> list[Mention]:
        """In the text's order, and none overlapping."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the document is over the limit of {MAX_CHARACTERS:,} characters: split it")
        prose = Prose(text)
        mentions = self.answer(*self.read(prose.text), self._model, threshold)
        placed = ((each, prose.span(each.start, each.end)) for each in mentions)
        return [each._replace(start=start, end=end) for each, (start, end) in placed]

    def entities(self, text: str, threshold: float = THRESHOLD) -> list[LinkedEntity]:
        """The same links by entity, as `kbox link` gives them."""
        return by_entity(self.link(text, threshold))

    def read(self, prose: str) -> tuple[list[Question], Context]:
        """The part of linking that needs no weights."""
        questions = with_short_forms(prose, self._options.questions(prose), self._candidates, self._profiles)
        return questions, Context(prose, questions, self._profiles, self._candidates.countries)

    def answer(self, questions: list[Question], context: Context, model: Model, threshold: float) -> list[Mention]:
        answers, totals = [], []
        for question in questions:
            rows = [context.choice(question, option) for option in question.options]
            chances = softmax([total(model.choice, row) for row in rows])
            best = chances.index(max(chances))
            answers.append(_Answer(question, chances, best))
            totals.append(
                total(model.acceptance, context.acceptance(question, question.options[best], rows[best], chances[best]))
            )
        # Few of the judged names have two likely meanings, so the model alone would be too sure of those that do.
        rated = (
            (min(chance, each.chances[each.best]), each)
            for chance, each in zip(sigmoid(totals).tolist(), answers, strict=True)
        )
        sure = [pair for pair in rated if pair[0] >= threshold]
        sure.sort(key=lambda pair: -pair[0] * len(pair[1].question.span.key))
        mentions, taken = [], set[int]()
        for confidence, answer in sure:
            mention = self._mention(answer, confidence)
            if taken.isdisjoint(own := range(mention.start, mention.end)):
                taken.update(own)
                mentions.append(mention)
        return sorted(mentions)

    def _mention(self, answer: _Answer, confidence: float) -> Mention:
        (span, options, *_), chances, best = answer
        entity = self._identities.entity
        scale = min(confidence / chances[best], (1 - confidence) / max(1 - chances[best], 1e-9))
        others = sorted(((chance * scale, at) for at, chance in enumerate(chances) if at != best), reverse=True)
        return Mention(
            span.start,
            span.own_end,
            entity(options[best].thing),
            round(confidence, 3),
            options[best].kind is NameKind.DEMONYM,
            tuple(
                Alternative((other := entity(options[at].thing)).id, other.label, round(chance, 3))
                for chance, at in others[:_MOST_ALTERNATIVES]
                if chance >= _LEAST_ALTERNATIVE
            ),
        )


def softmax(totals: list[float]) -> list[float]:
    most = max(totals)
    odds = [math.exp(each - most) for each in totals]
    whole = sum(odds)
    return [each / whole for each in odds]
