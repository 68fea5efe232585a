"""The stretches of a text that could be names, and what their spelling and their neighbours say of them."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from kbox_lite.extraction.tagger import everyday_words, is_common_word, is_name_word, usual_tag
from kbox_lite.text.sentences import sentence_spans
from kbox_lite.text.tokens import STOP_WORDS, WORD, name_key

_LONGEST_NAME, _LONGEST_CONCEPT = 9, 4  # words
_EVERYDAY = 25  # uses in a million words: a noun that is commoner than this is no topic by itself
_WITHIN_NAME = re.compile(r"[.,]?[^\S\n]{1,2}|[-.'’/–]|['’] | ?& ?| ?\r?\n")
_JOINTS = frozenset((" ", "\xa0", "-", "&", " & ", "'", "’"))
_LINKING_WORDS = frozenset(("of", "for", "on", "de", "van", "von", "la", "di", "del", "der", "da", "du"))
_OPENING = re.compile(r"""[:"“‘\n*•|]\s*$""")
_CALENDAR = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)days?|[\d ]*((january|february|march|april|may|june|july|august|september"
    r"|october|november|december|jan|feb|aug|sept?|oct|nov|dec|[ap] ?m|utc|gmt|th|st|nd|rd|s) ?)?[\d ]*"
)
_DOTTED = re.compile(r"(?:\w\.)+\w\.")


class Case(Enum):
    CHOSEN = auto()  # has a capital that the writer chose
    ACRONYM = auto()
    UNTOLD = auto()  # opens a sentence, or stands in a headline or a text without capitals
    LOWER = auto()


class Span(NamedTuple):
    """`before` and `after` are the keys of words that may make a longer name with it."""

    start: int
    end: int
    key: str
    surface: str
    case: Case
    commonness: float  # 1 if it is all ordinary words, less if one is known as a name too, 0 if one is no word
    has_lower_word: bool
    before: str
    after: str
    is_in_phrase: bool  # as either name in `Bay of Biscay`, or the name in `2018 Commonwealth Games`
    previous: str


class _Spelling(NamedTuple):
    key: str
    is_capitalised: bool
    is_stop: bool
    is_number: bool
    commonness: float
    is_noun: bool
    is_topic: bool


def frequency(word: str) -> int:
    return everyday_words().get(word, 0)


@lru_cache(maxsize=100_000)
def _spelling(word: str) -> _Spelling:
    lower, is_number = word.lower(), word[0].isdigit() and not any(map(str.isupper, word))
    is_stop, tag = lower in STOP_WORDS, usual_tag(lower)
    commonness = 0.0
    if is_stop or is_number or is_common_word(word):
        commonness = 0.5 if not is_stop and is_name_word(word.title()) and frequency(lower) < 2 * _EVERYDAY else 1
    is_noun = not (is_stop or is_number) and (tag[:2] in ("NN", "") or tag == "VBG" or commonness < 1)
    is_topic = is_noun and len(word) > 2 and max(frequency(lower), frequency(lower.removesuffix("s"))) < _EVERYDAY
    return _Spelling(
        name_key(word), not word.islower() and not is_number, is_stop, is_number, commonness, is_noun, is_topic
    )


class _Sentence:
    def __init__(self, text: str, start: int, end: int, is_caseless: bool) -> None:
        self.found = list(WORD.finditer(text, start, end))
        self.words = [word[0] for word in self.found]
        self.spellings = list(map(_spelling, self.words))
        self.gaps = [*WORD.split(text[start:end])[1:-1], "|"]  # the one after each word
        self.is_caseless = is_caseless
        self.is_untold, self.is_shouted = [is_caseless] * len(self.words), [False] * len(self.words)
        first = 0
        for at, gap in enumerate(self.gaps[: len(self.words)]):
            if gap != " ":
                if at + 1 == len(self.words) or "\n" in gap:
                    self._read_line(first, at + 1)
                    first = at + 1
                elif _OPENING.search(gap[-5:]):
                    self.is_untold[at + 1] = True

    def _read_line(self, first: int, last: int) -> None:
        self.is_untold[first] = True
        words = self.words[first:last]
        long_words = [word for word in words if len(word) > 3 and word.isalpha()]
        is_shouted = bool(long_words) and len(words) > 1 and not any(word != word.upper() for word in words)
        is_headline = len(long_words) > 2 and sum(word[0].isupper() for word in long_words) > 0.85 * len(long_words)
        # A sentence that is mostly names, as `Putin met Angela Merkel`, has a verb in lower case all the same.
        is_headline = is_headline and all(
            word in STOP_WORDS or word in _LINKING_WORDS for word in words if word.islower()
        )
        if is_shouted or is_headline:
            self.is_untold[first:last] = [True] * len(words)
            self.is_shouted[first:last] = [is_shouted] * len(words)

    def chosen_capitals(self) -> Iterator[str]:
        words = zip(self.spellings, self.is_untold, strict=True)
        return (word.key for word, is_untold in words if word.is_capitalised and not (is_untold or word.is_stop))

    def is_acronym(self, at: int) -> bool:
        return self.words[at].isupper() and 1 < len(self.words[at]) < 7 and not self.is_shouted[at]


def spans(text: str, is_known: Callable[[str], object]) -> Iterator[Span]:
    """Whatever is written as a name, and ordinary words if `is_known` says that their key is one."""
    is_caseless = text[1:].islower()
    sentences = [_Sentence(text, start, end, is_caseless) for start, end in sentence_spans(text)]
    chosen = {key for sentence in sentences for key in sentence.chosen_capitals()}
    for sentence in sentences:
        yield from _Spotter(text, sentence, chosen, is_known).spans()


class _Spotter:
    def __init__(self, text: str, sentence: _Sentence, chosen: set[str], is_known: Callable[[str], object]) -> None:
        self._text, self._sentence, self._is_known = text, sentence, is_known
        self._is_chosen = [
            word.is_capitalised and word.key != "i" and (not is_untold or word.key in chosen)
            for word, is_untold in zip(sentence.spellings, sentence.is_untold, strict=True)
        ]
        self._is_namelike = [
            is_chosen or (not word.commonness and (word.is_capitalised or sentence.is_caseless))
            for word, is_chosen in zip(sentence.spellings, self._is_chosen, strict=True)
        ]

    def spans(self) -> Iterator[Span]:
        sentence, is_known = self._sentence, self._is_known
        spellings, gaps = sentence.spellings, sentence.gaps
        for first, opening in enumerate(spellings):
            is_lower = not (opening.is_capitalised or opening.is_number or sentence.is_caseless)
            if opening.is_stop and (is_lower or sentence.is_caseless):
                continue
            key, lower_words = "", 0
            for last in range(first, min(first + (_LONGEST_CONCEPT if is_lower else _LONGEST_NAME), len(spellings))):
                if last > first and gaps[last - 1] != " " and not _WITHIN_NAME.fullmatch(gaps[last - 1]):
                    break
                word = spellings[last]
                key = f"{key} {word.key}" if key else word.key
                is_small = not (word.is_capitalised or word.is_number)
                lower_words += is_small and not word.is_stop and word.key not in _LINKING_WORDS
                if lower_words > 3 and not sentence.is_caseless:
                    break
                if is_small and not sentence.is_caseless and not (word.is_topic if last == first else word.is_noun):
                    continue
                needs_proof = is_small or lower_words or opening.is_number
                if needs_proof and not (
                    is_known(key) or (key[-1] == "s" and is_known(key[:-1])) or all(self._is_namelike[first : last + 1])
                ):
                    continue
                if span := self._span(first, last, key, lower_words):
                    yield span

    def _span(self, first: int, last: int, key: str, lower_words: int) -> Span | None:
        sentence, text = self._sentence, self._text
        inside = sentence.spellings[first : last + 1]
        start, end = sentence.found[first].start(), sentence.found[last].end()
        surface = text[start:end]
        is_dotted = _DOTTED.fullmatch(text, start, end + 1) is not None and surface.isupper()
        is_acronym = is_dotted or (
            sentence.is_acronym(first) and surface.isupper() and (first == last or " " not in surface)
        )
        if len(key) < 2 or _CALENDAR.fullmatch(key):
            return None
        if not is_acronym:
            opens_by_chance = (
                inside[0].is_stop and not self._is_chosen[first] and (len(inside) < 3 or key.startswith("the "))
            )
            if opens_by_chance or (
                all(word.is_stop or len(word.key) < 2 for word in inside) and "+" not in key and "&" not in surface
            ):
                return None
        commonness = 0 if is_acronym else min(word.commonness for word in inside)
        if is_acronym:
            case = Case.ACRONYM
        elif any(self._is_chosen[first : last + 1]):
            case = Case.CHOSEN
        elif surface.islower() and not (sentence.is_caseless and (commonness < 1 or first < last)):
            case = Case.LOWER
            if first == last and not inside[0].is_topic:
                return None
        else:
            case = Case.UNTOLD
        return Span(
            start,
            end + is_dotted,
            key,
            " ".join(surface.split()) + "." * is_dotted,
            case,
            commonness,
            has_lower_word=lower_words > 0 and not sentence.is_caseless,
            before="" if case is Case.LOWER else self._neighbour(first - 1, first - 1),
            after="" if case is Case.LOWER else self._neighbour(last + 1, last),
            is_in_phrase=self._leads_on(first, -1) or self._leads_on(last, 1),
            previous=sentence.spellings[first - 1].key if first else "",
        )

    def _neighbour(self, at: int, gap_at: int) -> str:
        sentence = self._sentence
        if not 0 <= at < len(sentence.words) or not self._is_namelike[at]:
            return ""
        gap, word = sentence.gaps[gap_at], sentence.spellings[at]
        is_joined = gap in _JOINTS or (gap in (".", ". ") and len(sentence.words[gap_at]) == 1)
        return word.key if is_joined and word.key != "the" and not _CALENDAR.fullmatch(word.key) else ""

    def _leads_on(self, edge: int, step: int) -> bool:
        """Whether a number stands beside the word, or a linking word joins it to another capital."""
        sentence, at = self._sentence, edge + step
        while 0 <= at < len(sentence.words) and sentence.gaps[min(at, at - step)] == " ":
            word = sentence.spellings[at]
            if word.key not in _LINKING_WORDS and word.key != "the":
                is_next = at == edge + step
                is_linked = not is_next and not _LINKING_WORDS.isdisjoint(
                    sentence.words[min(edge, at) + 1 : max(edge, at)]
                )
                return (
                    word.is_number
                    if is_next
                    else is_linked and self._is_chosen[at] and not _CALENDAR.fullmatch(word.key)
                )
            if abs(at - edge) > 2:
                break
            at += step
        return False
