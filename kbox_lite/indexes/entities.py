"""A graph's entities in rows, the weightiest first, each with its label and the evidence of its identity.

The indexes that need this one find `entities(row, id, weight, traits)` and `redirects(origin, target)` in its tables.
"""

from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from kbox_lite.indexes import arrays
from kbox_lite.indexes.arrays import Arrays, Keyed, Lists, Texts, digest, digest_sql
from kbox_lite.indexes.cache import Index, Site
from kbox_lite.indexes.links import LINKS
from kbox_lite.indexes.roles import ROLES, playing, vocabulary_of
from kbox_lite.indexes.triples import TRIPLES
from kbox_lite.rdf.terms import (
    ENGLISH_TAGS,
    ENTITY_NAMESPACES,
    PREFIXES,
    WIKIPEDIA_PAGES,
    title,
    wikipedia_namespace,
)
from kbox_lite.rdf.vocabulary import PLUMBING_ROLES, Role
from kbox_lite.storage.dataset import TABLES, Dataset
from kbox_lite.storage.manifest import Kind
from kbox_lite.storage.table import Table, quoted

IS_ENGLISH = f"(language IS NULL OR regexp_full_match(language, '(?i){ENGLISH_TAGS}'))"
_SCHEMA_TYPES = [
    *(PREFIXES["owl"] + name for name in ("Class", "ObjectProperty", "DatatypeProperty", "AnnotationProperty")),
    *(PREFIXES["rdfs"] + name for name in ("Class", "Datatype")),
    PREFIXES["rdf"] + "Property",
]
_REDIRECT_HOPS = 8
_LISTS_NAMESAKES = r"(?:may|can|might|commonly|often|usually) (?:also )?refers? to[^.]{0,30}:?$"


class Trait(IntEnum):
    """Bits."""

    TERM = 1  # a predicate, or a class that is nothing else
    BARE = 2  # the subject of no fact
    TITLED = 4  # has a Wikipedia title
    LABELLED = 8  # has a label that the graph states
    ENGLISH = 16  # and it is English


class _Title(NamedTuple):
    id: int
    title: str


_TITLES = Table("titles", _Title)


class Entities:
    """An entity's weight counts its facts and the links to it. A page with only a label weighs nothing."""

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        columns = Arrays(folder, dataset)
        self.iris, self.labels = Texts(columns, "iris"), Texts(columns, "labels")
        self.weights, self.degrees, self.traits = columns["weights"], columns["degrees"], columns["traits"]
        self.marks, self.bearers = Lists(columns, "marks"), Keyed(columns, "bearers")
        self.total_weight = columns["total"][0]


def title_mark(text: str) -> int:
    """Entities are the same if they share a mark: the digest of an IRI, or of a Wikipedia title."""
    return digest(f"title {text}")


def _build(site: Site) -> None:
    bench = site.bench
    with bench.writing(site.folder / TABLES, "ROW_GROUP_SIZE 122880"):
        _write_redirects(site)
        _stage_weights(site)
        _stage_terms(site)
        _write_titles(site)
        _stage_labels(site)
        bench.stage(
            "side.entities",
            f"""SELECT (row_number() OVER (ORDER BY weight DESC, id) - 1)::INTEGER AS row, id, weight,
                    (if(id IN (FROM schema_terms), {Trait.TERM:d}, 0) + if(is_bare, {Trait.BARE:d}, 0)
                        + if(id IN (SELECT id FROM side.titles), {Trait.TITLED:d}, 0) + coalesce(traits, 0)) AS traits
                FROM weighed LEFT JOIN (SELECT id, traits FROM labels) USING (id) ORDER BY row""",
            drop="weighed schema_terms",
        )
        arrays.write_columns(site, 'SELECT weight AS "weights.f", traits AS "traits.B" FROM side.entities')
        degrees = 'SELECT coalesce(outgoing + incoming, 0) AS "degrees.I"'
        arrays.write_columns(site, f"{degrees} FROM side.entities LEFT JOIN links.entities USING (id) ORDER BY row")
        arrays.write_columns(site, 'SELECT coalesce(sum(weight), 0)::DOUBLE AS "total.d" FROM side.entities')
        for name, texts in (("iris", "triples.nodes"), ("labels", "labels")):
            spelled = f"SELECT row, coalesce(text, '') AS text FROM side.entities LEFT JOIN {texts} USING (id)"
            bench.stage("spelled", spelled)
            bench.stage("spelled", "SELECT text FROM spelled ORDER BY row")
            arrays.write_texts(site, name, "spelled", "text")
        bench.drop("spelled labels")
        _write_marks(site)


def _write_redirects(site: Site) -> None:
    """From each alias's IRI to the end of its chain."""
    site.bench.stage(
        "side.redirects",
        f"""WITH RECURSIVE step AS (
                SELECT subject, object FROM triples.links WHERE {playing(site, Role.REDIRECT)} AND subject != object),
            chain AS (
                SELECT *, 1 AS hops FROM step
                UNION ALL SELECT DISTINCT chain.subject, step.object, hops + 1
                FROM chain JOIN step ON chain.object = step.subject WHERE hops < {_REDIRECT_HOPS})
            SELECT subject AS origin, min(object) AS target FROM chain
            WHERE object NOT IN (SELECT subject FROM step) GROUP BY origin""",
    )


def _stage_weights(site: Site) -> None:
    """Links between pages, redirects and site links add to the weight of what has facts, but make no entity."""
    from kbox_lite.rdf.publishers import GENERIC, HELPER

    bench, is_fact = site.bench, f"NOT {playing(site, Role.LABEL, Role.NAME, *PLUMBING_ROLES)}"
    bench.stage(
        "starts",
        f"""SELECT subject AS id, count(*) FILTER ({is_fact}) AS facts,
                max(try_cast(text AS USMALLINT)) FILTER ({playing(site, Role.PROMINENCE)}) AS sites
            FROM triples.triples WHERE subject >= (SELECT min(id) FROM triples.iris) GROUP BY id""",
    )
    bench.stage(
        "ends",
        f"""SELECT coalesce(target, object) AS id, count(*) FILTER ({is_fact}) AS cited, count(*) AS links
            FROM triples.triples LEFT JOIN side.redirects ON origin = object
            WHERE ({is_fact} OR {playing(site, Role.PAGE_LINK, Role.REDIRECT)})
                AND object BETWEEN (SELECT min(id) FROM triples.iris) AND (SELECT max(id) FROM triples.iris)
            GROUP BY 1""",
    )
    bench.stage(
        "lists",
        f"""SELECT subject FROM triples.triples WHERE {playing(site, Role.DISAMBIGUATES)}
            UNION SELECT subject FROM triples.triples
            WHERE {playing(site, Role.ABSTRACT)}
                AND strlen(text) < 200 AND regexp_matches(text, '{_LISTS_NAMESAKES}')""",
    )
    bench.stage(
        "others",
        f"""SELECT origin FROM side.redirects
            UNION ALL SELECT id FROM triples.iris WHERE regexp_full_match(text, '{HELPER.pattern}|{GENERIC.pattern}')
            UNION ALL SELECT id FROM triples.iris WHERE regexp_matches(text, '^https?://[\\w-]+\\.wiki[a-z]+\\.org/')
                AND id IN (SELECT subject FROM triples.links WHERE {playing(site, Role.ABOUT)}
                    UNION ALL SELECT object FROM triples.links WHERE {playing(site, Role.PAGE)})""",
    )
    bench.stage(
        "weighed",
        """SELECT id, coalesce(facts, 0) = 0 AS is_bare,
                if(id IN (FROM lists) OR coalesce(facts, 0) + coalesce(cited, 0) = 0, 0,
                    coalesce(facts, 0) + coalesce(links, 0) + coalesce(sites, 0) ^ 1.5)::FLOAT AS weight
           FROM starts FULL JOIN ends USING (id)
           WHERE (facts IS NOT NULL OR cited > 0 OR id IN (SELECT target FROM side.redirects))
                AND id NOT IN (FROM others)""",
        drop="starts ends lists others",
    )


def _stage_terms(site: Site) -> None:
    """Wikidata and YAGO make classes of diseases and occupations, which are entities all the same."""
    typed, subclass = playing(site, Role.TYPE), playing(site, Role.SUBCLASS)
    stated = f"NOT {playing(site, Role.TYPE, Role.SUBCLASS, *PLUMBING_ROLES)}"
    site.bench.stage(
        "classes",
        f"""SELECT object AS id FROM triples.links WHERE {typed}
            UNION SELECT unnest([subject, object]) FROM triples.links WHERE {subclass}""",
    )
    site.bench.stage(
        "schema_terms",
        f"""(FROM classes
                EXCEPT SELECT object FROM triples.links WHERE {stated} AND object IN (FROM classes)
                EXCEPT SELECT subject FROM triples.triples WHERE {playing(site, Role.PAGE, Role.PROMINENCE)})
            UNION SELECT id FROM triples.predicates
            UNION SELECT subject FROM triples.links WHERE {playing(site, Role.DIRECT_CLAIM)}
            UNION SELECT subject FROM triples.links
                WHERE {typed} AND object IN (SELECT id FROM triples.nodes WHERE text IN ({quoted(*_SCHEMA_TYPES)}))""",
        drop="classes",
    )


def _write_titles(site: Site) -> None:
    """A page that the graph states counts before the IRI: YAGO 4.6 drops accents and brackets from its IRIs."""
    bench = site.bench
    bench.stage(
        "pages",
        f"""SELECT subject AS id, coalesce(stated.text, nodes.text) AS address
            FROM triples.triples AS stated LEFT JOIN triples.nodes ON id = object WHERE {playing(site, Role.PAGE)}
            UNION ALL SELECT object, text FROM triples.links JOIN triples.nodes ON id = subject
            WHERE {playing(site, Role.ABOUT)}""",
    )
    bench.stage("pages", f"SELECT id, min(address) FROM pages WHERE {_is_in('address', WIKIPEDIA_PAGES)} GROUP BY id")
    addresses = f"""FROM pages UNION ALL SELECT id, text FROM triples.iris
        WHERE {_is_in("text", (*ENTITY_NAMESPACES, *WIKIPEDIA_PAGES))} AND id NOT IN (SELECT id FROM pages)
            AND id IN (SELECT id FROM weighed
                UNION ALL SELECT object FROM triples.links WHERE {playing(site, Role.SAME_AS)})"""
    bench.append(_TITLES, _titles(site, addresses))
    bench.stage("side.titles", "FROM titles", drop="titles pages")


def _titles(site: Site, addresses: str) -> Iterator[_Title]:
    site.bench.stage("addresses", addresses)
    for node, address in site.bench.stream("FROM addresses"):
        if address != wikipedia_namespace(address):
            yield _Title(node, title.__wrapped__(address))
    site.bench.drop("addresses")


def _is_in(column: str, namespaces: tuple[str, ...]) -> str:
    return f"({' OR '.join(f'starts_with({column}, {quoted(namespace)})' for namespace in namespaces)})"


def _stage_labels(site: Site) -> None:
    """The best of each entity's: an English one, by the most preferred predicate."""
    preferred = quoted(*vocabulary_of(site.dataset).predicates(Role.LABEL, Role.NAME))
    site.bench.stage(
        "labels",
        f"""SELECT subject AS id, text, {IS_ENGLISH} AS english, list_position([{preferred}], iri) AS place
            FROM triples.triples JOIN triples.predicates ON id = predicate
            WHERE {playing(site, Role.LABEL, Role.NAME)} AND trim(text) != ''
                AND subject IN (SELECT id FROM weighed)""",
    )
    site.bench.stage(
        "labels", "SELECT *, row_number() OVER (PARTITION BY id ORDER BY NOT english, place, text) AS turn FROM labels"
    )
    site.bench.stage(
        "labels",
        f"SELECT id, text, {Trait.LABELLED:d} + if(english, {Trait.ENGLISH:d}, 0) AS traits FROM labels WHERE turn = 1",
    )


def _write_marks(site: Site) -> None:
    """Each entity's own IRI and title, its redirects' IRIs, and the IRIs and titles of what it is the same as."""
    bench = site.bench
    bench.stage(
        "claims",
        f"""SELECT row, id FROM side.entities
            UNION ALL SELECT row, origin FROM side.redirects JOIN side.entities ON id = target
            UNION ALL SELECT row, object FROM triples.links JOIN side.entities ON id = subject
            WHERE {playing(site, Role.SAME_AS)}""",
    )
    bench.stage(
        "marks",
        f"""SELECT row, {digest_sql("text")} AS mark FROM claims JOIN triples.nodes USING (id)
            UNION ALL SELECT row, {digest_sql("'title ' || title")} FROM claims JOIN side.titles USING (id)""",
        drop="claims",
    )
    ((rows,),) = bench.sql("SELECT count(*) FROM side.entities")
    arrays.write_lists(site, "marks", "Q", "SELECT row, mark AS item FROM marks", rows)
    arrays.write_keyed(site, "bearers", "SELECT mark AS digest, row AS item FROM marks")
    bench.drop("marks")


ENTITIES = Index("entities", 1, (Kind.RDF,), _build, Entities, needs=(TRIPLES, ROLES, LINKS))
