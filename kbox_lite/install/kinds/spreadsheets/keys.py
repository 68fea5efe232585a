"""Which columns name a row, and which name other rows. The cells are compared in DuckDB, which can spill."""

import re
from collections.abc import Iterator, Sequence
from itertools import repeat

import sqlalchemy as sql
from sqlalchemy import BigInteger, Connection, Integer, String, func, select

from kbox_lite.install.kinds.spreadsheets.shapes import NAME_HEADING
from kbox_lite.install.kinds.spreadsheets.sheet import Column, Sheet, singular
from kbox_lite.rdf.names import MAX_NAME_CHARACTERS
from kbox_lite.storage.workbench import fill, fill_with_rows, scratch, staged
from kbox_lite.text.delimited import tidy

CODE_HEADING = re.compile(
    r"(?:(.+) )?(?:id|code|key|ref|no|nr|number|sku|isbn|ean|upc|gtin|ticker|symbol|iata|icao|iso ?\d?|abbreviation)"
)
_ALIAS_HEADING = re.compile(r"alias(?:es)?|aka|also known as|nickname|short name|acronym")
_OF_THE_ROW = re.compile(r"product|part|item|article|serial|model|employee|staff|reference|registration|iso|iata")
_SAME_TABLE = re.compile(r"manager|parent|boss|supervisor|reports to|mentor|spouse|successor|predecessor|replaces")
_RAREST = 20  # a column of which under one value in so many names a row does so by chance


def _table(name: str, **columns: type[sql.types.TypeEngine[int]] | type[String]) -> sql.Table:
    return sql.Table(name, scratch, *(sql.Column(column, kind) for column, kind in columns.items()))


_cells = _table("sheet_cells", place=Integer, row=BigInteger, key=String)
_wishes = _table("sheet_wishes", row=BigInteger, iri=String)
_iris = _table("sheet_iris", row=BigInteger, iri=String)
_found = _table("sheet_found", row=BigInteger, place=Integer, iri=String)
_links = _table("sheet_links", row=BigInteger, place=Integer, iri=String)


class Keys:
    def __init__(self, connection: Connection, sheets: Sequence[Sheet]) -> None:
        self._connection, self._sheets = connection, sheets
        self._columns = [column for sheet in sheets for column in sheet.columns]
        self._places = {column: place for place, column in enumerate(self._columns)}
        fill_with_rows(connection, _cells, self._keyed_cells())
        counts = select(_cells.c.place, func.count(), func.count(_cells.c.key.distinct())).group_by(_cells.c.place)
        self._distinct = {}
        for place, total, distinct in connection.execute(counts).all():
            self._columns[place].is_distinct = total == distinct
            self._distinct[self._columns[place]] = distinct
        for sheet in (sheet for sheet in sheets if not sheet.edge):
            sheet.codes = [column for column in sheet.columns if self._is_code(sheet, column)]
            sheet.names = self._names(sheet)

    def give_iris(self, wishes: Iterator[tuple[int, str]]) -> None:
        """Rows that wish for the same IRI stay apart: the later ones get a number."""
        fill_with_rows(self._connection, _wishes, wishes)
        row, iri = _wishes.c
        turn = func.row_number().over(partition_by=iri, order_by=row).label("turn")
        with staged(self._connection, select(row, iri, turn)) as turns:
            numbered = sql.case((turns.c.turn > 1, func.concat(turns.c.iri, ":", turns.c.turn)), else_=turns.c.iri)
            fill(self._connection, _iris, select(turns.c.row, numbered).order_by(turns.c.row))

    def link(self) -> None:
        """Each column links to the one table of which it names the most rows. A name that rows share names none."""
        own = {column: sheet for sheet in self._sheets for column in (*sheet.names, *sheet.codes)}
        joined = {self._places[sheet.names[0]] for sheet in self._sheets if sheet.names[1:]}
        naming = [self._places[c] for c, sheet in own.items() if c not in sheet.names[1:]]
        place = sql.case((_cells.c.place < 0, -1 - _cells.c.place), else_=_cells.c.place).label("place")
        wanted = _cells.c.place.in_([-1 - each if each in joined else each for each in naming])
        sole = select(place, _cells.c.key, func.min(_cells.c.row).label("row")).where(wanted)
        with staged(self._connection, sole.group_by(_cells.c.place, _cells.c.key).having(func.count() == 1)) as named:
            names_a_row = (_cells.c.key == named.c.key) & (_cells.c.row != named.c.row)
            hits = select(_cells.c.place, named.c.place, func.count(named.c.key.distinct())).where(_cells.c.place >= 0)
            hits = hits.join(named, names_a_row).group_by(_cells.c.place, named.c.place)
            counts = {(self._columns[a], self._columns[b]): n for a, b, n in self._connection.execute(hits).all()}
            for sheet in self._sheets:
                for column in (column for column in sheet.edge[::2] or sheet.columns if column not in own):
                    merits = {key: self._merit(sheet, column, own[key], key, counts.get((column, key))) for key in own}
                    if not (best := max(merits.values(), default=0)):
                        continue
                    keys = [key for key in own if merits[key]]
                    if len(targets := {own[key] for key in keys if merits[key] == best}) > 1:
                        files = " and ".join(sorted(target.file for target in targets))
                        column.remarks.append(f"not linked, since it names rows of both {files}")
                        continue
                    places = [self._places[key] for key in keys if own[key] in targets]
                    rows = select(_cells.c.row, func.min(named.c.row).label("target")).join(named, names_a_row)
                    rows = rows.where(_cells.c.place == self._places[column], named.c.place.in_(places))
                    rows = rows.group_by(_cells.c.row).having(func.min(named.c.row) == func.max(named.c.row))
                    self._keep_links(column, rows, targets.pop())
        fill(self._connection, _links, select(_found).order_by(_found.c.row))

    def iris(self, rows: range) -> list[str]:
        query = select(_iris.c.iri).where(_iris.c.row.between(rows[0], rows[-1])).order_by(_iris.c.row)
        return list(self._connection.scalars(query))

    def links(self, rows: range, column: Column) -> dict[int, str]:
        wanted = _links.c.row.between(rows[0], rows[-1]) & (_links.c.place == self._places[column])
        return {row: iri for row, iri in self._connection.execute(select(_links.c.row, _links.c.iri).where(wanted))}  # noqa: C416

    def _keep_links(self, column: Column, rows: sql.Select[int, int], target: Sheet) -> None:
        with staged(self._connection, rows) as pairs:
            linked = select(pairs.c.row, sql.literal(self._places[column]), _iris.c.iri)
            fill(self._connection, _found, linked.join(_iris, pairs.c.target == _iris.c.row))
            count = self._connection.scalar(select(func.count()).select_from(pairs))
        column.is_linked = True
        column.remarks.append(f"{count:,} of {column.evidence.filled:,} link to rows of {target.file}")

    def _merit(self, sheet: Sheet, column: Column, target: Sheet, key: Column, hits: int | None) -> float:
        if not hits or column.use in ("text", "skip"):
            return 0
        is_meant = _refers_to(column, target) or (target is sheet and bool(_SAME_TABLE.match(column.key)))
        is_meant |= target is not sheet and column.key == key.key and bool(_owner(column))
        is_meant |= column in sheet.edge and column.key not in ("value", "object")
        share = hits / self._distinct[column]
        # Numbers meet by chance, so for them the heading must say it.
        return 1 + share if is_meant else share if not column.read and share * _RAREST >= 1 else 0

    def _keyed_cells(self) -> Iterator[tuple[int, int, str]]:
        """A first and a last name together stand at the place -1 - that of the first."""
        for sheet in self._sheets:
            compared = sheet.edge[::2] or [
                column for column in sheet.columns if not column.read or self._may_be_key(column)
            ]
            for rows, cells in sheet.batches():
                keyed = {self._places[column]: cells[column] for column in compared}
                if parts := _name_parts(sheet):
                    keyed[-1 - self._places[parts[0]]] = joined_cells([cells[part] for part in parts])
                for place, texts in keyed.items():
                    for cell in zip(repeat(place), rows, (" ".join(text.casefold().split()) for text in texts)):
                        if 0 < len(cell[2]) <= MAX_NAME_CHARACTERS:
                            yield cell

    def _may_be_key(self, column: Column) -> bool:
        is_named_so = CODE_HEADING.fullmatch(column.key) or _SAME_TABLE.match(column.key)
        return bool(is_named_so or NAME_HEADING.fullmatch(column.key)) or self._is_foreign(None, column)

    def _is_foreign(self, sheet: Sheet | None, column: Column) -> bool:
        return any(_refers_to(column, other) for other in self._sheets if not sheet or other.thing != sheet.thing)

    def _is_code(self, sheet: Sheet, column: Column) -> bool:
        if column.use or _ALIAS_HEADING.fullmatch(column.key):
            return column.use in ("code", "")
        if not column.is_distinct or self._is_foreign(sheet, column) or _SAME_TABLE.match(column.key):
            return False
        if not CODE_HEADING.fullmatch(column.key):
            texts = next(sheet.batches())[1][column]
            is_coded = all(re.fullmatch(r"(?=.*\d)(?=.*[A-Z])[A-Z\d._/-]{3,}", text) for text in texts)
            return (
                is_coded and column is sheet.columns[0] and not column.read and not NAME_HEADING.fullmatch(column.key)
            )
        owner = _owner(column)
        return (
            not owner or _refers_to(column, sheet) or column is sheet.columns[0] or bool(_OF_THE_ROW.fullmatch(owner))
        )

    def _names(self, sheet: Sheet) -> list[Column]:
        if chosen := [column for column in sheet.columns if column.use == "name"]:
            return chosen
        free = [c for c in sheet.columns if c.evidence.filled and c not in sheet.codes and c.use in ("", "text")]
        free = [column for column in free if not self._is_foreign(sheet, column)]
        owners = {sheet.thing, *filter(None, map(_owner, sheet.codes))}
        own = [c for c in free if singular(re.sub(" (?:name|title)$", "", c.key)) in owners and not c.read]
        plain = sorted((c for c in free if NAME_HEADING.fullmatch(c.key)), key=lambda c: c.key in ("label", "title"))
        if plain and plain[0].key not in ("label", "title"):
            return plain[:1]
        others = [c for c in free if c.key.endswith(" name")] + [c for c in free if not c.read and c.is_distinct]
        # A table with an `order_id` is of orders, so its `customer` is no name of theirs.
        is_of_others = any(_refers_to(code, sheet) and _owner(code) for code in sheet.codes)
        first = [c for c in free[:1] if not c.read and not sheet.codes and c is sheet.columns[0]]
        return _name_parts(sheet) or (own or plain or ([] if is_of_others else others) or first)[:1]


def joined_cells(columns: Sequence[Sequence[str]]) -> list[str]:
    return [tidy(" ".join(parts)) for parts in zip(*columns, strict=True)]


def _name_parts(sheet: Sheet) -> list[Column]:
    if chosen := [column for column in sheet.columns if column.use == "name"]:
        return chosen if chosen[1:] else []
    patterns = ("(?:first|given|fore) ?name", "(?:last|family|sur) ?name")
    parts = [column for pattern in patterns for column in sheet.columns if re.fullmatch(pattern, column.key)]
    return parts if len(parts) == 2 else []


def _owner(column: Column) -> str:
    """`supplier` for `supplier_id`."""
    return (match[1] or "") if (match := CODE_HEADING.fullmatch(column.key)) else ""


def _refers_to(column: Column, sheet: Sheet) -> bool:
    return singular(_owner(column) or column.key.removesuffix(" name")) == sheet.thing
