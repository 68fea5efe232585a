"""Terms: one spelling for the many ways to word a thing, and which things are kinds of which."""

import re
import tomllib
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from kbox_lite.text.tokens import content_words, short_name, stem, stems

_LEXICON = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _stemmed(text: str) -> str:
    """A stemmer would take the player for the game, and the engineer for the engine."""
    return " ".join([_UNSTEMMED.get(word) or stem(word) for word in content_words(text)])


_UNSTEMMED = {
    f"{word}{ending}": term
    for word, term in {"footballer": "footbal player", "engineer": "engineer", "animator": "animator"}.items()
    for ending in ("", "s")
}
_SYNONYMS = [_listed(line) for line in _LEXICON["synonyms"]]
_STANDARD = {_stemmed(wording): _stemmed(line[0]) for line in _SYNONYMS for wording in line}
_SYNONYM = re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, sorted(_STANDARD, key=len, reverse=True)))})(?!\S)")
# Texts say `heavy metal` for `Heavy metal music`, but not `science` for `Science fiction`.
_CLASSIFIER = re.compile(r" (?:music|industri|genr)$|(?<!scienc)(?<!\bnon)(?<!\bfan) (?:fiction|film)$")
_PREFIX_LETTERS = 5


def standard(text: str) -> str:
    """The text's stems, with one wording for each set of synonyms."""
    return _SYNONYM.sub(lambda match: _STANDARD[match[0]], _stemmed(text))


standard_phrase = lru_cache(maxsize=100_000)(standard)

BEST_WORDINGS = {standard(line[0]): line[0] for line in _SYNONYMS}
VAGUE = frozenset(map(standard, _listed(_LEXICON["vague"])))
RANKS, _OFFICES = (frozenset(map(standard, _listed(_LEXICON[key]))) for key in ("ranks", "offices"))
PEOPLE, NOT_PEOPLE = (frozenset(_listed(_LEXICON[key])) for key in ("people", "not-people"))
COUNTRY_PARTS: dict[str, list[str]] = _LEXICON["parts"]
_NOT_PROFESSIONS = frozenset(stems(_LEXICON["not-professions"]))
_INCOMPLETE = frozenset(map(standard, _listed(_LEXICON["incomplete"])))
_MODIFIERS = frozenset(stems(_LEXICON["modifiers"]))
_PARENTS: dict[str, set[str]] = defaultdict(set)
for _parent, _children in _LEXICON["narrower"].items():
    for _child in _listed(_children):
        _PARENTS[standard(_child)].add(standard(_parent))
LISTED = frozenset(BEST_WORDINGS).union(_PARENTS, *_PARENTS.values())


@lru_cache(maxsize=100_000)
def term_of(name: str) -> str:
    return _CLASSIFIER.sub("", standard_phrase(short_name(name).replace("isation", "ization")))


def general_name(name: str) -> str:
    """`Horror` for `Horror film`, which would be wrong for a novelist."""
    is_classified = name.endswith((" film", " fiction")) and term_of(name) != standard_phrase(name)
    return capitalised(name.rpartition(" ")[0] if is_classified else name)


def head(term: str) -> str:
    return term.rpartition(" ")[2]


@lru_cache(maxsize=100_000)
def endings(term: str) -> tuple[str, ...]:
    """Its last three words, two, and one."""
    words = term.split()
    return tuple(" ".join(words[-length:]) for length in (3, 2, 1) if len(words) >= length)


@lru_cache(maxsize=100_000)
def listed_above(term: str) -> frozenset[str]:
    """What the lexicon says that the term is a kind of."""
    parents = {parent for ending in endings(term) for parent in _PARENTS.get(ending, ())}
    if term[:1].isdigit() and head(term) in _OFFICES:
        parents.add("politician")
    return frozenset(parents.union(*map(listed_above, parents)) - {term})


def may_be_profession(term: str) -> bool:
    return head(term) not in _NOT_PROFESSIONS


def is_well_formed(term: str) -> bool:
    """Unlike `player` and `former tennis player`."""
    return term not in _INCOMPLETE and not (" " in term and term.partition(" ")[0] in _MODIFIERS)


@lru_cache(maxsize=20_000)
def prefixes(term: str) -> tuple[frozenset[str], ...]:
    """For each of the term's words, how it and its synonyms begin, with the space before: to search long texts."""
    others = {head(wording) for wording, usual in _STANDARD.items() if f" {term}".endswith(f" {usual}")}
    *first, last = [{word} for word in term.split() or [term]]
    return tuple(
        frozenset(f" {word.removesuffix('i')[:_PREFIX_LETTERS] or word}" for word in words)
        for words in (*first, last | (others - VAGUE - {"player", "leader", "person", "state", "law", "star"}))
    )


def capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


def qualifier(title: str) -> str:
    """`poet` in `Ann Lee (poet)`."""
    return title[title.rfind("(") + 1 : -1] if title.endswith(")") else ""
