"""Picks out of each batch of N-Quads lines what the side tables are made from.

Reading a store back takes longer than loading it, so the tables come from the lines on their way in.
A dump of the store is such lines too, and gives the same tables.
"""

import re
import threading
from collections.abc import Collection, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from duckdb_sqlalchemy.datatypes import UBigInteger
from pyoxigraph import Literal, NamedNode, RdfFormat, parse
from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Engine,
    MetaData,
    Select,
    SmallInteger,
    String,
    Table,
    case,
    column,
    func,
    literal,
    select,
    text,
)

from kbox_lite.rdf.names import NameKind, index_entries
from kbox_lite.rdf.terms import PREFIXES, WIKIPEDIA_PAGES, is_english, title
from kbox_lite.rdf.vocabulary import Role, Vocabulary
from kbox_lite.storage.workbench import fill, fill_with_rows, scratch
from kbox_lite.system.machine import cores
from kbox_lite.system.streams import MAX_LINE_BYTES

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

_lines = Table("lines", MetaData(), *(Column(name, String) for name in _TRIPLE), prefixes=["TEMPORARY"], schema="temp")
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
_ROUND_BYTES = 64 << 20
_NAMING = r'\n[ \t]*+<([^>]*+)>[ \t]*+<(PREDICATES)>[ \t]*+(?:"([^"\\]*+)"(?:@([\w-]++))?[ \t]*+\.|(.*))'
_MARK = " <"  # stays on the terms of `_lines`, so that only those which are used need cutting
# No IRI holds a `>`, so it separates the first three terms, and the CSV reader is the fastest to split at it.
_SPLIT_LINES = f"""
    SELECT * FROM read_csv(:path, delim = '>', quote = '', escape = '', header = false, auto_detect = false,
        columns = {{'subject': 'VARCHAR', 'predicate': 'VARCHAR', 'object': 'VARCHAR'}}, new_line = '\\n',
        strict_mode = false, null_padding = true, ignore_errors = true, parallel = false, hive_partitioning = false,
        max_line_size = {MAX_LINE_BYTES}, buffer_size = {2 * MAX_LINE_BYTES})
"""


class Observer:
    """Gathers the batches in a file, since each round with DuckDB has a fixed cost. `finish` reads the last."""

    def __init__(self, engine: Engine, vocabulary: Vocabulary, scratch_folder: Path) -> None:
        self._engine, self._vocabulary = engine, vocabulary
        self._kinds = {iri: kind for role, kind in _KINDS.items() for iri in vocabulary.predicates(role)}
        self._pages = set(vocabulary.predicates(Role.PAGE))
        self._paths = (scratch_folder / f"lines-{number}" for number in count())
        self._path = next(self._paths)
        self._gathering, self._reading = threading.Lock(), threading.Semaphore(max(cores() // 4, 1))

    def __call__(self, batch: bytes) -> None:
        with self._gathering, (path := self._path).open("ab") as file:
            file.write(b"\n")  # which the search for names starts at
            file.write(batch)
            if file.tell() < _ROUND_BYTES:
                return
            self._path = next(self._paths)
        with self._reading:
            self._read(path)

    def finish(self) -> None:
        if self._path.exists():
            self._read(self._path)

    def _read(self, path: Path) -> None:
        row = _lines.c

        def plays(*roles: Role) -> ColumnElement[bool]:
            return _is_among(row.predicate, present.intersection(self._vocabulary.predicates(*roles)))

        with self._engine.connect() as connection:
            _lines.create(connection)
            fill(connection, _lines, _terms(path))
            present = set(connection.scalars(select(_iri(row.predicate)).group_by(row.predicate)))
            is_link = row.object.is_not(None)
            fill(connection, links, select(*(func.hash(_iri(term)) for term in row)).where(is_link))
            is_edge = plays(Role.REDIRECT, Role.SUBCLASS) | plays(Role.TYPE) & _is_among(row.object, _SCHEMA_TYPES)
            fill(connection, edges, select(*map(_iri, row)).where(is_link & is_edge))
            fill(connection, nodes, select(_iri(row.subject)).group_by(row.subject))
            is_mention = is_link & ~plays(Role.PLUMBING, Role.PAGE)
            fill(connection, nodes, select(_iri(row.object)).where(is_mention).group_by(row.object))
            _lines.drop(connection)
            if naming := self._kinds.keys() & present:
                fill_with_rows(connection, namings, self._names(path.read_bytes(), naming))
        path.unlink()

    def _names(self, lines: bytes, predicates: Collection[str]) -> Iterator[tuple[object, ...]]:
        """In Python, so that names go through the same tokeniser as the text that is matched against them."""
        naming = _NAMING.replace("PREDICATES", "|".join(map(re.escape, sorted(predicates))))
        for subject, predicate, simple, tag, other in re.findall(naming.encode(), lines):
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


def _terms(path: Path) -> Select[*tuple[Any, ...]]:
    """The lines' subjects, predicates and objects, with NULL for an object that is no IRI."""
    # DuckDB takes every path for a glob, and a backslash in a name for a separator.
    pattern = re.sub(r"[*?\[]", r"[\g<0>]", path.as_posix()).replace("\\", "?")
    written = text(_SPLIT_LINES).bindparams(path=pattern).columns(*map(column, _TRIPLE)).subquery().c
    terms = (" " + written.subject.cast(String), written.predicate, written.object)
    marked = select(*(_marked(term).label(name) for name, term in zip(_TRIPLE, terms, strict=True))).subquery()
    return select(marked).where(marked.c.subject.is_not(None))


def _marked(term: ColumnElement[str]) -> ColumnElement[str]:
    return case(
        (func.starts_with(term, _MARK + "h"), term),  # as nearly all are written
        (func.regexp_matches(term, r"^[ \t]*<[^<]"), func.concat(_MARK, _iri(term))),
    )


def _iri(term: ColumnElement[str]) -> ColumnElement[str]:
    return func.split_part(term, literal("<", literal_execute=True), literal(2, literal_execute=True))


def _is_among(term: ColumnElement[str], iris: Iterable[str]) -> ColumnElement[bool]:
    return term.in_([_MARK + iri for iri in iris])
