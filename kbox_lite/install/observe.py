"""Picks out of each batch of N-Quads lines what the side tables are made from.

Reading a store back takes longer than loading it, so the tables come from the lines on their way in.
A dump of the store is such lines too, and gives the same tables.
"""

from duckdb_sqlalchemy.datatypes import UBigInteger
from sqlalchemy import Column, Engine, MetaData, String, Table, case, func, or_, select, union

from kbox_lite.install.database import fill, scratch
from kbox_lite.terms import PREFIXES
from kbox_lite.vocabulary import Role, Vocabulary

_TRIPLE = ("subject", "predicate", "object")

# Links are kept as hashes: removing duplicates from a hundred million rows of text would fill the disk.
links = Table("links", scratch, *(Column(name, UBigInteger) for name in _TRIPLE))
nodes = Table("nodes", scratch, Column("iri", String))
edges = Table("edges", scratch, *(Column(name, String) for name in _TRIPLE))  # redirects and taxonomy
namings = Table("namings", scratch, *(Column(name, String) for name in _TRIPLE))  # objects still in N-Quads

_batch = Table(
    "batch", MetaData(), *(Column(name, String) for name in (*_TRIPLE, "naming")), prefixes=["TEMPORARY"]
)
_IRIS = r"^[ \t]*<([^<>]*)>[ \t]*<([^>]*)>[ \t]*(?:<([^<>]*)>)?"
_SCHEMA_TYPES = [
    *(
        PREFIXES["owl"] + name
        for name in ("Class", "ObjectProperty", "DatatypeProperty", "AnnotationProperty")
    ),
    *(PREFIXES["rdfs"] + name for name in ("Class", "Datatype")),
    PREFIXES["rdf"] + "Property",
]


def observe(engine: Engine, vocabulary: Vocabulary, batch: bytes) -> None:
    lines = select(
        func.unnest(func.string_split(batch.decode(errors="replace"), "\n")).label("line")
    ).subquery()
    line = lines.c.line
    split = select(line, func.regexp_extract(line, _IRIS, func.list_value(*_TRIPLE)).label("iris")).subquery()
    subject, predicate, value = (func.struct_extract(split.c.iris, name) for name in _TRIPLE)
    is_naming = predicate.in_(
        vocabulary.predicates(Role.LABEL, Role.NAME, Role.ALIAS, Role.DEMONYM, Role.PAGE)
    )
    naming = case((is_naming, func.regexp_replace(split.c.line, "^[^>]*>[^>]*>[ \t]*", "")))

    row = _batch.c
    is_link = row.object != ""
    is_plumbing = row.predicate.in_(vocabulary.predicates(Role.PLUMBING, Role.PAGE))
    is_edge = or_(
        row.predicate.in_(vocabulary.predicates(Role.REDIRECT, Role.SUBCLASS)),
        row.predicate.in_(vocabulary.predicates(Role.TYPE)) & row.object.in_(_SCHEMA_TYPES),
    )
    mentioned = union(select(row.subject), select(row.object).where(is_link & ~is_plumbing)).subquery()
    with engine.connect() as connection:
        _batch.create(connection)
        fill(connection, _batch, select(subject, predicate, value, naming).where(subject != ""))
        fill(connection, links, select(*(func.hash(row[name]) for name in _TRIPLE)).where(is_link))
        fill(connection, nodes, select(mentioned))
        fill(connection, edges, select(row.subject, row.predicate, row.object).where(is_link & is_edge))
        fill(
            connection, namings, select(row.subject, row.predicate, row.naming).where(row.naming.is_not(None))
        )
        _batch.drop(connection)
