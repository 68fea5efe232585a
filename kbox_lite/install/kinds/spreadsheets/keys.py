"""Which columns name a row, and which name other rows. The cells are compared in DuckDB, which can spill."""

import re
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from kbox_lite.install.kinds.spreadsheets.shapes import NAME_HEADING
from kbox_lite.install.kinds.spreadsheets.sheet import Column, Sheet, singular
from kbox_lite.rdf.names import MAX_NAME_CHARACTERS
from kbox_lite.storage.table import Table
from kbox_lite.storage.workbench import Workbench
from kbox_lite.text.delimited import tidy

CODE_HEADING = re.compile(
    r"(?:(.+) )?(?:id|code|key|ref|no|nr|number|sku|isbn|ean|upc|gtin|ticker|symbol|iata|icao|iso ?\d?|abbreviation)"
)
_ALIAS_HEADING = re.compile(r"alias(?:es)?|aka|also known as|nickname|short name|acronym")
_OF_THE_ROW = re.compile(r"product|part|item|article|serial|model|employee|staff|reference|registration|iso|iata")
_SAME_TABLE = re.compile(r"manager|parent|boss|supervisor|reports to|mentor|spouse|successor|predecessor|replaces")
_NAMING_A_ROW = "FROM cells JOIN naming ON cells.key = naming.key AND cells.row != naming.row"
_RAREST = 20  # a column of which under one value in so many names a row does so by chance


class _Cell(NamedTuple):
    place: int
    row: int
    key: str


class _Wish(NamedTuple):
    row: int
    iri: str


class Keys:
    def __init__(self, bench: Workbench, sheets: Sequence[Sheet]) -> None:
        self._bench, self._sheets = bench, sheets
        self._columns = [column for sheet in sheets for column in sheet.columns]
        self._places = {column: place for place, column in enumerate(self._columns)}
        bench.append(Table("cells", _Cell), self._keyed_cells())
        self._distinct = {}
        for place, total, distinct in bench.sql(
            "SELECT place, count(*), count(DISTINCT key) FROM cells GROUP BY place"
        ):
            self._columns[place].is_distinct = total == distinct
            self._distinct[self._columns[place]] = distinct
        for sheet in (sheet for sheet in sheets if not sheet.edge):
            sheet.codes = [column for column in sheet.columns if self._is_code(sheet, column)]
            sheet.names = self._names(sheet)

    def give_iris(self, wishes: Iterator[tuple[int, str]]) -> None:
        """Rows that wish for the same IRI stay apart: the later ones get a number."""
        self._bench.append(Table("wishes", _Wish), wishes)
        self._bench.stage("wishes", "SELECT *, row_number() OVER (PARTITION BY iri ORDER BY row) AS turn FROM wishes")
        numbered = "SELECT row, if(turn > 1, iri || ':' || turn, iri) AS iri FROM wishes ORDER BY row"
        self._bench.stage("row_iris", numbered, drop="wishes")

    def link(self) -> None:
        """Each column links to the one table of which it names the most rows. A name that rows share names none."""
        own = {column: sheet for sheet in self._sheets for column in (*sheet.names, *sheet.codes)}
        joined = {self._places[sheet.names[0]] for sheet in self._sheets if sheet.names[1:]}
        naming = [self._places[c] for c, sheet in own.items() if c not in sheet.names[1:]]
        wanted = [-1 - each if each in joined else each for each in naming]
        self._bench.stage(
            "naming",
            f"""SELECT if(place < 0, -1 - place, place) AS place, key, min(row) AS row FROM cells
                WHERE place IN {wanted} GROUP BY cells.place, key HAVING count(*) = 1""",
        )
        self._bench.sql("CREATE TABLE row_links (row BIGINT, place INTEGER, iri VARCHAR)")
        hits = f"SELECT cells.place, naming.place, count(DISTINCT naming.key) {_NAMING_A_ROW} WHERE cells.place >= 0"
        counts = {(self._columns[a], self._columns[b]): n for a, b, n in self._bench.sql(f"{hits} GROUP BY ALL")}
        for sheet in self._sheets:
            for column in (column for column in sheet.edge[::2] or sheet.columns if column not in own):
                merits = {key: self._merit(sheet, column, own[key], key, counts.get((column, key))) for key in own}
                if not (best := max(merits.values(), default=0)):
                    continue
                keys = [key for key in own if merits[key]]
                if len(targets := {own[key] for key in keys if merits[key] == best}) > 1:
                    files = " and ".join(sorted(target.file for target in targets))
                    column.remarks.append(f"not linked, since it names rows of both {files}")
                else:
                    self._keep_links(column, [key for key in keys if own[key] in targets], next(iter(targets)))
        self._bench.stage("row_links", "FROM row_links ORDER BY row", drop="naming cells")

    def iris(self, rows: range) -> list[str]:
        return [iri for (iri,) in self._bench.sql(f"SELECT iri FROM row_iris WHERE {_among(rows)} ORDER BY row")]

    def links(self, rows: range, column: Column) -> dict[int, str]:
        place = self._places[column]
        return dict(self._bench.sql(f"SELECT row, iri FROM row_links WHERE {_among(rows)} AND place = {place}"))

    def _keep_links(self, column: Column, keys: list[Column], target: Sheet) -> None:
        self._bench.stage(
            "pairs",
            f"""SELECT cells.row, min(naming.row) AS target {_NAMING_A_ROW}
                WHERE cells.place = {self._places[column]} AND naming.place IN {[self._places[key] for key in keys]}
                GROUP BY cells.row HAVING min(naming.row) = max(naming.row)""",
        )
        ((count,),) = self._bench.sql(f"""
            INSERT INTO row_links
            SELECT pairs.row, {self._places[column]}, iri FROM pairs JOIN row_iris ON target = row_iris.row""")
        self._bench.drop("pairs")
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


def _among(rows: range) -> str:
    return f"row BETWEEN {rows[0]} AND {rows[-1]}"
