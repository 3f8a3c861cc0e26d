"""Loading the columns of a long table from delimited text, Parquet or a DataFrame."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from harness.data import limits
from harness.data.cells import cell_text, strings
from harness.data.layout import SEPARATORS, LayoutFlags
from harness.data.readers.delimited import is_note, read_delimited
from harness.data.readers.frames import read_frame
from harness.data.readers.long_columns import HEAD_ROWS, MOST_COLUMNS, may_be_long
from harness.data.readers.long_table import read_long
from harness.data.readers.text import count_lines, is_packed, read_lines, read_unpacked
from harness.data.table import Contents, Table
from harness.errors import InputError

_HEAD_CHARACTERS = 1 << 17
_BLOCK_BYTES = 8 << 20  # each block has its own dictionaries of names, which are merged afterwards
_NAMES = pa.dictionary(pa.int32(), pa.string())


def from_text(paths: Sequence[Path], label: str, flags: LayoutFlags) -> Contents | None:
    """The files as one long table, as GDC's lists of one patient's mutations are. None if they are no such table."""
    if not may_be_long(flags):
        return None
    heads = {path: head for path in paths if (head := _head(path, flags))}
    if not heads:
        return None
    first = max(heads.values(), key=lambda head: len(head.lines))
    if differing := [path for path, head in heads.items() if head.header != first.header]:
        raise InputError(f"{differing[0]} and {first.label} have different columns.", "Give files of one kind only.")

    def load(name_columns: Sequence[int], value: int | None) -> dict[int, pa.ChunkedArray]:
        table = pa.concat_tables(_read_columns(path, head, name_columns, value) for path, head in heads.items())
        return {int(name): table[name] for name in table.column_names}

    notices = [f"{path} lists nothing, so its sample is unknown." for path in paths if path not in heads]
    return read_long(replace(first, label=label, notices=(*first.notices, *notices)), load, flags)


def from_frame(label: str, frame: pd.DataFrame, flags: LayoutFlags) -> Contents | None:
    if frame.empty or frame.shape[1] > MOST_COLUMNS or not may_be_long(flags):
        return None
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.copy().reset_index()  # the copy spares a fragmented frame pandas's warning

    def load_column(column: int) -> pa.ChunkedArray:
        cells = frame.iloc[:, column]
        return _plain(pa.chunked_array(strings(map(cell_text, cells)) if cells.dtype == object else pa.array(cells)))

    def load(name_columns: Sequence[int], value: int | None) -> dict[int, pa.ChunkedArray]:
        limits.check_limit(label, len(frame), limits.MAX_LONG_ROWS, "rows")
        return {column: load_column(column) for column in (*name_columns, value) if column is not None}

    return read_long(read_frame(label, frame[:HEAD_ROWS].reset_index(drop=True)), load, flags)


def from_parquet(label: str, file: Any, flags: LayoutFlags) -> Contents | None:
    if not file.metadata.num_rows or file.metadata.num_columns > MOST_COLUMNS or not may_be_long(flags):
        return None
    head = next(file.iter_batches(HEAD_ROWS))
    names = head.schema.names

    def load(name_columns: Sequence[int], value: int | None) -> dict[int, pa.ChunkedArray]:
        limits.check_limit(label, file.metadata.num_rows, limits.MAX_LONG_ROWS, "rows")
        return {
            column: _plain(file.read([names[column]]).column(0))
            for column in (*name_columns, value)
            if column is not None
        }

    return read_long(read_frame(label, head.to_pandas(ignore_metadata=True)), load, flags)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Categories as plain cells, since they can have levels that no row uses."""
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def _head(path: Path, flags: LayoutFlags) -> Table | None:
    """The first rows as a table, or None if they are none that Arrow could read on from."""
    head, size = [], 0
    with closing(read_lines(path)) as lines:
        for line in islice((line for line in lines if line[0] >= (flags.header_row or 0)), HEAD_ROWS):
            if line[1].startswith("#sequenced_samples"):  # cBioPortal's comment, which can be very long
                continue
            size += len(line[1])
            if size > _HEAD_CHARACTERS:
                break
            head.append(line)
    try:
        table = read_delimited(str(path), iter(head), replace(flags, clinical=True))  # every cell keeps its text
    except InputError:
        return None  # reading it as a matrix will say what is wrong
    notices = tuple(notice.replace("--clinical-", "--") for notice in table.notices)
    return None if table.layout.separator == "aligned" else replace(table, notices=notices)


def _read_columns(path: Path, head: Table, name_columns: Sequence[int], value: int | None) -> pa.Table:
    from pyarrow import csv

    separator = SEPARATORS[head.layout.separator or "tab"]
    types = {str(column): _NAMES for column in name_columns} | ({} if value is None else {str(value): pa.string()})
    packed = is_packed(path)
    if packed or path.stat().st_size > limits.MAX_LONG_ROWS * 2 * len(head.header):
        limits.check_limit(str(path), count_lines(path), limits.MAX_LONG_ROWS, "lines")

    def on_misfit(row: Any) -> str:
        return "skip" if not row.text.strip(separator + " ") or is_note(row.text, row.actual_columns) else "error"

    try:
        return csv.read_csv(
            pa.BufferReader(read_unpacked(path, limits.MAX_BYTES)) if packed else pa.OSFile(str(path)),
            csv.ReadOptions(
                skip_rows=int(head.lines[0]) - 1,
                column_names=list(map(str, range(len(head.header)))),
                block_size=_BLOCK_BYTES,
            ),
            csv.ParseOptions(delimiter=separator, invalid_row_handler=on_misfit),
            csv.ConvertOptions(
                column_types=types, include_columns=list(types), null_values=["", "NA"], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{path} has a line that cannot be read: {str(error)[:300]}.",
            "Look for a lost or stray separator, or text that is not UTF-8. If it is cut short, copy it again.",
        ) from None
