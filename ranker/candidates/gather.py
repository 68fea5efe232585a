"""All the bk-nodes of a story."""

from collections.abc import Collection

from kbox_lite.graph import Graph
from ranker.candidates import passages, triples
from ranker.candidates.extracted import extracted_ties
from ranker.candidates.sources import Sources
from ranker.candidates.statement import Kind, Statement
from ranker.candidates.ties import Tie
from ranker.relevance.stated import is_stated
from ranker.relevance.story import Part, Story

_NEIGHBOURS, _DEFINED_NEIGHBOURS, _CHAINS = 30, 8, 5
_SLIDES_NEIGHBOURS = 150


def background(sources: Sources, story: Story, kinds: Collection[Kind], top: int) -> list[Statement]:
    """The default method's. It gives the unnamed entities that it comes upon a part in the story."""
    links, promise = triples.shortlist(story, triples.surroundings(sources.links, story), max(_NEIGHBOURS, top))
    ties = [tie for tie in sources.ties.of(links) if not tie.is_misfit]
    neighbours = {end.id: end for tie in ties for end in (tie.first, tie.second) if end.iris}
    for node in [node for node in promise if node in neighbours][:_DEFINED_NEIGHBOURS]:
        story.parts[node] = Part(neighbours[node], tied=promise[node])
    statements = written(sources, story, kinds)
    if "triple" in kinds:
        # A corpus's sentence says whole what its triples say in part.
        phrases = _extracted(sources.phrase_files if "sentence" in kinds else sources.graph, story)
        defined = {each.subject.id for each in statements if each.kind == "definition"}
        types = [
            tie
            for part in story.main(triples.SUBJECTS)
            if part.profile.id not in defined
            for tie in sources.types(part.profile)
        ]
        paths = [*((tie,) for tie in ties + phrases + types), *triples.chains(story, ties, _CHAINS)]
        statements += [_told(sources, story, path) for path in paths]
    return [each for each in statements if not is_stated(story.reading, each)]


def written(sources: Sources, story: Story, kinds: Collection[Kind], *, is_answer: bool = False) -> list[Statement]:
    """The definitions and the sentences."""
    if not {"definition", "sentence"}.intersection(kinds):
        return []
    passages.find_related(sources, story, is_answer=is_answer)
    return [each for each in passages.passages(sources.pages, story) if each.kind in kinds]


def single_triples(sources: Sources, story: Story) -> list[Statement]:
    """The slides': facts about the named entities, from the graphs and extracted from text."""
    links, _ = triples.shortlist(story, triples.surroundings(sources.links, story), _SLIDES_NEIGHBOURS)
    return [_told(sources, story, (tie,)) for tie in sources.ties.of(links) + _extracted(sources.graph, story)]


def _extracted(graph: Graph, story: Story) -> list[Tie]:
    return extracted_ties(graph, [part.profile for part in story.main(triples.SUBJECTS)])


def _told(sources: Sources, story: Story, path: tuple[Tie, ...]) -> Statement:
    """From the more salient of the first tie's named ends."""
    named = story.reading.named
    ends = (story.parts[end.id] for end in (path[0].first, path[0].second) if end.id in named)
    return sources.statement(max(ends, key=lambda part: part.salience).profile, path, named)
