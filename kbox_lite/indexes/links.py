"""A graph's links in brief: each entity's degree, each hub's highlights, and each class's superclasses."""

from typing import NamedTuple

from kbox_lite.indexes.cache import Index, Site, side_tables
from kbox_lite.indexes.roles import ROLES, playing
from kbox_lite.indexes.triples import TRIPLES
from kbox_lite.rdf.vocabulary import BOOKKEEPING_ROLES, PLUMBING_ROLES, Role
from kbox_lite.storage.dataset import TABLES
from kbox_lite.storage.manifest import Kind
from kbox_lite.storage.table import Table

HUB_OUTGOING, HUB_INCOMING = 1000, 150  # an entity with more links than these on a side is a hub there
_HIGHLIGHTS, _HIGHLIGHTS_PER_PREDICATE = 150, 10


class Linked(NamedTuple):
    iri: str
    outgoing: int
    incoming: int


class Highlight(NamedTuple):
    iri: str
    outgoing: bool
    neighbour: str


class Superclass(NamedTuple):
    iri: str
    superclass: str


DEGREES = Table("degrees", Linked, searchable=True)
HIGHLIGHTS = Table("highlights", Highlight, searchable=True)
SUPERCLASSES = Table("superclasses", Superclass, searchable=True)


def _build(site: Site) -> None:
    bench = site.bench
    with bench.writing(site.folder / TABLES):
        _write_entities(site)
        bench.fill(DEGREES, "SELECT text AS iri, outgoing, incoming FROM side.entities JOIN triples.nodes USING (id)")
        _fill_highlights(site)
        _fill_superclasses(site)


def _write_entities(site: Site) -> None:
    """`entities(id, outgoing, incoming)` has each IRI that is a subject, or more than an address or a picture."""
    bench = site.bench
    bench.stage("starts", "SELECT subject AS id, count(*) AS outgoing FROM triples.links GROUP BY id")
    bench.stage("ends", "SELECT object AS id, count(*) AS incoming FROM triples.links GROUP BY id")
    bench.stage(
        "mentioned",
        f"""SELECT subject AS id FROM triples.triples WHERE subject >= (SELECT min(id) FROM triples.iris)
            UNION SELECT object FROM triples.links WHERE NOT {playing(site, *PLUMBING_ROLES)}""",
    )
    bench.stage(
        "side.entities",
        """SELECT id, coalesce(outgoing, 0) AS outgoing, coalesce(incoming, 0) AS incoming
           FROM mentioned LEFT JOIN starts USING (id) LEFT JOIN ends USING (id) ORDER BY id""",
        drop="mentioned starts ends",
    )


def _fill_highlights(site: Site) -> None:
    """A hub's most prominent neighbours on each side: each predicate's first, then each one's second, and so on."""
    bench = site.bench
    bench.stage("chosen", "SELECT 0 AS hub, true AS outgoing, 0 AS neighbour LIMIT 0")
    for side, most, near, far in (
        ("outgoing", HUB_OUTGOING, "subject", "object"),
        ("incoming", HUB_INCOMING, "object", "subject"),
    ):
        bench.stage(
            "of_hubs",
            f"""SELECT {near} AS hub, predicate, id AS neighbour, (outgoing + incoming)::INTEGER AS degree
                FROM triples.links JOIN side.entities ON id = {far}
                WHERE {near} IN (SELECT id FROM side.entities WHERE {side} > {most})
                    AND NOT {playing(site, *BOOKKEEPING_ROLES)}""",
        )
        bench.stage(
            "of_hubs",
            f"""SELECT *, row_number() OVER same AS place, count(*) OVER same AS links FROM of_hubs
                WINDOW same AS (PARTITION BY hub, predicate ORDER BY degree DESC, neighbour
                    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
                QUALIFY place <= {_HIGHLIGHTS_PER_PREDICATE}""",
        )
        bench.sql(f"""
            INSERT INTO chosen SELECT DISTINCT hub, {side == "outgoing"}, neighbour FROM of_hubs
            QUALIFY row_number() OVER (PARTITION BY hub ORDER BY place, links, neighbour) <= {_HIGHLIGHTS}""")
    bench.fill(
        HIGHLIGHTS,
        """SELECT near.text AS iri, outgoing, far.text AS neighbour
           FROM chosen JOIN triples.nodes AS near ON near.id = hub JOIN triples.nodes AS far ON far.id = neighbour""",
        drop="chosen of_hubs",
    )


def _fill_superclasses(site: Site) -> None:
    site.bench.stage(
        "closure",
        f"""WITH RECURSIVE step AS (SELECT subject, object FROM triples.links WHERE {playing(site, Role.SUBCLASS)}),
            closure AS (
                FROM step
                UNION SELECT closure.subject, step.object FROM closure JOIN step ON closure.object = step.subject)
            FROM closure WHERE subject != object""",
    )
    site.bench.fill(
        SUPERCLASSES,
        """SELECT below.text AS iri, above.text AS superclass
           FROM closure JOIN triples.nodes AS below ON below.id = subject
               JOIN triples.nodes AS above ON above.id = object""",
        drop="closure",
    )


LINKS = Index("links", 2, (Kind.RDF,), _build, side_tables, needs=(TRIPLES, ROLES))
