"""Definitions and whole sentences: from the pages of the story's entities, and from pages found by full text."""

import heapq
from collections.abc import Iterator
from itertools import islice

import numpy as np

from kbox_lite.rdf.terms import wikipedia_namespace
from ranker.candidates.pages import OPENING, WHOLE, Page, Pages
from ranker.candidates.profiles import Profile
from ranker.candidates.sources import Sources
from ranker.candidates.statement import Statement
from ranker.relevance.story import Part, Story
from ranker.wording.sorts import Sort

_KEY_WORDS, _FOUND_PAGES = 20, 10
_READ_AT_ALL, _READ_WHOLE, _FOUND_READ_WHOLE = 30, 6, 3  # subjects
_OPENING_LINES, _BEST_LINES, _TRIED_LINES = 6, 14, 40  # of a main subject's page
_AROUND = np.array([1, 2, 3, 0, 3, 2, 1]) / 12  # how much the lines on either side say of a line's section


def find_related(sources: Sources, story: Story, *, is_answer: bool) -> None:
    """Gives a part to the subjects of the pages that are most like the document. Any may answer a nameless question."""
    hits = sources.topics.pages_like(story.key_words(_KEY_WORDS), _FOUND_PAGES)
    subjects = sources.profiles.of(hit.key for hit in hits if hit.is_entity)
    subjects |= sources.pages.subjects_titled(hit.key for hit in hits if not hit.is_entity)
    for hit in hits:
        subject = subjects[hit.key]
        if subject.id in story.parts or (is_answer and not story.reading.named) or _may_bear_on(story, subject):
            part = story.parts.setdefault(subject.id, Part(subject))
            part.found = max(part.found, hit.score)


def _may_bear_on(story: Story, subject: Profile) -> bool:
    """Not a namesake that the linker has passed over, nor a person or a work with a like story of their own."""
    name, reading = subject.name_stems, story.reading
    if any(not any(map(wikipedia_namespace, story.parts[node].profile.iris)) for node in story.named_in(name)):
        return False  # Phoenix Zoo is nothing to a user's Phoenix
    if not name <= reading.stems:
        return subject.sort not in (Sort.PERSON, Sort.WORK, Sort.UNKNOWN)
    return len(name) > 1 and not name <= reading.name_stems


def passages(pages: Pages, story: Story) -> Iterator[Statement]:
    """Each page's opening, and the lines that have most of the topic."""
    main = story.main(_READ_AT_ALL)
    parts = main + [part for part in story.parts.values() if not part.named]
    found = heapq.nlargest(_FOUND_READ_WHOLE, (part for part in parts if part.found), key=lambda part: part.found)
    whole = {part.profile.id for part in main[:_READ_WHOLE] + found}
    depths = {part.profile: WHOLE if part.profile.id in whole else OPENING for part in parts}
    for part, page in zip(parts, pages.of(depths), strict=True):
        is_main = part.profile.id in whole
        part.page, opening = page, _OPENING_LINES if part.named or is_main else 2
        numbers = [number for number, line in enumerate(page.lines) if line.position < opening]
        relevant = (number for number in _by_relevance(part, page, story) if page.statement(number))
        numbers += islice(relevant, _BEST_LINES if is_main else 2)
        yield from {each.text: each for number in reversed(numbers) if (each := page.statement(number))}.values()


def _by_relevance(part: Part, page: Page, story: Story) -> list[int]:
    """Also notes how relevant each line's section is."""
    scores = np.zeros(len(page.lines) + len(_AROUND))
    for word in sorted((story.topic.keys() & page.lines_with.keys()) - page.subject.name_stems):
        scores[page.lines_with[word]] += story.topic[word]
    sections = np.convolve(scores, _AROUND, "same")
    part.sections = sections.tolist()
    merit = (scores + 0.5 * sections)[: len(page.lines)] / np.sqrt([len(line.text) + 150 for line in page.lines])
    return [number for number in np.argsort(-merit, kind="stable")[:_TRIED_LINES].tolist() if scores[number]]
