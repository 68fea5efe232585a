"""Who goes by each name. The names of a redirect are its target's."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from kbox_lite.indexes.cache import Index, Site, side_tables
from kbox_lite.indexes.links import LINKS
from kbox_lite.indexes.triples import TRIPLES, with_role
from kbox_lite.rdf.names import Name, NameKind, index_entries
from kbox_lite.rdf.terms import PREFIXES, WIKIPEDIA_PAGES, is_english, title
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.storage.dataset import TABLES
from kbox_lite.storage.manifest import Kind
from kbox_lite.storage.table import Table, quoted

if TYPE_CHECKING:
    from kbox_lite.storage.side_tables import SideTables

_KINDS = {
    Role.LABEL: NameKind.LABEL,
    Role.NAME: NameKind.SHARED,
    Role.ALIAS: NameKind.ALIAS,
    Role.DEMONYM: NameKind.DEMONYM,
}
_SCHEMA_TYPES = [
    *(PREFIXES["owl"] + name for name in ("Class", "ObjectProperty", "DatatypeProperty", "AnnotationProperty")),
    *(PREFIXES["rdfs"] + name for name in ("Class", "Datatype")),
    PREFIXES["rdf"] + "Property",
]
_REDIRECT_HOPS = 8
_NEAR = 0.88  # Jaro-Winkler similarity: about one slip in a short name, two in a long one


class NearName(NamedTuple):
    merit: float
    name: Name


class _Naming(NamedTuple):
    key: str
    name: str
    kind: int
    english: bool
    id: int


NAMED = Table("names", Name, searchable=True)
_NAMINGS = Table("namings", _Naming)


def demonym_keys(tables: "SideTables") -> list[str]:
    return [row.key for row in tables.query(f"SELECT DISTINCT key FROM names WHERE kind = {NameKind.DEMONYM:d}")]


def near_names(tables: "SideTables", source: str, key: str, limit: int) -> list[NearName]:
    """Names that hold every word of `key`, or are spelled almost like it, each with its merit."""
    words = {f"word_{number}": f" {word} " for number, word in enumerate(key.split())}
    has_words = " AND ".join(f"contains(' ' || key || ' ', :{word})" for word in words)
    rows = tables.query(
        f"""SELECT greatest(similarity, has_words::INTEGER * 0.95) + log(degree + 1) / 50 AS merit, *
            FROM (SELECT *, {has_words} AS has_words, jaro_winkler_similarity(key, :key, {_NEAR}) AS similarity
                FROM names)
            WHERE has_words OR similarity > 0 ORDER BY merit DESC, iri LIMIT {limit:d}""",
        key=key,
        **words,
    )
    names = NAMED.made(([getattr(row, column) for column in NAMED.columns] for row in rows), source)
    return [NearName(row.merit, name) for row, name in zip(rows, names, strict=True)]


def _build(site: Site) -> None:
    """On ids until the last step, since IRIs would take most of the room."""
    bench = site.bench
    bench.append(_NAMINGS, _stated(site))
    bench.stage(
        "unlabelled",
        f"""SELECT id, text FROM links.entities JOIN triples.nodes USING (id)
            WHERE id NOT IN (SELECT id FROM namings WHERE kind IN ({NameKind.LABEL:d}, {NameKind.SHARED:d}))
                AND NOT (starts_with(text, {quoted(PREFIXES["dbr"])}) AND contains(text, '__'))""",  # a helper node
    )
    bench.append(
        _NAMINGS,
        (
            (*entry, True, node)
            for node, iri in bench.stream("FROM unlabelled")
            for entry in index_entries(title(iri), NameKind.LABEL)
        ),
    )
    _stage_redirects(site)
    bench.stage(
        "named",
        f"""SELECT DISTINCT key, name, if(target IS NULL, kind, greatest(kind, {NameKind.ALIAS:d})) AS kind, english,
                coalesce(target, id)::INTEGER AS id
            FROM namings LEFT JOIN redirects ON id = origin""",
        drop="namings redirects unlabelled",
    )
    _stage_terms(site)
    bench.stage(
        "described",
        """SELECT id, text AS iri, outgoing + incoming AS degree, id IN (FROM schema_terms) AS is_term
           FROM triples.nodes JOIN links.entities USING (id) WHERE id IN (SELECT id FROM named)""",
        drop="schema_terms",
    )
    bench.stage("named", "FROM named JOIN described USING (id)", drop="described")
    with bench.writing(site.folder / TABLES):
        bench.fill(NAMED, "FROM named", drop="named")


def _stated(site: Site) -> Iterator[tuple[object, ...]]:
    """In Python, so that names go through the same tokeniser as the text that is matched against them."""
    for role, kind in _KINDS.items():
        literals = (
            f"SELECT subject, text, language FROM triples.triples WHERE {with_role(site, role)} AND datatype > ''"
        )
        for node, text, language in site.bench.stream(literals):
            english = is_english(language)
            for entry in index_entries(text, kind):
                yield *entry, english, node
    pages = f"""SELECT subject, coalesce(page.text, nodes.text)
        FROM triples.triples AS page LEFT JOIN triples.nodes ON id = object WHERE {with_role(site, Role.PAGE)}"""
    for node, address in site.bench.stream(pages):
        if address.startswith(WIKIPEDIA_PAGES):
            for entry in index_entries(title(address), NameKind.LABEL):
                yield *entry, True, node


def _stage_redirects(site: Site) -> None:
    """From each alias's IRI to the end of its chain."""
    site.bench.stage(
        "redirects",
        f"""WITH RECURSIVE step AS (
                SELECT subject, object FROM triples.links WHERE {with_role(site, Role.REDIRECT)} AND subject != object),
            chain AS (
                SELECT *, 1 AS hops FROM step
                UNION ALL SELECT DISTINCT chain.subject, step.object, hops + 1
                FROM chain JOIN step ON chain.object = step.subject WHERE hops < {_REDIRECT_HOPS})
            SELECT subject AS origin, object AS target FROM chain WHERE object NOT IN (SELECT subject FROM step)""",
    )


def _stage_terms(site: Site) -> None:
    """Classes and predicates."""
    typed, subclass = with_role(site, Role.TYPE), with_role(site, Role.SUBCLASS)
    site.bench.stage(
        "schema_terms",
        f"""SELECT id FROM triples.predicates
            UNION SELECT object FROM triples.links WHERE {typed}
            UNION SELECT unnest([subject, object]) FROM triples.links WHERE {subclass}
            UNION SELECT subject FROM triples.links
                WHERE {typed} AND object IN (SELECT id FROM triples.nodes WHERE text IN ({quoted(*_SCHEMA_TYPES)}))""",
    )


NAMES = Index("names", 1, (Kind.RDF,), _build, side_tables, needs=(TRIPLES, LINKS))
