"""Lookup as you type: by a name, its words in any order, their beginnings, and words with a slip in them."""

from collections.abc import Iterator
from difflib import get_close_matches
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbox_lite.indexes.name_words import NAME_WORDS, WIDTH, NameWords
from kbox_lite.linking.candidates import Candidates, Entry, mass
from kbox_lite.linking.identity import Thing
from kbox_lite.linking.meanings import ranked
from kbox_lite.rdf.names import NameKind
from kbox_lite.rdf.terms import PREFIXES, WIKIPEDIA_PAGES, as_iri, title
from kbox_lite.text.tokens import name_key, words

_MOST_WORDS = 12
_HOLDS_THE_WORDS, _BEGINS_SO, _HAS_A_SLIP = 0.02, 0.5, 0.02  # each takes this much of a name's mass
_IN_AN_ALIAS = 0.05  # the famous have nicknames that hold any word
_SHORTEST_WITH_SLIP, _SURE_START = 4, 7  # letters; a longer word may have a second slip after these
_CLOSE, _CLOSE_ONES = 0.8, 5  # by difflib's ratio
_FIRST_ENTRIES = 1 << 14

Entries = NDArray[np.uint32]


class Hit(NamedTuple):
    merit: float
    thing: Thing
    name: str
    is_exact: bool


def lookup(candidates: Candidates, text: str, limit: int, near: bool) -> list[Hit]:
    """The name's own likeliest meaning first, so that every command agrees. Then the most prominent of what fits."""
    found = ranked(candidates, text)
    meant = [Hit(each.mass, each.thing, each.spelling, each.is_whole) for each in found]
    if not near:
        return [hit for hit in meant if hit.is_exact][:limit]
    if iri := as_iri(text.strip()):
        if meant or not iri.startswith((*PREFIXES.values(), *WIKIPEDIA_PAGES)):
            return meant
        text = title(iri)
    typed = words(text)
    if not 0 < len(typed) <= _MOST_WORDS:
        return meant[:limit]
    hits = [*meant, *_by_words(candidates, typed, limit, with_slips=False)]
    if len({hit.thing for hit in hits}) < limit or not meant:
        hits += _by_words(candidates, typed, limit, with_slips=True)
    if not hits and len(typed) > 1:
        hits = list(_by_all_but_one_word(candidates, typed))
    best = {meant[0].thing: meant[0]} if found and found[0].kind <= NameKind.SURNAME else {}
    for hit in sorted(hits, key=lambda hit: (-hit.merit, hit.thing.records, hit.name)):
        best.setdefault(hit.thing, hit)
    return list(best.values())[:limit]


def _by_words(candidates: Candidates, typed: list[str], limit: int, with_slips: bool) -> Iterator[Hit]:
    if with_slips and max(map(len, typed)) < _SHORTEST_WITH_SLIP:
        return
    for number, graph in enumerate(candidates.identities.graphs):
        index = NAME_WORDS.of(graph)
        readings = [_readings(index, word, with_slips, is_last=at == len(typed)) for at, word in enumerate(typed, 1)]
        lists = [[index.entries(numbers) for numbers in each] for each in readings]
        # An entity may have many names that fit, and the likeliest names are not always the closest.
        for entry in _in_all(lists, 4 * limit + 20):
            if hit := _hit(candidates.entry(number, entry), typed, with_slips):
                yield hit


def _by_all_but_one_word(candidates: Candidates, typed: list[str]) -> Iterator[Hit]:
    """`Marie Curry` is two slips from `Marie Curie`, but close as a whole."""
    for at in range(len(typed)):
        for hit in _by_words(candidates, typed[:at] + typed[at + 1 :], _CLOSE_ONES, with_slips=False):
            if get_close_matches(" ".join(typed), [name_key(hit.name)], cutoff=_CLOSE):
                yield hit


def _readings(index: NameWords, word: str, with_slips: bool, is_last: bool) -> list[range]:
    """The words of the index that this one may be."""
    if not with_slips or len(word) < _SHORTEST_WITH_SLIP or word.isdigit():
        return index.find([word], as_prefixes=True)
    found = index.find([word], as_prefixes=True)
    found += index.find(_slips(word[: WIDTH + 1]), as_prefixes=is_last and len(word) > _SHORTEST_WITH_SLIP + 1)
    if len(word) > _SURE_START:
        alike = {
            index[number]
            for numbers in index.find(_slips(word[:_SURE_START]), as_prefixes=True)
            for number in numbers[:30]
        }
        found += index.find(get_close_matches(word[:WIDTH], sorted(alike), _CLOSE_ONES, _CLOSE), as_prefixes=False)
    return found


def _slips(word: str) -> list[str]:
    """With one letter dropped, swapped with the next, changed or added."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    return [
        *(head + tail[1:] for head, tail in cuts),
        *(head + tail[1::-1] + tail[2:] for head, tail in cuts),
        *(head + letter + tail[skip:] for head, tail in cuts for letter in ascii_lowercase for skip in (0, 1)),
    ]


def _in_all(lists: list[list[Entries]], most: int) -> list[int]:
    """The first entries that are in one of each word's lists. Most searches end among the likeliest few thousand."""
    if not all(lists):
        return []
    fewest, *others = sorted((each[0] if len(each) == 1 else np.concatenate(each) for each in lists), key=len)
    bound, last = _FIRST_ENTRIES, int(fewest.max())
    while True:
        found = fewest[fewest < bound]
        for entries in others:
            if len(found):
                marked = np.zeros(min(bound, last + 1), bool)
                marked[found] = True
                found = entries[entries < len(marked)]
                found = found[marked[found]]
        if len(found) >= most or bound > last:
            return [int(entry) for entry in np.unique(found)[:most]]
        bound *= 16


def _hit(entry: Entry, typed: list[str], with_slips: bool) -> Hit | None:
    own = words(entry.spelling)
    if own == typed:  # one of many namesakes
        return Hit(mass(entry) * _HOLDS_THE_WORDS, entry.thing, entry.spelling, entry.spelling.isascii())
    merit, unused = mass(entry) * _HOLDS_THE_WORDS * (_IN_AN_ALIAS if entry.kind is NameKind.ALIAS else 1), own.copy()
    for word in sorted(typed, key=len, reverse=True):
        match = word if word in unused else next((each for each in unused if each.startswith(word)), None)
        if match is None and not (with_slips and len(word) >= _SHORTEST_WITH_SLIP and len(own) >= len(typed)):
            return None  # two of the typed words stand for one of the name's
        if match:
            unused.remove(match)
        merit *= 1 if match == word else _BEGINS_SO if match else _HAS_A_SLIP
    in_order = " ".join(own).startswith(" ".join(typed))
    return Hit(
        merit * (1 + in_order) / (1 + len(own) - len(typed)) ** 0.5 if len(own) >= len(typed) else 0,
        entry.thing,
        entry.spelling,
        False,
    )
