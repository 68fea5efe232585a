"""The tools that find entities."""

from collections.abc import Iterable

from pydantic import Field

from kbox_lite.graph import Entity, Graph
from kbox_lite.mcp.answers import Tool, listing, named, one_line, quoted
from kbox_lite.rdf.spelling import spelled_iri
from kbox_lite.service.models import Models
from kbox_lite.service.operations import Text
from kbox_lite.text.sentences import sentences
from kbox_lite.text.tokens import name_key

_GLOSS_CHARACTERS = 160


class Lookup(Tool):
    """Find entities by name, alias or code, the most prominent first, each with its IRIs and a few words that tell it
    from its namesakes. Forgives case, accents and slips.
    """

    title = "Find an entity by name"

    name: Text = Field(description="Such as 'Mercury' or 'Marie Curie'")
    limit: int = Field(8, ge=1, le=50)

    def run(self, models: Models) -> str:
        graph = models.graph
        matches = graph.lookup(self.name, 2 * self.limit + 1)
        if not matches:
            return f"Nothing is called {quoted(self.name)}. Try a part of the name, or `search` by what it is."
        entities = graph.entities(match.iri for match in matches)
        glosses = glosses_of(graph, entities.values())
        lines: dict[frozenset[str], str] = {}
        for match in matches:
            entity = entities[match.iri]
            alias = f", as {quoted(match.name)}" * (name_key(match.name) not in name_key(entity.label))
            line = f"- {with_twins(entity)}{alias}, {match.degree:,} links{glosses[entity]}"
            lines.setdefault(frozenset(entity.iris), line)
        head = [] if matches[0].exact else [f"Nothing has just the name {quoted(self.name)}. The nearest:"]
        return listing(head, list(lines.values()), self.limit, "raise `limit`, or give more of the name")


class Search(Tool):
    """Full-text search of entities' names, abstracts and pages, for when you know what a thing is but not its name.
    Gives the best entities, each with the sentence that matches best. English keywords work better than a question.
    """

    title = "Search by description"

    text: Text = Field(description="Such as 'Polish composer piano nocturnes'")
    limit: int = Field(8, ge=1, le=50)

    def run(self, models: Models) -> str:
        hits = models.graph.search(self.text, self.limit + 1)
        lines = [
            f"- {named(hit.iri, hit.label) if hit.iri else f'The page {quoted(hit.label)}'}"
            f"{': ' * bool(hit.snippet)}{one_line(hit.snippet)} [{hit.source}]"
            for hit in hits
        ]
        nothing = "No text has those words. Try other words, or `lookup` for a name."
        return listing([], lines, self.limit, "raise `limit` for weaker matches") or nothing


def with_twins(entity: Entity) -> str:
    return " = ".join([named(entity.iris[0], entity.label), *map(spelled_iri, entity.iris[1:4])])


def glosses_of(graph: Graph, entities: Iterable[Entity]) -> dict[Entity, str]:
    """The start of each one's shortest description, after a colon; or nothing."""
    entities = list(entities)
    abstracts = graph.abstracts(iri for entity in entities for iri in entity.iris)
    glosses = {}
    for entity in entities:
        texts = [text for iri in entity.iris for text, _ in abstracts.get(iri, ())]
        opening = sentences(min(texts, key=len, default="")[: 4 * _GLOSS_CHARACTERS])
        glosses[entity] = f": {one_line(opening[0], _GLOSS_CHARACTERS)}" if opening else ""
    return glosses
