"""What a subject's texts assert. A long text is searched cheaply, and only the sentences that matter are parsed."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from kbox_lite.text.claims import asserted, doubts
from kbox_lite.text.definitions import definition, kinds
from kbox_lite.text.sentences import Passage
from kbox_lite.text.tokens import fold
from scorers.evidence.wording import prefixes, standard, standard_phrase

_DEFINING_SENTENCES = 6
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

    @cached_property
    def definitions(self) -> list[Definition]:
        found: dict[str, Definition] = {}
        for passage in self.passages:
            if passage.position < _DEFINING_SENTENCES and (text := _definition(passage)):
                found.setdefault(text, Definition(text, passage))
        return list(found.values())

    @cached_property
    def length(self) -> float:
        """In content words, roughly."""
        return len(self._body) / _LETTERS_PER_WORD

    def having(self, starts: Iterable[str]) -> list[Passage]:
        """The sentences in which a word starts with one of these, whether they assert it or not."""
        present = [f" {start}" for start in starts if f" {start}" in self._body]
        if not present:
            return []
        return [
            each for each, text in zip(self.passages, self._lowered, strict=True) if any(s in text for s in present)
        ]

    def count(self, starts: frozenset[str]) -> int:
        texts = (_searchable(assertion(passage.text)) for passage in self.having(starts))
        return sum(text.count(f" {start}") for text in texts for start in starts)

    def naming(self, term: str) -> Iterator[tuple[Passage, int]]:
        """The sentences that assert something with the whole term, each with the number of words before it."""
        for passage in self.having(prefixes(term)[-1]):
            before, found, _ = asserted_terms(passage.text).partition(f" {term} ")
            if found:
                yield passage, before.count(" ")

    def denying(self, term: str) -> Passage | None:
        for passage in self.having(prefixes(term)[-1]):
            for doubt in _doubts(passage.text):
                if doubt.stance == "denied" and f" {term} " in f" {standard(passage.text[doubt.start : doubt.end])} ":
                    return passage
        return None

    @cached_property
    def _lowered(self) -> list[str]:
        return [_searchable(passage.text) for passage in self.passages]

    @cached_property
    def _body(self) -> str:
        return "".join(self._lowered)


@lru_cache(maxsize=100_000)
def phrases(definition: str) -> tuple[str, ...]:
    """Its noun phrases, as terms."""
    return tuple(filter(None, map(standard_phrase, kinds(definition))))


@lru_cache(maxsize=2000)
def asserted_terms(sentence: str) -> str:
    return f" {standard(assertion(sentence))} "


def _definition(passage: Passage) -> str:
    return definition(passage.title, passage.text, passage.position == 0)


def _searchable(text: str) -> str:
    return " " + fold(text).replace("-", " ").replace("(", " ").replace('"', " ").replace("/", " ")


assertion, _doubts = (lru_cache(maxsize=2000)(function) for function in (asserted, doubts))
