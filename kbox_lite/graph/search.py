"""Entities by the words of their names, abstracts and corpus pages."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.indexes.full_text import PAGE_SENTENCES, PAGES, Page, rarity
from kbox_lite.storage.manifest import Kind
from kbox_lite.text.sentences import sentences, unmarked
from kbox_lite.text.tokens import content_words, stem_set

if TYPE_CHECKING:
    from kbox_lite.graph.graph import Graph
    from kbox_lite.linking.identity import Entity

MAX_WORDS = 200
_SPARE = 40  # beyond the limit, since several pages may be about one entity, and the leads are read for the final order
_LEAD_SENTENCES = 3
_PROMINENCE = 2.0
_ECHO = 0.15  # what a second source adds of its score
_SNIPPET_CHARACTERS = 300


class Hit(msgspec.Struct, frozen=True):
    """`iri` is None for a corpus's page about something that no graph knows."""

    iri: str | None
    label: str
    snippet: str
    score: float
    source: str


class _Found(NamedTuple):
    pages: list[Page]  # about one thing, the best first
    entity: "Entity | None"

    @property
    def label(self) -> str:
        return self.entity.label if self.entity else self.pages[0].key

    @property
    def iris(self) -> tuple[str, ...]:
        return self.entity.iris if self.entity else ()

    @property
    def source(self) -> str:
        return self.pages[0].source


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
        about[entities[page.key].id if page.key in entities else page.key].append(page)
    groups = sorted(about.values(), key=lambda pages: -_score(pages))[: limit + _SPARE]
    found = [_Found(pages, entities.get(pages[0].key)) for pages in groups]
    titles = {page.key for page in written}
    rarities = {word: rarity(indexes, word) for word in content_words(text)}
    prominence = graph.prominence(each.entity.id for each in found if each.entity)
    scores = [
        _score(each.pages)
        * _literalness(rarities, each.label, lead)
        * (1 + _PROMINENCE * (prominence[each.entity.id] if each.entity else 0))
        for each, lead in zip(found, _sentences(graph, found, titles, _LEAD_SENTENCES), strict=True)
    ]
    best = sorted(zip(scores, found, strict=True), key=lambda pair: (-pair[0], pair[1].label))[:limit]
    texts = _sentences(graph, [each for _, each in best], titles, PAGE_SENTENCES)
    return [
        Hit(each.entity.id if each.entity else None, each.label, _snippet(said, text), round(score, 3), each.source)
        for (score, each), said in zip(best, texts, strict=True)
    ]


def _score(pages: list[Page]) -> float:
    return pages[0].score + _ECHO * sum(page.score for page in pages[1:])


def _literalness(rarities: dict[str, float], label: str, lead: list[str]) -> float:
    """From 1 up, as a name and its lead have the very words, and in their order: `relations` is no `relativity`."""
    wanted, name = list(rarities), content_words(label)
    said = [*name, *content_words(" ".join(lead))]
    pairs = set(pairwise(wanted))
    covered = sum(rarities[word] ** 2 for word in rarities.keys() & said) / (sum(x**2 for x in rarities.values()) or 1)
    in_order = len(pairs.intersection(pairwise(said))) / max(len(pairs), 1)
    return 1 + 2 * covered + in_order / 2 + (name == wanted)


def _sentences(graph: "Graph", found: list[_Found], titles: set[str], most: int) -> list[list[str]]:
    """Of each one's abstracts, the longest first, and then the first of its pages."""
    abstracts = graph.abstracts(iri for each in found for iri in each.iris)
    passages = graph.passages_about(titles.intersection(page.key for each in found for page in each.pages), most)
    said = []
    for each in found:
        stated = sorted((text for iri in each.iris for text, _ in abstracts.get(iri, ())), key=len, reverse=True)
        written = (unmarked(passage.text) for page in each.pages for passage in passages.get(page.key, ()))
        said.append([*(sentence for text in stated for sentence in sentences(text)[:most]), *written])
    return said


def _snippet(said: Iterable[str], text: str) -> str:
    """The first of the sentences that have the most of the words."""
    wanted = stem_set(text)
    best = max(said, key=lambda sentence: len(wanted & stem_set(sentence)), default="")
    return best if len(best) <= _SNIPPET_CHARACTERS else best[:_SNIPPET_CHARACTERS].rsplit(" ", 1)[0] + " …"
