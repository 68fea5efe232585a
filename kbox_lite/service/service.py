"""What a protocol calls. To stop a request, cancel its task."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, suppress
from functools import cached_property, partial
from typing import Any, Self, cast

from kbox_lite import Graph
from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.service.models import Shelf, warm
from kbox_lite.service.operations import Operation, Result
from kbox_lite.service.pool import Limits, Pool, Staffing
from kbox_lite.service.queries import Query, Stores, answer_query
from kbox_lite.service.worker import Worker
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import STORE_KINDS, Kind
from kbox_lite.system.machine import cores
from kbox_lite.system.stoppable import Answer, Launch

_QUERIES = Staffing("query", quick=min(2 * cores(), 32), most=32, patience=0.04, priority_seconds=0.5)
# A model worker is large, and takes seconds to replace.
_MODELS = Staffing("request", quick=min(max(cores(), 2), 4), most=8, patience=0.5, priority_seconds=5, spares=1)

Watcher = Callable[[str], Awaitable[None]]


class Service:
    """Use it in `async with`. `combined` offers the union of the graph's datasets to queries."""

    def __init__(self, graph: Graph, limits: Limits, *, combined: bool = False) -> None:
        self.graph, self.limits = graph, limits
        self.queryable = graph.of_kind(*STORE_KINDS)
        graphs = graph.of_kind(Kind.RDF) or self.queryable
        self._is_combined = combined
        self.usual = self.queryable if combined else graphs if len(graphs) == 1 else []  # for a query that names none
        self._pools = [Pool(Launch(partial(_prepare, graph)), _MODELS, limits)]
        self._models = self._pools[0]

    async def __aenter__(self) -> Self:
        self._models.replenish()
        return self

    async def __aexit__(self, *_: object) -> None:
        for pool in self._pools:
            await pool.close()

    @cached_property
    def default(self) -> Dataset | None:
        """What a query that names no dataset runs on. If that is a union, this builds it."""
        return self._store(self.usual) if self.usual else None

    @cached_property
    def _queries(self) -> Pool:
        stores = {dataset.id: dataset for dataset in (*self.queryable, *filter(None, [self.default]))}
        self._pools.append(pool := Pool(Launch(partial(Stores, stores)), _QUERIES, self.limits))
        return pool

    async def call(self, operation: Operation[Result], while_building: Watcher | None = None) -> Result:
        """`while_building` is told each second of the step that the work is in, if any. It may raise, to leave."""
        ids = tuple(dataset.id for dataset in self._named(operation.kb))
        async with self._models.run(partial(_perform, operation, ids)) as worker:
            while not worker.exchange.is_done:
                with suppress(TimeoutError):
                    async with asyncio.timeout(1):
                        await worker.read()
                if while_building and (step := worker.exchange.step):
                    await while_building(step)
            return cast(Result, worker.exchange.value)

    def query(self, dataset: Dataset, query: Query) -> AbstractAsyncContextManager[Worker]:
        """`read()` the worker until its `exchange.is_done`. After a read, `exchange.value` is the media type."""
        return self._queries.run(partial(answer_query, dataset.id, query))

    def queried(self, kb: Iterable[str] = ()) -> Dataset:
        """What a query on those datasets runs on."""
        return self._store(self.members(kb))

    def members(self, kb: Iterable[str] = ()) -> list[Dataset]:
        """One dataset, or those of the offered union. No request gets another union, which can take an hour."""
        named = self._named(kb)
        chosen = [dataset for dataset in self.queryable if dataset in named]
        if named and not chosen:
            raise InputError(f"{named[0].id} holds {named[0].manifest.kind}, not triples: name another dataset")
        if len(chosen) > 1 and not (self._is_combined and chosen == self.queryable):
            names = ",".join(dataset.name for dataset in chosen)
            raise InputError(f"the union of {names} is not served: name one dataset, or restart with --kb {names}")
        if not (chosen or self.usual):
            raise InputError(f"name the dataset to query with kb: one of {_listed(self.queryable)}")
        return chosen or self.usual

    def _store(self, members: list[Dataset]) -> Dataset:
        return members[0] if len(members) == 1 else self.graph.queried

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


def _prepare(graph: Graph) -> Shelf:
    """Here, so that a worker imports the operations before its first request's time runs."""
    return warm(graph)


def _perform(operation: Operation[Any], ids: tuple[str, ...], shelf: Shelf, answer: Answer) -> None:
    answer.announce(operation.run(shelf(ids)))
