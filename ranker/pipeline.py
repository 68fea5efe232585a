"""From a document to its ranked background: link, read, gather, weigh, choose."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, partial

from scipy import sparse

from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.graph import Graph
from kbox_lite.linking import Linker
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.system.logistic import chances
from ranker import selection
from ranker.candidates import gather, supplied
from ranker.candidates.profiles import Profile
from ranker.candidates.sources import Sources
from ranker.candidates.statement import KINDS, Kind, Statement
from ranker.model import answering, salience, usefulness
from ranker.model.utility import Triple
from ranker.model.weights import Weights, shipped
from ranker.questions import anchors, answers
from ranker.questions.connections import connections
from ranker.questions.question import Question, is_question
from ranker.relevance import edges, slides
from ranker.relevance.source_nodes import Reading
from ranker.relevance.story import Story
from ranker.results import RankedFact, Ranking, fact_of, placed, summary

METHODS = ("default", "paper", "baseline")
MAX_DOCUMENT_CHARACTERS = 200_000
MAX_CANDIDATES = 20_000

# What is left out by default: a statement below both the chance and this share of the best one's.
LEAST_USEFUL, LEAST_ANSWER = (0.1, 0.4), (0.01, 0.05)

FactScorer = Callable[[list[Triple]], Iterable[float]]  # from 0 to 7, for each type-like fact


class Ranker:
    """Keep one for many documents: it remembers the entities that it has met. It is not for sharing among threads."""

    def __init__(
        self,
        graph: Graph,
        method: str = "default",
        *,
        fact_scorer: FactScorer | None = None,
        weights: Weights | None = None,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"'{method}' is not a ranking method: choose one of {', '.join(METHODS)}")
        self._graph, self._method, self._fact_scorer = graph, method, fact_scorer
        self.weights = weights or shipped()

    def __reduce__(self) -> tuple[object, ...]:
        """Another process makes its own, without our caches."""
        return partial(Ranker, fact_scorer=self._fact_scorer, weights=self.weights), (self._graph, self._method)

    @cached_property
    def sources(self) -> Sources:
        return Sources(self._graph)

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self._graph)

    def rank(
        self,
        text: str,
        top: int = 10,
        *,
        candidates: Sequence[Triple] | None = None,
        explain: bool = False,
        kinds: Collection[Kind] = KINDS,
        min_score: float | None = None,
    ) -> list[RankedFact]:
        """Up to `top` statements that a reader of the text would find useful, or that answer it, best first.

        Given `candidates`, only those are ranked. `min_score` replaces the default's floor for weak statements.
        """
        return self.analyse(text, top, candidates=candidates, explain=explain, kinds=kinds, min_score=min_score).facts

    def analyse(
        self,
        text: str,
        top: int = 10,
        *,
        candidates: Sequence[Triple] | None = None,
        explain: bool = False,
        kinds: Collection[Kind] = KINDS,
        min_score: float | None = None,
    ) -> Ranking:
        """As `rank`, with the entities that were linked, and the reason if there are no facts."""
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise InputError(f"the document is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters: split it")
        if len(candidates or ()) > MAX_CANDIDATES:
            raise InputError(f"the document has more candidates than the limit of {MAX_CANDIDATES:,}: split them")
        self.check(top, kinds, min_score)
        if candidates is not None:
            reading = self.read(text)
            facts = supplied.rank(self._graph, reading, candidates, self._method, self.weights.utility, top, explain)
            facts = [fact for fact in facts if fact.score >= (min_score or 0) and fact.kind in kinds]
            return summary(
                reading,
                facts,
                "none of the document's candidates is left"
                if candidates
                else "the document's list of candidates is empty",
                explain,
            )
        story = self.story(text)
        if self._method != "default":
            facts = [fact for fact in self._by_slides(story, top, explain) if fact.score >= (min_score or 0)]
        else:
            facts = self._answers(story, top, explain, kinds, min_score) if is_question(text) else []
            facts = facts or self._background(story, top, explain, kinds, min_score)
        why = "the sources have no background on the document's entities"
        if not story.reading.named:
            why = "the document names no entity that the graphs know" if text.strip() else "the document is empty"
        return summary(story.reading, facts, why, explain)

    def connect(self, first: str, second: str, top: int = 5) -> list[RankedFact]:
        """The most telling paths of up to three facts between two entities, given by name or IRI."""
        self.check(top)
        one, other = self._entity(first), self._entity(second)
        if one.id == other.id:
            raise InputError(f"'{first}' and '{second}' are both {one.label}: name two entities")
        return [fact_of(self.sources, *found, with_path=True) for found in connections(self.sources, one, other, top)]

    def check(self, top: int, kinds: Collection[str] = KINDS, min_score: float | None = None) -> None:
        """Refuses options that no document could be ranked with."""
        if top < 1:
            raise InputError("the number of facts to give must be 1 or more")
        if isinstance(kinds, str) or not kinds or not set(kinds) <= set(KINDS):
            raise InputError(f"the kinds must be a list of one or more of {', '.join(KINDS)}, not {kinds!r}")
        if self._method != "default" and "triple" not in kinds:
            raise InputError(f"the {self._method} method ranks only triples: add that kind, or use the default method")
        if not 0 <= (min_score or 0) <= 1:
            raise InputError("the least score must be from 0 to 1")

    def read(self, text: str) -> Reading:
        return Reading(text, self._linker.link(text))

    def story(self, text: str) -> Story:
        reading = (
            Reading(text, anchors.mentions(self.sources, self._linker, text)) if is_question(text) else self.read(text)
        )
        story = Story(reading, self.sources.profiles, self.sources.rarities)
        for part, chance in zip(
            story.parts.values(), chances(self.weights.salience, salience.features(story)).tolist(), strict=True
        ):
            part.salience = chance
        return story

    def _background(
        self, story: Story, top: int, explain: bool, kinds: Collection[Kind], min_score: float | None
    ) -> list[RankedFact]:
        statements = gather.background(self.sources, story, kinds, top)
        if not statements:
            return []
        links = edges.by_story(story, statements)
        scores = chances(self.weights.usefulness, usefulness.features(story, statements, links)).tolist()
        scores = self._type_weighted(statements, scores, top)
        chosen = selection.varied(
            statements, scores, top, floor(scores, LEAST_USEFUL) if min_score is None else min_score
        )
        return self._shown(story, statements, chosen, links if explain else None)

    def _answers(
        self, story: Story, top: int, explain: bool, kinds: Collection[Kind], min_score: float | None
    ) -> list[RankedFact]:
        question = Question(story, self.sources.profiles)
        if question.is_open:
            return []
        if question.seeks_connection and "triple" in kinds:
            one, other = question.ends
            found = connections(self.sources, one, other, top)
            statements, scores = [path for path, _ in found], [score for _, score in found]
        else:
            statements = answers.candidates(self.sources, question, kinds)
            scores = chances(self.weights.answering, answering.features(question, statements)).tolist()
        chosen = selection.varied(
            statements, scores, top, floor(scores, LEAST_ANSWER) if min_score is None else min_score
        )
        return self._shown(story, statements, chosen, edges.by_story(story, statements) if explain and chosen else None)

    def _by_slides(self, story: Story, top: int, explain: bool) -> list[RankedFact]:
        triples = gather.single_triples(self.sources, story)
        if not triples:
            return []
        links, among = slides.edges(self._graph, story.reading, triples)
        chosen = selection.relative(selection.best(slides.relevance(self._method, story.reading, links, among), top))
        return self._shown(story, triples, chosen, links if explain else None)

    def _shown(
        self, story: Story, statements: list[Statement], chosen: selection.Chosen, links: sparse.csr_array | None
    ) -> list[RankedFact]:
        return [
            placed(
                fact_of(self.sources, statements[at], score),
                story.reading,
                story.entities_of(statements[at]),
                None if links is None else links[:, [at]],
            )
            for at, score in chosen
        ]

    def _type_weighted(self, statements: list[Statement], scores: list[float], top: int) -> list[float]:
        """Asks the fact scorer about the occupations and citizenships that could make the list."""
        if not self._fact_scorer:
            return scores
        type_like = set(self._graph.vocabulary.predicates(Role.OCCUPATION, Role.CITIZENSHIP))
        facts = {
            at: statements[at].ties[0].link.fact
            for at, _ in selection.best(scores, 5 * top)
            if len(statements[at].ties) == 1
        }
        asked = {at: fact[:3] for at, fact in facts.items() if fact.predicate in type_like}
        for at, score in zip(asked, self._fact_scorer(list(asked.values())) if asked else (), strict=True):
            scores[at] = min(scores[at] * (1 + score) / 6, 1)
        return scores

    def _entity(self, name: str) -> Profile:
        if (entity := self._graph.favourite(name)) is None:
            raise NotFoundError(f"no entity is called '{name}': {self._graph.suggestion(name)}")
        return self.sources.profiles.of([entity.id])[entity.id]


def floor(scores: Sequence[float], least: tuple[float, float]) -> float:
    return min(least[0], least[1] * max(scores, default=0))
