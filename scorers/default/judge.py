"""The default method's verdicts on a batch of questions."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from kbox_lite.graph import Graph
from scorers.default import profiles
from scorers.default.decision import decide
from scorers.default.explanation import explain
from scorers.default.ordinal import Weighed, above, weigh
from scorers.default.profiles.base import Profile
from scorers.evidence.answers import Verdict
from scorers.evidence.questions import Question
from scorers.evidence.values import Value
from scorers.evidence.wording import qualifier
from scorers.model import Model, Scale


class Judge:
    def __init__(self, graph: Graph, model: Model, objective: str) -> None:
        self._model, self._objective = model, objective
        self.reader = cache(partial(profiles.reader, graph, background=model.background))

    def verdicts(self, questions: Sequence[Question], with_evidence: bool) -> Iterator[list[Verdict]]:
        """The questions are all of one relation."""
        if not questions:
            return
        scale, read = self._model.scale(questions[0].relation.name), self.reader(questions[0].relation)
        unknown: dict[object, tuple[Profile, list[Weighed]]] = {}

        def weighed(question: Question) -> tuple[Profile, list[Weighed]]:
            dossier = question.dossier
            # Most subjects of a large batch may be unknown, and those differ only in what is asked.
            key = (qualifier(dossier.title), *question.texts) if dossier.is_empty and not with_evidence else None
            if key is None or key not in unknown:
                profile = read(dossier)
                unknown[key] = profile, weigh(scale, profile, question.values)
            return unknown[key]

        subjects = list(map(weighed, questions))
        chances = above(scale, [each.total for _, values in subjects for each in values])
        scores = decide(chances, [len(values) for _, values in subjects], self._objective)
        results = zip(scores, chances.sum(axis=1).tolist(), strict=True)
        for question, (profile, values) in zip(questions, subjects, strict=True):
            verdicts = [
                Verdict(*next(results), explain(scale, profile, value, each) if with_evidence else [])
                for value, each in zip(question.values, values, strict=True)
            ]
            yield verdicts if len(values) == 1 else _with_broader_close(profile, values, verdicts)


def each_alone(scale: Scale, asked: Sequence[tuple[Profile, Sequence[Value]]]) -> Iterator[list[Verdict]]:
    """The closest scores, as if each value were asked about by itself."""
    totals = [weigh(scale, profile, [value])[0].total for profile, values in asked for value in values]
    chances = above(scale, totals)
    results = zip(decide(chances, [1] * len(totals), "closest"), chances.sum(axis=1).tolist(), strict=True)
    for _, values in asked:
        yield [Verdict(*next(results), []) for _ in values]


def _with_broader_close(profile: Profile, values: list[Weighed], verdicts: list[Verdict]) -> list[Verdict]:
    """Their totals are close already, but rounding and ordering may have parted them."""
    least: dict[str, int] = {}
    for each, verdict in zip(values, verdicts, strict=True):
        for term in profile.broader(each.term):
            least[term] = max(least.get(term, 0), verdict.score - 1)
    return [
        verdict._replace(score=least[each.term]) if least.get(each.term, 0) > verdict.score else verdict
        for each, verdict in zip(values, verdicts, strict=True)
    ]
