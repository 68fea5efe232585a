"""The one way to run a user's query, and the only place that knows what answers it."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from pyoxigraph import NamedNode, QuadParser, QueryBoolean, QueryResultsFormat, QueryTriples, RdfFormat, Store

from kbox_lite.errors import QueryError
from kbox_lite.sparql import graphs
from kbox_lite.sparql.planner import POINT_PLAN, Plan, Planner
from kbox_lite.sparql.results import Evaluation, Rows
from kbox_lite.sparql.serializing import write_results
from kbox_lite.sparql.syntax import explained, parse
from kbox_lite.sparql.syntax.algebra import CONTAINS, Foreign, Query, walk
from kbox_lite.storage.dataset import Dataset

if TYPE_CHECKING:
    from kbox_lite.sparql.columnar import Compiled

__all__ = ["Format", "Prepared", "Results", "check_syntax", "evaluate", "plan", "prepare", "run"]

Format = QueryResultsFormat | RdfFormat

_MOST_KEPT, _LONGEST_KEPT = 500, 5000
# Nothing that could end a string, a comment or a token, wherever it stands.
_ENTITY = re.compile(r"""(?<=<http)[^<>"'{}|^`\\\x00- ]*+(?=>)|(?<=\bdbr:)\w++(?![.\\])""")


class Results:
    """They stream, and can be read once: as rows, or in a format. `notices` are for the one who asked."""

    def __init__(self, source: Evaluation | QuadParser, notices: Sequence[str] = ()) -> None:
        self._source, self.notices = source, notices
        self.is_boolean = isinstance(source, QueryBoolean)
        self.has_triples = isinstance(source, QueryTriples | QuadParser)

    def rows(self) -> Rows | bool:
        """Rows for SELECT, CONSTRUCT and DESCRIBE, and a bool for ASK."""
        self._warn()
        return bool(self._source) if isinstance(self._source, QueryBoolean) else Rows(self._source)

    def _warn(self) -> None:
        for notice in self.notices:
            warnings.warn(notice, stacklevel=4)

    def write(self, output: IO[bytes], format: Format) -> None:
        """`format` is an `RdfFormat` for triples, and a `QueryResultsFormat` for the rest."""
        write_results(self._source, output, format)

    def serialize(self, format: Format) -> bytes:
        self.write(output := io.BytesIO(), format)
        return output.getvalue()


class _ColumnarResults(Results):
    """The SQL depends on the format, so it runs when they are read. If it fails before a row, Oxigraph takes over."""

    def __init__(self, compiled: "Compiled", instead: Callable[[], Evaluation], notices: Sequence[str]) -> None:
        self._compiled, self._instead, self.notices = compiled, instead, notices
        self.is_boolean, self.has_triples = compiled.is_ask, False

    def rows(self) -> Rows | bool:
        self._warn()
        return self._evaluated().rows()

    def write(self, output: IO[bytes], format: Format) -> None:
        if not self._compiled.can_write(format):
            self._evaluated().write(output, format)
        elif chunks := self._compiled.attempt(partial(self._compiled.chunks, format)):
            for chunk in chunks:
                output.write(chunk)
            output.flush()
        else:
            write_results(self._instead(), output, format)

    def _evaluated(self) -> Results:
        evaluation = self._compiled.attempt(self._compiled.evaluation)
        return Results(self._instead() if evaluation is None else evaluation)


class Prepared(NamedTuple):
    """A query for which all is ready, indexes included."""

    query: Query
    base_iri: str | None
    graphs: graphs.Graphs
    plan: Plan
    functions: dict[NamedNode, Any] | None

    def run(self) -> Results:
        dataset, options, notices = self.graphs
        by_oxigraph = partial(_on, dataset.store, self.query, self.base_iri, self.functions, options)
        if self.plan.compiled:
            return _ColumnarResults(self.plan.compiled, by_oxigraph, notices)
        return Results(by_oxigraph(), notices)


def prepare(dataset: Dataset, untimed: Callable[[], AbstractContextManager[object]] = nullcontext) -> None:
    """Opens what any query needs, for callers who would not count that as a query's time.

    What only some queries need is opened later, within `untimed`.
    """
    _ = dataset.store
    Planner.of(dataset).getting_ready = untimed


def run(
    dataset: Dataset,
    query: str,
    base_iri: str | None = None,
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
) -> Results:
    """Plans are kept, never results. A point query's plan also serves those that differ only in their IRIs."""
    if len(query) > _LONGEST_KEPT or CONTAINS in query:
        return plan(dataset, query, base_iri, default_graphs, named_graphs).run()
    recent: dict[object, Prepared] = dataset.indexes.get(Prepared) or dataset.indexes.setdefault(Prepared, {})
    setting = (base_iri, tuple(default_graphs), tuple(named_graphs))
    if prepared := recent.get((query, setting)):
        return prepared.run()
    shape = (*_ENTITY.split(query), setting, None)
    if like := recent.get(shape):
        with suppress(SyntaxError, ValueError, RuntimeError):  # the long way round explains it
            return Results(dataset.store.query(query, prefixes=like.query.prefixes, base_iri=base_iri))
    prepared = plan(dataset, query, base_iri, default_graphs, named_graphs)
    if len(recent) >= _MOST_KEPT:
        recent.clear()
    if prepared.plan.is_final:
        recent[query, setting] = prepared
    if prepared.plan is POINT_PLAN and prepared.query.text is query and not prepared.graphs.options:
        recent[shape] = prepared
    return prepared.run()


def plan(
    dataset: Dataset,
    text: str,
    base_iri: str | None = None,
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
) -> Prepared:
    """Graphs that are given replace, together, the query's own FROM clauses."""
    query = parse(text, base_iri)
    try:
        given = [list(map(NamedNode, names)) for names in (default_graphs, named_graphs)]
    except ValueError as error:  # an IRI that is none
        raise QueryError(str(error)) from error
    chosen = graphs.chosen(dataset, *(given if any(given) else (query.graphs, query.named_graphs)))
    dataset, functions = chosen.dataset, None
    if query.foreign and _opened_graphs(query):
        query = parse(text, base_iri, graphs.own_names(dataset) if chosen.is_default else ())
        chosen.notices.extend(graphs.missing(dataset, _opened_graphs(query)))
    planner = Planner.of(dataset)
    if CONTAINS in query.text:
        from kbox_lite.sparql.full_text import searched

        query, functions = searched(dataset, planner, query)
    found = planner.plan(dataset, query) if chosen.is_default else Plan(None, "the query reads named graphs")
    if found.compiled:
        _on(Store(), query, base_iri, functions, {})  # Oxigraph has the last word on syntax
    return Prepared(query, base_iri, chosen, found, functions)


def evaluate(store: Store, text: str) -> Evaluation:
    """On a bare store, by Oxigraph."""
    return _on(store, parse(text), None, {NamedNode(CONTAINS): lambda *_: None}, {})


def check_syntax(query: str) -> None:
    evaluate(Store(), query)


def _opened_graphs(query: Query) -> list[NamedNode]:
    names = (part.parts[0] for part in walk(query.select) if isinstance(part, Foreign) and part.name == "GRAPH")
    return [name for name in names if isinstance(name, NamedNode)]


def _on(store: Store, query: Query, base_iri: str | None, functions: Any, options: dict[str, Any]) -> Evaluation:
    try:
        return store.query(
            query.text, prefixes=query.prefixes, base_iri=base_iri, custom_functions=functions, **options
        )
    except SyntaxError as error:
        raise explained(error, query.text) from None
    except (RuntimeError, ValueError) as error:
        raise QueryError(f"cannot evaluate the query: {error}") from error
