"""The entities from which a question starts. It has few names and is lost without them, so guesses count too."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from kbox_lite.graph import Graph
from kbox_lite.linking import Linker, Mention
from kbox_lite.text.tokens import WORD, content_words, name_key, short_name, stem_set
from ranker.candidates.sources import Sources

_DOUBTFUL, _GUESSED = 0.1, 0.5  # the least confidence in a name, and that in a guess
_CLOSE = 0.5  # a namesake's confidence, against the favourite's
_ALIKE, _MOST_WORDS = 0.75, 0.66  # what a guess must have of a name: of its letters, or of its words
_PAGES, _LOOSE_NAMES = 10, 2
_NAME = re.compile(r"(?<= )[A-Z][\w.'’-]+(?:,? (?:(?:of|de|van|von) )?[A-Z][\w.'’-]*)*(?<![.])")

Guess = tuple[int, int, str, float]  # a span, an IRI and a confidence


def mentions(sources: Sources, linker: Linker, text: str) -> list[Mention]:
    found = linker.link(text, _DOUBTFUL)
    guesses = [*_namesakes(found), *_misspelt(sources.graph, text, found), *_loosely_named(sources, text, found)]
    entities = sources.graph.entities(iri for _, _, iri, _ in guesses)
    return sorted(
        found + [Mention(start, end, entities[iri], confidence, False) for start, end, iri, confidence in guesses]
    )


def _namesakes(found: list[Mention]) -> Iterator[Guess]:
    for mention in found:
        close = (other for other in mention.alternatives if other.confidence >= _CLOSE * mention.confidence)
        yield from ((mention.start, mention.end, other.iri, other.confidence) for other in close)


def _misspelt(graph: Graph, text: str, found: list[Mention]) -> Iterator[Guess]:
    for name in _NAME.finditer(text):
        for match in () if _is_covered(*name.span(), found) else graph.lookup(name[0], 1):
            if SequenceMatcher(None, name_key(name[0]), name_key(match.name)).ratio() >= _ALIKE:
                yield *name.span(), match.iri, _GUESSED


def _loosely_named(sources: Sources, text: str, found: list[Mention]) -> list[Guess]:
    """By full text: those of whose long names the question has most words, together, in any case and order."""
    hits = sources.topics.pages_like(dict.fromkeys(content_words(text), 1), _PAGES)
    guesses = {}
    for entity in sources.graph.entities(hit.key for hit in hits if hit.is_entity).values():
        name = stem_set(entity.label if "," in entity.label else short_name(entity.label))
        words = [word for word in WORD.finditer(text) if stem_set(word[0]) & name]
        start, end = (words[0].start(), words[-1].end()) if words else (0, 0)
        written = stem_set(text[start:end])
        likeness = len(name & written) / (len(name | written) or 1)
        is_long = len(name & written) > (2 if text[max(start, 1) : end].islower() else 1)
        cuts_a_name = any(each.start < edge < each.end for each in found for edge in (start, end))
        if is_long and likeness >= _MOST_WORDS and not cuts_a_name and not _is_covered(start, end, found):
            guesses[entity.id] = start, end, entity.id, _GUESSED * likeness
    return sorted(guesses.values(), key=lambda guess: -guess[3])[:_LOOSE_NAMES]


def _is_covered(start: int, end: int, found: list[Mention]) -> bool:
    return any(mention.start <= start and end <= mention.end for mention in found)
