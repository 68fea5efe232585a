"""The tools with which a model writes a query, and runs it."""

from itertools import islice
from typing import Any

from pydantic import Field
from pyoxigraph import Literal, NamedNode

from kbox_lite import Graph
from kbox_lite.graph.schema import Predicate, Schema
from kbox_lite.mcp.answers import MAX_CHARACTERS, MAX_TEXT, Tool, listing, named, one_line
from kbox_lite.mcp.pitfalls import Pitfalls
from kbox_lite.rdf.spelling import spelled
from kbox_lite.service.models import Models
from kbox_lite.service.operations import Summarise
from kbox_lite.sparql import engine
from kbox_lite.sparql.results import Rows

_MOST_WARNINGS = 5


class SchemaTool(Tool):
    """The classes and predicates that each graph really uses, with counts, an example triple for each, and queries
    that work. Call it before `sparql`: with `text` to find the term for a relation, or `of` to see what a class has.
    """

    title = "Summarise the graphs"

    text: str = Field("", max_length=200, description="Words to find in the terms' names, such as 'director film'")
    of: str = Field("", max_length=2000, description="A class, such as 'dbo:Film': show the predicates of its members")
    limit: int = Field(15, ge=1, le=100, description="Classes, and predicates, for each graph")

    def run(self, models: Models) -> str:
        schemas = Summarise(text=self.text, of=self.of, limit=self.limit).run(models)
        parts = [self._summary(schema) for schema in schemas]
        return listing([], parts, len(parts), "name one of the other graphs in kb")

    def _summary(self, schema: Schema) -> str:
        head = [f"# {schema.dataset}: {schema.triples:,} triples"]
        if schema.quads:
            head.append(f"{schema.quads:,} more are in named graphs, which only GRAPH or FROM reaches.")
        if not (schema.classes or schema.predicates):
            return "\n".join([*head, "No term has those words: try a synonym, or `describe` a typical entity."])
        if schema.classes:
            classes = [f"{named(each.iri, each.label)} {each.count:,}" for each in schema.classes]
            rest = f"; {schema.more_classes:,} more are cut: find them with `text`" * bool(schema.more_classes)
            head.append(f"Classes, with their stated members: {'; '.join(classes)}{rest}")
        if schema.predicates:
            measure = "the share of a sample of the members that has each" if self.of else "their triples"
            head.append(f"Predicates, with {measure}, and an example:")
        lines = [*map(_predicate, schema.predicates), *[""] * schema.more_predicates]
        more = f"there are {len(lines):,}, so raise `limit`, or narrow them with `text`"
        queries = [f"- {each.title}: {each.query}" for each in schema.queries]
        examples = listing(["Queries:"], queries, len(queries), "the others are too long", MAX_CHARACTERS // 4) * bool(
            queries
        )
        terms = listing(head, lines, len(schema.predicates), more, MAX_CHARACTERS - len(examples) - 500)
        return f"{terms}\n{examples}".rstrip()


def _predicate(predicate: Predicate) -> str:
    amount = f"{predicate.count:,}" if predicate.share is None else f"{predicate.share:.0%}"
    side = ", as its object" * predicate.incoming
    return f"- {named(predicate.iri, predicate.label)} {amount}{side}: {predicate.example}"


class Sparql(Tool):
    """Run a read-only SPARQL 1.1 query, for lists, counts, filters and joins. Take its terms from `schema`, `lookup`
    or `describe`, as they spell them. The prefixes that they use are predeclared, and IRIs come back with their labels.
    Nothing is inferred: `?x a/rdfs:subClassOf* dbo:Person` includes the subclasses.
    """

    title = "Run a SPARQL query"
    if_slow = "begin with the most selective pattern, avoid FILTER over all labels (use `lookup`), or add a LIMIT"

    query: str = Field(min_length=1, max_length=100_000)
    limit: int = Field(50, ge=1, le=1000, description="Rows to show")

    def run(self, models: Models) -> str:
        pitfalls = Pitfalls(models.graph, self.query)
        dataset = models.queried if self.kb else pitfalls.dataset_meant()
        evaluated = engine.run(dataset, self.query)
        head = [*map(one_line, evaluated.notices), *pitfalls.warnings(dataset)][:_MOST_WARNINGS]
        evaluated.notices = ()  # else reading the rows would print them
        results = evaluated.rows()
        if isinstance(results, bool):
            return "\n".join([*head, f"{str(results).lower()}, in {dataset.manifest.name}"])
        return self._table(models.graph, dataset.manifest.name, results, head)

    def _table(self, graph: Graph, source: str, results: Rows, head: list[str]) -> str:
        rows = [tuple(row) for row in islice(results, self.limit + 1)]
        if not rows:
            advice = (
                "Check each predicate's direction with `describe` or `schema`, and that a string has its language tag "
                '("Ulm"@en). This dataset may also just lack the fact.'
            )
            return "\n".join([f"No rows from {source}.", *(head or [advice])])
        cells = [cell for row in rows for cell in row]
        longest = max(MAX_TEXT, MAX_CHARACTERS // 2 // max(len(cells), 1))
        labels = graph.labels(cell.value for cell in cells if isinstance(cell, NamedNode))

        def shown(cell: Any) -> str:
            if isinstance(cell, NamedNode):
                return named(cell.value, labels[cell.value])
            return "" if cell is None else spelled(cell, longest)

        if any(isinstance(cell, Literal) and len(cell.value) > longest for cell in cells):
            head.append(f"[Values are cut after {longest:,} characters: read on with SUBSTR.]")
        size = f"More than {self.limit}" if len(rows) > self.limit else str(len(rows))
        head += [f"{size} row{'s' * (len(rows) > 1)} from {source}:"]
        head += ["\t".join(f"?{name}" for name in results.columns)]
        more = "count them with COUNT, or get the next with ORDER BY and OFFSET {shown}"
        return listing(head, ["\t".join(map(shown, row)) for row in rows], self.limit, more)
