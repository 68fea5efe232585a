"""How much work a query is for Oxigraph, in about as many microseconds as it takes to read that many rows.

Oxigraph orders its joins by which places are bound, and knows nothing of the data. This follows its order with a few
sample solutions, and looks in the store for how far each pattern fans out. It needs no side table.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, cast

from pyoxigraph import DefaultGraph, NamedNode, QuerySolutions, Store

from kbox_lite.sparql.syntax.algebra import (
    Bind,
    Element,
    Exists,
    Group,
    Minus,
    Optional,
    Path,
    Select,
    Triple,
    Union,
    Values,
    in_scope,
    walk,
)
from kbox_lite.sparql.syntax.terms import TYPE

_SAMPLES, _FEW = 3, 8
_LOOKUP, _TERM = 3, 2  # a search in the store, and reading one term's text
_UNKNOWN_FANOUT = 30
# Oxigraph's guess of a pattern's size, by whether its subject, predicate and object are bound.
_GUESSES = {"spo": 1, "so": 2, "sp": 10, "s": 100, "po": 1_000, "o": 10_000, "p": 10**6, "": 10**9}


class _TooMuch(Exception):
    pass


class _Flow(NamedTuple):
    rows: float
    bound: frozenset[str]
    samples: list[dict[str, Any]]


_START = _Flow(1, frozenset(), [{}])


def is_point_query(select: Select) -> bool:
    """Whether each pattern has a subject that is given, or that an earlier one has found."""
    known: set[object] = set()
    for element in select.where.elements:
        if isinstance(element, Values) and len(element.rows) <= 100:
            known.update(element.variables)
            continue
        for part in element.group.elements if isinstance(element, Optional) else (element,):
            if not isinstance(part, Triple) or isinstance(part.predicate, Path):
                return False
            if isinstance(part.subject, str) and part.subject not in known:
                return False
            known.add(part.object)
    return not select.where.filters or not any(isinstance(part, Exists) for part in walk(select.where.filters))


def work(select: Select, store: Store, limit: float, size: Callable[[str], int] | None = None) -> float:
    """Infinite past the limit. `size` tells a predicate's triples. OFFSET is free, so all pages cost the same."""
    estimate = _Estimate(store, limit, size)
    try:
        estimate.spend(estimate.select(select).rows * len(select.variables) * _TERM)
    except _TooMuch:
        return float("inf")
    return estimate.spent


class _Estimate:
    def __init__(self, store: Store, limit: float, size: Callable[[str], int] | None) -> None:
        self._store, self._limit, self._size = store, limit, size
        self._enough = float("inf")  # rows of a pattern
        self.spent = 0.0

    def spend(self, amount: float) -> None:
        self.spent += amount
        if self.spent > self._limit:
            raise _TooMuch

    def select(self, select: Select) -> _Flow:
        stops_early = not (select.order or select.distinct or select.where.filters) and select.keys is None
        if select.limit is not None and stops_early:
            spent, self._enough = self.spent, max(select.limit, 1)
            flow = self.group(select.where, _START)
            self._enough = float("inf")
            if flow.rows >= select.limit / _FEW:
                return flow._replace(rows=select.limit)
            self.spent = spent
        flow = self.group(select.where, _START)
        self.spend(flow.rows * _TERM * (len(select.order) + len(select.binds)))
        rows = 1 if select.keys == () else flow.rows
        return flow._replace(rows=min(rows, rows if select.limit is None else select.limit))

    def group(self, group: Group, flow: _Flow, planned: frozenset[str] = frozenset()) -> _Flow:
        """The order is chosen for the variables in `planned`, even if the flow brings more."""
        pending: list[tuple[Element, set[str]]] = []
        for element in (*_flattened(group.elements), None):
            if element is not None and not isinstance(element, (Optional, Minus, Bind)):
                pending.append((element, in_scope(element)))
                continue
            while pending:
                chosen, *others = [each for each in pending if not planned.isdisjoint(each[1])] or pending
                if others:
                    chosen = min(chosen, *others, key=lambda each: _guess(each[0], planned))
                pending.remove(chosen)
                flow, planned = self._joined(*chosen, flow), planned | chosen[1]
            if isinstance(element, Optional):
                longer = self.group(element.group, flow, flow.bound)
                flow = _Flow(max(flow.rows, longer.rows), longer.bound, longer.samples or flow.samples)
            elif isinstance(element, Minus):
                self._alone(element.group)
        for part in walk(group.filters, Exists) if group.filters else ():
            if isinstance(part, Exists):  # whose patterns are each looked up alone
                for element in part.group.elements:
                    self.group(Group((element,)), flow)
        self.spend(flow.rows * _TERM * len(group.filters))
        return flow

    def _alone(self, pattern: Group | Select) -> _Flow:
        enough, self._enough = self._enough, float("inf")
        flow = self.select(pattern) if isinstance(pattern, Select) else self.group(pattern, _START)
        self._enough = enough
        return flow

    def _joined(self, element: Element, variables: set[str], flow: _Flow) -> _Flow:
        bound = flow.bound | variables
        match element:
            case Triple():
                return self._matched(element, flow)._replace(bound=bound)
            case Group():
                return self.group(element, flow)
            case Union():
                flows = [self.group(group, flow) for group in element.groups]
                samples = [sample for each in flows for sample in each.samples[:2]]
                return _Flow(sum(each.rows for each in flows), bound, samples)
            case Values():
                rows = element.rows[:: len(element.rows) // _SAMPLES + 1]
                own = _Flow(len(element.rows), bound, [dict(zip(element.variables, row, strict=True)) for row in rows])
                self.spend(flow.rows * own.rows / 10)  # it is searched from its start for each row
            case _:
                own = self._alone(cast(Select, element))
        if flow.bound & variables:
            return flow._replace(bound=bound)
        samples = [ours | theirs for ours in flow.samples[:1] for theirs in own.samples]
        return _Flow(flow.rows * own.rows, bound, samples)

    def _matched(self, triple: Triple, flow: _Flow) -> _Flow:
        names = [place if isinstance(place, str) else None for place in triple]
        wanted = [name for name in names if name in flow.bound]
        samples = [each for each in flow.samples if all(each.get(name) is not None for name in wanted)]
        samples = samples[: _SAMPLES if wanted else 1] or [{}] * (not wanted)
        if not flow.rows:
            return flow
        most = min((self._limit - self.spent) / max(flow.rows, 1e-9) + 1, self._enough, 1e12)
        counts = []
        longer: list[dict[Any, Any]] = []
        for sample in samples:
            places = [sample.get(name) if name else place for name, place in zip(names, triple, strict=True)]
            count, found = self._probed(places, int(most))
            counts.append(count)
            longer += (sample | dict(zip(names, match, strict=True)) for match in found[:: len(found) // _SAMPLES + 1])
        has_subject = names[0] is None or names[0] in flow.bound
        fanout = sum(counts) / len(counts) if counts else 1 if has_subject else _UNKNOWN_FANOUT
        rows = flow.rows * (fanout or (0.1 if flow.rows > len(counts) else 0))  # the other rows may match
        self.spend(flow.rows * _LOOKUP + rows * (_LOOKUP if isinstance(triple.predicate, Path) else 1))
        return _Flow(min(rows, self._enough), flow.bound, longer)

    def _probed(self, places: list[Any], most: int) -> tuple[int, list[Sequence[Any]]]:
        """How many match, up to `most`, and a few of them."""
        subject, predicate, object = places
        if subject is None and object is None:
            if isinstance(predicate, Path):  # Oxigraph would gather all its starts before it gave a row
                parts = list(walk(predicate))
                if any(isinstance(part, Path) and part.operator in "*?!" for part in parts):
                    return self._probed([None, None, None], most)[0], []
                return sum(
                    self._probed([None, part, None], most)[0] for part in parts if isinstance(part, NamedNode)
                ), []
            if (
                self._size
                and most < self._enough
                and self._size(predicate.value if type(predicate) is NamedNode else "") >= most
            ):
                return most, []
        found: list[Sequence[Any]] = []
        if not isinstance(predicate, Path):
            try:
                quads = self._store.quads_for_pattern(subject, predicate, object, DefaultGraph())
            except TypeError:  # a literal as a subject, say
                return 0, []
            if len(found := [quad.triple for quad in islice(quads, _FEW)]) < _FEW or most <= _FEW:  # type: ignore[misc]
                return len(found), found
        pattern = " ".join(
            f"?{name}" if term is None else _written(term) for name, term in zip("spo", places, strict=True)
        )
        if "_:" in pattern and any(str(term).startswith(("_:", "<<")) for term in places):
            return _UNKNOWN_FANOUT, found
        query = f"SELECT (COUNT(*) AS ?n) {{ SELECT ?s {{ {pattern} }} LIMIT {most} }}"
        return int(next(cast(QuerySolutions, self._store.query(query)))[0].value), found


def _flattened(elements: Sequence[Element]) -> Iterator[Element]:
    for element in elements:
        if (
            isinstance(element, Group)
            and not element.filters
            and all(type(each) is Triple for each in element.elements)
        ):
            yield from element.elements
        else:
            yield element


def _guess(element: Element, bound: frozenset[str]) -> int:
    match element:
        case Triple(predicate=predicate):
            known = zip("spo", element, strict=True)
            size = _GUESSES["".join(name for name, place in known if not isinstance(place, str) or place in bound)]
            return size * 1000 if isinstance(predicate, Path) and size > 1 else size + (predicate == TYPE)
        case Values():
            return len(element.rows)
        case Union():
            return sum(_guess(group, bound) for group in element.groups)
        case Group() | Select():
            parts = element.where.elements if isinstance(element, Select) else element.elements
            return min((_guess(part, bound) for part in parts), default=1) * len(parts) ** 3
    return _GUESSES[""]


def _written(term: object) -> str:
    if not isinstance(term, Path):
        return f"<<( {term} )>>" if hasattr(term, "subject") else str(term)
    steps = [_written(step) for step in term.steps]
    if term.operator == "!":
        return f"!{steps[0]}" if isinstance(term.steps[0], NamedNode) else "!<a:>"
    if term.operator in "/|":
        return f"({term.operator.join(steps)})"
    return f"(^{steps[0]})" if term.operator == "^" else f"({steps[0]}{term.operator})"
