"""The signs that a reader of the story would find a statement useful."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scipy import sparse

from kbox_lite.extraction.tagger import everyday_words, is_name_word
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.system.logistic import Features
from kbox_lite.text.tokens import content_words, short_name, stem_set, stems
from ranker.candidates.statement import Statement
from ranker.relevance import propagation
from ranker.relevance.story import Part, Story
from ranker.wording.relations import EXTRACTED, PLAIN
from ranker.wording.sorts import Sort

_ENCYCLOPEDIC = tuple(PREFIXES[name] for name in ("dbr", "dbo", "dbp", "yago", "wd", "wdt"))
_OWN_PROMINENCE = 0.3  # for the best-known entity of a user's graph, which is still no common knowledge
_FAMOUS = 0.5  # prominence
_OPENING = 4  # sentences
_YEAR = re.compile(r"(?<![(–])(?<!born )\b(?:1\d|20)\d\d\b")
_PLAIN_WORD = re.compile(r"\b[a-z]{3,}\b")
_APPOSITION = re.compile(r", (?:an?|the|who|which) ")
_TITLE = re.compile(r"[a-z] [A-Za-z]+(?:er|or|ist|ent|ian|ary|man) $")


class SubjectSigns(NamedTuple):
    """Is it a main subject, and no common knowledge?"""

    named: float
    confidence: float
    salience: float
    lead: float  # its salience against the most salient entity's
    mentions: float
    name_uses: float
    name_in_topic: float
    name_in_text: float  # for one that was not linked
    tied: float
    page_in_topic: float
    abstract_in_topic: float
    introduced: float  # the text has an apposition or a title for it
    name_rarity: float
    household_name: float
    prominence: float
    fame: float
    concept: float
    everyday_concept: float
    person: float
    organisation: float
    event: float
    country: float
    place: float
    office: float
    text_length: float  # a longer document leaves less to add


class Signs(NamedTuple):
    # Does it bear on the story, and add to it?
    walk: float
    topic: float
    theme: float  # the topic without its names
    phrases: float
    echo: float  # its new words are in other subjects' statements too
    others: float
    other_salience: float
    said_nearby: float  # its words stand where the document names its subject
    said: float
    length: float
    dated: float
    quotes: float
    # Of a text.
    headed: float = 0  # a bare description, or a sentence that does not name its subject
    position: float = 0
    opening: float = 0
    theme_of_page: float = 0  # the theme, by how much its page dwells on those words
    section: float = 0  # the sentences around it have the topic's words
    # Of a fact.
    chain: float = 0
    joins_named: float = 0
    support: float = 0
    attested: float = 0
    alike: float = 0
    bias: float = 1


def features(story: Story, statements: Sequence[Statement], edges: sparse.csr_array) -> list[Features]:
    """Each sign counts once for all, and once for its kind. A fact also has its relation's id, and a text its words."""
    context = _Context(story, statements)
    walk = propagation.walk(edges, story.reading.importance)
    rows = []
    for statement, visits in zip(statements, (walk / max(walk.max(), 1e-300)).tolist(), strict=True):
        signs = context.signs(statement, visits)
        row = context.subjects[statement.subject.id] | {name: value for name, value in signs._asdict().items() if value}
        row |= {f"{statement.kind}:{name}": value for name, value in row.items()}
        if statement.ties:
            tie = statement.ties[-1]
            # What was learnt of DBpedia's odd predicates says nothing of a user's own.
            if tie.relation.id != PLAIN or tie.link.fact.predicate.startswith(_ENCYCLOPEDIC):
                row |= {f"relation:{tie.relation.id}": 1, f"joining:{tie.relation.id}": signs.joins_named}
        else:
            words = stem_set(" ".join(_PLAIN_WORD.findall(statement.text))) & statement.own_stems
            row |= {f"word:{word}": len(statement.own_stems) ** -0.25 for word in sorted(words)}
        rows.append(row)
    return rows


class _Context:
    """What the statements of one story have in common."""

    def __init__(self, story: Story, statements: Sequence[Statement]) -> None:
        self._story, reading = story, story.reading
        parts = {each.subject.id: story.parts[each.subject.id] for each in statements}
        self._rarity = story.rarities.of(
            [*(each.text for each in statements), *(p.profile.label for p in parts.values())]
        )
        self._nearby = {node: story.words_around(node) for node in parts}
        self._phrases = set(pairwise(stems(reading.text)))
        self._alike = Counter(_group(each) for each in statements if each.ties)
        tellers = defaultdict(set)
        for each in statements:
            for word in () if each.ties else each.own_stems - reading.stems:
                tellers[word].add(each.subject.id)
        self._echoes = {
            word: self._rarity[word] ** 2 * math.log(len(each)) for word, each in tellers.items() if len(each) > 1
        }
        self.subjects = {
            node: {name: value for name, value in self._of_subject(part)._asdict().items() if value}
            for node, part in parts.items()
        }

    def signs(self, statement: Statement, walk: float) -> Signs:
        story, rarity, node, own = self._story, self._rarity, statement.subject.id, statement.own_stems
        others = [story.parts[other].salience for other in story.entities_of(statement) - {node}]
        phrases = self._phrases.intersection(pairwise(stems(statement.text)))
        signs = Signs(
            walk=walk,
            topic=math.sqrt(story.shared(own)),
            theme=math.sqrt(story.shared(own & story.theme.keys())),
            phrases=math.log1p(sum(not own.isdisjoint(pair) for pair in phrases)),
            echo=math.log1p(math.fsum(self._echoes[word] for word in own & self._echoes.keys())),
            others=math.log1p(len(others)),
            other_salience=max(others, default=0),
            said_nearby=math.sqrt(story.shared(own & self._nearby[node])),
            said=math.fsum(map(rarity.__getitem__, own & story.reading.stems))
            / (math.fsum(map(rarity.__getitem__, own)) or 1),
            length=math.log(statement.text.count(" ") + 1),
            dated=bool(_YEAR.search(statement.text)),
            quotes='"' in statement.text,
        )
        return self._of_fact(statement, signs) if statement.ties else self._of_text(statement, signs)

    def _of_subject(self, part: Part) -> SubjectSigns:
        story, profile, text = self._story, part.profile, self._story.reading.text
        mentions, name = part.named.mentions if part.named else [], short_name(profile.label)
        is_concept = bool(part.named and part.named.is_concept)
        is_public = any(iri.startswith(_ENCYCLOPEDIC) for iri in profile.iris)
        prominence = profile.prominence * (1 if is_public else _OWN_PROMINENCE)
        lines = part.page.lines_with if part.page else {}
        dwelling = math.fsum(
            story.theme[word] * math.log1p(len(lines[word])) for word in story.theme.keys() & lines.keys()
        )
        return SubjectSigns(
            named=bool(mentions),
            confidence=max((mention.confidence for mention in mentions), default=0),
            salience=part.salience,
            lead=part.salience / (story.most_salient or 1),
            mentions=math.log1p(len(mentions)),
            name_uses=math.log1p(min((story.counts[word] for word in profile.name_stems), default=0)),
            name_in_topic=story.shared(profile.name_stems),
            name_in_text=not mentions and profile.name_stems <= story.reading.stems,
            tied=math.log1p(part.tied),
            page_in_topic=10 * dwelling / math.sqrt(len(lines) + 50),
            abstract_in_topic=story.likeness(profile),
            introduced=any(
                _APPOSITION.match(text, each.end) or _TITLE.search(text, max(each.start - 25, 0), each.start)
                for each in mentions[:3]
            ),
            name_rarity=max((self._rarity.get(word, 1) for word in profile.name_stems), default=0),
            household_name=is_name_word(name),
            prominence=prominence,
            fame=max(prominence - _FAMOUS, 0),
            concept=is_concept,
            everyday_concept=is_concept
            * math.log1p(min((everyday_words().get(word, 0) for word in content_words(name)), default=0))
            / 3,
            person=profile.sort is Sort.PERSON,
            organisation=profile.sort is Sort.ORGANISATION,
            event=profile.sort is Sort.EVENT,
            country=profile.sort is Sort.COUNTRY,
            place=profile.sort is Sort.PLACE,
            office=profile.sort is Sort.OFFICE,
            text_length=math.log(len(story.reading.sentences) or 1),
        )

    def _of_text(self, statement: Statement, signs: Signs) -> Signs:
        part, theme = self._story.parts[statement.subject.id], self._story.theme
        signs = signs._replace(headed=": " in statement.text[: len(part.profile.label) + 2])
        if statement.kind == "definition" or not part.page:
            return signs
        lines = part.page.lines_with
        dwelling = (theme[word] * math.log(len(lines.get(word, [0]))) for word in statement.own_stems & theme.keys())
        return signs._replace(
            position=math.log1p(statement.position),
            opening=statement.position < _OPENING,
            theme_of_page=math.sqrt(math.fsum(dwelling)),
            section=math.sqrt(part.sections[statement.line]),
        )

    def _of_fact(self, statement: Statement, signs: Signs) -> Signs:
        return signs._replace(
            chain=len(statement.ties) > 1,
            joins_named=statement.ends[-1].id in self._story.reading.named,
            support=math.log(min(len(tie.links) for tie in statement.ties)),
            attested=all(tie.is_attested and tie.relation.id != EXTRACTED for tie in statement.ties),
            alike=math.log(self._alike[_group(statement)]),
        )


def _group(fact: Statement) -> tuple[str, ...]:
    return fact.ties[0].first.id, *(tie.relation.pattern for tie in fact.ties)
