"""Picks out of each batch of N-Quads lines what the side tables are made from.

Reading a store back takes longer than loading it, so the tables come from the lines on their way in.
A dump of the store is such lines too, and gives the same tables.
"""

import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from duckdb_sqlalchemy.datatypes import UBigInteger
from pyoxigraph import Literal, NamedNode, RdfFormat, parse
from sqlalchemy import (
    Boolean,
    Column,
    Engine,
    MetaData,
    Select,
    SmallInteger,
    String,
    Table,
    case,
    column,
    func,
    or_,
    select,
    text,
    union,
)

from kbox_lite.install.database import fill, fill_with_rows, scratch
from kbox_lite.names import NameKind, index_entries
from kbox_lite.streams import MAX_LINE_BYTES
from kbox_lite.terms import PREFIXES, WIKIPEDIA_PAGES, is_english, title
from kbox_lite.vocabulary import Role, Vocabulary

_TRIPLE = ("subject", "predicate", "object")

# Links are kept as hashes: removing duplicates from a hundred million rows of text would fill the disk.
links = Table("links", scratch, *(Column(name, UBigInteger) for name in _TRIPLE))
nodes = Table("nodes", scratch, Column("iri", String))
edges = Table("edges", scratch, *(Column(name, String) for name in _TRIPLE))  # redirects and taxonomy
namings = Table(
    "namings",
    scratch,
    Column("key", String),
    Column("name", String),
    Column("kind", SmallInteger),
    Column("english", Boolean),
    Column("iri", String),
)

_batch = Table("batch", MetaData(), *(Column(name, String) for name in _TRIPLE), prefixes=["TEMPORARY"], schema="temp")
_KINDS = {
    Role.LABEL: NameKind.LABEL,
    Role.PAGE: NameKind.LABEL,
    Role.NAME: NameKind.SHARED,
    Role.ALIAS: NameKind.ALIAS,
    Role.DEMONYM: NameKind.DEMONYM,
}
_SCHEMA_TYPES = [
    *(PREFIXES["owl"] + name for name in ("Class", "ObjectProperty", "DatatypeProperty", "AnnotationProperty")),
    *(PREFIXES["rdfs"] + name for name in ("Class", "Datatype")),
    PREFIXES["rdf"] + "Property",
]
# No IRI holds a `>`, so it separates the first three terms, and the CSV reader is the fastest to split at it.
_SPLIT_LINES = f"""
    SELECT * FROM read_csv(:path, delim = '>', quote = '', escape = '', header = false, auto_detect = false,
        columns = {{'subject': 'VARCHAR', 'predicate': 'VARCHAR', 'object': 'VARCHAR'}}, new_line = '\\n',
        strict_mode = false, null_padding = true, ignore_errors = true, parallel = false,
        max_line_size = {MAX_LINE_BYTES}, buffer_size = {2 * MAX_LINE_BYTES})
"""


class Observer:
    def __init__(self, engine: Engine, vocabulary: Vocabulary, scratch_folder: Path) -> None:
        self._engine, self._vocabulary, self._folder = engine, vocabulary, scratch_folder
        self._kinds = {iri: kind for role, kind in _KINDS.items() for iri in vocabulary.predicates(role)}
        self._pages = set(vocabulary.predicates(Role.PAGE))
        predicates = "|".join(map(re.escape, self._kinds))
        self._naming = re.compile(
            rf'\n[ \t]*+<([^<>]*+)>[ \t]*+<({predicates})>[ \t]*+(?:"([^"\\]*+)"(?:@([\w-]++))?[ \t]*+\.|(.*))'.encode()
        )

    def __call__(self, batch: bytes) -> None:
        predicates, row = self._vocabulary.predicates, _batch.c
        is_link = row.object.is_not(None)
        is_edge = or_(
            row.predicate.in_(predicates(Role.REDIRECT, Role.SUBCLASS)),
            row.predicate.in_(predicates(Role.TYPE)) & row.object.in_(_SCHEMA_TYPES),
        )
        is_mention = is_link & row.predicate.not_in(predicates(Role.PLUMBING, Role.PAGE))
        with self._engine.connect() as connection:
            _batch.create(connection)
            path = self._folder / f"batch-{threading.get_ident()}"
            path.write_bytes(batch)
            fill(connection, _batch, _iris(path))
            path.unlink()
            fill(connection, links, select(*map(func.hash, row)).where(is_link))
            fill(
                connection,
                nodes,
                select(union(select(row.subject), select(row.object).where(is_mention)).subquery()),
            )
            fill(connection, edges, select(_batch).where(is_link & is_edge))
            _batch.drop(connection)
            fill_with_rows(connection, namings, self._names(batch))

    def _names(self, batch: bytes) -> Iterator[tuple[object, ...]]:
        """In Python, so that names go through the same tokeniser as the text that is matched against them."""
        for subject, predicate, simple, tag, other in self._naming.findall(b"\n" + batch):
            predicate = predicate.decode()
            name, language = simple.decode(), tag.decode()
            if other:
                term = next(parse(b"<a:> <a:> " + other, RdfFormat.N_QUADS)).object
                if isinstance(term, Literal):
                    name, language = term.value, term.language
                elif isinstance(term, NamedNode) and predicate in self._pages:
                    name = term.value
            if predicate in self._pages:
                name = title(name) if name.startswith(WIKIPEDIA_PAGES) else ""
            for entry in index_entries(name, self._kinds[predicate]):
                yield *entry, is_english(language), subject.decode()


def _iris(path: Path) -> Select[Any]:
    """The lines' subjects, predicates and objects, with NULL for an object that is no IRI."""
    pattern = re.sub(r"[*?\[]", r"[\g<0>]", str(path))  # DuckDB takes every path for a glob
    terms = text(_SPLIT_LINES).bindparams(path=pattern).columns(*map(column, _TRIPLE)).subquery().c
    subject, predicate, value = (func.split_part(term, "<", 2) for term in terms)
    is_iri = r"^[ \t]*<[^<]"
    return select(subject, predicate, case((func.regexp_matches(terms.object, is_iri), value))).where(
        func.regexp_matches(terms.subject, is_iri)
    )
