"""Finds the entities that a document mentions, by name, alias and demonym."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kbox_lite.graph import Entity, Graph
from kbox_lite.names import Name, NameKind
from kbox_lite.text import STOP_WORDS, WORD, fold, name_key, short_name

_LONGEST_NAME_WORDS = 8
_WITHIN_NAME = re.compile(r"[.,]? {1,2}|[-.'’/–]| ?& ?| \n?|\n")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])[\s\"'“‘(\[]*$")
_PROMINENT_DEGREE = 20
_TRUST = {NameKind.LABEL: 1.0, NameKind.ALIAS: 0.7, NameKind.DEMONYM: 1.0, NameKind.SHARED: 0.1}
_CALENDAR = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)day|((january|february|march|april|may|june|july|august|september"
    r"|october|november|december) ?)?[\d ]*"
)


class Mention(NamedTuple):
    start: int
    end: int
    entity: Entity


class _Span(NamedTuple):
    start: int
    end: int
    key: str


def link(graph: Graph, text: str) -> list[Mention]:
    """The longest names win. A surname alone means whoever was named in full."""
    spans = list(_spans(text))
    index = graph.names(span.key for span in spans)
    lower_case_words = {word for word in WORD.findall(text) if word.islower()}
    chosen: dict[_Span, Name] = {}
    taken: set[int] = set()
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        name = _likeliest(index.get(span.key, []), text[span.start : span.end])
        if name and taken.isdisjoint(range(span.start, span.end)) and _is_meant(text, span, name, lower_case_words):
            chosen[span] = name
            taken.update(range(span.start, span.end))
    entities = graph.entities(name.iri for name in chosen.values())
    linked = {span: entities[name.iri] for span, name in chosen.items()}

    by_surname = defaultdict(set)
    for span, entity in linked.items():
        if " " in span.key and chosen[span].kind != NameKind.DEMONYM:
            by_surname[name_key(short_name(entity.label)).rpartition(" ")[2]].add(entity)
    for span in spans:
        if len(by_surname.get(span.key, ())) == 1 and (span in linked or span.start not in taken):
            (owner,) = by_surname[span.key]
            if span not in chosen or chosen[span].degree < _PROMINENT_DEGREE:
                linked[span] = owner
    return [Mention(span.start, span.end, entity) for span, entity in sorted(linked.items())]


def _spans(text: str) -> Iterator[_Span]:
    """Runs of words that could be names: capitalised at both ends, unless the text has no capitals."""
    words = list(WORD.finditer(text))
    is_cased = text != text.lower()
    for first, start in enumerate(words):
        if is_cased and start[0].islower():
            continue
        for last in range(first, min(first + _LONGEST_NAME_WORDS, len(words))):
            end = words[last]
            if last > first and not _WITHIN_NAME.fullmatch(text, words[last - 1].end(), end.start()):
                break
            surface = text[start.start() : end.end()]
            key = name_key(surface)
            is_empty = len(key) < 2 or _CALENDAR.fullmatch(key) or STOP_WORDS.issuperset(key.split())
            if not is_empty and not (is_cased and end[0].islower()):
                yield _Span(start.start(), end.end(), key)


def _likeliest(names: list[Name], surface: str) -> Name | None:
    def fits(name: Name) -> bool:
        """An acronym is not the word that it spells, and a comma belongs to a name only if the name has it."""
        same_case = surface.islower() or len(surface) > 5 or name.name.isupper() == surface.isupper()
        return same_case and ("," in name.name or "," not in surface) and not name.is_term

    def weight(name: Name) -> tuple[float, str]:
        return -(name.degree + 1) * _TRUST[NameKind(name.kind)] * (1 if name.english else 0.01), name.iri

    return min(filter(fits, names), key=weight, default=None)


def _is_meant(text: str, span: _Span, name: Name, lower_case_words: set[str]) -> bool:
    """A single word that is capitalised only by its place must be a prominent name to count as one."""
    surface = text[span.start : span.end]
    if " " in span.key or surface.isupper():
        return True
    if surface.islower():
        return name.degree >= _PROMINENT_DEGREE and name.kind != NameKind.SHARED
    if not _SENTENCE_START.search(text[max(span.start - 8, 0) : span.start]):
        return True
    return fold(surface) not in lower_case_words and (name.kind != NameKind.SHARED or name.degree >= _PROMINENT_DEGREE)
