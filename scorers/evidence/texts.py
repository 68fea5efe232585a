"""What a subject's texts assert. A long text is searched cheaply, and only the sentences that matter are parsed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from kbox_lite.text.claims import asserted, doubts
from kbox_lite.text.definitions import definition, kinds
from kbox_lite.text.sentences import Passage
from kbox_lite.text.tokens import fold, short_name
from scorers.evidence.wording import prefixes, standard, standard_phrase

_DEFINING_SENTENCES = 6
_VERB = re.compile(r" (?:is|was|are|were) (?:an?|the|one|also|best|known|now) ")
_SHORT = 100  # characters
_LETTERS_PER_WORD = 7.5  # without the function words


class Definition(NamedTuple):
    text: str  # `German-born physicist and teacher`
    passage: Passage


class Texts:
    def __init__(self, passages: Sequence[Passage]) -> None:
        # A corpus often repeats an abstract, with spaces around its punctuation.
        unique: dict[str, Passage] = {}
        for passage in passages:
            unique.setdefault(passage.text.replace(" ", ""), passage)
        self.passages = list(unique.values())
        self._lowered = [_searchable(passage.text) for passage in self.passages]
        self._body = "".join(self._lowered)
        self.length = len(self._body) / _LETTERS_PER_WORD  # in content words, roughly
        found: dict[str, Definition] = {}
        for passage in self.passages:
            if passage.position < _DEFINING_SENTENCES and (text := _definition(passage)) and text not in found:
                found[text] = Definition(text, passage)
        self.definitions = list(found.values())

    def having(self, starts: Iterable[str]) -> list[tuple[Passage, int]]:
        """The sentences in which words start with one of these, asserted or not, each with the number that do."""
        present = [start for start in starts if start in self._body]
        counts = [sum(map(text.count, present)) for text in self._lowered] if present else ()
        return [(passage, count) for passage, count in zip(self.passages, counts, strict=False) if count]

    def count(self, starts: frozenset[str]) -> int:
        return sum(
            [
                sum(map(_searchable(assertion(passage.text)).count, starts)) if _doubts(passage.text) else count
                for passage, count in self.having(starts)
            ]
        )

    def naming(self, term: str) -> Iterator[tuple[Passage, int]]:
        """The sentences that assert something with the whole term, each with the number of words before it."""
        for passage, _ in self.having(prefixes(term)[-1]):
            before, found, _ = asserted_terms(passage.text).partition(f" {term} ")
            if found:
                yield passage, before.count(" ")

    def denying(self, term: str) -> Passage | None:
        for passage, _ in self.having(prefixes(term)[-1]):
            for doubt in _doubts(passage.text):
                if doubt.stance == "denied" and f" {term} " in f" {standard(passage.text[doubt.start : doubt.end])} ":
                    return passage
        return None


@lru_cache(maxsize=50_000)
def phrases(definition: str) -> tuple[str, ...]:
    """Its noun phrases, as terms."""
    return tuple(filter(None, map(standard_phrase, kinds(definition))))


@lru_cache(maxsize=2000)
def asserted_terms(sentence: str) -> str:
    return f" {standard(assertion(sentence))} "


def _definition(passage: Passage) -> str:
    """Many subjects have the same short description, with or without their name before it."""
    title, position, text, _ = passage
    if not _VERB.search(text):
        name = short_name(title)
        if text.startswith((f"{name}, ", f"{name} , ")):
            return _description(text[len(name) :].lstrip(" ,").removesuffix("."))
        if position:
            return ""
        if name not in text and len(text) < _SHORT:
            return _description(text)
    return definition(title, text, position == 0)


@lru_cache(maxsize=50_000)
def _description(text: str) -> str:
    return definition("It", f"It, {text}")


def _searchable(text: str) -> str:
    return " " + fold(text).replace("-", " ").replace("(", " ").replace('"', " ").replace("/", " ")


assertion = lru_cache(maxsize=2000)(asserted)
_doubts = lru_cache(maxsize=2000)(doubts)
