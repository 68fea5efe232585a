"""One table, set aside on disk while its columns are weighed."""

import pickle
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from kbox_lite.errors import InputError
from kbox_lite.install.kinds.spreadsheets.shapes import header_of
from kbox_lite.install.kinds.spreadsheets.values import STYLES, Evidence, Reader
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.text.delimited import NUMERIC, Row, Table, heading_key, shown, tidy

USES = ("name", "code", "text", "skip", *STYLES)
_BATCH_CELLS = 200_000
_TOTAL = re.compile(r"(?i)(?:grand |sub)?totals?:?|sum(?:me)?:?|gesamt")
_OF_THE_FILE = re.compile(r"(?:v|q|sheet|book|table)?\d+|data|export|list|table|sheet|final|copy|all|my|our|sample")
_UNIT = re.compile(r"[(\[].*[)\]]|[^\d]{0,8}")
_NOT_A_QUANTITY = re.compile(r"\b(?:zip|postcode|(?:postal|post) code|phone|telephone|mobile|fax|isbn|ean|upc|gtin)\b")


@dataclass(eq=False)
class Column:
    heading: str
    use: str  # as the user gave it
    evidence: Evidence
    words: str  # of its predicate
    read: Reader | None = None
    remarks: list[str] = field(default_factory=list)
    is_distinct: bool = False
    is_linked: bool = False

    @property
    def key(self) -> str:
        return heading_key(self.heading)


class Sheet:
    """Its rows are numbered from `first_row`, so that a number is one row of the whole install.

    In a list of edges, a row is no thing but a triple, of the three columns in `edge`.
    """

    def __init__(self, table: Table, uses: dict[str, str], spool: Path, first_row: int, faults: Faults) -> None:
        self.file, self.first_row, self.rows, self._spool = table.name, first_row, 0, spool
        stem = re.sub(r"(?i)(\.(csv|tsv|tab|gz|bz2|xz|zst))+$", "", PurePosixPath(table.name).name)
        self.name = local_words(stem) or "table"
        if not (header := header_of(table)):
            raise InputError(
                f"{table.name} starts with data ({shown(table.top[0].cells)}), not a header: add one, or name the "
                "columns of subject, relation and object by number, as in --columns 1,2,3"
            )
        table.header = header
        self.remarks = [f"Left out line {row.line}, above the header" for row in table.top if row.line < header.line]
        self.columns: list[Column] = []
        for number, heading in enumerate(map(tidy, header.cells), 1):
            use, words = uses.get(heading_key(heading), ""), local_words(heading) or f"column {number}"
            if any(column.words == words for column in self.columns):
                words += f" {number}"
            style = use or "text" * bool(_NOT_A_QUANTITY.search(heading_key(heading)))
            self.columns.append(Column(heading or words, use, Evidence(heading, style), words))
        self.names: list[Column] = []  # several for a first and a last name
        self.codes: list[Column] = []
        self.edge: list[Column] = []
        self._set_aside(self._data(table, faults))

    @cached_property
    def thing(self) -> str:
        """What a row is: `product` in products.csv, and in products-export-2031.csv."""
        return singular(" ".join(word for word in self.name.split() if not _OF_THE_FILE.fullmatch(word))) or "thing"

    def batches(self) -> Iterator[tuple[range, dict[Column, Sequence[str]]]]:
        start = self.first_row
        with self._spool.open("rb") as spool:
            while start < self.first_row + self.rows:
                cells = pickle.load(spool)
                yield range(start, start := start + len(cells[0])), dict(zip(self.columns, cells, strict=True))

    def _set_aside(self, rows: Iterator[list[str]]) -> None:
        with self._spool.open("wb") as spool:
            while batch := list(islice(rows, _BATCH_CELLS // len(self.columns) + 1)):
                by_column = [list(map(_clean, cells)) for cells in zip(*batch, strict=True)]
                for column, cells in zip(self.columns, by_column, strict=True):
                    column.evidence.add(cells)
                pickle.dump(by_column, spool)
                self.rows += len(batch)
        for column in self.columns:
            column.read, verdict = column.evidence.verdict()
            column.remarks.append(verdict)

    def _data(self, table: Table, faults: Faults) -> Iterator[list[str]]:
        file, width = faults.of(table.name, "rows that fit its header"), len(self.columns)
        units = _row_of_units(table.sample)
        for row in table:
            cells = row.cells
            if len(cells) > width:
                problem = "it has more cells than the header: put quotes around a cell that holds the separator"
                file.reject(row.line, problem, "\t".join(cells).encode())
            elif row is units or (_TOTAL.fullmatch(cells[0]) and _is_total(cells, table.sample)):
                self.remarks.append(f"Left out line {row.line}, as {'units' if row is units else 'a total'}")
            else:
                file.good += 1
                yield cells + [""] * (width - len(cells))
        file.check()


def uses_in(columns: Sequence[str]) -> dict[str, str]:
    """`--columns` for a spreadsheet: `HEADING=USE`, or a bare heading for the names."""
    uses = {}
    for column in columns:
        heading, _, use = column.rpartition("=") if "=" in column else (column, "", "name")
        if use.strip().lower() not in USES:
            raise InputError(f"--columns: '{use}' is no use for a column: choose one of {', '.join(USES)}")
        uses[heading_key(heading)] = use.strip().lower()
    return uses


def local_words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", tidy(text)).replace("%", " percent ").replace("#", " number ")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def singular(words: str) -> str:
    if re.search(r"(?:ss|us|is|news|series|species)$", words):
        return words
    return re.sub(r"(?<=ss|sh|ch)es$|(?<=x)es$|(?<=..)s$", "", re.sub(r"(?<!mov)ies$", "y", words)).replace(
        "people", "person"
    )


def _clean(cell: str) -> str:
    """Text keeps its lines."""
    if cell.isascii() and "\0" not in cell:
        return cell
    return re.sub("[\xa0\u202f\u2009]", " ", unicodedata.normalize("NFC", cell)).strip("\0 ")


def _row_of_units(rows: list[Row]) -> Row | None:
    """Short words that stand only above numbers."""
    if len(rows) < 2 or not all(map(_UNIT.fullmatch, rows[0].cells)):
        return None
    below = [cell for row in rows[1:] for unit, cell in zip(rows[0].cells, row.cells, strict=False) if unit and cell]
    is_bracketed = all(cell[0] in "([" for cell in rows[0].cells if cell)
    return rows[0] if is_bracketed or (below and all(map(NUMERIC.fullmatch, below))) else None


def _is_total(cells: list[str], rows: list[Row]) -> bool:
    """A company called Total has words in its other cells, or rows after it."""
    others = [cell for cell in cells[1:] if cell]
    is_followed = any(row.cells is cells for row in rows[:-1]) and cells[0].lower() == "total" and all(cells)
    return bool(others) and all(map(NUMERIC.fullmatch, others)) and not is_followed
