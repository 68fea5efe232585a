"""Reads of whole predicates, from the triple table: who has one, and with what."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from kbox_lite.graph.reader import Reader
from kbox_lite.indexes.triples import TRIPLES
from kbox_lite.rdf.terms import is_english
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.storage.manifest import Kind

if TYPE_CHECKING:
    from kbox_lite.storage.side_tables import SideTables

_PAGE_IDS = 250_000


class Tally(NamedTuple):
    object: str
    is_link: bool
    facts: int


class Page(NamedTuple):
    """Some subjects, and the share of the census that is done with them."""

    iris: list[str]
    done: float


def objects(reader: Reader, predicate: str, limit: int) -> list[Tally]:
    """Its commonest objects that are IRIs or English text."""
    counts = Counter[tuple[str, bool]]()
    for tables in _tables(reader):
        rows = tables.query(f"""
            WITH used AS (
                SELECT object, any_value(text) AS text, any_value(language) AS language, count(*) AS facts
                FROM triples WHERE {_among(tables, [predicate])} GROUP BY object
                ORDER BY facts DESC, object LIMIT {limit:d})
            SELECT iris.text AS iri, used.text, language, facts FROM used LEFT JOIN iris ON id = object""")
        for row in rows:
            if row.iri or (row.text and is_english(row.language)):
                counts[row.iri or row.text, bool(row.iri)] += row.facts
    return [Tally(*key, facts) for key, facts in sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:limit]]


def classes(reader: Reader, having: Collection[str] = ()) -> set[str]:
    """Those with instances, or only those with an instance that has one of the predicates."""
    found: set[str] = set()
    for tables in _tables(reader):
        used = f"SELECT object FROM triples WHERE {_among(tables, reader.vocabulary.predicates(Role.TYPE))}"
        if having:
            used += f" AND subject IN (SELECT subject FROM triples WHERE {_among(tables, having)})"
        found.update(row.text for row in tables.query(f"SELECT text FROM iris WHERE id IN ({used})"))
    return found


def sample(reader: Reader, having: Collection[str], size: int) -> list[str]:
    """Up to `size` of each graph's subjects with one of the predicates: always the same, and spread evenly."""
    return [
        row.text
        for tables in _tables(reader)
        for row in tables.query(f"""
            SELECT text FROM iris WHERE id IN (
                SELECT subject FROM triples WHERE {_among(tables, having)} GROUP BY subject
                ORDER BY subject::BIGINT * 2654435761 % 4294967296 LIMIT {size:d}) ORDER BY id""")
    ]


def subjects(reader: Reader, having: Collection[str], unless_of: Collection[str] = ()) -> Iterator[Page]:
    """Every IRI with one of the predicates, but not the instances of the classes `unless_of`."""
    graphs, types = len(reader.of_kind(Kind.RDF)), reader.vocabulary.predicates(Role.TYPE)
    for number, tables in enumerate(_tables(reader)):
        ((last,),) = tables.query("SELECT coalesce(max(id), 0) FROM nodes")
        excluded = ",".join(map(str, _ids(tables, unless_of)))
        for start in range(0, last + 1, _PAGE_IDS):
            span = f"BETWEEN {start} AND {start + _PAGE_IDS - 1}"
            rows = tables.query(f"""
                SELECT text FROM iris WHERE id {span} AND id IN (
                    SELECT subject FROM triples WHERE subject {span} AND {_among(tables, having)}
                    EXCEPT SELECT subject FROM triples WHERE subject {span} AND {_among(tables, types)}
                        AND object IN (SELECT unnest(CAST('[{excluded}]' AS INTEGER[])))) ORDER BY id""")
            yield Page([row.text for row in rows], (number + min((start + _PAGE_IDS) / (last + 1), 1)) / graphs)


def _tables(reader: Reader) -> "Iterator[SideTables]":
    from kbox_lite.indexes.cache import side_tables

    for dataset in reader.of_kind(Kind.RDF):
        with closing(side_tables(TRIPLES.folder(dataset), dataset)) as tables:
            yield tables


def _among(tables: "SideTables", predicates: Iterable[str]) -> str:
    """With plain ids, a scan skips the other predicates."""
    wanted = set(predicates)
    ids = [str(row.id) for row in tables.query("SELECT iri, id FROM predicates") if row.iri in wanted]
    return f"predicate IN ({', '.join(ids) or 0})"


def _ids(tables: "SideTables", classes: Collection[str]) -> list[int]:
    listed = "SELECT id FROM iris WHERE text IN (SELECT unnest(string_split(:iris, ' ')))"
    return [row.id for row in tables.query(listed, iris=" ".join(classes))] if classes else []
