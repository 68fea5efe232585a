"""The one tokeniser: names, documents and values are all compared through it."""

import re
from functools import lru_cache

from anyascii import anyascii
from Stemmer import Stemmer

# Letters, digits and combining accents; trailing signs keep C, C++ and C# apart.
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+(?:[+#]+(?!\w))?")
_FOLDED_WORD = re.compile(r"[a-z0-9]+(?:[+#]+(?![a-z0-9]))?")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")  # anyascii is slow, so it gets only these
_QUALIFIER = re.compile(r"\s*\([^()]*\)$|, .*")

STOP_WORDS = frozenset(
    """a about after against all also am an and any are as at be because been before being between both but
    by can could did do does during each for from had has have he her here hers him his how i if in into is it
    its may me might more most must my no nor not of off on once only or other our out over s shall she should
    since so some such than that the their them then there these they this those through to too under until up
    upon very was we were what when where which while who whom whose why will with would you your""".split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """Lower-case ASCII: `Łódź` becomes `lodz`."""
    return (text if text.isascii() else _NOT_ASCII.sub(lambda run: anyascii(run[0]), text)).lower()


def words(text: str) -> list[str]:
    return _FOLDED_WORD.findall(fold(text))


@lru_cache(maxsize=50_000)
def name_key(name: str) -> str:
    """What is left of a name without its case, accents and punctuation."""
    return " ".join(words(name)) or " ".join(name.split())


def argument_key(phrase: str) -> str:
    return name_key(phrase).removeprefix("the ")


def pair_key(first: str, second: str) -> str:
    return " & ".join(sorted((first, second))) if first and second else ""


def short_name(name: str) -> str:
    """`Mercury (planet)` and `Springfield, Illinois` without what tells them from their namesakes."""
    return (_QUALIFIER.sub("", name) or name) if "(" in name or "," in name else name


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    # A stemmer is not thread-safe, and the cache makes a new one for each word affordable.
    return str(Stemmer("english", 0).stemWord(word))


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS]


def stems(text: str) -> list[str]:
    return list(map(stem, content_words(text)))


@lru_cache(maxsize=200_000)
def stem_set(text: str) -> frozenset[str]:
    return frozenset(stems(text))
