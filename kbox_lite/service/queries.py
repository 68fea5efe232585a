"""What a query worker does. There are many of them, so this imports no model."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple, cast

from pyoxigraph import QueryResultsFormat, RdfFormat

from kbox_lite.errors import FormatError, KBoxError, QueryError, WorkerError
from kbox_lite.sparql import engine
from kbox_lite.storage.dataset import STORE, Dataset
from kbox_lite.system.stoppable import Answer


class Query(NamedTuple):
    """The media types are those to answer in, or None if the caller accepts none for that kind of result."""

    text: str
    solutions_type: str | None = "application/sparql-results+json"
    triples_type: str | None = "text/turtle"
    base_iri: str | None = None
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()


class MediaType(str):
    """What a query announces."""

    notices: Sequence[str] = ()

    def with_notices(self, notices: Sequence[str]) -> str:
        self.notices = notices
        return self if notices else str(self)


class Stores:
    """A query worker's state: the datasets, by key."""

    def __init__(self, datasets: Mapping[str, Dataset]) -> None:
        self.datasets, self.opened = datasets, set[str]()
        if sys.platform == "linux":  # else each job that the service hands over takes the core from it
            with suppress(OSError):
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def answer_query(key: str, query: Query, stores: Stores, answer: Answer) -> None:
    """Announces the media type, and writes the result in it."""
    dataset = stores.datasets[key]
    try:
        if key not in stores.opened:
            with answer.untimed():
                engine.prepare(dataset, answer.untimed)
            stores.opened.add(key)
        _write(engine.run(dataset, query.text, query.base_iri, query.default_graphs, query.named_graphs), query, answer)
    except QueryError:
        raise
    except (KBoxError, OSError, RuntimeError) as error:
        cause = str(error).replace(str(dataset.path / STORE), "the store").replace(str(dataset.path), dataset.id)
        raise WorkerError(f"the query failed: {cause}") from error


def _write(results: engine.Results, query: Query, answer: Answer) -> None:
    media_type = query.triples_type if results.has_triples else query.solutions_type
    format = (RdfFormat if results.has_triples else QueryResultsFormat).from_media_type(media_type or "")
    if format is None:
        raise FormatError("no format that was asked for fits this kind of query")
    answer.announce(MediaType(media_type).with_notices(results.notices))
    try:
        results.write(cast(IO[bytes], answer), format)
    except QueryError as error:
        raise FormatError(str(error)) from error
