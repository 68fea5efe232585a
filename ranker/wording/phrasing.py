"""A predicate as a sentence. Predicates that give the same sentence are spellings of one relation."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kbox_lite.extraction.tagger import is_verb
from kbox_lite.rdf.terms import term_words
from kbox_lite.text.tokens import stem_set

_TAKES_THE = re.compile(
    r"^(?:United |(?:Republic|Kingdom|University|Battle|Gulf|Department|Senate|Parliament"
    r"|President|Prime Minister) of )"
    r"|^(?:Netherlands|Philippines)$"
    r"|^[A-Z].* (?:Union|Republic|Empire|Party|Senate|Congress|Army|Navy|Ocean|Sea|War)(?: of .*)?$|^[A-Z]\w+ language$"
)


class Phrasing(NamedTuple):
    """`pattern` has `{s}` and `{o}`; if `is_inverse`, they stand for the fact's object and subject."""

    pattern: str
    is_inverse: bool
    is_symmetric: bool
    cues: frozenset[str]
    is_curated: bool = False

    def sentence(self, subject: str, value: str) -> str:
        first, second = (value, subject) if self.is_inverse else (subject, value)
        names = {"s": _as_in_prose(first), "o": _as_in_prose(second)}
        pattern = (
            self.pattern.replace(" a {o}", " an {o}") if second.lower().startswith(tuple("aeio")) else self.pattern
        )
        sentence = re.sub(r"\{([so])\}", lambda slot: names[slot[1]], pattern)
        sentence = re.sub(r"(?i)\b(the) the ", r"\1 ", sentence)
        sentence = re.sub(r"(?<=[a-z]es)'s\b|(?<=[a-z]ns)'s\b", "'", sentence)
        return sentence[0].upper() + sentence[1:] if sentence.startswith("the ") else sentence


def _as_in_prose(name: str) -> str:
    name = re.sub(r" \([^()]*\)$", "", name)
    return f"the {name}" if _TAKES_THE.search(name) else name


def _curated() -> dict[str, Phrasing]:
    phrasings = {}
    for pattern, entry in tomllib.loads(Path(__file__).with_name("patterns.toml").read_text("utf-8")).items():
        names = entry["says"].split(", ")
        for name in reversed(names):
            is_symmetric = {name.lstrip("~"), "~" + name.lstrip("~")} <= set(names)
            phrasings[name.lstrip("~")] = Phrasing(pattern, name[0] == "~", is_symmetric, stem_set(entry["cues"]), True)
    return phrasings


_CURATED = _curated()
_PREPOSITIONS = ("by", "in", "of", "to", "at", "on", "for", "with", "from", "after", "as")


@lru_cache(maxsize=20_000)
def of_predicate(iri: str, label: str) -> Phrasing:
    if curated := _CURATED.get(term_words(iri)) or _CURATED.get(label.lower()):
        return curated
    words = re.sub(r"\s*\(.*|[{}]", "", label).split() or ["related", "to"]
    phrase = " ".join(words)
    if re.fullmatch("(north|south)?(east|west)?", phrase):
        pattern = f"{{o}} lies to the {phrase} of {{s}}"
    elif words[0] == "has" and len(words) > 1 and not is_verb(words[1]):
        pattern = f"{{s}}'s {phrase[4:]} is {{o}}"
    elif words[0] in ("is", "was", "has") or (is_verb(words[0]) and (words[0].endswith("s") or len(words) == 1)):
        pattern = f"{{s}} {phrase} {{o}}"
    elif words[-1] in _PREPOSITIONS:
        pattern = f"{{s}} {'was' if words[0].endswith('ed') else 'is'} {phrase} {{o}}"
    elif len(words) == 1 and phrase.endswith("ed"):
        pattern = f"{{s}} {phrase} {{o}}"
    else:
        pattern = f"{{s}}'s {phrase} {'include' if re.search('[^sui]s$', phrase) else 'is'} {{o}}"
    return Phrasing(pattern, False, False, stem_set(phrase))


def of_relation(phrase: str) -> Phrasing:
    """For an extracted relation, which is a verb phrase already."""
    return Phrasing(f"{{s}} {re.sub('[{}]', '', phrase)} {{o}}", False, False, stem_set(phrase))
