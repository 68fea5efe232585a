"""The tools that find entities."""

import re
from collections.abc import Iterable

from pydantic import Field

from kbox_lite.graph import Entity, Graph
from kbox_lite.mcp.answers import Tool, listing, named, one_line, quoted, some
from kbox_lite.rdf.spelling import spelled_iri
from kbox_lite.service.models import Models
from kbox_lite.service.operations import Text
from kbox_lite.text.sentences import sentences
from kbox_lite.text.tokens import name_key

_GLOSS_CHARACTERS = 140
_ASIDE = re.compile(r" \((?:[^()]|\([^()]*\)){12,}\)")  # such as a pronunciation
_LIKELY = 0.05


class Lookup(Tool):
    """Find entities by name, alias or code, the most prominent first, each with its IRIs and a few words that tell it
    from its namesakes. Forgives case, accents and slips.
    """

    title = "Find an entity by name"

    name: Text = Field(description="Such as 'Mercury' or 'Marie Curie'")
    limit: int = Field(8, ge=1, le=50)

    def run(self, models: Models) -> str:
        graph = models.graph
        matches = graph.lookup(self.name, self.limit + 1)
        if not matches:
            return f"Nothing is called {quoted(self.name)}. Try a part of the name, or `search` by what it is."
        entities = graph.entities(match.iri for match in matches)
        glosses, lines = glosses_of(graph, entities.values()), []
        for match in matches:
            entity = entities[match.iri]
            alias = f", as {quoted(match.name)}" * (name_key(match.name) not in name_key(entity.label))
            lines.append(f"- {with_twins(entity)}{alias}, {match.degree:,} links{glosses[entity]}")
        head = [] if matches[0].exact else [f"Nothing has just the name {quoted(self.name)}. The nearest:"]
        return listing(head, lines, self.limit, "raise `limit`, or give more of the name")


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


class Link(Tool):
    """Find the entities that a text mentions, choosing among namesakes by the context. Gives each one's IRI, the words
    that mention it, the chance that the link is right, and other likely meanings.
    """

    title = "Link a text to entities"
    if_slow = "send a shorter text"

    text: str = Field(min_length=1, description="A sentence or an article, in English")
    limit: int = Field(30, ge=1, le=200)

    def run(self, models: Models) -> str:
        linked = sorted(models.linker.entities(self.text), key=lambda each: -len(each.spans))
        entities = models.graph.entities(each.iri for each in linked[: self.limit + 1])
        glosses, lines = glosses_of(models.graph, entities.values()), []
        for each, entity in zip(linked, entities.values(), strict=False):
            words = some(list(dict.fromkeys(quoted(self.text[start:end]) for start, end in each.spans)), 3)
            likely = (other for other in each.alternatives if other.confidence >= _LIKELY)
            others = "".join(f"; or {named(other.iri, other.label)} {other.confidence:.0%}" for other in likely)
            lines.append(f"- {words}: {named(each.iri, each.label)} {each.confidence:.0%}{glosses[entity]}{others}")
        more = f"raise `limit` for the rest of the {len(linked):,}, which are mentioned less"
        return listing([], lines, self.limit, more) or "No entity was recognised. Try `lookup` with one name."


def with_twins(entity: Entity) -> str:
    return " = ".join([named(entity.iris[0], entity.label), *map(spelled_iri, entity.iris[1:4])])


def glosses_of(graph: Graph, entities: Iterable[Entity]) -> dict[Entity, str]:
    """The start of each one's shortest description, in quotation marks after a space; or nothing."""
    entities = list(entities)
    abstracts = graph.abstracts(iri for entity in entities for iri in entity.iris)
    glosses = {}
    for entity in entities:
        texts = [text for iri in entity.iris for text, _ in abstracts.get(iri, ())]
        opening = sentences(min(texts, key=len, default="")[: 4 * _GLOSS_CHARACTERS])
        glosses[entity] = f' "{one_line(_ASIDE.sub("", opening[0]), _GLOSS_CHARACTERS)}"' if opening else ""
    return glosses
