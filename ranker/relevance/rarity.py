"""How much a word tells: little if the installed texts, or English at large, are full of it."""

import math
from collections.abc import Iterable
from itertools import chain

from kbox_lite.extraction.tagger import everyday_words
from kbox_lite.graph.topics import Topics
from kbox_lite.text.tokens import content_words, stem
from ranker.memory import Memory

_RAREST = 10  # the inverse document frequency beyond which words count alike
_UNSEEN_PAGES = 2000  # keeps a small collection from making all words seem common
_PAGES_OF_ENGLISH = 15_000  # the short pages that the million words behind `everyday_words` would fill


class Rarities:
    def __init__(self, topics: Topics) -> None:
        self._topics = topics
        self._of_words = Memory(self._fetch, 400_000)

    def of(self, texts: Iterable[str]) -> dict[str, float]:
        """From 0 to 1, for each stem in the texts, in their order."""
        found: dict[str, float] = {}
        for word, rarity in self._of_words(chain.from_iterable(map(content_words, texts))).items():
            found[stem(word)] = min(rarity, found.get(stem(word), 1))
        return found

    def _fetch(self, words: list[str]) -> dict[str, float]:
        (pages, counts), english = self._topics.frequencies(words), everyday_words()
        shares = {
            word: max((count + 1) / (pages + _UNSEEN_PAGES), english.get(word, 0) / _PAGES_OF_ENGLISH)
            for word, count in counts.items()
        }
        return {word: min(max(-math.log(share) / _RAREST, 0.01), 1) for word, share in shares.items()}
