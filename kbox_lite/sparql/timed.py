"""Queries with a time limit, for Python programs."""

import tempfile
import weakref
from functools import partial
from typing import IO, cast

from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results

from kbox_lite.errors import InputError
from kbox_lite.sparql import engine
from kbox_lite.storage.dataset import Dataset
from kbox_lite.system.stoppable import Answer, Runner

_IN_MEMORY_BYTES = 16 << 20
_SOLUTIONS, _TRIPLES = QueryResultsFormat.JSON, RdfFormat.N_TRIPLES


class TimedQueries:
    """A result is complete before it is returned, so the time that a program spends on its rows does not count."""

    def __init__(self, dataset: Dataset) -> None:
        self._runner = Runner(partial(_opened, dataset))

    def run(self, query: str, seconds: float) -> engine.Results:
        if not seconds > 0:
            raise InputError(f"the timeout must be a number of seconds above 0, not {seconds}")
        spool = _Spool()
        has_triples, notices = self._runner.run(partial(_answer, query), spool.file, seconds)
        spool.file.seek(0)
        source = cast(IO[bytes], spool)
        parsed = parse(source, _TRIPLES, lenient=True) if has_triples else parse_query_results(source, _SOLUTIONS)
        return engine.Results(parsed, notices)

    def close(self) -> None:
        self._runner.close()


class _Spool:
    """A temporary file that lasts as long as its parser."""

    def __init__(self) -> None:
        self.file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self.read = self.file.read
        weakref.finalize(self, self.file.close)


def _opened(dataset: Dataset) -> Dataset:
    engine.prepare(dataset)
    return dataset


def _answer(query: str, dataset: Dataset, answer: Answer) -> None:
    results = engine.run(dataset, query)
    answer.announce((results.has_triples, results.notices))
    results.write(cast(IO[bytes], answer), _TRIPLES if results.has_triples else _SOLUTIONS)
