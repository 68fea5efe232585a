"""The grammar of graph patterns and property paths."""

from abc import abstractmethod
from collections.abc import Collection

from pyoxigraph import NamedNode

from kbox_lite.errors import QueryError
from kbox_lite.sparql.syntax.algebra import (
    CONTAINS,
    Bind,
    Element,
    Expression,
    Group,
    Minus,
    Node,
    Optional,
    Path,
    Select,
    Triple,
    Union,
    Values,
    conjuncts,
    in_scope,
)
from kbox_lite.sparql.syntax.expressions import Expressions
from kbox_lite.sparql.syntax.terms import RDF, TYPE

SERVICE_REFUSAL = "SERVICE is refused, because queries stay offline: install that data instead"
_KEYWORDS = {"{", "OPTIONAL", "MINUS", "FILTER", "BIND", "VALUES", "GRAPH", "LATERAL", "SERVICE"}


class Patterns(Expressions):
    own_graphs: Collection[str] = ()  # names of the default graph

    @abstractmethod
    def subquery(self) -> Select: ...

    def group(self) -> Group:
        self.expect("{")
        elements: list[Element] = [self.subquery()] if self.token == "SELECT" else []
        filters: list[Expression] = []
        while not self.accept("}"):
            if self.accept("FILTER"):
                filters += conjuncts(self.constraint())
            elif self.token in _KEYWORDS:
                elements.append(self._element(elements))
            else:
                self._triples(elements)
                if self.token not in _KEYWORDS and self.token not in (".", "}"):
                    self.unexpected("" if self.token else "'}'")
            self.accept(".")
        return Group(tuple(elements), tuple(filters))

    def _element(self, before: list[Element]) -> Element:
        if self.token == "{":
            groups = [self.group()]
            while self.accept("UNION"):
                groups.append(self.group())
            return Union(tuple(groups)) if len(groups) > 1 else groups[0]
        match self.take():
            case "OPTIONAL":
                return Optional(self.group())
            case "MINUS":
                return Minus(self.group())
            case "VALUES":
                return self.values()
            case "LATERAL":
                return self.foreign("LATERAL", (self.group(),))
            case "GRAPH":
                name = self.variable() if self.at_variable() else self.iri()
                if isinstance(name, NamedNode) and name.value in self.own_graphs:
                    self.replace(self.at - 2, self.at, "")
                return self.foreign("GRAPH", (name, self.group()))
            case "BIND":
                self.expect("(")
                expression = self.expression()
                self.expect("AS")
                if (variable := self.variable()) in in_scope(Group(tuple(before))):
                    self.fail(f"?{variable} is bound already, so BIND needs another name", self.at - 1)
                self.expect(")")
                return Bind(expression, variable)
        raise QueryError(SERVICE_REFUSAL)

    def values(self) -> Values:
        variables, rows = [], []
        if is_table := self.accept("("):
            while not self.accept(")"):
                variables.append(self.variable())
        else:
            variables.append(self.variable())
        self.expect("{")
        while not self.accept("}"):
            if is_table:
                self.expect("(")
            rows.append([None if self.accept("UNDEF") else self._constant() for _ in variables])
            if is_table:
                self.expect(")")
        return Values(tuple(variables), rows)

    def _constant(self) -> Node:
        if self.at_variable():
            self.unexpected("a value")
        return self.term()

    def _triples(self, found: list[Element]) -> None:
        count, first = len(found), self.at
        subject = self._graph_node(found)
        if len(found) == count or self._at_verb():
            self._properties(subject, found)
        if "contains" in self.text and any(_is_search(each) for each in found[count:]):
            if len(found) > count + 1 or not isinstance(subject, str) or subject.startswith("_:"):
                self.fail("write bif:contains as a pattern of its own, after a variable", first)
            self.replace(first, first + 2, f"FILTER(<{CONTAINS}>(?{subject},")
            self.insert(self.at, "))")

    def _at_verb(self) -> bool:
        return self.at_variable() or self.at_iri() or self.token in ("a", "^", "!", "(")

    def _properties(self, subject: Node, found: list[Element]) -> None:
        while True:
            predicate = self.take()[1:] if self.at_variable() else self._path()
            while True:
                self._link(subject, predicate, self._graph_node(found), found)
                while self.token in ("~", "{|"):
                    self._annotation(found)
                if not self.accept(","):
                    break
            if self.token != ";":
                return
            while self.accept(";"):
                pass
            if not self._at_verb():
                return

    def _link(self, subject: Node, predicate: str | NamedNode | Path, object: Node, found: list[Element]) -> None:
        match predicate:
            case Path("^", (step,)):
                self._link(object, step, subject, found)
            case Path("/", steps):
                stops = [subject, *(self.fresh_variable() for _ in steps[1:]), object]
                for start, step, end in zip(stops, steps, stops[1:], strict=False):
                    self._link(start, step, end, found)
            case _:
                found.append(Triple(subject, predicate, object))

    def _graph_node(self, found: list[Element]) -> Node:
        if self.accept("["):
            node: Node = self.fresh_variable()
            if self.token != "]":
                self._properties(node, found)
            self.expect("]")
        elif self.accept("("):
            items, node = [], NamedNode(RDF + "nil")
            while not self.accept(")"):
                self.count_operators(2)
                items.append(self._graph_node(found))
            for item in reversed(items):
                node, rest = self.fresh_variable(), node
                found += [Triple(node, NamedNode(RDF + "first"), item), Triple(node, NamedNode(RDF + "rest"), rest)]
        elif self.accept("<<"):
            parts = (self._graph_node(found), self.verb(), self._graph_node(found))
            found.append(self.foreign("a reified triple", (*parts, node := self._reifier())))
            self.expect(">>")
        else:
            node = self.node()
        return node

    def _reifier(self) -> Node:
        is_named = self.accept("~") and (self.at_variable() or self.at_iri() or self.token.startswith(("_:", "[")))
        return self.node() if is_named else self.fresh_variable()

    def _annotation(self, found: list[Element]) -> None:
        found.append(self.foreign("an annotation", (reifier := self._reifier(),)))
        if self.accept("{|"):
            self._properties(reifier, found)
            self.expect("|}")

    def _path(self, operator: str = "|") -> NamedNode | Path:
        steps = []
        while True:
            steps.append(self._path("/") if operator == "|" else self._step())
            if not self.accept(operator):
                return Path(operator, tuple(steps)) if len(steps) > 1 else steps[0]

    def _step(self, repeats: bool = True) -> NamedNode | Path:
        is_inverse = self.accept("^")
        step: NamedNode | Path
        if self.accept("("):
            step = self._path()
            self.expect(")")
        elif repeats and self.accept("!"):
            step = Path("!", (self._step(repeats=False),))
        elif self.accept("a"):
            step = TYPE
        else:
            step = self.iri() if self.at_iri() else self.unexpected("a predicate")
        if repeats and self.token in ("*", "+", "?"):
            step = Path(self.take(), (step,))
        return Path("^", (step,)) if is_inverse else step


def _is_search(element: Element) -> bool:
    return isinstance(element, Triple) and element.predicate == NamedNode(CONTAINS)
