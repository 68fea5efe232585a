"""What a model worker keeps warm."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial
from typing import NoReturn

from kbox_lite import Graph, Progress
from kbox_lite.linking.linker import Linker
from kbox_lite.storage.dataset import Dataset
from ranker import Ranker
from scorers import TripleScorer

_CHOICES_KEPT = 4


class Models:
    """Those of one choice of datasets, each made when first asked for."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.ranker: Callable[..., Ranker] = cache(partial(Ranker, graph))
        self.scorer: Callable[..., TripleScorer] = lru_cache(maxsize=32)(partial(TripleScorer, graph))

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.graph)

    @cached_property
    def queried(self) -> Dataset:
        """All of a union's building is one step, so that no limit stops it between its parts."""
        datasets = self.graph.datasets
        if len(datasets) == 1:
            return datasets[0]
        with datasets[0].progress.step(f"Preparing the union of {', '.join(each.name for each in datasets)}"):
            return self.graph.queried


Shelf = Callable[[tuple[str, ...]], Models]  # by the datasets' ids, or none for all


class _Unbuilt(Exception):
    """An index is missing."""


class _NoBuilding(Progress):
    def step(self, title: str) -> NoReturn:
        raise _Unbuilt


def warm(graph: Graph) -> Shelf:
    """Loads what is there. An index that is not is left to the request that needs it, since others need not wait."""
    shelf = lru_cache(_CHOICES_KEPT)(lambda ids: Models(graph.only(ids) if ids else graph))
    heard = {dataset: dataset.progress for dataset in graph.datasets}
    for dataset in heard:
        dataset.progress = _NoBuilding()
    for exercise in _EXERCISES:
        try:
            exercise(shelf(()))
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
