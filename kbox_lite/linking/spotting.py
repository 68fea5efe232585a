"""The stretches of a text that could be names, and what their spelling and their neighbours say of them."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import lru_cache

from msgspec import Struct

from kbox_lite.extraction.tagger import everyday_words, is_common_word, is_name_word, usual_tag
from kbox_lite.text.sentences import sentence_spans
from kbox_lite.text.tokens import STOP_WORDS, WORD, name_key

_LONGEST_NAME, _LONGEST_RUN, _LONGEST_CONCEPT, _MOST_LOWER_WORDS = 9, 6, 4, 3  # words
_EVERYDAY = 50  # uses in a million words, above which being a name as well counts for nothing
_WITHIN_NAME = re.compile(r"[.,]?[^\S\n]{1,2}|[-.'’/–]|['’] | ?& ?| ?\r?\n")
_JOINTS = frozenset((" ", "\xa0", "-", "&", " & ", "'", "’"))
_LINKING_WORDS = frozenset(("of", "for", "on", "de", "van", "von", "la", "di", "del", "der", "da", "du"))
_OPENING = re.compile(r"""[:"“‘\n*•|]\s*$""")
_CALENDAR = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)days?|[\d ]*+((january|february|march|april|may|june|july|august|september"
    r"|october|november|december|jan|feb|aug|sept?|oct|nov|dec|[ap] ?m|utc|gmt|th|st|nd|rd|s) ?)?[\d ]*"
)
_DOTTED = re.compile(r"(?:[A-Z]\.){2,}")


class Case(Enum):
    CHOSEN = auto()  # has a capital that the writer chose
    ACRONYM = auto()
    UNTOLD = auto()  # opens a sentence, or stands in a headline or a text without capitals
    LOWER = auto()


class Span(Struct, frozen=True, gc=False):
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
    run_end: int  # of the last of the words that go on so
    opener: str  # the sentence's first word, if it stands just before and may be a name after all
    previous: str
    is_in_phrase: bool  # as either name in `Bay of Biscay`
    is_numbered: bool  # as the name in `2018 Commonwealth Games`

    @property
    def own_end(self) -> int:
        """In `Tucson, Arizona`, what follows the comma stays a mention of its own."""
        return self.start + self.surface.index(",") if "," in self.surface else self.end


class _Spelling(Struct, frozen=True, gc=False):
    key: str
    is_capitalised: bool
    is_stop: bool
    is_number: bool
    is_date: bool
    commonness: float
    is_noun: bool
    may_open_term: bool


def frequency(word: str) -> int:
    return everyday_words().get(word, 0)


@lru_cache(maxsize=100_000)
def _spelling(word: str) -> _Spelling:
    lower, is_number = word.lower(), word[0].isdigit() and not any(map(str.isupper, word))
    is_stop, tag = lower in STOP_WORDS, usual_tag(lower)
    commonness = 0.0
    if is_stop or is_number or is_common_word(word):
        commonness = 0.5 if not is_stop and is_name_word(word.title()) and frequency(lower) < _EVERYDAY else 1
    is_noun = not (is_stop or is_number) and len(word) > 2 and (tag[:2] in ("NN", "") or tag == "VBG" or commonness < 1)
    return _Spelling(
        name_key(word),
        is_capitalised=not word.islower() and not is_number,
        is_stop=is_stop,
        is_number=is_number,
        is_date=bool(_CALENDAR.fullmatch(lower)),
        commonness=commonness,
        is_noun=is_noun,
        may_open_term=is_noun or (tag == "JJ" and not is_stop),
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


def spans(text: str, is_known: Callable[[str], bool]) -> Iterator[Span]:
    """Whatever is written as a name, and ordinary words if `is_known` says that their key is one."""
    is_caseless = text[1:].islower()
    sentences = [_Sentence(text, start, end, is_caseless) for start, end in sentence_spans(text)]
    chosen = {key for sentence in sentences for key in sentence.chosen_capitals()}
    for sentence in sentences:
        yield from _Spotter(text, sentence, chosen, is_known).spans()


class _Spotter:
    def __init__(self, text: str, sentence: _Sentence, chosen: set[str], is_known: Callable[[str], bool]) -> None:
        self._text, self._sentence, self._is_known = text, sentence, is_known
        self._is_chosen = [
            word.is_capitalised and word.key != "i" and (not is_untold or word.key in chosen)
            for word, is_untold in zip(sentence.spellings, sentence.is_untold, strict=True)
        ]
        self._is_namelike = [
            (is_chosen or (not word.commonness and (word.is_capitalised or sentence.is_caseless))) and not word.is_date
            for word, is_chosen in zip(sentence.spellings, self._is_chosen, strict=True)
        ]

    def spans(self) -> Iterator[Span]:
        is_caseless = self._sentence.is_caseless
        for first, word in enumerate(self._sentence.spellings):
            if word.is_capitalised or word.is_number or (is_caseless and not word.is_stop):
                yield from self._starting_at(first, _LONGEST_NAME)
            elif word.may_open_term:
                yield from self._starting_at(first, _LONGEST_CONCEPT)

    def _starting_at(self, first: int, longest: int) -> Iterator[Span]:
        """A run of capitals may be the name of someone unknown. Anything else counts only if it is a known name."""
        sentence, is_known = self._sentence, self._is_known
        key, lower_words, is_run = "", 0, self._is_chosen[first] or not sentence.spellings[first].is_stop
        for last, word in enumerate(sentence.spellings[first : first + longest], first):
            gap = sentence.gaps[last - 1] if last > first else " "
            if gap != " " and not _WITHIN_NAME.fullmatch(gap):
                return
            key = f"{key} {word.key}" if key else word.key
            is_small = not (word.is_capitalised or word.is_number or sentence.is_caseless)
            lower_words += is_small and not word.is_stop and word.key not in _LINKING_WORDS
            if lower_words > _MOST_LOWER_WORDS or (is_small and word.is_stop and lower_words and word.key != "of"):
                return
            is_run = is_run and (word.is_capitalised or self._is_namelike[last] or word.key in _LINKING_WORDS)
            is_run = is_run and "," not in gap and last - first < _LONGEST_RUN
            if is_small and not word.is_noun:
                continue
            if (is_run or is_known(key)) and (span := self._span(first, last, key, lower_words > 0)):
                yield span

    def _span(self, first: int, last: int, key: str, has_lower_word: bool) -> Span | None:
        sentence = self._sentence
        start, end = sentence.found[first].start(), sentence.found[last].end()
        end += _DOTTED.fullmatch(self._text, start, end + 1) is not None
        surface = " ".join(self._text[start:end].split())
        commonness = min(word.commonness for word in sentence.spellings[first : last + 1])
        case = self._case(first, last, surface, commonness)
        if case is None or len(key) < 2 or _CALENDAR.fullmatch(key):
            return None
        is_name, run_last = case is not Case.LOWER, last
        while is_name and run_last < last + _LONGEST_RUN and self._neighbour(run_last + 1, run_last):
            run_last += 1
        previous = sentence.spellings[first - 1].key if first and sentence.gaps[first - 1] == " " else ""
        beside = ((first - 1, first - 1), (last + 1, last))
        return Span(
            start,
            end,
            key,
            surface,
            case,
            commonness=0 if case is Case.ACRONYM else commonness,
            has_lower_word=has_lower_word,
            before=self._neighbour(*beside[0]) if is_name else "",
            after=self._neighbour(*beside[1]) if is_name else "",
            run_end=sentence.found[run_last].end(),
            opener=previous if first == 1 and case is Case.CHOSEN else "",
            previous=previous,
            is_in_phrase=is_name and (self._leads_on(first, -1) or self._leads_on(last, 1)),
            is_numbered=any(
                at >= 0 and sentence.gaps[gap] == " " and sentence.spellings[at].is_number for at, gap in beside
            ),
        )

    def _case(self, first: int, last: int, surface: str, commonness: float) -> Case | None:
        """None if the words can be no name."""
        sentence, inside = self._sentence, self._sentence.spellings[first : last + 1]
        if (
            surface.isupper()
            and " " not in surface
            and (surface[-1] == "." or sentence.is_acronym(first) or "&" in surface)
        ):
            return Case.ACRONYM
        opens_by_chance = (
            inside[0].is_stop and not self._is_chosen[first] and (len(inside) < 3 or inside[0].key == "the")
        )
        if (
            opens_by_chance
            or inside[-1].is_stop > inside[-1].is_capitalised
            or all(word.is_stop or len(word.key) < 2 for word in inside)
        ):
            return None
        if any(self._is_chosen[first : last + 1]):
            return Case.CHOSEN
        if not surface.islower() or (sentence.is_caseless and (commonness < 1 or first < last)):
            return Case.UNTOLD
        return Case.LOWER if first < last or inside[0].is_noun else None

    def _neighbour(self, at: int, gap_at: int) -> str:
        sentence = self._sentence
        if not 0 <= at < len(sentence.words) or not self._is_namelike[at]:
            return ""
        gap, word = sentence.gaps[gap_at], sentence.spellings[at]
        is_joined = gap in _JOINTS or (gap in (".", ". ") and len(sentence.words[gap_at]) == 1)
        return word.key if is_joined and word.key != "the" else ""

    def _leads_on(self, edge: int, step: int) -> bool:
        """Whether a linking word joins the word to another capital on that side."""
        sentence, is_linked = self._sentence, False
        for at in range(edge + step, edge + 4 * step, step):
            if not 0 <= at < len(sentence.words) or sentence.gaps[min(at, at - step)] != " ":
                return False
            if sentence.words[at] not in _LINKING_WORDS and sentence.words[at] != "the":
                return is_linked and self._is_namelike[at]
            is_linked = is_linked or sentence.words[at] != "the"
        return False
