"""The signs that a reader of the story would find a statement useful."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scipy import sparse

from kbox_lite.extraction.tagger import everyday_words
from kbox_lite.system.logistic import Features
from kbox_lite.text.tokens import content_words, short_name, stem_set, stems
from ranker.candidates.statement import Statement
from ranker.relevance import propagation
from ranker.relevance.story import Part, Story
from ranker.wording.relations import EXTRACTED
from ranker.wording.sorts import Sort

_FAMOUS = 0.5  # prominence
_OPENING = 4  # sentences
_YEAR = re.compile(r"(?<![(–])(?<!born )\b(?:1\d|20)\d\d\b")
_PLAIN_WORD = re.compile(r"\b[a-z]{3,}\b")
_APPOSITION, _TITLE = (
    re.compile(r", (?:an?|the|who|which) "),
    re.compile(r"[a-z] [A-Za-z]+(?:er|or|ist|ent|ian|ary|man) $"),
)


class Signs(NamedTuple):
    bias: float = 1
    # The statement's form.
    definition: float = 0
    description: float = 0  # a bare phrase
    sentence: float = 0
    headed: float = 0  # it does not name its subject
    chain: float = 0
    length: float = 0
    position: float = 0
    opening: float = 0
    dated: float = 0
    quotes: float = 0
    # Is its subject a main one, and no common knowledge?
    confidence: float = 0
    salience: float = 0  # against the most salient entity's
    name_in_topic: float = 0
    name_in_text: float = 0  # for one that was not linked
    tied: float = 0
    page_in_topic: float = 0
    name_rarity: float = 0
    prominence: float = 0
    fame: float = 0
    concept: float = 0
    everyday_concept: float = 0
    organisation: float = 0
    event: float = 0
    place: float = 0
    office: float = 0
    defines_salient: float = 0
    defines_rare: float = 0
    defines_organisation: float = 0
    defines_country: float = 0
    defines_introduced: float = 0  # the text has an apposition or a title for it
    tells_of_prominent: float = 0
    # Does it bear on the story, and add to it?
    walk: float = 0
    topic: float = 0
    theme: float = 0  # the topic without its names
    theme_of_page: float = 0  # the same, by how much the statement's page dwells on those words
    phrases: float = 0
    echo: float = 0  # its new words are in other subjects' statements too
    other_salience: float = 0
    others: float = 0
    said_nearby: float = 0  # its words stand where the document names its subject
    said: float = 0
    # Can a fact be trusted?
    joins_named: float = 0
    support: float = 0
    attested: float = 0
    alike: float = 0


def features(story: Story, statements: Sequence[Statement], edges: sparse.csr_array) -> list[Features]:
    """Beside the signs, a fact has its relation's id, and a text its ordinary words."""
    reading = story.reading
    walk = propagation.walk(edges, reading.importance)
    walk /= max(walk.max(), 1e-300)
    rarity = story.rarities.of(
        [*(each.text for each in statements), *(part.profile.label for part in story.parts.values())]
    )
    subjects = {
        node: _of_subject(story, story.parts[node], rarity) for node in {each.subject.id for each in statements}
    }
    nearby = {node: story.words_around(node) for node in subjects}
    phrases = set(pairwise(stems(reading.text)))
    alike = Counter(
        (each.ties[0].first.id, each.ties[0].relation.pattern) for each in statements if len(each.ties) == 1
    )
    tellers = defaultdict(set)
    for each in statements:
        for word in () if each.ties else each.stems - reading.stems - each.subject.name_stems:
            tellers[word].add(each.subject.id)

    rows = []
    for statement, visits in zip(statements, walk.tolist(), strict=True):
        part, subject = story.parts[statement.subject.id], subjects[statement.subject.id]
        own = statement.stems - statement.subject.name_stems
        others = [story.parts[node].salience for node in story.entities_of(statement) - {part.profile.id}]
        signs = subject._replace(
            length=math.log(statement.text.count(" ") + 1),
            dated=bool(_YEAR.search(statement.text)),
            quotes='"' in statement.text,
            walk=visits,
            topic=math.sqrt(story.shared(own)),
            theme=math.sqrt(story.shared(own & story.theme.keys())),
            phrases=math.log1p(
                sum(not own.isdisjoint(pair) for pair in phrases.intersection(pairwise(stems(statement.text))))
            ),
            echo=math.log1p(
                math.fsum(rarity[word] ** 2 * math.log(len(tellers[word])) for word in own & tellers.keys())
            ),
            other_salience=max(others, default=0),
            others=math.log1p(len(others)),
            said_nearby=math.sqrt(story.shared(own & nearby[part.profile.id])),
            said=math.fsum(rarity[word] for word in own & reading.stems)
            / (math.fsum(rarity[word] for word in own) or 1),
        )
        if statement.ties:
            tie = statement.ties[-1]
            signs = _of_fact(story, statement, signs)._replace(
                alike=math.log(alike[tie.first.id, tie.relation.pattern] or 1)
            )
            rows.append(signs._asdict() | {f"relation:{tie.relation.id}": 1})
        else:
            words = own & stem_set(" ".join(_PLAIN_WORD.findall(statement.text)))
            rows.append(
                _of_text(story, statement, signs)._asdict()
                | {f"word:{word}": len(own) ** -0.25 for word in sorted(words)}
            )
    return rows


def _of_subject(story: Story, part: Part, rarity: dict[str, float]) -> Signs:
    profile, named, english = part.profile, part.named, everyday_words()
    is_concept = bool(named and named.is_concept)
    uses = min((english.get(word, 0) for word in content_words(short_name(profile.label))), default=0)
    lines = part.page.lines_with if part.page else {}
    dwelling = math.fsum(story.theme[word] * math.log1p(len(lines[word])) for word in story.theme.keys() & lines.keys())
    return Signs(
        confidence=max(mention.confidence for mention in named.mentions) if named else 0,
        salience=part.salience / (story.most_salient or 1),
        name_in_topic=story.shared(profile.name_stems),
        name_in_text=not named and profile.name_stems <= story.reading.stems,
        tied=math.log1p(part.tied),
        page_in_topic=10 * dwelling / math.sqrt(len(lines) + 50),
        name_rarity=max((rarity.get(word, 1) for word in profile.name_stems), default=0),
        prominence=profile.prominence,
        fame=max(profile.prominence - _FAMOUS, 0),
        concept=is_concept,
        everyday_concept=is_concept * math.log1p(uses) / 3,
        organisation=profile.sort is Sort.ORGANISATION,
        event=profile.sort is Sort.EVENT,
        place=profile.sort is Sort.PLACE,
        office=profile.sort is Sort.OFFICE,
    )


def _of_text(story: Story, statement: Statement, signs: Signs) -> Signs:
    part, text = story.parts[statement.subject.id], story.reading.text
    has_heading = ": " in statement.text[: len(part.profile.label) + 2]
    if statement.kind == "definition":
        return signs._replace(
            definition=1,
            description=has_heading,
            defines_salient=signs.salience,
            defines_rare=signs.name_rarity,
            defines_organisation=signs.organisation,
            defines_country=part.profile.sort is Sort.COUNTRY,
            defines_introduced=any(
                _APPOSITION.match(text, mention.end) or _TITLE.search(text, max(mention.start - 25, 0), mention.start)
                for mention in (part.named.mentions[:3] if part.named else ())
            ),
        )
    lines = part.page.lines_with if part.page else {}
    shared = (statement.stems - part.profile.name_stems) & story.theme.keys()
    return signs._replace(
        sentence=1,
        headed=has_heading,
        position=math.log1p(statement.position),
        opening=statement.position < _OPENING,
        tells_of_prominent=signs.prominence,
        theme_of_page=math.sqrt(math.fsum(story.theme[word] * math.log(len(lines.get(word, [0]))) for word in shared)),
    )


def _of_fact(story: Story, statement: Statement, signs: Signs) -> Signs:
    ties = statement.ties
    return signs._replace(
        chain=len(ties) > 1,
        joins_named=statement.ends[-1].id in story.reading.named,
        support=math.log(min(len(tie.links) for tie in ties)),
        attested=all(tie.is_attested and tie.relation.id != EXTRACTED for tie in ties),
    )
