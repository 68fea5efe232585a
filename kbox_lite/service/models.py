"""What a model worker keeps warm."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache, partial

from kbox_lite import Graph, KBoxError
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


def warm(graph: Graph) -> Shelf:
    shelf: Shelf = lru_cache(_CHOICES_KEPT)(lambda ids: Models(graph.only(ids)))
    models = shelf(tuple(dataset.id for dataset in graph.datasets))
    with suppress(KBoxError):  # the request that needs the model reports it
        models.ranker("default").rank("Warming Up")
        models.scorer("default", objective="closest")
        models.graph.lookup("Warming Up")
    return shelf
