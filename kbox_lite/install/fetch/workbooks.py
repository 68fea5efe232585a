"""A workbook's sheets as CSV, so that the one table reader reads them."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from kbox_lite.errors import InputError
from kbox_lite.install.fetch.archives import Member, read_members
from kbox_lite.install.fetch.growing_file import Arrival
from kbox_lite.install.fetch.metered import open_reported
from kbox_lite.progress import Report
from kbox_lite.system.streams import from_chunks, suffix
from kbox_lite.text.delimited import WORKBOOK_SUFFIXES


def read_members_or_sheets(file: Arrival, report: Report, read: Callable[[Member], None]) -> None:
    name = file.input.name
    if suffix(name) not in WORKBOOK_SUFFIXES:
        read_members(file, report, read)
    elif not name.startswith("~$"):  # Excel's lock on a workbook that is open
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

        with open_reported(file, report) as stream:
            try:
                book = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
                for title in (each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible):
                    if (sheet := book.get_sheet_by_name(title, load_merged_cells=False)).height:
                        is_unnamed = re.fullmatch(r"(?i)(sheet|tabelle|feuil|hoja|foglio) ?1?", title)
                        member = f"{name}/{Path(name).stem if is_unnamed else title}.csv"
                        read(Member(member, from_chunks(map(_line, sheet.iter_rows())), file.input.named, ""))
            except CalamineError as error:
                raise InputError(f"cannot read the workbook {name} ({error}): save it as CSV (UTF-8)") from error


def _line(values: Sequence[object]) -> bytes:
    csv.writer(line := io.StringIO()).writerow(map(_text, values))
    return line.getvalue().encode()


def _text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = f"{value:.15g}"  # the digits that a spreadsheet keeps
    return text + "0" * bool(re.search(r"\.[0-9]{3}$", text))  # 1.234 would pass for thousands
