"""Whether a table holds triples, concepts or a thing in each row."""

import re
from collections.abc import Sequence
from contextlib import suppress

from kbox_lite.errors import InputError
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.fetch.growing_file import Arrival
from kbox_lite.install.fetch.workbooks import read_members_or_sheets
from kbox_lite.install.kinds.open_triples import FIELDS, is_reverb
from kbox_lite.storage.manifest import Kind
from kbox_lite.system.streams import is_notice, suffix, text_lines
from kbox_lite.text.delimited import NUMERIC, TABLE_SUFFIXES, TITLE_ROWS, Row, Table, heading_key, shown

NAME_HEADING = re.compile(r"(?:full |display )?name|label|title|nom|nombre|nome|naam")
_RDF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:#.*\s*)*+(?:<|_:|[@{\[]|(?i:prefix|base) .*<)")
_RELATION_ID = re.compile(r"[<_/].*|[A-Z_]{4,}|[A-Z][a-z]+(?:[A-Z][a-z]*)+|P[0-9]+")


class _Seen(Exception):
    """The top of a file was enough."""


def is_table(member: Member) -> bool:
    is_named_so = suffix(member.name) in set(TABLE_SUFFIXES) - {".txt"} and (member.named or not is_notice(member.name))
    return is_named_so and not _RDF_START.match(member.stream.peek()[:4096])


def open_table(member: Member, columns: Sequence[str]) -> Table:
    return Table(text_lines(member.stream, member.name), member.name, FIELDS, columns)


def kind_of_files(files: Sequence[Arrival], columns: Sequence[str]) -> Kind:
    """Tables of one kind give that kind, and a mixture gives a graph."""
    kinds = set()

    def look(member: Member) -> None:
        if (member.named or is_table(member)) and (table := open_table(member, columns)).top:
            kinds.add(kind_of(table, columns))
        if member.base_iri:  # else it is a sheet, and others may follow
            raise _Seen

    for file in files:
        with suppress(_Seen):
            read_members_or_sheets(file, lambda done, total: None, look)
    return Kind.RDF if len(kinds) > 1 else next(iter(kinds), Kind.TRIPLES)


def kind_of(table: Table, columns: Sequence[str], if_unclear: Kind | None = None) -> Kind:
    if columns:
        return Kind.RDF if len(columns) == 1 or any("=" in column for column in columns) else Kind.TRIPLES
    header = header_of(table)
    keys = set(map(heading_key, header.cells if header else ()))
    if len(keys) == 3 and {"concept", "instance"} <= {key.removesuffix("s") for key in keys}:
        return Kind.CONCEPTS
    if table.header:
        subject, relation, value = (
            min((doubt for key in keys if (doubt := field.doubt(key)) is not None), default=None)
            for field in FIELDS[:3]
        )
        is_edge_list = bool({"source", "target"} <= keys or {"from", "to"} <= keys) and "name" not in keys
        if None not in (subject, relation, value) and (relation != 2 or is_edge_list or subject == value == 0):
            return Kind.TRIPLES
        if len(keys) <= 3 and (is_edge_list or (subject, relation, value).count(0) == 2):
            return if_unclear or Kind.TRIPLES
        return Kind.RDF
    rows = [row.cells for row in table.top if len(row.cells) == table.width]
    if not rows or (not header and any(map(is_reverb, rows))):
        return Kind.TRIPLES
    if table.width != 3 or (header and len(header.cells) > 3):
        return Kind.RDF
    relations = [cells[1] for cells in rows]
    are_relations = _is_relation(relations[0]) and 2 * sum(map(_is_relation, relations)) > len(rows)
    if table.seems_headed() or any(NAME_HEADING.fullmatch(heading_key(cell)) for cell in rows[0][::2]):
        if not are_relations or relations[0] not in relations[1:]:
            return Kind.RDF
    elif are_relations or len(rows) == 1 or relations[0] in relations[1:] or not header:
        return Kind.TRIPLES
    if if_unclear:
        return if_unclear
    raise InputError(
        f"{table.name}: cannot tell if its first row ({shown(rows[0])}) is a header or a triple. For a header, "
        "name the column of names with --columns HEADING; for triples with no header, add --columns 1,2,3"
    )


def header_of(table: Table) -> Row | None:
    """Whatever its words: the first row that is as wide as the data, unless it looks like data."""
    if table.header:
        return table.header
    wide = [row for row in table.top[:TITLE_ROWS] if len(row.cells) >= table.width]
    for row in wide[:3]:
        if any(NAME_HEADING.fullmatch(heading_key(cell)) for cell in row.cells) and not _has_values(row):
            return row
    # A row of group names has gaps, and an index column has no heading.
    header = next((row for row in wide[:2] if all(row.cells[1:]) and not _has_values(row)), wide[0] if wide else None)
    if not header or _has_values(header) or (header is not wide[0] and all(wide[0].cells)):
        return None
    below = [row.cells for row in table.top if row.line > header.line and row.cells != header.cells]
    repeats = (one and one == other for cells in below for one, other in zip(header.cells, cells, strict=False))
    # Headings are written alike, so a mixture of cases that the next rows share is data.
    cases = {frozenset(cell[:1].islower() for cell in column) for column in zip(header.cells, *below[:5], strict=False)}
    is_like_data = {frozenset([True]), frozenset([False])} <= cases and not table.seems_headed()
    return None if is_like_data or any(repeats) else header


def _is_relation(cell: str) -> bool:
    return cell[:1].islower() or _RELATION_ID.fullmatch(cell) is not None


def _has_values(row: Row) -> bool:
    """Several years can be headings."""
    numbers = [cell for cell in row.cells if NUMERIC.fullmatch(cell)]
    return len(numbers) == 1 or not all(re.fullmatch(r"(?:19|20)[0-9]{2}(?:-[0-9]{2})?", cell) for cell in numbers)
