"""How much an entity that the document names matters to it."""

import math
from typing import NamedTuple

from kbox_lite.system.logistic import Features
from ranker.relevance.story import Story
from ranker.wording.sorts import Sort


class Signs(NamedTuple):
    mentions: float
    mention_share: float
    first_sentence: float
    opens: float
    spread: float
    only_demonym: float
    rivals: float
    name_in_topic: float
    abstract_in_topic: float
    person: float
    place: float
    bias: float = 1


def features(story: Story) -> list[Features]:
    """For each named entity, in the order of their first mentions."""
    reading, found = story.reading, []
    most = max((len(named.mentions) for named in reading.named.values()), default=1)
    for node, named in reading.named.items():
        profile = story.parts[node].profile
        signs = Signs(
            mentions=math.log(len(named.mentions)),
            mention_share=len(named.mentions) / most,
            first_sentence=math.log1p(min(named.sentences)),
            opens=min(named.sentences) == 0,
            spread=(max(named.sentences) - min(named.sentences)) / len(reading.sentences),
            only_demonym=all(mention.is_demonym for mention in named.mentions),
            rivals=math.log(len(reading.named)),
            name_in_topic=story.shared(profile.name_stems),
            abstract_in_topic=story.likeness(profile),
            person=profile.sort is Sort.PERSON,
            place=profile.sort in (Sort.PLACE, Sort.COUNTRY),
        )
        found.append(signs._asdict())
    return found
