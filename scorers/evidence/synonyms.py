"""The many ways to word one value: `actress` for Actor, `Dutch` for Netherlands."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kbox_lite.graph import Graph
from kbox_lite.rdf.names import demonyms
from kbox_lite.rdf.terms import as_iri, is_english, title
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.text.countries import COUNTRIES, country_called
from kbox_lite.text.tokens import name_key, short_name, stems

_LEXICON = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))
_STANDARD = {
    " ".join(stems(wording)): " ".join(stems(line.partition(",")[0]))
    for line in _LEXICON["synonyms"]
    for wording in line.split(",")
}
_SYNONYM = re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, sorted(_STANDARD, key=len, reverse=True)))})(?!\S)")
_CLASSIFIER = re.compile(r" (?:music|industri|genr)$")  # texts say `heavy metal` for `Heavy metal music`
_NOT_PROFESSIONS = frozenset(stems(_LEXICON["not-professions"]))


def standard(text: str) -> str:
    """The text's stems, with one wording for each set of synonyms."""
    return _SYNONYM.sub(lambda match: _STANDARD[match[0]], " ".join(stems(text)))


standard_phrase = lru_cache(maxsize=200_000)(standard)


class Value(NamedTuple):
    """`names` are the value as given and as the graphs label it. A country also has `demonyms`, as name keys."""

    names: tuple[str, ...]
    demonyms: tuple[str, ...]
    term: str
    country: str
    country_keys: frozenset[str]


def plain_value(term: str) -> Value:
    return Value((term,), (), term, term, frozenset())


def is_profession(term: str) -> bool:
    return term.rpartition(" ")[2] not in _NOT_PROFESSIONS


def values(graph: Graph, texts: Iterable[str]) -> dict[str, Value]:
    given = {text: title(iri) if (iri := as_iri(text)) else text for text in texts}
    usual = {text: country_called(name) or name for text, name in given.items()}
    known = graph.resolve({*given, *usual.values()})
    stated: dict[str, list[str]] = defaultdict(list)
    iris = (iri for entity in known.values() for iri in entity.iris)
    for fact in graph.facts(iris, graph.vocabulary.predicates(Role.DEMONYM)):
        if fact.is_literal and is_english(fact.language):
            stated[fact.subject] += map(name_key, demonyms(fact.object))

    def value(text: str) -> Value:
        entity = known.get(usual[text] if usual[text] in COUNTRIES else text) or known.get(text)
        names = tuple(dict.fromkeys((given[text], entity.label) if entity else (given[text],)))
        iris = entity.iris if entity else ()
        own_demonyms = tuple(sorted({demonym for iri in iris for demonym in stated[iri]}))
        keys = {*own_demonyms, *(name_key(short_name(name)) for name in names)}
        for part in (usual[text], *_LEXICON["parts"].get(usual[text], ())):
            keys.update(map(name_key, COUNTRIES.get(part, ())))
        term = _CLASSIFIER.sub("", standard_phrase(short_name(given[text])))
        country = name_key(entity.label if entity and usual[text] not in COUNTRIES else usual[text])
        return Value(names, own_demonyms, term, country, frozenset(keys))

    return {text: value(text) for text in given}
