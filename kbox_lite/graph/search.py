"""Entities by the words of their names, abstracts and corpus pages."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.indexes.full_text import PAGE_SENTENCES, PAGES, Page
from kbox_lite.storage.manifest import Kind
from kbox_lite.text.sentences import sentences, unmarked
from kbox_lite.text.tokens import stem_set

if TYPE_CHECKING:
    from kbox_lite.graph.graph import Graph

MAX_WORDS = 200
_SPARE = 20  # pages beyond the limit from each dataset, since several may be about one entity
_ECHO = 0.15  # what a second source adds of its score
_SNIPPET_CHARACTERS = 300


class Hit(msgspec.Struct, frozen=True):
    """`iri` is None for a corpus's page about something that no graph knows."""

    iri: str | None
    label: str
    snippet: str
    score: float
    source: str


def search(graph: "Graph", text: str, limit: int) -> list[Hit]:
    if len(words := text.split()) > MAX_WORDS:
        raise InputError(f"a search has at most {MAX_WORDS} words: for a document's background, use `kbox rank`")
    if limit < 1:
        raise InputError("the number of entities to give must be 1 or more")

    indexes = [PAGES.of(dataset) for dataset in graph.of_kind(*PAGES.kinds)]

    def pages(kind: Kind) -> list[Page]:
        own = map(PAGES.of, graph.of_kind(kind))
        return [page for index in own for page in index.search_all(words, limit + _SPARE, indexes)]

    described, written = pages(Kind.RDF), pages(Kind.CORPUS)
    entities = graph.entities(page.key for page in described) | graph.resolve(page.key for page in written)
    about = defaultdict(list)
    for page in sorted([*described, *written], key=lambda page: -page.score):
        about[min(entities[page.key].iris) if page.key in entities else page.key].append(page)
    scores = {key: found[0].score + _ECHO * sum(page.score for page in found[1:]) for key, found in about.items()}
    best = [about[key] for key in sorted(scores, key=lambda key: (-scores[key], key))[:limit]]

    keys = [page.key for found in best for page in found]
    abstracts = graph.abstracts(iri for key in keys if key in entities for iri in entities[key].iris)
    passages = graph.passages_about({page.key for page in written}.intersection(keys), PAGE_SENTENCES)
    hits = []
    for found, score in zip(best, sorted(scores.values(), reverse=True), strict=False):
        entity = entities.get(found[0].key)
        stated = [text for iri in (entity.iris if entity else ()) for text, _ in abstracts.get(iri, ())]
        said = [sentence for each in sorted(stated, key=len, reverse=True) for sentence in sentences(each)]
        said += [unmarked(passage.text) for page in found for passage in passages.get(page.key, ())]
        iri, label = (entity.iris[0], entity.label) if entity else (None, found[0].key)
        hits.append(Hit(iri, label, _snippet(said, text), round(score, 3), found[0].source))
    return hits


def _snippet(said: Iterable[str], text: str) -> str:
    """The first of the sentences that have the most of the words."""
    wanted = stem_set(text)
    best = max(said, key=lambda sentence: len(wanted & stem_set(sentence)), default="")
    return best if len(best) <= _SNIPPET_CHARACTERS else best[:_SNIPPET_CHARACTERS].rsplit(" ", 1)[0] + " …"
