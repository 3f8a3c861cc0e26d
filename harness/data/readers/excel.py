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
from harness.data.readers.long_table import read_long, table_loader
from harness.data.table import Contents, Line, join_cells
from harness.errors import InputError, did_you_mean, listing

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>\s*<(?:v|is|f)\b')


def read_workbook(path: Path, sheet: str | None, flags: LayoutFlags) -> Contents:
    label, lines, notices = read_sheet(path, sheet, least_width=2)
    table = read_rows(label, iter(lines), "tab", flags)
    table = replace(table, notices=(*notices, *table.notices)).settled(separator=None)
    return read_long(table, table_loader(table), flags) or Contents(table)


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
    return label, lines, [notice] if sheet is None and len(visible) > 1 else []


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
            # The declared corner counts cells that are only formatted, which take no memory.
            if corner and _column_number(corner[1]) * int(corner[2]) > limits.MAX_WORKBOOK_CELLS:
                _check_filled_cells(path, archive.read(name))


def _check_filled_cells(path: Path, sheet: bytes) -> None:
    """A sheet is held as one rectangle, so a stray value far from the table is enough to exhaust the memory."""
    rows = columns = 0
    for cell in _FILLED_CELL.finditer(sheet):
        rows, columns = max(rows, int(cell[2])), max(columns, _column_number(cell[1]))
        label = f"{path}, with a value in cell {cell[1].decode()}{cell[2].decode()},"
        limits.check_limit(label, rows * columns, limits.MAX_WORKBOOK_CELLS, "cells in a sheet")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
