"""Where an expression is evaluated: a relation, which grows by the columns that the expression turns out to need."""

from collections.abc import Callable

from kbox_lite.indexes.triples_values import Kind
from kbox_lite.sparql.columnar.relations import SHORT, Relation, Statement
from kbox_lite.sparql.columnar.terms import (
    NODES,
    UNBOUND,
    Term,
    datatype,
    first_of,
    language,
    lexical,
    literal,
    when,
)
from kbox_lite.sparql.syntax.algebra import Group, Unsupported

_LONG = 20_000
_PLAIN_IDENTITY = {Kind.NODE, Kind.IRI, Kind.BOOLEAN, Kind.INTEGER, Kind.DECIMAL}


class Scope:
    """In a join's condition there is no one relation that could grow: its source is empty."""

    def __init__(
        self, statement: Statement, relation: Relation, exists: "Callable[[Scope, Group], str] | None" = None
    ) -> None:
        self.statement, self.relation, self.exists = statement, relation, exists
        self._texts: dict[str, str] = {}

    def variable(self, name: str) -> Term:
        term = self.relation.terms.get(name, UNBOUND)
        if Kind.OPAQUE in term.kinds:
            raise Unsupported("a variable that may hold a triple term or text with a direction")
        return term

    def keep(self, term: Term) -> Term:
        """Computes a long term once, since those who use it repeat it."""
        length = max(map(len, term.fields.values()), default=0)
        if length > SHORT and self.relation.source:
            extended = self.statement.extended(self.relation, {"": term})
            self.relation = self.relation._replace(source=extended.source)
            return extended.terms[""]
        if length > _LONG:
            raise Unsupported("a long expression in the filter of an OPTIONAL or EXISTS")
        return term

    def column(self, sql: str) -> str:
        """For what cannot stand inside an expression, such as a window."""
        name = self.statement.name()
        source = f"(SELECT *, {sql} AS {name} FROM {self.relation.source})"
        self.relation = self.relation._replace(source=source, is_scan=False)
        return name

    def node_text(self, term: Term) -> str:
        """An IRI, or a blank node's label after `_:`."""
        if Kind.NODE not in term.kinds:
            return "NULL"
        id = term.id or term.part(Kind.NODE)
        if id in self.statement.iris:
            return literal(self.statement.iris[id])
        if id not in self._texts:
            source, statement = self.relation.source, self.statement
            if not source:
                raise Unsupported("the text of an IRI in the filter of an OPTIONAL or EXISTS")
            key, self._texts[id] = statement.name(), statement.name()
            nodes = f"(SELECT id AS {key}, text AS {self._texts[id]} FROM nodes)"
            is_small = self.relation.rows < statement.table.last_node
            joined = f"{nodes} RIGHT JOIN {source}" if is_small else f"{source} LEFT JOIN {nodes}"
            self.relation = self.relation._replace(source=f"({joined} ON {key} = {id})", is_scan=False)
        return self._texts[id]

    def iri_text(self, term: Term) -> str:
        text = self.node_text(term)
        if text != "NULL" and (last_blank := self.statement.table.last_blank):
            text = when(f"{term.part(Kind.NODE)} > {last_blank}", text)
        return first_of([text, term.part(Kind.IRI)])

    def identity(self, term: Term) -> str:
        """The same in two rows just if the term is."""
        if term.id:
            return term.id
        return term.part(min(term.kinds)) if _has_plain_identity(term) else self.spelling(term, term.kinds >= NODES)

    def identities(self, one: Term, other: Term, theirs: "Scope | None" = None) -> tuple[str, str]:
        """Equal just if the terms are the same."""
        theirs = theirs or self
        if one.id and other.id:
            return one.id, other.id
        mixes_nodes = bool(one.kinds & NODES and other.kinds & NODES) and one.kinds | other.kinds >= NODES
        if one.kinds == other.kinds and _has_plain_identity(one):
            return one.part(min(one.kinds)), other.part(min(one.kinds))
        return self.spelling(one, mixes_nodes), theirs.spelling(other, mixes_nodes)

    def spelling(self, term: Term, needs_iris: bool) -> str:
        """A text that tells terms apart. For a node that is its id, unless it may meet an IRI that has none."""
        node = self.node_text(term) if needs_iris else term.part(Kind.NODE)
        spellings = [f"{node}::VARCHAR", term.part(Kind.IRI)]
        if term.kinds - NODES:
            spellings.append(
                f"(if({language(term)} = '', {datatype(term)}, {language(term)}) || ' ' || {lexical(term)})"
            )
        return first_of(spellings)


def _has_plain_identity(term: Term) -> bool:
    return len(term.kinds) == 1 and term.kinds <= _PLAIN_IDENTITY
