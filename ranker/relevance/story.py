"""What a document is about: its topic words, and the entities, named or not, that matter to it."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from kbox_lite.text.tokens import content_words, stem, stem_set, stems
from ranker.candidates.pages import Page
from ranker.candidates.profiles import Profile, Profiles
from ranker.candidates.statement import Statement
from ranker.relevance.rarity import Rarities
from ranker.relevance.source_nodes import Named, Reading

_LEAD_SENTENCES = 2


@dataclass
class Part:
    """An entity's part in the story. One that the text does not name was `found` by full text, or is `tied`."""

    profile: Profile
    named: Named | None = None
    salience: float = 0
    found: float = 0  # its page's score, against the best page's
    tied: float = 0  # to the named entities, in the graph
    page: Page | None = None
    sections: Sequence[float] = ()  # for each line of the page, how much of the topic the lines around it have


class Story:
    def __init__(self, reading: Reading, profiles: Profiles, rarities: Rarities) -> None:
        self.reading, self.rarities = reading, rarities
        self.parts = {node: Part(profile, reading.named[node]) for node, profile in profiles.of(reading.named).items()}
        lead = frozenset[str]().union(*map(reading.stems_of, range(min(_LEAD_SENTENCES, len(reading.sentences)))))
        self.counts = counts = Counter(stems(reading.text))
        weights = {
            word: rarity**2
            * (1 + math.log(counts[word]))
            * (1.5 if word in lead else 1)
            * (0.3 if word.isdigit() else 1)
            for word, rarity in rarities.of([reading.text]).items()
        }
        norm = math.hypot(*weights.values()) or 1
        self.topic = {word: weight / norm for word, weight in weights.items()}
        self.theme = {word: weight for word, weight in self.topic.items() if word not in reading.name_stems}

    def key_words(self, count: int) -> dict[str, float]:
        """The weightiest, as they are written."""
        written = {stem(word): word for word in content_words(self.reading.text)}
        return {
            written[word]: self.topic[word] for word in heapq.nlargest(count, self.topic, key=self.topic.__getitem__)
        }

    def main(self, count: int) -> list[Part]:
        """The named entities that matter most."""
        named = (part for part in self.parts.values() if part.named)
        return sorted(named, key=lambda part: (-part.salience, part.profile.id))[:count]

    @cached_property
    def most_salient(self) -> float:
        return max((part.salience for part in self.parts.values()), default=0)

    def words_around(self, node: str) -> frozenset[str]:
        """The stems of the sentences that name the entity."""
        named = self.parts[node].named
        return frozenset[str]().union(*map(self.reading.stems_of, named.sentences if named else ()))

    def shared(self, words: Iterable[str]) -> float:
        """How much of the topic the words have."""
        return math.fsum(map(self.topic.__getitem__, self.topic.keys() & words))

    def likeness(self, entity: Profile) -> float:
        """How much of the topic the entity's abstracts have, for their length."""
        words = entity.abstract_stems - entity.name_stems
        return 10 * self.shared(words) / math.sqrt(len(words) + 20)

    def entities_of(self, statement: Statement) -> set[str]:
        """The document's entities that the statement is about, or names."""
        ends = {end.id for end in statement.ends if end.id in self.reading.named}
        return ends if statement.ties else ends | self.named_in(statement.own_stems)

    def named_in(self, words: frozenset[str]) -> set[str]:
        """The document's entities that these stems name."""
        return {node for word in words & self._names.keys() for name, node in self._names[word] if name <= words}

    @cached_property
    def _names(self) -> dict[str, list[tuple[frozenset[str], str]]]:
        names = defaultdict(list)
        for node, named in self.reading.named.items():
            forms = {stem_set(self.reading.text[mention.start : mention.end]) for mention in named.mentions}
            for form in filter(None, forms | {self.parts[node].profile.name_stems}):
                if max(map(len, form)) > 1:
                    names[max(form, key=lambda word: (len(word), word))].append((form, node))
        return dict(names)
