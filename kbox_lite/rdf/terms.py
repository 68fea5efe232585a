"""Facts, and IRIs in their long, prefixed and readable forms."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

from pyoxigraph import NamedNode

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "sh": "http://www.w3.org/ns/shacl#",
    "geo": "http://www.w3.org/2003/01/geo/wgs84_pos#",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dct": "http://purl.org/dc/terms/",
    "dcterms": "http://purl.org/dc/terms/",
    "schema": "http://schema.org/",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "dbr": "http://dbpedia.org/resource/",
    "dbc": "http://dbpedia.org/resource/Category:",
    "dbyago": "http://dbpedia.org/class/yago/",
    "yago": "http://yago-knowledge.org/resource/",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "wikibase": "http://wikiba.se/ontology#",
    "concept": "urn:kbox:concept/",
    "phrase": "urn:kbox:phrase/",
    "relation": "urn:kbox:relation/",
    "weight": "urn:kbox:property/type/",
    "table": "urn:kbox:table/",
    "row": "urn:kbox:row/",
    "column": "urn:kbox:column/",
}
# Strings as Turtle and SPARQL write them.
LONG_STRING = "|".join(rf"{mark * 3}(?:[^{mark}\\]|\\.|{mark}(?!{mark * 2}))*+{mark * 3}" for mark in "\"'")
SHORT_STRING = "|".join(rf"{mark}(?:[^{mark}\\\n]|\\.)*+{mark}" for mark in "\"'")

_LONGEST_FIRST = sorted(PREFIXES.items(), key=lambda item: -len(item[1]))
PLAIN_PHRASE = re.compile(r"[A-Za-z0-9 .-]+")
_YAGO_ESCAPE = re.compile(r"_u([0-9A-F]{4})_")
_YAGO_CLASS_AFFIXES = re.compile(r"^(?:[Ww]ikicat(?:egory)?_?|wordnet_|[Yy]ago(?=[A-Z]))|_?\d{9}$")
_CAMEL_JOINT = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
ENGLISH_TAGS = "(?:en|eng|mul)(?:-.*)?|"
WIKIPEDIA_PAGES = ("https://en.wikipedia.org/wiki/", "http://en.wikipedia.org/wiki/")
ENTITY_NAMESPACES = (PREFIXES["dbr"], PREFIXES["yago"])
_WIKIPEDIA_NAMESPACES = (*ENTITY_NAMESPACES, *WIKIPEDIA_PAGES)


class Fact(NamedTuple):
    """A triple as plain text: IRIs in full, blank nodes as `_:id`, literals as their value.

    One that was read through a helper node may have dates, and the helper's other facts as `details`.
    """

    subject: str
    predicate: str
    object: str
    source: str
    datatype: str | None = None
    language: str | None = None
    start: str = ""
    end: str = ""
    unit: str = ""
    details: "tuple[Fact, ...]" = ()

    @property
    def is_literal(self) -> bool:
        return self.datatype is not None

    @property
    def is_link(self) -> bool:
        """Whether both ends are IRIs."""
        return not (self.is_literal or self.object.startswith(("_:", "<<")) or self.subject.startswith("_:"))


def as_iri(text: str) -> str | None:
    """The IRI that `text` spells, in full, in angle brackets or with a known prefix."""
    prefix, _, rest = text.partition(":")
    if rest and prefix in PREFIXES:
        text = PREFIXES[prefix] + rest
    elif text.startswith("<") and text.endswith(">"):
        text = text[1:-1]
    elif not rest.startswith("//") and prefix != "urn":
        return None
    try:
        return NamedNode(text).value
    except ValueError:
        return None


def compact(iri: str) -> str:
    for prefix, namespace in _LONGEST_FIRST:
        if iri.startswith(namespace) and iri != namespace:
            return f"{prefix}:{iri[len(namespace) :]}"
    return iri


def sparql_terms(iris: Iterable[str]) -> str:
    """IRIs for a query. pyoxigraph writes each one, so that none can break out of its brackets."""
    return " ".join(map(str, map(NamedNode, iris)))


def phrase_iri(namespace: str, phrase: str) -> str:
    """An IRI for a piece of text: `albert einstein` ends in `albert_einstein`, and no two phrases share one."""
    local = phrase if PLAIN_PHRASE.fullmatch(phrase) else quote(phrase, safe=" ").replace("_", "%5F")
    return namespace + local.replace(" ", "_")


def phrase_of(iri: str) -> str:
    return unquote(iri.rpartition("/")[2].replace("_", " "))


def wikipedia_namespace(iri: str) -> str | None:
    """The IRI's namespace, if it is one whose local names are Wikipedia titles."""
    for namespace in _WIKIPEDIA_NAMESPACES:
        if iri.startswith(namespace):
            return namespace
    return None


@lru_cache(maxsize=50_000)
def title(iri: str) -> str:
    """The name that an entity's IRI spells: `dbr:AC/DC` gives `AC/DC`."""
    namespace = wikipedia_namespace(iri)
    local = iri.removeprefix(namespace) if namespace else re.split("[/#:]", iri.rstrip("/#"))[-1]
    if "_u" in local:
        local = _YAGO_ESCAPE.sub(lambda escape: _character(int(escape[1], 16)), local)
    return " ".join(unquote(local).replace("_", " ").split()) or iri


def wikipedia_title(iris: Iterable[str]) -> str | None:
    """By the first of an entity's IRIs that spells one."""
    return next((title(iri) for iri in iris if wikipedia_namespace(iri)), None)


@lru_cache(maxsize=100_000)
def term_words(iri: str) -> str:
    """The words in a class's or predicate's IRI: `dbyago:WikicatBritishHistorians` gives `british historians`."""
    bare = _YAGO_CLASS_AFFIXES.sub("", title(iri).replace(" ", "_"))
    return _CAMEL_JOINT.sub(" ", bare).replace("_", " ").strip().lower() or title(iri)


def has_yago_affixes(label: str) -> bool:
    return _YAGO_CLASS_AFFIXES.search(label) is not None


@lru_cache(maxsize=1000)
def is_english(language: str | None) -> bool:
    """Untagged text counts, as do YAGO's tags `eng` and `mul` (the same in many languages)."""
    return not language or re.fullmatch(ENGLISH_TAGS, language.lower()) is not None


def _character(code: int) -> str:
    return " " if 0xD800 <= code <= 0xDFFF else chr(code)
