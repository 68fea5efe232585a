"""A seeded graph in DBpedia's proportions, with every predicate that Sparqloscope's queries name.

An article has a label, an abstract, types, categories, ids, twins in other languages, redirects with labels of their
own, and links whose targets follow Zipf's law. The first articles are the hubs, and the professions.
"""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice

from kbox_lite.rdf.terms import PREFIXES, as_iri

TRIPLES_PER_ARTICLE = 24
PROFESSIONS = 200
_SYLLABLES = [consonant + vowel for consonant in "bcdfghlmnprstvwz" for vowel in "aeiou"]
_CLASSES = ("Person", "Person", "Place", "Film", "Company", "Album", "Species")
_LINKS = ("birthPlace", "country", "genre", "starring", "location", "team", "award", "author", "hometown")
_RARE = """dbo:fuelSystem dbp:viaf dbp:bronzeVie dbp:assetsYear dbp:originalLanguage dbp:teamlink dbp:libraryName
    dbp:goldVie dbp:3rdSeed dbp:flagsize dbp:creation dbp:firstrundate dbp:sporeprintcolor dbo:rotationPeriod dbp:c2a
    dbp:eng1Note dbp:keypeople dbp:worldsteams dbp:write dbo:constructionMaterial dbp:chiefscout dbp:hub dbp:elections
    dbp:grandfathers dbp:manofmatch""".split()  # noqa: SIM905
_DISTRICT = 12  # municipalities that border on each other

Statements = Iterator[tuple[str, str, str]]  # the predicate is a prefixed name


@lru_cache(maxsize=100_000)
def name(number: int) -> str:
    """Two words, different for each number."""
    scrambled = number * 2_654_435_761 % 80**5
    syllables = [_SYLLABLES[scrambled // 80**place % 80] for place in range(5)]
    return f"{''.join(syllables[:2])} {''.join(syllables[2:])}".title()


def iri(number: int, namespace: str = PREFIXES["dbr"]) -> str:
    return f"<{namespace}{name(number).replace(' ', '_')}>"


def zipf(chance: random.Random, entities: int) -> int:
    return int(entities ** chance.random()) - 1


def clean(triples: int) -> Iterator[str]:
    chance, articles = random.Random(0), triples // TRIPLES_PER_ARTICLE
    parts = (_article(number, articles, chance) if number >= 0 else _taxonomy(articles) for number in count(-1))
    lines = (f"{subject} {_term(predicate)} {value} .\n" for part in parts for subject, predicate, value in part)
    return islice(lines, triples)


def _taxonomy(articles: int) -> Statements:
    """A small ontology, under which hangs a YAGO class for every twenty articles."""
    for kind in dict.fromkeys(_CLASSES):
        yield _term(f"dbo:{kind}"), "rdfs:subClassOf", _term("owl:Thing")
        yield _term(f"dbo:{kind}"), "rdfs:label", f'"{kind.lower()}"@en'
    for number in range(articles // 20):
        above = iri(number // 8, PREFIXES["dbyago"]) if number >= 8 else _term(f"dbo:{_CLASSES[number % 7]}")
        yield iri(number, PREFIXES["dbyago"]), "rdfs:subClassOf", above
        yield iri(number, PREFIXES["dbyago"]), "rdfs:label", f'"{name(number).lower()}"@en'
    yield _term("dbr:Besazio"), "dbp:neighboringMunicipalities", iri(0)


def _article(number: int, articles: int, chance: random.Random) -> Statements:
    subject, label, kind = iri(number), name(number), chance.choice(_CLASSES)
    targets = [zipf(chance, articles) for _ in range(6)]
    jobs = dict.fromkeys(zipf(chance, PROFESSIONS) for _ in range(2)) if kind == "Person" else {}
    what = " and ".join(name(job).lower() for job in jobs) or kind.lower()
    comment = f"{label} is a {what}, known with {', '.join(map(name, targets))}."
    yield subject, "rdfs:label", f'"{label}"@en'
    yield subject, "rdfs:comment", f'"{comment}"@en'
    if number % 2:
        more = f" It was named after {name(zipf(chance, articles))} in {1500 + number % 500}." * (number % 3)
        yield subject, "dbo:abstract", f'"{comment}{more}"@en'
    yield subject, "rdf:type", _term(f"dbo:{kind}")
    yield subject, "rdf:type", iri(zipf(chance, max(articles // 20, 1)), PREFIXES["dbyago"])
    yield from ((subject, "dbo:occupation", iri(job)) for job in jobs)
    for link, target in zip(chance.sample(_LINKS, len(targets)), targets, strict=True):
        yield subject, f"dbo:{link}", iri(target)
    yield from _bookkeeping(number, articles, chance)
    yield from _other_names(number, chance)
    yield from _infobox(number, articles, chance)


def _bookkeeping(number: int, articles: int, chance: random.Random) -> Statements:
    subject, page = iri(number), iri(number, "http://en.wikipedia.org/wiki/")
    yield subject, "dbo:wikiPageID", _typed(number * 7 + 1, "integer")
    yield subject, "dbo:wikiPageRevisionID", _typed(chance.randrange(10**9), "integer")
    yield subject, "foaf:isPrimaryTopicOf", page
    yield page, "dc:language", '"en"'
    if number % 2:
        yield page, "rdf:type", _term("foaf:Document")
    yield subject, "owl:sameAs", f"<{PREFIXES['wd']}Q{number + 1}>"
    for language in chance.sample(("de", "fr", "es", "it", "ja"), chance.randrange(5)):
        yield subject, "owl:sameAs", iri(number, f"http://{language}.dbpedia.org/resource/")
    for category in dict.fromkeys(zipf(chance, max(articles // 4, 1)) for _ in range(2)):
        yield subject, "dct:subject", iri(category, PREFIXES["dbc"])


def _other_names(number: int, chance: random.Random) -> Statements:
    subject, (first, last) = iri(number), name(number).split()
    for alias in chance.sample((f"{last}, {first}", f"{first} {last}s", f"{first} de {last}"), chance.randrange(4)):
        redirect = f"<{PREFIXES['dbr']}{alias.replace(' ', '_')}>"
        yield redirect, "dbo:wikiPageRedirects", subject
        yield redirect, "rdfs:label", f'"{alias}"@en'
    if number % 5 == 0:
        yield subject, "dbo:alias", f'"{last}"@en'
        yield subject, "rdfs:label", f'"{first}é {last}"@fr'


def _infobox(number: int, articles: int, chance: random.Random) -> Statements:
    subject = iri(number)
    if number % 50 == 0:
        yield subject, "dbo:absoluteMagnitude", _typed(round(chance.gauss(12, 4), 1), "double")
    if number % 10 == 0:
        yield subject, "dbo:years", _typed(f"{1900 + number % 121}-{1 + number % 11:02}-{1 + number % 27:02}", "date")
    if number % 40 == 0:
        yield from ((subject, each, _typed(chance.randrange(9), "integer")) for each in ("dbp:goals", "dbp:score"))
    if number < articles // 200:
        for predicate in ("dbp:neighboringMunicipalities", "dbo:neighboringMunicipality"):
            for other in chance.sample(range(_DISTRICT), 3):
                yield subject, predicate, iri(number // _DISTRICT * _DISTRICT + other)
    if number % 100 == 0:
        yield from ((subject, rare, iri(zipf(chance, articles))) for rare in chance.sample(_RARE, 5))


@lru_cache
def _term(prefixed: str) -> str:
    return f"<{as_iri(prefixed)}>"


def _typed(value: object, datatype: str) -> str:
    return f'"{value}"^^<{PREFIXES["xsd"]}{datatype}>'
