"""From a document to its ranked background facts: link, extract, collect, weigh, propagate, choose."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from kbox_lite.errors import InputError
from kbox_lite.graph import Graph
from kbox_lite.rdf.vocabulary import Role
from ranker import selection
from ranker.candidates import supplied
from ranker.candidates.collector import Collector
from ranker.candidates.neighbours import Neighbours
from ranker.link import Linker
from ranker.model.salience import Scene
from ranker.model.utility import Triple
from ranker.model.weights import Weights, shipped
from ranker.relevance import edges, propagation
from ranker.relevance.source_nodes import Reading
from ranker.results import RankedFact, Ranking, present, summary

METHODS = ("default", "paper", "baseline")
MAX_DOCUMENT_CHARACTERS = 200_000
MAX_CANDIDATES = 20_000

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
        self._neighbours = Neighbours(graph)
        self._linker = Linker(graph, self._neighbours)
        self._collector = Collector(graph, self._neighbours)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process makes its own, without our caches."""
        return partial(Ranker, fact_scorer=self._fact_scorer, weights=self.weights), (self._graph, self._method)

    def rank(
        self, text: str, top: int = 10, *, candidates: Sequence[Triple] | None = None, explain: bool = False
    ) -> list[RankedFact]:
        """The facts that the text most takes for granted, best first. Given `candidates`, only those are ranked."""
        return self.analyse(text, top, candidates=candidates, explain=explain).facts

    def analyse(
        self, text: str, top: int = 10, *, candidates: Sequence[Triple] | None = None, explain: bool = False
    ) -> Ranking:
        """As `rank`, with the entities that were linked, and the reason if there are no facts."""
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise InputError(f"the document is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters: split it")
        if len(candidates or ()) > MAX_CANDIDATES:
            raise InputError(f"the document has more candidates than the limit of {MAX_CANDIDATES:,}: split them")
        if top < 1:
            raise InputError("the number of facts to give must be 1 or more")
        reading = self.read(text)
        if candidates is not None:
            facts = supplied.rank(self._graph, reading, candidates, self._method, self.weights, top, explain)
            return summary(reading, facts, "the document's list of candidates is empty", explain)
        if not reading.named:
            why = "the document names no entity that the graphs know" if text.strip() else "the document is empty"
            return summary(reading, [], why, explain)
        scene = self.scene(reading)
        facts = self.rank_scene(scene, top, explain) if scene.candidates else []
        return summary(reading, facts, "the sources have no background on the document's entities", explain)

    def read(self, text: str) -> Reading:
        return Reading(text, self._linker.link(text))

    def scene(self, reading: Reading) -> Scene:
        return Scene(self._graph, self._neighbours, reading, self._collector.collect(reading), self.weights)

    def rank_scene(self, scene: Scene, top: int, explain: bool = False) -> list[RankedFact]:
        importance = np.array([node.importance for node in scene.reading.source_nodes])
        if self._method == "default":
            links = edges.by_salience(scene)
            scores = propagation.walk(links, importance) * selection.worth(scene, self._graph.fans, self.weights)
            chosen = selection.varied(scene, self._type_weighted(scene, scores.tolist(), top), top)
        else:
            links = edges.by_hits(scene)
            if self._method == "paper":
                scores = propagation.average(links, importance, edges.among_facts(scene))
            else:
                scores = propagation.accumulate(links)
            chosen = [(at, scores[at]) for at in np.argsort(-scores.round(9), kind="stable")[:top].tolist()]
        return present(self._graph, scene, chosen, links if explain else None)

    def _type_weighted(self, scene: Scene, scores: list[float], top: int) -> list[float]:
        """Asks the fact scorer about the occupations and citizenships that could make the list."""
        if not self._fact_scorer:
            return scores
        type_like = set(self._graph.vocabulary.predicates(Role.OCCUPATION, Role.CITIZENSHIP))
        contenders = sorted(range(len(scores)), key=lambda at: -scores[at])[: 5 * top]
        asked = {
            at: fact[:3] for at in contenders for fact in scene.candidates[at].spellings if fact.predicate in type_like
        }
        for at, score in zip(asked, self._fact_scorer(list(asked.values())) if asked else (), strict=True):
            scores[at] *= (1 + score) / 6
        return scores
