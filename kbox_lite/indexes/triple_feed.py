"""What the triple table is made from: lines of N-Quads, as they go into a store or come out of one.

Reading a store back takes longer than loading it, so an install feeds the lines on their way in. Each spelling of a
term stands for itself by its MD5 until it has an id, since DuckDB's own `hash` is the same for many like strings.
"""

import re
import threading
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import DefaultGraph, Literal, RdfFormat, Store, parse, serialize

from kbox_lite.indexes.triples import BLANK_NODE, IRI, LITERAL, TRIPLE_TERM
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.storage.table import PAGE_ROWS, Table, quoted
from kbox_lite.storage.workbench import Workbench
from kbox_lite.system.machine import cores

ROUND_BYTES = 64 << 20

_XSD, _LANGUAGE_STRING = PREFIXES["xsd"], PREFIXES["rdf"] + "langString"
_NODE, _STRING = r"(?:<[^<> ]*>|_:[^<#\s]+)", r'"(?:[^"\\]|\\.)*"'
_TERM = rf"(?:{_NODE}|{_STRING}(?:@[\w-]+|\^\^<[^>]*>)?)"
_TRIPLE = f"{_NODE} {_NODE} {_TERM}"
_DELIMITER = b"\x1f"  # DuckDB's reader needs one, even for whole lines
# Literals that the store keeps as they are written. It respells numbers, dates and the like.
_UNCHANGED = (
    rf'{_STRING}(?:@[a-z0-9]+(?:-[a-z0-9]+)*)?|"(?:0|-?[1-9][0-9]{{0,14}})"\^\^<{_XSD}integer>'
    rf'|"[1-9][0-9]{{3}}(?:"\^\^<{_XSD}gYear>|-[0-9][0-9]-[0-9][0-9]"\^\^<{_XSD}date>)'
)
_FOREIGN_TYPE = f"ends_with(spelling, '>') AND NOT contains(spelling, '\"^^<{_XSD}')"


class _Respelled(NamedTuple):
    key: str
    kind: int
    text: str
    language: str
    datatype: str


_RESPELLED = Table("respelled", _Respelled)


class TripleFeed:
    """Takes blocks of valid lines from any thread, and gathers them in files, since each round has a fixed cost."""

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._paths = (bench.scratch / f"lines_{number}" for number in count())
        self._path = next(self._paths)
        self._gathering, self._reading = threading.Lock(), threading.Semaphore(max(cores() // 4, 1))
        bench.sql("CREATE TABLE keyed (subject UHUGEINT, predicate UHUGEINT, object UHUGEINT)")
        bench.sql("CREATE TABLE spellings (spelling VARCHAR)")

    def __call__(self, block: bytes) -> None:
        with self._gathering, (path := self._path).open("ab") as file:
            file.write(_plainly(block) if _DELIMITER in block or b"\0" in block else block)
            file.write(b"\n")
            if file.tell() < ROUND_BYTES:
                return
            self._path = next(self._paths)
        with self._reading:
            self._read(path)

    def finish(self) -> None:
        """Leaves `keyed(subject, predicate, object)` and `terms(key, kind, text, language, datatype)`."""
        bench = self._bench
        if self._path.exists():
            self._read(self._path)
        bench.stage("terms", _DECODED, drop="spellings")
        bench.append(_RESPELLED, _as_stored(bench.stream("SELECT key::VARCHAR, text FROM terms WHERE kind IS NULL")))
        bench.sql("""
            DELETE FROM terms WHERE kind IS NULL;
            INSERT INTO terms FROM respelled;
            DROP TABLE respelled""")

    def _read(self, path: Path) -> None:
        """Nearly every line is three terms with single spaces between them, which its distinct terms suffice to show.

        Where they show otherwise, each line is tested, and the others come round again, rewritten.
        """
        bench, name = self._bench, path.name
        self._split(path, "line NOT LIKE '#%'")
        if bench.sql(f"FROM {name}_spellings WHERE NOT regexp_full_match(spelling, {quoted(_TERM)}) LIMIT 1"):
            plain, in_graph = (f"regexp_full_match(line, {quoted(_TRIPLE + end)})" for end in (" [.]", f" {_NODE} [.]"))
            self._split(path, plain)
            self._keep(name)
            # A named graph's triple has its own copy in the default graph.
            others = f"SELECT string_agg(line, chr(10)) FROM {_lines(path)} WHERE NOT {plain} AND NOT {in_graph}"
            path.write_bytes(_plainly((bench.sql(others)[0][0] or "").encode()) + b"\n")
            self._split(path, "line IS NOT NULL")
        self._keep(name)
        path.unlink()

    def _split(self, path: Path, condition: str) -> None:
        """The object is cut out as bytes, which unlike characters need no counting."""
        name = path.name
        self._bench.stage(
            name,
            f"""SELECT split_part(line, ' ', 1) AS subject, split_part(line, ' ', 2) AS predicate,
                    if(line LIKE '% .', encode(line)[strlen(subject) + strlen(predicate) + 3 : -3], ''::BLOB) AS object
                FROM {_lines(path)} WHERE {condition}""",
        )
        self._bench.stage(
            f"{name}_spellings",
            f"""SELECT DISTINCT subject AS spelling FROM {name} UNION ALL SELECT DISTINCT predicate FROM {name}
                UNION ALL SELECT decode(object) FROM (SELECT DISTINCT object FROM {name})""",
        )

    def _keep(self, name: str) -> None:
        self._bench.sql(f"""
            INSERT INTO keyed SELECT md5_number(subject), md5_number(predicate), md5_number(object) FROM {name};
            INSERT INTO spellings FROM {name}_spellings""")
        self._bench.drop(f"{name} {name}_spellings")


# What SQL cannot decode gets no kind, and keeps its spelling as its text.
_DECODED = f"""
    WITH sorted AS (
        SELECT spelling, CASE
            WHEN starts_with(spelling, '<<') THEN NULL
            WHEN starts_with(spelling, '<') THEN {IRI}
            WHEN starts_with(spelling, '_') THEN {BLANK_NODE}
            WHEN regexp_full_match(spelling, {quoted(_UNCHANGED)}) OR {_FOREIGN_TYPE} THEN {LITERAL} END AS form,
            if(form = {LITERAL}, split_part(spelling, '"', -1), NULL) AS suffix
        FROM (SELECT DISTINCT spelling FROM spellings)),
    decoded AS (
        SELECT *, CASE
            WHEN form = {IRI} THEN decode(encode(spelling)[2:-2])
            WHEN form = {BLANK_NODE} THEN spelling
            WHEN NOT contains(spelling, '\\') THEN decode(encode(spelling)[2 : -2 - strlen(suffix)])
            ELSE try(json_extract_string(spelling[: -1 - length(suffix)], '$')) END AS plain
        FROM sorted)
    SELECT md5_number(spelling) AS key, if(plain IS NULL, NULL, form)::TINYINT AS kind,
        coalesce(plain, spelling) AS text,
        CASE WHEN starts_with(suffix, '@') THEN suffix[2:] WHEN suffix IS NOT NULL THEN '' END AS language,
        CASE WHEN suffix = '' THEN '{_XSD}string' WHEN language != '' THEN '{_LANGUAGE_STRING}'
            ELSE suffix[4:-2] END AS datatype
    FROM decoded"""


def _as_stored(spellings: Iterator[tuple[str, ...]]) -> Iterator[_Respelled]:
    """Asks a store, so that no rule of its own is written again here."""
    while lines := "".join(f"<a:{key}> <a:> {spelling} .\n" for key, spelling in islice(spellings, PAGE_ROWS)):
        store = Store()
        store.extend(parse(lines, RdfFormat.N_TRIPLES, lenient=True))
        for key, _, term, _ in store:
            if isinstance(term, Literal):
                language = (term.language or "") + (f"--{term.direction}" if term.direction else "")
                yield _Respelled(key.value[2:], LITERAL, term.value, language, term.datatype.value)
            else:
                yield _Respelled(key.value[2:], TRIPLE_TERM, f"<<( {term} )>>", "", "")


def _plainly(lines: bytes) -> bytes:
    quads = parse(lines, RdfFormat.N_QUADS, lenient=True)
    return serialize((quad for quad in quads if type(quad.graph_name) is DefaultGraph), format=RdfFormat.N_QUADS) or b""


def _lines(path: Path) -> str:
    # DuckDB takes every path for a glob, and a backslash in a name for a separator.
    pattern, room = re.sub(r"[*?\[]", r"[\g<0>]", path.as_posix()).replace("\\", "?"), path.stat().st_size + 1024
    return f"""read_csv({quoted(pattern)}, delim = chr({ord(_DELIMITER)}), quote = '', escape = '', header = false,
        auto_detect = false, columns = {{'line': 'VARCHAR'}}, new_line = '\\n', parallel = false,
        hive_partitioning = false, max_line_size = {room}, buffer_size = {room})"""
