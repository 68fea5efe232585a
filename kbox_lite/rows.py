"""Tables as people save them: any usual separator, with or without a header, a title or empty rows."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.text import name_key

TABLE_SUFFIXES = (".tsv", ".csv", ".tab", ".txt")
SAMPLE_LINES = 200  # which settle the separator and the header
_SEPARATORS = "\t;|,"
_TAB_CELL = re.compile(r'(?:^|\t)( *"(?:[^"]|"")*" *(?=\t|$)|[^\t]*)')
_OPENS_QUOTE, _CLOSES_QUOTE = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+$'), re.compile(r'(?:[^"\t]|"")*+"(?:\t|$)')
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(lines: Iterable[str], name: str, headings: Sequence[str]) -> Iterator[Row]:
    """The table's rows, with trimmed cells and no empty ones at the end.

    `headings` has a regular expression for each column's usual names. A header that uses them may put
    the columns in any order and add others; whatever stands above it is a title. A name in a capturing group
    is a second choice.
    """
    lines = iter(lines)
    sample = list(islice(lines, SAMPLE_LINES))
    separator = _separator(sample)
    rows = _split(chain(sample, lines), name, separator)
    margin = min(
        (len(line) - len(line.lstrip(separator)) for line in sample if line.strip(separator + "\n")), default=0
    )
    if margin:  # a sheet that starts in column B
        rows = (Row(line, cells if any(cells[:margin]) else cells[margin:]) for line, cells in rows)
    top = list(islice(rows, 10))
    for position, row in enumerate(top):
        if not (columns := _header_columns(row.cells, headings)):
            continue
        if any(len(above.cells) >= len(row.cells) and not above.cells[0].startswith("#") for above in top[:position]):
            if all(any(re.fullmatch(heading, name_key(cell)) for heading in headings) for cell in row.cells):
                raise bad_row(name, row, "this looks like a header, with data above it: remove one or the other")
            break
        for line, cells in chain(top[position + 1 :], rows):
            if len(cells) > len(row.cells):  # for the caller to refuse
                yield Row(line, cells + [""] * len(headings))
            elif cells != row.cells:  # files joined end to end repeat their header
                yield Row(line, _trimmed([cells[at] if at < len(cells) else "" for at in columns]))
        return
    yield from chain(top, rows)


def tidy(cell: str) -> str:
    """One spelling for text that looks the same: composed accents, and single plain spaces."""
    return " ".join((cell if cell.isascii() else unicodedata.normalize("NFC", cell)).split())


def bad_row(name: str, row: Row, problem: str) -> InputError:
    return InputError(f"{name}, line {row.line}: {problem}")


def whole_number(text: str) -> int | None:
    """`7`, or `7.0` as a spreadsheet writes it."""
    match = re.fullmatch(r"\+?([0-9]{1,18})(?:[.,]0{1,2})?", text)
    return int(match[1]) if match else None


def _separator(sample: list[str]) -> str:
    counts = {separator: sum(separator in line for line in sample) for separator in _SEPARATORS}
    most = max(counts.values())
    # Commas also occur inside names, so any other separator that splits about as many lines wins.
    return next(separator for separator, count in counts.items() if count * 2 > most or not most)


def _split(lines: Iterator[str], name: str, separator: str) -> Iterator[Row]:
    if separator == "\t":
        # Tab-separated names keep their quotes ("Weird Al" Yankovic) unless a spreadsheet quoted them whole.
        for number, line in _logical_lines(lines):
            cells = line.split("\t")
            if cells := _trimmed(map(_unquoted, _TAB_CELL.findall(line)) if '"' in line else cells):
                yield Row(number, cells)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if cells := _trimmed(cells):
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: broken quoting ({error})") from error


def _logical_lines(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """A spreadsheet quotes a cell that has a line break. A quote that the next line does not close is just text."""
    held = None
    for number, line in enumerate(lines, 1):
        if held and _CLOSES_QUOTE.match(line):
            yield held[0], f"{held[1].rstrip()} {line}"
            held = None
            continue
        if held:
            yield held
        held = (number, line) if '"' in line and _OPENS_QUOTE.search(line) else None
        if not held:
            yield number, line
    if held:
        yield held


def _unquoted(cell: str) -> str:
    match = _QUOTED.fullmatch(cell.strip())
    return match[1].replace('""', '"') if match else cell


def _trimmed(cells: Iterable[str]) -> list[str]:
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _header_columns(cells: list[str], headings: Sequence[str]) -> list[int]:
    """Where each column stands, if the row names the first two at least."""
    keys = [name_key(cell) for cell in cells]
    columns: list[int] = []
    for heading in headings:
        matches = ((at, re.fullmatch(heading, key)) for at, key in enumerate(keys) if at not in columns)
        found = [(match.lastindex or 0, at) for at, match in matches if match]
        if not found:
            break
        columns.append(min(found)[1])
    if len(columns) < 2:
        return []
    others = (at for at in range(max(columns), len(cells)) if at not in columns)
    return [*columns, *islice(others, len(headings) - len(columns))]
