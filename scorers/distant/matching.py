"""How well a phrase or a definition names a profession. The same few are asked about again and again."""

from functools import lru_cache

from scorers.distant.background import Background
from scorers.evidence.wording import endings, head, listed_above, may_be_profession

Phrases = tuple[str, ...]


@lru_cache(maxsize=50_000)
def broader(term: str) -> frozenset[str]:
    return listed_above(term).union(endings(term)) - {term}


@lru_cache(maxsize=150_000)
def match(background: Background, term: str, phrase: str) -> float:
    """`film producer` is named by itself, probably by `American producer`, and hardly by `record producer`."""
    wanted, given = term.split(), phrase.split()
    if not wanted or not given:
        return 0
    if set(wanted) <= set(given):
        return 1
    if term in listed_above(phrase):
        return 0.8
    if wanted[-1] in given[-2:]:
        return 0.7 if len(given) == 1 or background.known(phrase) == wanted[-1] else 0.3
    return 0.3 if wanted[0] == given[-1] or not broader(term).isdisjoint(endings(phrase)) else 0


@lru_cache(maxsize=50_000)
def described(background: Background, term: str, listed: Phrases) -> tuple[float, float]:
    """How well a definition names the term, and how early."""
    matches = [match(background, term, phrase) for phrase in listed]
    if " " in term and set(term.split()) <= {word for phrase in listed for word in phrase.split()}:
        # `film director and producer`
        matches = [1 if head(phrase) == head(term) else own for phrase, own in zip(listed, matches, strict=True)]
    return max(matches), max([own / place for place, own in enumerate(matches, 1)])


@lru_cache(maxsize=20_000)
def defined(background: Background, lists: tuple[Phrases, ...]) -> dict[str, tuple[float, float]]:
    """The terms that some definitions name, each with the share that do, and how early."""
    found: dict[str, tuple[float, float]] = {}
    for listed in lists:
        places = {background.known(phrase): place for place, phrase in reversed([*enumerate(listed, 1)])}
        for term, place in places.items():
            if term and may_be_profession(term):
                share, earliness = found.get(term, (0, 0))
                found[term] = share + 1 / len(lists), earliness + 1 / place / len(lists)
    return found
