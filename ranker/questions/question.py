"""What a question asks for: its words, and the sort of its answer."""

import re
from collections.abc import Iterable
from functools import lru_cache

from kbox_lite.text.tokens import stem_set, stems, words
from ranker.candidates.profiles import Profile, Profiles
from ranker.relevance.story import Story
from ranker.wording.sorts import Sort

_LONGEST = 400  # characters; a longer text only has a question in it
_ASKS = re.compile(
    r"(?is).*\?\W*|[^.]*\b(?:ask|wonder)(?:s|ed)? [^.]*\b(?:whether|if)\b.*"
    r"|\W*(?:(?:list|name|give|show|tell|find) (?:me|us|all|the|some|a|few|every\w*|those)\b.*"
    r"|(?:\w+ )?(?:who|whom|whose|what|which|where|when|how)\b[^.]*)"
)
_FILLER = stem_set(
    "list name give show tell find me us please some few all everything thing one ones many much ask still"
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
    def __init__(self, story: Story, profiles: Profiles) -> None:
        self._profiles = profiles
        reading = story.reading
        self.story, self.text = story, reading.text.lower()
        clause = re.search(r"(?i)\b(?:ask|wonder)\w* [^.]*\b(?:whether|if)\b", reading.text)
        self._start = clause.end() if clause else 0
        self.weights = {
            word: 0.5 + rarity / 2
            for word, rarity in story.rarities.of([reading.text[self._start :]]).items()
            if word not in _FILLER
        }
        self.names = {
            node: frozenset(stems(" ".join(reading.text[mention.start : mention.end] for mention in named.mentions)))
            for node, named in reading.named.items()
        }
        capitalised = stem_set(" ".join(word for word in reading.text.split()[1:] if not word.islower()))
        longest = max(self.names.values(), key=lambda name: (len(name & capitalised), len(name)), default=frozenset())
        proper = [
            name
            for node, name in self.names.items()
            if name & capitalised and story.parts[node].profile.sort is not Sort.OFFICE
        ]
        names = frozenset[str]().union(*proper or [longest])
        self.asked = [word for word in self.weights if word not in names]  # in order
        self.sorts = [
            sort for cue, sorts in _SORTS.items() if re.search(rf"(?:^|and )(?:{cue})\b", self.text) for sort in sorts
        ]

    def anchors(self, count: int) -> list[Profile]:
        """Where paths start: in `Ann asked Bo whether Apollo is late`, at Apollo."""
        main = self.story.main(count)
        inside = [part for part in main if part.named and part.named.mentions[-1].start >= self._start]
        return [part.profile for part in inside or main]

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

    def calling(self, entities: Iterable[Profile]) -> dict[str, frozenset[str]]:
        """For each entity's id, the question's words for what it is."""
        unique = {each.id: each for each in entities}
        above = self._profiles.ancestors(fact.object for each in unique.values() for fact in each.types)
        return {
            node: self.matching(
                each.kind_stems
                | stem_set(" ".join([each.sort, *(name for fact in each.types for name in above[fact.object])]))
            )
            for node, each in unique.items()
        }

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
