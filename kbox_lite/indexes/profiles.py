"""What tells an entity from its namesakes: whether it is a person, and whom it is tied to."""

from pathlib import Path

from kbox_lite.indexes import arrays
from kbox_lite.indexes.arrays import Arrays, Lists
from kbox_lite.indexes.cache import Index, Site
from kbox_lite.indexes.entities import ENTITIES
from kbox_lite.indexes.roles import ROLES, playing
from kbox_lite.indexes.triples import TRIPLES
from kbox_lite.rdf.vocabulary import BOOKKEEPING_ROLES, Role
from kbox_lite.storage.dataset import TABLES, Dataset
from kbox_lite.storage.manifest import Kind
from kbox_lite.storage.table import quoted

_BORN = r"^[^.]{0,80}\((?:[^()]{0,80}\bborn\b|[^()]{0,80}\d{4} ?[-–][^()]{0,40}\d{4}\) was an? )"


class Profiles:
    """`ties` are the rows that an entity's facts, its helper nodes and its page lead to, the weightiest first."""

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        columns = Arrays(folder, dataset)
        self.is_person, self.ties = columns["persons"], Lists(columns, "ties")


def instances(site: Site, kind: str) -> str:
    """SQL for the ids of what is filed under a `person` or a `country` class: a publisher's, or one so labelled."""
    from kbox_lite.rdf.publishers import listed

    return f"""SELECT subject AS id FROM triples.links WHERE {playing(site, Role.TYPE)} AND object IN (
        WITH RECURSIVE below AS (
            (SELECT id FROM triples.nodes WHERE text IN ({quoted(*listed("classes", kind))})
                UNION SELECT subject FROM triples.triples
                WHERE {playing(site, Role.LABEL)} AND text IN ({quoted(kind, kind.title())}))
            UNION SELECT subject FROM triples.links JOIN below ON object = id WHERE {playing(site, Role.SUBCLASS)})
        FROM below)"""


def _build(site: Site) -> None:
    bench = site.bench
    with bench.writing(site.folder / TABLES, "ROW_GROUP_SIZE 122880"):
        bench.stage(
            "side.persons",
            f"""SELECT row FROM entities.entities WHERE id IN ({instances(site, "person")}
                UNION ALL SELECT subject FROM triples.triples
                WHERE {playing(site, Role.OCCUPATION, Role.BIRTH_PLACE, Role.CITIZENSHIP)}
                UNION ALL SELECT subject FROM triples.triples
                WHERE {playing(site, Role.ABSTRACT)} AND regexp_matches(text, '{_BORN}'))""",
        )
        arrays.write_columns(
            site, 'SELECT row IN (FROM side.persons) AS "persons.B" FROM entities.entities ORDER BY row'
        )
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


PROFILES = Index("profiles", 1, (Kind.RDF,), _build, Profiles, needs=(TRIPLES, ROLES, ENTITIES), room=20)
