"""Definitions and whole sentences: from the pages of the story's entities, and from pages found by full text."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from ranker.candidates.pages import OPENING, WHOLE, Page, Pages
from ranker.candidates.sources import Sources
from ranker.candidates.statement import Statement
from ranker.relevance.story import Part, Story
from ranker.wording.sorts import Sort

_KEY_WORDS, _FOUND_PAGES = 20, 10
_READ_WHOLE, _FOUND_READ_WHOLE, _READ_AT_ALL = 6, 3, 30
_OPENING_LINES = 5


def find_related(sources: Sources, story: Story) -> None:
    """Gives a part to the subjects of the pages that are most like the document."""
    hits = sources.topics.pages_like(story.key_words(_KEY_WORDS), _FOUND_PAGES)
    subjects = sources.profiles.of(hit.key for hit in hits if hit.is_entity)
    subjects |= sources.pages.subjects_titled(hit.key for hit in hits if not hit.is_entity)
    for hit in hits:
        subject = subjects[hit.key]
        is_namesake = subject.name_stems <= story.reading.name_stems  # which the linker has passed over
        is_stranger = (
            subject.sort in (Sort.PERSON, Sort.UNKNOWN, Sort.WORK) and not subject.name_stems <= story.reading.stems
        )
        if subject.id in story.parts or not (is_namesake or is_stranger):
            part = story.parts.setdefault(subject.id, Part(subject))
            part.found = max(part.found, hit.score)


def passages(pages: Pages, story: Story) -> Iterator[Statement]:
    unnamed = sorted((part for part in story.parts.values() if not part.named), key=lambda part: -part.found)
    main = story.main(_READ_AT_ALL)
    whole = {part.profile.id for part in main[:_READ_WHOLE]}
    whole |= {
        part.profile.id
        for part in heapq.nlargest(_FOUND_READ_WHOLE, story.parts.values(), key=lambda p: p.found)
        if part.found
    }
    parts = main + unnamed
    depths = {part.profile: WHOLE if part.profile.id in whole else OPENING for part in parts}
    for part, page in zip(parts, pages.of(depths), strict=True):
        opening = _OPENING_LINES if part.named or part.profile.id in whole else 2
        numbers = [number for number, line in enumerate(page.lines) if line.position < opening]
        relevant = (number for number in _by_relevance(page, story) if page.statement(number))
        numbers += islice(relevant, 14 if part.profile.id in whole else 2)
        statements = {each.text: each for number in reversed(numbers) if (each := page.statement(number))}
        part.page = page
        yield from statements.values()


def _by_relevance(page: Page, story: Story) -> list[int]:
    scores: dict[int, float] = defaultdict(float)
    for word in sorted((story.topic.keys() & page.lines_with.keys()) - page.subject.name_stems):
        for number in page.lines_with[word]:
            scores[number] += story.topic[word]
    return heapq.nlargest(40, scores, key=lambda number: scores[number] / (len(page.lines[number].text) + 150) ** 0.5)
