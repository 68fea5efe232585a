"""What a model worker keeps warm."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NoReturn

from kbox_lite import Graph, Progress
from ranker import Ranker
from scorers import TripleScorer

_CHOICES_KEPT = 4


class Models:
    """Those of one choice of datasets, each made when first asked for."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.ranker: Callable[..., Ranker] = cache(partial(Ranker, graph))
        self.scorer: Callable[..., TripleScorer] = lru_cache(maxsize=32)(partial(TripleScorer, graph))


Shelf = Callable[[tuple[str, ...]], Models]  # by the datasets' ids


class _Unbuilt(Exception):
    """An index is missing."""


class _NoBuilding(Progress):
    def step(self, title: str) -> NoReturn:
        raise _Unbuilt


def warm(graph: Graph) -> Shelf:
    """Loads what is there. An index that is not is left to the request that needs it, since others need not wait."""
    shelf = lru_cache(_CHOICES_KEPT)(lambda ids: Models(graph.only(ids)))
    heard = {dataset: dataset.progress for dataset in graph.datasets}
    for dataset in heard:
        dataset.progress = _NoBuilding()
    for exercise in _EXERCISES:
        try:
            exercise(shelf(tuple(dataset.id for dataset in heard)))
        except Exception:  # the request that needs the model reports it
            shelf.cache_clear()  # it may be half made
    for dataset, progress in heard.items():
        dataset.progress = progress
    return shelf


_EXERCISES: tuple[Callable[[Models], object], ...] = (
    lambda models: models.ranker("default").rank("Warming Up"),
    lambda models: models.scorer("default", objective="closest"),
    lambda models: models.graph.lookup("Warming Up"),
)
