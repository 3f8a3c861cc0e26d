"""Excel workbooks."""

import re
import zipfile
import zlib
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path

from harness.data import limits
from harness.data.cells import number_text
from harness.data.layout import LayoutFlags
from harness.data.readers.delimited import read_rows
from harness.data.table import Line, Table, join_cells
from harness.errors import InputError, did_you_mean, listing

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def read_workbook(path: Path, sheet: str | None, flags: LayoutFlags) -> Table:
    label, lines, notices = read_sheet(path, sheet, least_width=2)
    table = read_rows(label, iter(lines), "tab", flags)
    return replace(table, notices=(*notices, *table.notices)).settled(separator=None)


def read_sheet(path: Path, sheet: str | None, least_width: int = 1) -> tuple[str, list[Line], list[str]]:
    """A label for the named sheet or else the first with a table, its rows as lines of text, and notices."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            if sheet is not None and sheet not in book.sheet_names:
                known = book.sheet_names
                raise InputError(
                    f"{path} has no sheet {sheet!r}.", f"{did_you_mean(sheet, known)}It has {listing(known)}."
                )
            visible = [entry.name for entry in book.sheets_metadata if entry.visible == SheetVisibleEnum.Visible]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in ([sheet] if sheet else visible))
            chosen = next((found for found in sheets if min(found.width, found.height) >= least_width), None)
            if chosen is None:
                raise InputError(f"{path} holds no table.", "Check that it is the right file and sheet.")
            rows = chosen.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path} is cut short, damaged or no workbook: {error}.", "Save or copy it again.") from None
    label = f"{path}#{chosen.name}" if len(visible) > 1 else str(path)
    lines = list(enumerate((join_cells(map(_cell_text, row)) for row in rows), 1))
    notice = f"Of the sheets of {path} ({listing(visible)}), {chosen.name!r} was read; name another as FILE#SHEET."
    return label, lines, [notice] * (sheet is None and len(visible) > 1)


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).upper() if isinstance(value, bool) else str(value)


def _check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_limit(f"{path}, unpacked,", unpacked, limits.MAX_WORKBOOK_BYTES, "bytes")
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if corner:  # one stray cell far from the table is enough to exhaust the memory
                columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(corner[1])))
                limits.check_limit(str(path), columns * int(corner[2]), limits.MAX_WORKBOOK_CELLS, "cells in a sheet")
