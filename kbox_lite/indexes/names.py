"""Who goes by each name. The names of a redirect are its target's.

Entries are numbered from the likeliest down, so the first few under any key are the ones that matter. The indexes
that need this one find `names(entry, key, name, kind, row)` in its tables.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kbox_lite.indexes import arrays
from kbox_lite.indexes.arrays import Arrays, Keyed, Texts, digest_sql
from kbox_lite.indexes.cache import Index, Site
from kbox_lite.indexes.entities import ENTITIES, IS_ENGLISH
from kbox_lite.indexes.roles import ROLES, playing
from kbox_lite.indexes.triples import TRIPLES
from kbox_lite.rdf.names import USE, NameKind, index_entries
from kbox_lite.rdf.terms import title
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.storage.dataset import TABLES, Dataset
from kbox_lite.storage.manifest import Kind
from kbox_lite.storage.table import Table

USE_SQL = f"{[USE[kind] for kind in NameKind]}[kind + 1]"


class _Naming(NamedTuple):
    key: str
    name: str
    kind: int
    row: int


_NAMINGS = Table("namings", _Naming)


class Names:
    def __init__(self, folder: Path, dataset: Dataset) -> None:
        columns = Arrays(folder, dataset)
        self.entries, self.spellings = Keyed(columns, "entries"), Texts(columns, "spellings")
        self.rows, self.kinds = columns["rows"], columns["kinds"]


def write_names(site: Site, table: str) -> None:
    """Numbers the table's `key`, `name`, `kind` and `row` in a new column `entry`, and writes what `Names` reads."""
    bench = site.bench
    bench.stage(table, f"SELECT {table}.*, weight * {USE_SQL} AS mass FROM {table} JOIN entities.entities USING (row)")
    bench.stage(table, f"SELECT key, name, kind, row FROM {table} ORDER BY mass DESC, kind, row, name")
    numbered = f"(SELECT rowid::INTEGER AS entry, * FROM {table})"
    arrays.write_columns(site, f'SELECT row::INTEGER AS "rows.I", kind::TINYINT AS "kinds.B" FROM {table}')
    arrays.write_texts(site, "spellings", table, "name")
    arrays.write_keyed(site, "entries", f"SELECT {digest_sql('key')} AS digest, entry AS item FROM {numbered}")


def _build(site: Site) -> None:
    _stage_texts(site)
    site.bench.append(_NAMINGS, _entries(site))
    site.bench.drop("texts")
    write_names(site, "namings")
    with site.bench.writing(site.folder / TABLES, "ROW_GROUP_SIZE 122880"):
        site.bench.stage("side.names", "SELECT rowid::INTEGER AS entry, * FROM namings", drop="namings")


def _stage_texts(site: Site) -> None:
    """What has no label goes by its title or, failing that, by the words of its IRI."""
    bench = site.bench
    bench.stage(
        "owners",
        f"""SELECT id, row, {NameKind.LABEL:d} AS least FROM entities.entities
            UNION ALL SELECT origin, row, {NameKind.ALIAS:d} FROM entities.redirects
                JOIN entities.entities ON id = target""",
    )
    labelled = f"SELECT subject FROM triples.triples WHERE {playing(site, Role.LABEL)} AND text IS NOT NULL"
    named = f"SELECT subject FROM triples.triples WHERE {playing(site, Role.LABEL, Role.NAME)} AND text IS NOT NULL"
    bench.stage(
        "texts",
        f"""SELECT row, text, false AS is_iri, greatest(least, CASE
                    WHEN NOT {IS_ENGLISH} THEN {NameKind.FOREIGN:d}
                    WHEN {playing(site, Role.DEMONYM)} THEN {NameKind.DEMONYM:d}
                    WHEN {playing(site, Role.ALIAS, Role.CODE)} THEN {NameKind.ALIAS:d}
                    WHEN {playing(site, Role.NAME)} AND subject IN ({labelled}) THEN {NameKind.SHORT:d}
                    WHEN starts_with(title, text || ' (') OR starts_with(title, text || ', ') THEN {NameKind.SHORT:d}
                    ELSE {NameKind.LABEL:d} END) AS kind
                FROM triples.triples JOIN owners ON id = subject LEFT JOIN entities.titles USING (id)
                WHERE {playing(site, Role.LABEL, Role.NAME, Role.ALIAS, Role.CODE, Role.DEMONYM)} AND datatype > ''
            UNION ALL SELECT row, title, false, {NameKind.LABEL:d} FROM entities.titles
                JOIN entities.entities USING (id)
            UNION ALL SELECT row, text, true, least FROM owners JOIN triples.nodes USING (id)
                WHERE id NOT IN ({named}) AND id NOT IN (SELECT id FROM entities.titles)""",
        drop="owners",
    )
    bench.stage("texts", "SELECT row, text, is_iri, min(kind) AS kind FROM texts GROUP BY ALL")


def _entries(site: Site) -> Iterator[tuple[object, ...]]:
    """In Python, so that names go through the same tokeniser as the text that is matched against them."""
    kinds = list(NameKind)
    for row, text, is_iri, kind in site.bench.stream("FROM texts"):
        for entry in index_entries(title.__wrapped__(text) if is_iri else text, kinds[kind]):
            yield *entry, row


NAMES = Index("names", 3, (Kind.RDF,), _build, Names, needs=(TRIPLES, ROLES, ENTITIES))
