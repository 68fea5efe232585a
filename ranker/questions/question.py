"""What a question asks for: its words, and the sort of its answer."""

import re
from collections.abc import Iterable
from functools import lru_cache

from kbox_lite.text.tokens import stem_set, stems, words
from ranker.candidates.profiles import Profile
from ranker.relevance.story import Story
from ranker.wording.sorts import Sort

_LONGEST = 400  # characters; a longer text only has a question in it
_ASKS = re.compile(
    r"(?is).*\?\W*|\W*(?:(?:list|name|give|show|tell|find) (?:me|us|all|the|some|a|few|every\w*|those)\b.*"
    r"|(?:\w+ )?(?:who|whom|whose|what|which|where|when|how)\b[^.]*)"
)
_FILLER = stem_set(
    "list name give show tell find me us please some few all everything thing one ones many much exactly"
)
_RELATED = stem_set("related relation relationship connected connection linked link common")
_SORTS = {
    "who|whom": (Sort.PERSON, Sort.ORGANISATION),
    "where": (Sort.PLACE, Sort.COUNTRY),
    "when|how (?:many|much|old|tall|long|big)": (Sort.TEXT,),
}
# Model-written: everyday words, and those that graphs use for the same things.
_SAME = """cost price; movie film; tv television show series; company firm business; city town settlement municipality;
    people person; band group; car automobile; boss manager reports; tall height; heavy weigh weight; due deadline;
    population inhabitants; job title occupation role; advisor student advised supervisor; war conflict battle;
    spoken speak language; signed label; state region; politician statesman officeholder; author writer novelist"""
_SYNONYMS = [stem_set(group) for group in _SAME.split(";")]


def is_question(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_ASKS.fullmatch(text.strip()))


class Question:
    def __init__(self, story: Story) -> None:
        reading = story.reading
        self.story, self.text = story, reading.text.lower()
        self.weights = {
            word: rarity for word, rarity in story.rarities.of([reading.text]).items() if word not in _FILLER
        }
        self.names = {
            node: frozenset(stems(" ".join(reading.text[mention.start : mention.end] for mention in named.mentions)))
            for node, named in reading.named.items()
        }
        capitalised = stem_set(" ".join(word for word in reading.text.split()[1:] if not word.islower()))
        longest = max(self.names.values(), key=lambda name: (len(name & capitalised), len(name)), default=frozenset())
        names = longest.union(*(name for name in self.names.values() if name & capitalised))
        self.asked = [word for word in self.weights if word not in names]  # in order
        self.sorts = [
            sort for cue, sorts in _SORTS.items() if re.search(rf"(?:^|and )(?:{cue})\b", self.text) for sort in sorts
        ]

    @property
    def is_open(self) -> bool:
        """`Who is Ann Lee?` asks for background, not for one fact."""
        return not self.asked and set(self.sorts) <= {Sort.PERSON, Sort.ORGANISATION}

    @property
    def seeks_connection(self) -> bool:
        return (
            sum(not name <= _RELATED for name in self.names.values()) > 1
            and bool(self.asked)
            and _RELATED.issuperset(self.asked)
        )

    @property
    def ends(self) -> tuple[Profile, Profile]:
        """The two entities whose connection it seeks."""
        nodes = [node for node, name in self.names.items() if not name <= _RELATED]
        return self.story.parts[nodes[0]].profile, self.story.parts[nodes[-1]].profile

    def matching(self, others: Iterable[str]) -> frozenset[str]:
        """The question's words that are like one of these stems."""
        return _matching(tuple(self.weights), frozenset(others))

    def naming(self, entity: Profile) -> frozenset[str]:
        """The question's words that name the entity or the value, in full or by its initials."""
        if entity.id in self.names:
            return self.names[entity.id] & self.weights.keys()
        initials = "".join(word[0] for word in words(entity.label))
        if len(initials) > 2 and initials in self.weights:
            return frozenset([initials])
        return entity.name_stems if entity.name_stems <= self.weights.keys() else frozenset()

    def share(self, explained: Iterable[str]) -> float:
        return sum(self.weights.get(word, 0) for word in sorted(explained)) / (sum(self.weights.values()) or 1)


@lru_cache(maxsize=20_000)
def _matching(asked: tuple[str, ...], others: frozenset[str]) -> frozenset[str]:
    wider = others.union(*(group for group in _SYNONYMS if not group.isdisjoint(others)))

    def is_like(word: str, other: str) -> bool:
        """They begin alike, as `cinematographer` and `cinematography` do."""
        length = min(len(word), len(other), 6)
        return length > 3 and word[:length] == other[:length]

    return frozenset(word for word in asked if word in wider or any(is_like(word, other) for other in others))
