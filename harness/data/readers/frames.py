"""A DataFrame as a table."""

import hashlib

import numpy as np
import pandas as pd

from harness.data import limits
from harness.data.cells import cell_text, parse_cells, strings
from harness.data.layout import Layout
from harness.data.table import Contents, Table
from harness.errors import InputError


def read_frame(label: str, frame: pd.DataFrame) -> Table:
    limits.check_limit(label, frame.size, limits.MAX_CELLS, "cells")
    if frame.empty:
        raise InputError(f"{label} is empty.", "Check how it was made.")
    index = frame.index
    counts_rows = index.names == [None] and index.equals(pd.RangeIndex(len(frame)))
    levels = [] if counts_rows else [index.get_level_values(level) for level in range(index.nlevels)]
    header = ["" if name is None else str(name).strip() for name in (*(ids.name for ids in levels), *frame.columns)]
    numeric = np.array([False] * len(levels) + [dtype.kind in "fiu" for dtype in frame.dtypes])
    numbers = np.empty((len(frame), len(header)))
    if all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in set(frame.dtypes)):
        numbers[:, len(levels) :] = frame.to_numpy()  # choosing the columns would copy them once more
    else:
        numbers[:, numeric] = frame.iloc[:, numeric[len(levels) :]].to_numpy(np.float64, na_value=np.nan)
    kinds = np.isnan(numbers).view(np.uint8)  # NUMBER is 0, and MISSING is 1
    spelled = np.flatnonzero(~numeric)
    columns = [_texts(levels[at] if at < len(levels) else frame.iloc[:, at - len(levels)]) for at in spelled]
    text = strings([cell for row in zip(*columns, strict=True) for cell in row])
    text_at = np.add.outer(np.arange(len(frame)) * len(header), spelled).ravel()
    numbers.flat[text_at], kinds.flat[text_at] = parse_cells(text)
    return Table(
        label=label,
        header=tuple(header),
        numbers=numbers,
        kinds=kinds,
        text_at=text_at,
        text=text,
        lines=np.arange(len(frame)) + 1,
        layout=Layout(),
    )


def _texts(column: pd.Series | pd.Index) -> list[str]:
    return list(map(cell_text, column.tolist()))


def hash_tables(contents: Contents) -> str:
    digest = hashlib.sha256()
    for table in filter(None, (contents.table, contents.annotations)):
        digest.update(repr((table.header, table.text.to_pylist())).encode())
        digest.update(table.numbers.data)
    return digest.hexdigest()
