"""Results on stdout, messages on stderr. Data is always written as text, never as markup or escape codes."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import TypeVar

import msgspec

from kbox_lite.cli.options import Format

Record = TypeVar("Record")
Cells = Sequence[object]

_PAGE_ROWS = 200
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_PIPE_WIDTH = 160
_GAP = 2


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda control: " " if control[0].isspace() else "\ufffd", text)


def write_json(value: object) -> None:
    print(msgspec.json.format(_json(value)), flush=True)


def _json(value: object) -> str:
    """JSON allows some controls bare, at which readers of lines would split, and terminals act."""
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", msgspec.json.encode(value).decode())


def chosen(format: Format | None, piped: Format = Format.TSV) -> Format:
    return format or (Format.TABLE if sys.stdout.isatty() else piped)


def write_records(
    records: Iterable[Record],
    format: Format | None,
    columns: Sequence[str],
    cells: Callable[[Record], Cells],
    tsv_cells: Callable[[Record], Cells] | None = None,
) -> None:
    """Whole records as JSON; their `cells` in a table; and in TSV, with no header, `tsv_cells` if they differ."""
    match chosen(format):
        case Format.JSON:
            write_json(list(records))
        case Format.JSONL:
            for record in records:
                print(_json(record), flush=True)
        case Format.TSV:
            for row in map(tsv_cells or cells, records):
                print("\t".join("" if cell is None else printable(str(cell)) for cell in row))
        case Format.TABLE:
            write_table(columns, map(cells, records))


def write_table(columns: Sequence[str], rows: Iterable[Cells]) -> None:
    """Streams: the first page sets the widths, and longer cells wrap."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH)
    rows = iter(rows)
    page = list(islice(rows, _PAGE_ROWS))
    natural = [max(cell_len(_shown(cell)) for cell in column) for column in zip(columns, *page, strict=True)]
    widths = _fitted([max(width, 1) for width in natural], console.width - _GAP * (len(columns) - 1))

    def lines(row: Cells) -> Iterable[str]:
        wrapped = [
            [text] if cell_len(text) <= width else [line.plain.rstrip() for line in Text(text).wrap(console, width)]
            for text, width in zip(map(_shown, row), widths, strict=True)
        ]
        for at in range(max(map(len, wrapped), default=0)):
            parts = []
            for cell, texts, width in zip(row, wrapped, widths, strict=True):
                text = texts[at] if at < len(texts) else ""
                padding = " " * (width - cell_len(text))
                parts.append(padding + text if isinstance(cell, int | float) else text + padding)
            yield (" " * _GAP).join(parts).rstrip()

    if any(columns):
        console.print(Text("\n".join(lines(columns)), style="bold"), soft_wrap=True)
        console.print(Text((" " * _GAP).join("─" * width for width in widths), style="dim"), soft_wrap=True)
    for row in chain(page, rows):
        print("\n".join(lines(row)))


def _shown(cell: object) -> str:
    if isinstance(cell, int | float):
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:.3f}"
    return "" if cell is None else printable(str(cell))


def _fitted(widths: list[int], room: int) -> list[int]:
    """Narrows the widest columns until all fit."""
    cap = min(max(widths, default=0), room)
    while cap > 8 and sum(min(width, cap) for width in widths) > room:
        cap -= 1
    return [min(width, max(cap, 8)) for width in widths]
