"""What tells an entity from its namesakes: what sort of thing it is, and whom it is tied to."""

from enum import IntEnum
from pathlib import Path

from kbox_lite.indexes import arrays
from kbox_lite.indexes.arrays import Arrays, Lists
from kbox_lite.indexes.cache import Index, Site
from kbox_lite.indexes.entities import ENTITIES
from kbox_lite.indexes.roles import ROLES, playing
from kbox_lite.indexes.triples import TRIPLES
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.rdf.vocabulary import BOOKKEEPING_ROLES, Role
from kbox_lite.storage.dataset import TABLES, Dataset
from kbox_lite.storage.manifest import Kind
from kbox_lite.storage.table import quoted

_BORN = r"^[^.]{0,80}\((?:[^()]{0,80}\bborn\b|[^()]{0,80}\d{4} ?[-–][^()]{0,40}\d{4}\) was an? )"


class Sort(IntEnum):
    """Of twins' sorts, the later holds."""

    UNKNOWN = 0
    TYPED = 1  # has a class, but none of those below: a disease, a species, a sport
    NAMED = 2  # a work, an organisation or a place
    PERSON = 3


class Profiles:
    """`ties` are the rows that an entity's facts, its helper nodes and its page lead to, the weightiest first."""

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        columns = Arrays(folder, dataset)
        self.sorts, self.ties = columns["sorts"], Lists(columns, "ties")


def instances(site: Site, kind: str) -> str:
    """SQL for the ids of what is filed under such a class: a publisher's, or one that is so labelled."""
    from kbox_lite.rdf.publishers import listed

    return f"""SELECT subject AS id FROM triples.links WHERE {playing(site, Role.TYPE)} AND object IN (
        WITH RECURSIVE below AS (
            (SELECT id FROM triples.nodes WHERE text IN ({quoted(*listed("classes", kind))})
                UNION SELECT subject FROM triples.triples
                WHERE {playing(site, Role.LABEL)} AND text IN ({quoted(kind, kind.title())}))
            UNION SELECT subject FROM triples.links JOIN below ON object = id WHERE {playing(site, Role.SUBCLASS)})
        FROM below)"""


def _build(site: Site) -> None:
    with site.bench.writing(site.folder / TABLES, "ROW_GROUP_SIZE 122880"):
        site.bench.stage("side.sorts", _sorts(site))
        arrays.write_columns(site, 'SELECT sort AS "sorts.B" FROM side.sorts ORDER BY row')
    _write_ties(site)


def _sorts(site: Site) -> str:
    persons = f"""{instances(site, "person")}
        UNION ALL SELECT subject FROM triples.triples
        WHERE {playing(site, Role.OCCUPATION, Role.BIRTH_PLACE, Role.CITIZENSHIP)}
        UNION ALL SELECT subject FROM triples.triples
        WHERE {playing(site, Role.ABSTRACT)} AND regexp_matches(text, '{_BORN}')"""
    typed = f"""SELECT subject FROM triples.links WHERE {playing(site, Role.TYPE)}
        AND object NOT IN (SELECT id FROM triples.nodes WHERE starts_with(text, {quoted(PREFIXES["owl"])}))"""
    return f"""SELECT row, CASE WHEN id IN ({persons}) THEN {Sort.PERSON:d}
            WHEN id IN ({instances(site, "named")}) THEN {Sort.NAMED:d}
            WHEN id IN ({typed}) THEN {Sort.TYPED:d} ELSE {Sort.UNKNOWN:d} END AS sort
        FROM entities.entities"""


def _write_ties(site: Site) -> None:
    bench = site.bench
    unsaid = [role for role in BOOKKEEPING_ROLES if role is not Role.PAGE_LINK]
    bench.stage(
        "steps",
        f"""SELECT subject, coalesce(target, object) AS object
            FROM triples.triples LEFT JOIN entities.redirects ON origin = object
            WHERE datatype IS NULL AND NOT {playing(site, *unsaid)}""",
    )
    bench.stage("helped", "FROM steps WHERE subject NOT IN (SELECT id FROM entities.entities)")
    bench.sql(
        "INSERT INTO steps SELECT steps.subject, helped.object FROM steps JOIN helped ON steps.object = helped.subject"
    )
    bench.stage(
        "ties",
        """SELECT near.row, far.row AS item FROM steps
           JOIN entities.entities AS near ON near.id = subject JOIN entities.entities AS far ON far.id = object""",
        drop="steps helped",
    )
    ((rows,),) = bench.sql("SELECT count(*) FROM entities.entities")
    arrays.write_lists(site, "ties", "I", "FROM ties", rows)
    bench.drop("ties")


PROFILES = Index("profiles", 2, (Kind.RDF,), _build, Profiles, needs=(TRIPLES, ROLES, ENTITIES), room=20)
