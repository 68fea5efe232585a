"""Tables as people save them: any usual separator, with or without a header, a title or empty rows."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from statistics import multimode
from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.system.streams import MAX_LINE_BYTES, input_name, open_input, suffix, text_lines
from kbox_lite.text.tokens import name_key

TABLE_SUFFIXES = (".tsv", ".csv", ".tab", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SAMPLE_LINES = 200  # which settle the separator and the header
TITLE_ROWS = 20  # the header is among these
NUMERIC = re.compile(r"[-+$€£]?\.?[0-9][0-9 .,:/'\xa0\u202f-]*(?:[Ee][-+]?[0-9]+|%)?")  # a number or a date
Columns = str | Sequence[str | int] | None  # as `--columns` takes them, or as a list

_SEPARATORS = "\t;|,"  # from the least likely inside a cell
_KEY_HEADING = re.compile(r"subject|person|entity|sku|code|(?:\w+ )?id|(?:(?:full|first|last|product|company) )?name")
_COMMON_HEADING = re.compile(
    r"(?:\w+ )?(?:name|id|code|title|date|year|type|price|city|country|category|number|status)|age|address|amount"
    r"|author|book|brand|capital|colou?r|company|continent|currency|customer|department|description|director|e ?mail"
    r"|employe[er]|film|genre|group|industry|item|job|language|location|manager|model|movie|notes?|office|owner|person"
    r"|pet|phone|place|player|population|position|product|project|quantity|region|role|species|state|supplier|team|term"
    r"|what|where|who|work"
)
_DECORATION = re.compile(r"```\w*|sep=.?|:?-{3,}:?")  # Markdown's fence and rule, and a hint for Excel
_OPENS_QUOTE, _CLOSES_QUOTE = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+$'), re.compile(r'(?:[^"\t]|"")*+"(?:\t|$)')
_INSIDE_QUOTE = re.compile(r'(?:[^"\t]|"")*+')
_CELL_LINES = 10_000

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


class Row(NamedTuple):
    line: int
    cells: list[str]


class Field(NamedTuple):
    """A column that a reader wants, with regular expressions for its headings, the surest first.

    A doubtful heading counts only if the table has no other column that could be meant.
    """

    name: str
    usual: str
    looser: str = ""
    doubtful: str = ""
    optional: bool = False

    def doubt(self, heading: str) -> int | None:
        key, patterns = heading_key(heading), (self.usual, self.looser, self.doubtful)
        return next((doubt for doubt, pattern in enumerate(patterns) if key and re.fullmatch(pattern, key)), None)


class Table:
    """Reads the top at once, to settle the separator and the header, and streams the rest.

    Cells are trimmed, and a row has no empty ones at its end.
    """

    def __init__(self, lines: Iterable[str], name: str, fields: Sequence[Field], columns: Columns = None) -> None:
        self.name, self._fields, self._chosen = name, fields, column_list(columns)
        self._required = [field.name for field in fields if not field.optional]
        lines = iter(lines)
        sample = list(islice(lines, SAMPLE_LINES))
        separator = self._separator(sample)
        self._rest = _split(chain(sample, lines), name, separator)
        filled = (line for line in sample if line.strip(separator + " \n"))
        if margin := min((len(line) - len(line.lstrip(separator)) for line in filled), default=0):  # from column B
            self._rest = (Row(line, cells if any(cells[:margin]) else cells[margin:]) for line, cells in self._rest)
        self.top = [row for row in islice(self._rest, SAMPLE_LINES // 2) if not all(map(_is_decoration, row.cells))]
        self.width = _usual_width(self.top)
        self.header = self._header(self.top)

    @property
    def sample(self) -> list[Row]:
        """The first rows of data."""
        return [row for row in self.top if not self.header or row.line > self.header.line]

    def __iter__(self) -> Iterator[Row]:
        """The rows of data, with all their cells."""
        rows = chain(self.sample, self._rest)
        if not self.header:
            return rows
        headings = self.header.cells  # which files that were joined end to end repeat, perhaps after a BOM
        repeats = (headings, ["\ufeff" + headings[0], *headings[1:]])
        return (row for row in rows if row.cells not in repeats)

    def rows(self, places: Sequence[int | None] | None = None) -> Iterator[Row]:
        """The fields' cells. A row that is too long keeps more cells than there are fields, to be refused."""
        if (places := places or self.places()) is None:
            return iter(self)
        width = len(self.header.cells) if self.header else max(self.width, *((at or 0) + 1 for at in places))

        def picked(cells: list[str]) -> list[str]:
            if len(cells) > width:
                return cells + [""] * len(places)
            return _trimmed(cells[at] if at is not None and at < len(cells) else "" for at in places)

        return (Row(line, picked(cells)) for line, cells in self)

    def places(self) -> list[int | None] | None:
        """Where each field stands; None if there is no header, so that they stand in order."""
        if self._chosen:
            return self._chosen_places()
        if not self.header:
            if self.seems_headed():
                raise self.ambiguous(f"cannot tell if line {self.top[0].line} ({shown(self.top[0].cells)}) is a header")
            return None
        headings, places = self.header.cells, self.named_places()
        spare = [at for at, heading in enumerate(headings) if heading and at not in places]
        for number, (field, at) in enumerate(zip(self._fields, places, strict=True)):
            if at is None and not field.optional and spare == [number]:  # the only one left, and in its place
                places[number] = spare.pop()
            elif (at is None and not field.optional) or (at is not None and spare and field.doubt(headings[at]) == 2):
                raise self.ambiguous(f"the header ({shown(headings)}) does not say which column is the {field.name}")
        return places

    def named_places(self) -> list[int | None]:
        """Where the header puts each field, if it names it."""
        headings = self.header.cells if self.header else []
        places: list[int | None] = []
        for field in self._fields:
            doubts = {at: field.doubt(heading) for at, heading in enumerate(headings) if at not in places}
            least = min((doubt for doubt in doubts.values() if doubt is not None), default=-1)
            found = [at for at, doubt in doubts.items() if doubt == least]
            if len(found) > 1 and not field.optional:
                raise self.ambiguous(f"{' and '.join(headings[at] for at in found)} could each be the {field.name}")
            places.append(found[0] if len(found) == 1 else None)
        return places

    def seems_headed(self) -> bool:
        """Whether a first row of unknown words stands out: above numbers, or in lower case above names."""
        rows = [row.cells for row in self.top if len(row.cells) == self.width]
        if len(rows) < 2 or not _could_be_header(rows[0], rows[1:]):
            return False
        is_above_numbers = any(all(map(NUMERIC.fullmatch, column)) for column in zip(*rows[1:], strict=True))
        is_above_names = all(cells[0][:1].isupper() and cells[-1][:1].isupper() for cells in rows[1:])
        return is_above_numbers or (is_above_names and "".join(rows[0]).islower())

    def ambiguous(self, problem: str) -> InputError:
        numbers = ",".join(str(number + 1) for number in range(len(self._required)))
        return InputError(
            f"{self.name}: {problem}. Name the columns of {', '.join(self._required)} with --columns: "
            f"by their headings, or by number (as in --columns {numbers}) if there is no header"
        )

    def _chosen_places(self) -> list[int | None]:
        if not len(self._required) <= len(self._chosen) <= len(self._fields):
            raise self.ambiguous(f"--columns names {len(self._chosen)}, and {len(self._required)} are needed")
        keys = [heading_key(cell) for cell in self.header.cells] if self.header else []
        places: list[int | None] = []
        for column in self._chosen:
            if keys.count(heading_key(column)) == 1:
                places.append(keys.index(heading_key(column)))
            elif column.isdecimal() and 0 < int(column) <= max(self.width, len(keys)):
                places.append(int(column) - 1)
            elif self.top:
                raise self.ambiguous(f"no one column of ({shown((self.header or self.top[0]).cells)}) is '{column}'")
        if len(set(places)) < len(places):
            raise self.ambiguous("--columns names a column twice")
        return places + [None] * (len(self._fields) - len(places))

    def _known(self, cells: list[str]) -> int:
        """How many of the fields the cells name."""
        return sum(any(field.doubt(cell) in (0, 1) for cell in set(cells)) for field in self._fields)

    def _header(self, rows: list[Row]) -> Row | None:
        named = {heading_key(column.rpartition("=")[0] or column) for column in self._chosen if not column.isdecimal()}
        width, first = _usual_width(rows), None
        for position, row in enumerate(rows[:TITLE_ROWS]):
            cells = row.cells
            if named and named <= set(map(heading_key, cells)) and len(cells) > min(width - 1, 1):
                return row
            above = (other.cells for other in rows[:position] if not other.cells[0].startswith("#"))
            is_below_data = any(len(other) >= len(cells) and all(other) for other in above)
            is_words = not any(map(NUMERIC.fullmatch, cells))
            if is_words and len(cells) >= min(width, len(self._required)) and self._known(cells) > 1:
                if not is_below_data:
                    return row
                if self._known(cells) >= len(cells):
                    raise bad_row(self.name, row, "this looks like a header, with data above it: remove one of them")
            if first is None and len(cells) >= width and all(cells):
                first = position
        if first is None or not _could_be_header(cells := rows[first].cells, [row.cells for row in rows[first + 1 :]]):
            return None
        names_value = len(self._required) == len(cells) == 2 and self._fields[1].doubt(cells[1]) == 0
        keys = list(map(heading_key, cells))
        is_common = _COMMON_HEADING.fullmatch(keys[0]) and any(map(_COMMON_HEADING.fullmatch, keys[1:]))
        return rows[first] if names_value or is_common or _KEY_HEADING.fullmatch(keys[0]) else None

    def _separator(self, sample: list[str]) -> str:
        """The one that gives a known header; else the one that splits the most rows, a header among them."""
        merits = {}
        for separator in _SEPARATORS:
            rows: list[Row] = []
            with suppress(InputError):  # the sample may end inside a quoted cell
                rows.extend(_split(iter(sample), self.name, separator))
            # A separator from inside a quoted cell leaves half of the quotes on each side.
            split = [row for row in rows if row.cells[1:] and sum(cell.count('"') % 2 for cell in row.cells) < 2]
            top = (row.cells for row in split[:TITLE_ROWS] if row.line <= 2 * TITLE_ROWS)
            known = max(map(self._known, top), default=0)
            share = len(split) * (1.9 if separator == "\t" else 1)  # a tab is hardly ever text
            is_enough = _usual_width(split) >= len(self._required)
            merits[separator] = (known > 1 and len(split) * 2 >= len(rows), share, is_enough)
        best = max(merits, key=merits.__getitem__)
        if best in ";|" and merits[best] == merits[","] and merits[best][1]:
            lines = [line for line in sample if best in line]
            if all(re.search(r'^[^"]*[^\s\d"],[^\s\d]', line) for line in lines):  # no comma of prose or of a number
                raise InputError(f"{self.name}: both ',' and '{best}' could separate the columns: add a header")
        return best


def read_lines(path: str | Path) -> list[str]:
    if suffix(str(path)) in WORKBOOK_SUFFIXES:
        raise InputError(f"{path} is a workbook: save its sheet as CSV (UTF-8)")
    with open_input(path) as stream:
        return list(text_lines(stream, input_name(path)))


def column_list(columns: Columns) -> list[str]:
    given = next(csv.reader([columns.replace("\n", " ")])) if isinstance(columns, str) else columns or ()
    return [str(column).strip() for column in given]


def heading_key(heading: str) -> str:
    """`launch date` for `Launch_Date` and `launchDate`."""
    return name_key(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading[:200]))


def tidy(cell: str) -> str:
    """One spelling for text that looks the same: composed accents, single plain spaces, and no padding."""
    return " ".join((cell if cell.isascii() else unicodedata.normalize("NFC", cell)).strip("\0").split())


def shown(cells: Iterable[str]) -> str:
    text = tidy(", ".join(cells))
    return text if len(text) <= 120 else text[:117] + "..."


def bad_row(name: str, row: Row, problem: str) -> InputError:
    return InputError(f"{name}, line {row.line}: {problem}")


def whole_number(text: str) -> int | None:
    """`7`, or `7.0` as a spreadsheet writes it."""
    match = re.fullmatch(r"\+?(\d{1,18})(?:[.,]0{1,2})?(?:[Ee]\+00)?", text)
    return int(match[1]) if match else None


def _usual_width(rows: list[Row]) -> int:
    return max(multimode(len(row.cells) for row in rows if row.cells[1:]), default=1)


def _could_be_header(cells: list[str], below: list[list[str]]) -> bool:
    """Headings are words, which their columns do not repeat."""
    repeats = (one == other for row in below if row[1:] != cells[1:] for one, other in zip(cells, row, strict=False))
    return not any(map(NUMERIC.fullmatch, cells)) and not any(repeats)


def _is_decoration(cell: str) -> bool:
    return _DECORATION.fullmatch(cell) is not None


def _split(lines: Iterator[str], name: str, separator: str) -> Iterator[Row]:
    if separator == "\t":
        for number, line in _logical_lines(lines):
            if cells := _trimmed(_quoted_cells(line) if '"' in line else line.split("\t")):
                yield Row(number, cells)
        return
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if cells := _trimmed(cells):
                yield Row(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {start}: broken quoting ({error})") from error


def _quoted_cells(text: str) -> list[str]:
    """Tab-separated names keep their quotes ("Weird Al" Yankovic) unless a spreadsheet quoted them whole."""
    try:
        return next(csv.reader([text], delimiter="\t", skipinitialspace=True, strict=True)) or [""]
    except csv.Error:
        return [_quoted_cells(cell.strip())[0] for cell in text.split("\t")] if "\t" in text else [text]


def _logical_lines(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """A spreadsheet quotes a cell that has line breaks. A quote that is still open at the next tab is just text."""
    held: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        start, text = number, line
        if held:
            if closing := _CLOSES_QUOTE.match(line):
                start, text = held[0][0], "".join(part for _, part in held) + line
                line = line[closing.end() :]
            elif _INSIDE_QUOTE.fullmatch(line) and len(held) < _CELL_LINES:
                held.append((number, line))
                continue
            else:
                yield from held
            held = []
        if '"' in line and _OPENS_QUOTE.search(line):
            held = [(start, text)]
        else:
            yield start, text
    yield from held


def _trimmed(cells: Iterable[str]) -> list[str]:
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed
