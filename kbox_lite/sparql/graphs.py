"""What the graph names in a query mean. A dataset answers to the name that its publisher's endpoint gives it."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from pyoxigraph import DefaultGraph, NamedNode

from kbox_lite.errors import QueryError
from kbox_lite.storage.dataset import Dataset


class Graphs(NamedTuple):
    dataset: Dataset
    options: dict[str, Any]  # for `Store.query`
    notices: list[str]

    @property
    def is_default(self) -> bool:
        return not self.options or bool(self.options["default_graph"] == [DefaultGraph()])


def own_names(dataset: Dataset) -> set[str]:
    """The names for all of its default graph, unless it has a named graph that is called so."""
    first, *others = (_names(name) for name in dataset.manifest.name.split(","))
    return {name for name in first.intersection(*others) if not dataset.store.contains_named_graph(NamedNode(name))}


def chosen(dataset: Dataset, default: Sequence[NamedNode], named: Sequence[NamedNode]) -> Graphs:
    if not default and not named:
        return Graphs(dataset, {}, [])
    dataset = _member(dataset, {graph.value for graph in default})
    own = own_names(dataset)
    merged = list(dict.fromkeys(DefaultGraph() if graph.value in own else graph for graph in default))
    others = [graph for graph in (*merged, *named) if isinstance(graph, NamedNode)]
    return Graphs(dataset, {"default_graph": merged, "named_graphs": list(named)}, missing(dataset, others))


def missing(dataset: Dataset, graphs: Sequence[NamedNode]) -> list[str]:
    absent = [graph for graph in dict.fromkeys(graphs) if not dataset.store.contains_named_graph(graph)]
    return [f"{dataset.manifest.name} has no graph {graph}, so nothing in it matches" for graph in absent[:5]]


def _member(dataset: Dataset, wanted: set[str]) -> Dataset:
    """Of a union, the one member that has those names."""
    names = dataset.manifest.name.split(",")
    called = [name for name in names if _names(name) & wanted]
    if len(called) in (0, len(names)):
        return dataset
    from kbox_lite.storage.home import Home

    members = [each for each in Home(dataset.home).installed() if each.fingerprint in dataset.manifest.members]
    if len(called) > 1 or len(found := [each for each in members if each.name in called]) != 1:
        raise QueryError(f"those graphs are only a part of the union: query {','.join(called)} instead")
    member: Dataset = dataset.indexes.setdefault(found[0].fingerprint, found[0])  # to be closed with the union
    member.progress = dataset.progress
    return member


@cache
def _names(dataset_name: str) -> set[str]:
    from kbox_lite.storage.catalogue import read_catalogue

    entry = read_catalogue().get(dataset_name)
    return {entry.graph, f"{entry.graph}/"} if entry and entry.graph else set()
