"""What has been written about an entity: its abstracts, and its page in each corpus."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import title, wikipedia_namespace, wikipedia_title
from kbox_lite.text.sentences import MARK, Passage, sentences, unmarked
from kbox_lite.text.tokens import stems
from ranker.candidates.links import Links
from ranker.candidates.profiles import Profile, Profiles, of_page
from ranker.candidates.statement import Statement
from ranker.memory import Memory
from ranker.wording import references
from ranker.wording.definitions import as_definition

OPENING, WHOLE = 8, 250  # the sentences that are read of a minor subject's page, and of a main subject's
_LONGEST_LINE = 700  # characters; anything longer is a list or a table
_SHORT_NOTE = 12  # sentences


class Line(NamedTuple):
    text: str
    position: int
    source: str
    previous: str  # the last line before it that opens with no pronoun


class Page:
    """Sentences are made to stand alone only when they are asked for, since few of a long page's are."""

    def __init__(self, subject: Profile, texts: Iterable[tuple[str, list[str]]]) -> None:
        self.subject = subject
        self.lines = [
            line for source, each in texts for line in _lines(source, each) if len(line.text) <= _LONGEST_LINE
        ]
        self._statements: dict[int, Statement | None] = {}

    @cached_property
    def lines_with(self) -> dict[str, list[int]]:
        """For each stem, the numbers of the lines that have it."""
        found = defaultdict(list)
        for number, line in enumerate(self.lines):
            for stem in set(stems(unmarked(line.text))):
                found[stem].append(number)
        return dict(found)

    def statement(self, number: int) -> Statement | None:
        if number not in self._statements:
            self._statements[number] = self._worded(number)
        return self._statements[number]

    @cached_property
    def _subject(self) -> references.Subject:
        opening = max((line.text for line in self.lines if line.position == 0), key=len, default="")
        return references.Subject(self.subject.label, self.subject.sort, opening)

    def _worded(self, number: int) -> Statement | None:
        line = self.lines[number]
        first = "".join(sentences(line.text)[:1])
        # The cup's sentences may open with a bare description, and go on with the definition proper.
        may_define = line.position == 0 or (line.position == 1 and not re.search(" (?:is|was) ", line.previous))
        if may_define and (text := as_definition(self.subject.label, self.subject.sort, first)):
            return Statement("definition", self.subject, text, (line.source,))
        if text := self._subject.standing_alone(first, line.previous):
            return Statement("sentence", self.subject, text, (line.source,), position=line.position, line=number)
        return None


def _lines(source: str, texts: list[str]) -> Iterator[Line]:
    previous = ""
    for position, text in enumerate(texts):
        yield Line(text, position, source, previous)
        previous = previous if references.OPENS_WITH_PRONOUN.match(text) else text


class Pages:
    def __init__(self, graph: Graph, profiles: Profiles, links: Links) -> None:
        self._graph, self._profiles, self._links = graph, profiles, links
        self._subjects: dict[str, Profile] = {}
        self._pages = Memory(self._fetch, 150_000, lambda page: len(page.lines))
        self.subjects_titled = Memory(self._subjects_titled)

    def of(self, depths: dict[Profile, int]) -> list[Page]:
        """Each subject's page, to its depth in sentences."""
        self._subjects = {subject.id: subject for subject in depths}
        return list(self._pages((subject.id, depth) for subject, depth in depths.items()).values())

    def _fetch(self, wanted: list[tuple[str, int]]) -> dict[tuple[str, int], Page]:
        pages = {}
        for depth in {depth for _, depth in wanted}:
            subjects = [self._subjects[name] for name, each in wanted if each == depth]
            found = self._graph.passages_about(map(_title, subjects), depth)
            for subject in subjects:
                abstracts = [(fact.source, sentences(fact.object)) for fact in subject.abstracts]
                written = list(self._own(subject, found.get(_title(subject), [])))
                pages[subject.id, depth] = Page(subject, abstracts + written)
        return pages

    def _own(self, subject: Profile, passages: list[Passage]) -> Iterator[tuple[str, list[str]]]:
        """A name is no evidence that a page is about the entity: a user's accountant may share a star's."""
        is_titled = not subject.iris or any(map(wikipedia_namespace, subject.iris))
        passages = sorted(passages, key=lambda passage: (passage.source, passage.title, passage.position))
        for (source, heading), group in groupby(passages, lambda passage: (passage.source, passage.title)):
            texts = [passage.text for passage in group]
            if heading == _title(subject) if is_titled else self._bears_out(subject, texts):
                yield source, texts

    def _bears_out(self, subject: Profile, texts: list[str]) -> bool:
        """Whether the page names one of the entity's neighbours, or is a note too short to be expected to."""
        links = self._links.outgoing([subject]) + self._links.incoming([subject])
        neighbours = self._profiles.of([link.far for link in links if link.fact.is_link][:100]).values()
        words = frozenset(stems(" ".join(texts)))
        is_note = len(texts) < OPENING and not MARK.search(texts[0]) and not self._is_taken(subject.label)
        return is_note or any(
            other.name_stems - subject.name_stems and other.name_stems <= words for other in neighbours
        )

    def _is_taken(self, name: str) -> bool:
        return any(
            wikipedia_namespace(match.iri) and title(match.iri) == name
            for match in self._graph.lookup(name, near=False)
        )

    def _subjects_titled(self, titles: list[str]) -> dict[str, Profile]:
        """The entity that has each corpus page's title as its Wikipedia title, or else the page itself."""
        entities = self._graph.resolve(titles)
        profiles = self._profiles.of(entity.id for entity in entities.values())
        known = {
            name: profiles[entity.id]
            for name, entity in entities.items()
            if _title(profiles[entity.id]) == name and any(map(wikipedia_namespace, entity.iris))
        }
        openings = self._graph.passages_about(set(titles) - known.keys(), 1)
        return known | {
            name: of_page(name, unmarked(openings[name][0].text) if name in openings else "")
            for name in titles
            if name not in known
        }


def _title(subject: Profile) -> str:
    return wikipedia_title(subject.iris) or subject.label
