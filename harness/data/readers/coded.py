"""A column of names that repeat, as codes. It may have millions of rows, so each needless pass over them is spared."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.data import limits
from harness.data.cells import cell_text, matches


class Coded(NamedTuple):
    names: np.ndarray  # sorted, of str; each is some row's
    codes: np.ndarray  # each row's position in `names`

    def where(self, chosen: np.ndarray) -> np.ndarray:
        """For each row, whether its name is one of the chosen."""
        return chosen[self.codes] if chosen.any() else np.zeros(len(self.codes), bool)

    def like(self, pattern: str) -> np.ndarray:
        return self.where(matches(self.names, pattern))

    def take(self, rows: np.ndarray) -> "Coded":
        """The rows of a mask."""
        return self if rows.all() else without_unused(self.names, self.codes[rows])


def without_unused(names: np.ndarray, codes: np.ndarray) -> Coded:
    used = np.zeros(len(names), bool)
    used[codes] = True
    return Coded(names[used], codes if used.all() else (np.cumsum(used, dtype=np.int32) - 1)[codes])


def coded(label: str, column: pa.ChunkedArray) -> Coded:
    """Cells that differ only in the spaces around them are one name, and a null is the name ""."""
    chunks = [chunk.dictionary_encode() for chunk in column.chunks]
    distinct = pc.unique(pa.chunked_array([chunk.dictionary for chunk in chunks]))
    limits.check_limit(label, len(distinct), limits.MAX_ROWS, "different names in a column")
    texts = [*map(cell_text, distinct.to_pylist()), *([""] if column.null_count else [])]
    sorted_codes, names = pd.factorize(np.array(texts, object), sort=True)
    codes, start = np.empty(len(column), np.int32), 0
    for chunk in chunks:
        positions = pc.index_in(chunk.dictionary, distinct).to_numpy()
        of_chunk = np.append(sorted_codes[positions], sorted_codes[-1]).astype(np.int32)  # the last is for nulls
        indices = chunk.indices.fill_null(len(positions)) if chunk.null_count else chunk.indices
        of_chunk.take(indices.to_numpy(), out=codes[start : start + len(chunk)], mode="clip")
        start += len(chunk)
    return Coded(names, codes)
