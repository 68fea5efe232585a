"""What a protocol calls. To stop a request, cancel its task."""

from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Any, Self, cast

from kbox_lite import Graph
from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.service.models import Shelf, warm
from kbox_lite.service.operations import Operation, Result
from kbox_lite.service.pool import Limits, Pool, Staffing
from kbox_lite.service.queries import Query, Stores, answer_query
from kbox_lite.service.worker import Worker
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind
from kbox_lite.system.machine import cores
from kbox_lite.system.stoppable import Answer, Launch

_QUERIES = Staffing("query", quick=min(2 * cores(), 32), most=32, patience=0.04, priority_seconds=0.5)
# A model worker is large, and takes seconds to replace.
_MODELS = Staffing("request", quick=min(max(cores(), 2), 4), most=8, patience=0.5, priority_seconds=5, spares=1)


class Service:
    """Use it in `async with`. `combined` offers the union of the graph's datasets to queries, and builds it now."""

    def __init__(self, graph: Graph, limits: Limits, *, combined: bool = False) -> None:
        self.graph, self.limits = graph, limits
        self.queryable = graph.of_kind(Kind.RDF, Kind.CONCEPTS, Kind.TRIPLES, Kind.CORPUS)
        graphs = graph.of_kind(Kind.RDF) or self.queryable
        self._union = graph.queried if combined and self.queryable else None
        self.default = self._union or (graphs[0] if len(graphs) == 1 else None)
        stores = {dataset.id: dataset for dataset in (*self.queryable, *filter(None, [self.default]))}
        self._queries = Pool(Launch(partial(Stores, stores)), _QUERIES, limits)
        self._models = Pool(Launch(partial(warm, graph)), _MODELS, limits)

    async def __aenter__(self) -> Self:
        self._models.replenish()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._queries.close()
        await self._models.close()

    async def call(self, operation: Operation[Result]) -> Result:
        ids = tuple(dataset.id for dataset in self._named(operation.kb) or self.graph.datasets)
        async with self._models.run(partial(_perform, operation, ids)) as worker:
            await worker.read()
            return cast(Result, worker.exchange.value)

    def query(self, dataset: Dataset, query: Query) -> AbstractAsyncContextManager[Worker]:
        """`read()` the worker until its `exchange.is_done`. After a read, `exchange.value` is the media type."""
        return self._queries.run(partial(answer_query, dataset.id, query))

    def queried(self, kb: Iterable[str] = ()) -> Dataset:
        """What a query on those datasets runs on. No request builds a union, which can take an hour."""
        named = self._named(kb)
        chosen = [dataset for dataset in named if dataset in self.queryable]
        if named and not chosen:
            raise InputError(f"{named[0].id} holds {named[0].manifest.kind}, not triples: name another dataset")
        if len(chosen) == 1:
            return chosen[0]
        if self._union and len(chosen) == len(self.queryable):
            return self._union
        if chosen:
            names = ",".join(dataset.name for dataset in chosen)
            raise InputError(f"the union of {names} is not served: name one dataset, or restart with --kb {names}")
        if not self.default:
            raise InputError(f"name the dataset to query with kb: one of {_listed(self.queryable)}")
        return self.default

    def _named(self, kb: Iterable[str]) -> list[Dataset]:
        """Each of `kb` is a name, a `name@version`, or several with commas between."""
        named = []
        for name in filter(None, (part.strip() for each in kb for part in each.split(","))):
            found = [each for each in self.graph.datasets if name.lower() in (each.name.lower(), each.id.lower())]
            if not found:
                raise NotFoundError(f"'{name[:80]}' is not served: choose among {_listed(self.graph.datasets)}")
            if len(found) > 1:
                raise InputError(f"several versions of {name} are served: choose among {_listed(found)}")
            named += found
        return list(dict.fromkeys(named))


def _listed(datasets: Iterable[Dataset]) -> str:
    return ", ".join(dataset.id for dataset in datasets)


def _perform(operation: Operation[Any], ids: tuple[str, ...], shelf: Shelf, answer: Answer) -> None:
    answer.announce(operation.run(shelf(ids)))
