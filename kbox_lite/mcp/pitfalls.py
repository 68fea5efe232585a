"""What makes a query's answer wrong without making it fail."""

from collections.abc import Iterable, Iterator

from pyoxigraph import NamedNode, Store

from kbox_lite import Graph
from kbox_lite.errors import InputError
from kbox_lite.graph.schema import path_to_all_members
from kbox_lite.mcp.answers import one_line, some
from kbox_lite.rdf.spelling import spelled_iri
from kbox_lite.sparql.syntax import parse
from kbox_lite.sparql.syntax.algebra import CONTAINS, Triple, Values, walk
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import STORE_KINDS, Kind

_MOST_CHECKED = 100  # of a query's IRIs, and of its patterns


class Pitfalls:
    def __init__(self, graph: Graph, query: str) -> None:
        parts = list(walk(parse(query).select, Triple))
        self._graph, self._triples = graph, [part for part in parts if isinstance(part, Triple)]
        values = (tuple(row) for part in parts if isinstance(part, Values) for row in part.rows)
        nodes = (node for node in walk((*self._triples, *values)) if isinstance(node, NamedNode))
        self._terms = [node for node in dict.fromkeys(nodes) if node.value != CONTAINS][:_MOST_CHECKED]

    def dataset_meant(self) -> Dataset:
        """Of several, the one that has the most of the query's terms."""
        lacking = {each: len(_absent(each.store, self._terms)) for each in self._graph.of_kind(*STORE_KINDS)}
        best = [dataset for dataset, count in lacking.items() if count == min(lacking.values())]
        if len(best) != 1:
            best.sort(key=lambda dataset: dataset.manifest.kind is not Kind.RDF)
            names = ", ".join(dataset.name for dataset in best)
            raise InputError(f"name the dataset to query with kb: one of {names}" if best else "no dataset has triples")
        return best[0]

    def warnings(self, dataset: Dataset) -> Iterator[str]:
        if absent := [spelled_iri(node.value) for node in _absent(dataset.store, self._terms)]:
            advice = "find entities with `lookup`, and classes and predicates with `schema`"
            yield f"Not in {dataset.manifest.name}: {one_line(some(absent, 10))}. To correct that, {advice}."
        fixed = (
            (each.predicate, each.object)
            for each in self._triples[:_MOST_CHECKED]
            if isinstance(each.predicate, NamedNode) and isinstance(each.object, NamedNode)
        )
        for stated, of in dict.fromkeys(fixed):
            if path := path_to_all_members(self._graph, dataset, stated, of):
                yield one_line(f"This misses members of the subclasses: write {path} {spelled_iri(of.value)}")


def _absent(store: Store, terms: Iterable[NamedNode]) -> list[NamedNode]:
    def is_used(node: NamedNode) -> bool:
        places = ((node, None, None), (None, node, None), (None, None, node))
        return next((quad for place in places for quad in store.quads_for_pattern(*place)), None) is not None

    return [node for node in terms if not is_used(node)]
