"""A predicate as a sentence. Predicates that give the same sentence are spellings of one relation."""

import re
import tomllib
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kbox_lite.extraction.tagger import is_common_word, is_verb
from kbox_lite.text.tokens import stem_set
from ranker.wording.names import capitalised, possessive
from ranker.wording.sorts import Sort

PLAIN = "plain"  # the id of all relations that are worded from their predicate's label
EXTRACTED = "extracted"
_PREPOSITIONS = ("by", "in", "of", "to", "at", "on", "for", "with", "from", "after", "as")
_UNITS = {unit.lower(): unit for unit in ("EUR", "USD", "GBP", "kg", "km", "cm", "mm", "m", "kW")}  # as in `price_eur`


class Relation(NamedTuple):
    """`pattern` has `{s}` and `{o}`; if `is_inverse`, they stand for the fact's object and subject."""

    id: str
    pattern: str
    cues: frozenset[str]
    past: str = ""
    sorts: tuple[frozenset[str], frozenset[str]] = (frozenset(), frozenset())
    is_inverse: bool = False
    is_symmetric: bool = False
    is_single: bool = False

    def fits(self, subject: Sort, value: Sort) -> bool:
        ends = (value, subject) if self.is_inverse else (subject, value)
        return all(not allowed or sort in allowed for sort, allowed in zip(ends, self.sorts, strict=True))

    def sentence(self, first: str, second: str, *, is_past: bool = False) -> str:
        """`first` and `second` fill `{s}` and `{o}`."""
        pattern = (is_past and self.past) or self.pattern
        if re.match(r"(?i)[aeio]|u(?!ni|s)", second):
            pattern = pattern.replace(" a {o}", " an {o}")
        if " the {o}" in pattern:
            second = re.sub("^[Tt]he ", "", second)
        slots = {"{s}'s": possessive(first), "{s}": first, "{o}": second}
        return capitalised(re.sub(r"\{s\}'s|\{[so]\}", lambda slot: slots[slot[0]], pattern))


def _read() -> tuple[dict[str, Relation], dict[str, list[Relation]]]:
    by_id, by_label = {}, defaultdict(list)
    for name, entry in tomllib.loads(Path(__file__).with_name("relations.toml").read_text("utf-8")).items():
        labels = [label.strip() for label in entry["says"].split(",") if label]
        by_id[name] = relation = Relation(
            name,
            entry["pattern"],
            stem_set(entry.get("cues", "")),
            entry.get("past", ""),
            (frozenset(entry.get("s", "").split()), frozenset(entry.get("o", "").split())),
            is_single=entry.get("single", False),
        )
        for label in labels:
            is_inverse, bare = label.startswith("~"), label.lstrip("~")
            is_symmetric = {bare, f"~{bare}"} <= set(labels)
            if not (is_symmetric and is_inverse):
                by_label[bare].append(relation._replace(is_inverse=is_inverse, is_symmetric=is_symmetric))
    return by_id, dict(by_label)


RELATIONS, _BY_LABEL = _read()
RELATION_IDS = (*RELATIONS, PLAIN, EXTRACTED)


@lru_cache(maxsize=20_000)
def known_as(label: str) -> list[Relation]:
    """The relations that a predicate with this label may state."""
    return _BY_LABEL.get(readable(label), [])


@lru_cache(maxsize=50_000)
def between(label: str, subject: Sort, value: Sort, is_raw: bool = False) -> Relation:
    """The first pattern that fits the two sorts, or else the label's own words."""
    return next((each for each in known_as(label) if each.fits(subject, value)), None) or plain(label, is_raw)


def plain(label: str, is_raw: bool = False) -> Relation:
    """An infobox's raw key is a heading, even where it looks like a verb: `founded` may give a place or a year."""
    words = readable(label).split() or ["related", "to"]
    unit = _UNITS.get(words[-1], "") if len(words) > 1 else ""
    words = words[: -1 if unit else None]
    phrase = " ".join(words)
    if is_raw and (words[-1] in _PREPOSITIONS or words[-1].endswith("ed")) and words[-1] != "by":
        pattern = f"{{s}} ({phrase}: {{o}})"
    elif words[0] == "has" and len(words) > 1 and not is_verb(words[1]):
        pattern = f"{{s}} has the {phrase[4:]} {{o}}"
    elif words[0] in ("is", "was", "has") or (is_verb(words[0]) and words[0].endswith("s") and not is_raw):
        pattern = f"{{s}} {phrase} {{o}}"
    elif words[-1] in _PREPOSITIONS and len(words) > 1:
        is_active = words[0].endswith("s")
        pattern = f"{{s}} {'' if is_active else 'was ' if words[0].endswith('ed') else 'is '}{phrase} {{o}}"
    elif is_verb(words[0]) and len(words) == 1 and not is_raw:
        pattern = f"{{s}} {phrase} {{o}}"
    else:
        pattern = f"{{s}}'s {phrase} {'include' if re.search('[^sui]s$', phrase) else 'is'} {{o}}"
    return Relation(PLAIN, f"{pattern} {unit}".strip(), stem_set(phrase))


def extracted(phrase: str) -> Relation:
    """For an extracted relation, which is a verb phrase already."""
    return Relation(EXTRACTED, f"{{s}} {re.sub('[{}]', '', phrase)} {{o}}", stem_set(phrase))


@lru_cache(maxsize=20_000)
def readable(label: str) -> str:
    """In lower case, without asides, and with an infobox's `primeminister` in two words."""
    return " ".join(map(_parted, re.sub(r"\s*\(.*|[{}]", "", label).lower().split()))


def _parted(word: str) -> str:
    if len(word) < 9 or is_common_word(word) or is_verb(word) or any(word in label.split() for label in _BY_LABEL):
        return word
    halves = ((word[:at], word[at:]) for at in range(4, len(word) - 3))
    return next((" ".join(pair) for pair in halves if all(map(is_common_word, pair))), word)
