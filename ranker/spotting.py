"""The stretches of a text that could be names, and what their spelling says of them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kbox_lite.extraction.tagger import is_common_word, is_name_word
from kbox_lite.text.sentences import sentence_spans
from kbox_lite.text.tokens import STOP_WORDS, WORD, name_key

_LONGEST_NAME_WORDS = 8
_WITHIN_NAME = re.compile(r"[.,]?[^\S\n]{1,2}|[-.'’/–]| ?& ?| ?\r?\n")
_CALENDAR = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)day|[\d ]*((january|february|march|april|may|june|july|august|september"
    r"|october|november|december|jan|feb|aug|sept?|oct|nov|dec"
    r"|[ap] ?m|utc|gmt|[ecmp][sd]t|bst|cet|mrs?|ms|dr|no|th|st|nd|rd) ?)?[\d ]*"
)


class Span(NamedTuple):
    start: int
    end: int
    key: str
    surface: str
    is_plain: bool  # ordinary words, which no telling capital marks as a name
    is_institution: bool  # ordinary words with telling capitals, standing alone
    is_fragment: bool  # next to an unfamiliar capitalised word, with which it may form a longer name


class _Word(NamedTuple):
    start: int
    end: int
    text: str
    is_capitalised: bool
    is_telling: bool  # capitalised by choice: not at a sentence's start, or in a headline


def spans(text: str) -> Iterator[Span]:
    is_cased = any(letter.isupper() for letter in text[1:]) and not text.isupper()
    sentences = [_words(text, start, end) for start, end in sentence_spans(text)]
    telling = {word.text for words in sentences for word in words if word.is_telling}
    for words in sentences:
        for first, opening in enumerate(words):
            if is_cased and not opening.is_capitalised and not opening.text[0].isdigit():
                continue
            for last in range(first, min(first + _LONGEST_NAME_WORDS, len(words))):
                if last > first and not _WITHIN_NAME.fullmatch(text, words[last - 1].end, words[last].start):
                    break
                inside, surface = words[first : last + 1], text[opening.start : words[last].end]
                if is_cased and sum(word.text.islower() and word.text not in STOP_WORDS for word in inside) > 1:
                    break  # a name has at most one ordinary word without a capital, as `Iraq war` has
                key = name_key(surface)
                is_acronym = is_cased and surface.isupper() and len(surface) > 1
                if len(key) < 2 or _CALENDAR.fullmatch(key) or (STOP_WORDS.issuperset(key.split()) and not is_acronym):
                    continue
                if last > first and len(key) < 6 and " " in surface:  # initials, or `A US`
                    continue
                if words[last].text.islower() and words[last].text in STOP_WORDS:
                    continue
                marked = [word for word in inside if word.text in telling and word.text.lower() not in STOP_WORDS]
                is_plain = not (marked or is_acronym) and all(is_common_word(word.text) for word in inside)
                neighbours = [(first - 1, first), (last, last + 1)]
                is_fragment = any(_joins(text, words, *pair, outer) for outer, pair in enumerate(neighbours))
                is_institution = (
                    opening.is_telling
                    and words[last].is_telling
                    and all(is_common_word(word.text) or word.text.lower() in STOP_WORDS for word in inside)
                    and not re.match(r" (?:of|for) (?:the )?[A-Z]", text[words[last].end : words[last].end + 10])
                )
                end = words[last].end + bool(re.fullmatch(r"(?:\w\.)+\w\.", text[opening.start : words[last].end + 1]))
                yield Span(opening.start, end, key, surface, is_plain, is_institution, is_fragment)


def _words(text: str, start: int, end: int) -> list[_Word]:
    found = list(WORD.finditer(text, start, end))
    long_words = [word[0] for word in found if len(word[0]) > 3]
    is_headline = len(long_words) > 2 and sum(word[0].isupper() for word in long_words) > 0.85 * len(long_words)

    def word(at: int, match: re.Match[str]) -> _Word:
        is_capitalised = not match[0].islower() and not match[0].isdigit()
        opens = at == 0 or bool(re.search(r"""[:"“‘\n]\s?$""", text[found[at - 1].end() : match.start()]))
        return _Word(*match.span(), match[0], is_capitalised, is_capitalised and not opens and not is_headline)

    return [word(at, match) for at, match in enumerate(found)]


def _joins(text: str, words: list[_Word], left: int, right: int, outer_side: int) -> bool:
    if left < 0 or right >= len(words) or text[words[left].end : words[right].start] not in (" ", "-"):
        return False
    outer = words[right if outer_side else left]
    is_unfamiliar = not is_common_word(outer.text) or (outer.is_telling and outer_side and is_name_word(outer.text))
    return outer.text.istitle() and bool(is_unfamiliar)
