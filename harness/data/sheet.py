"""A table of annotations, as text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from harness.data.cells import WORD, parse_cells, strings
from harness.data.ids import is_row_numbers
from harness.data.layout import Layout, LayoutFlags
from harness.data.names import ANY_ID, PERSON_ID, id_rank, is_like, position_of
from harness.data.table import Table
from harness.errors import InputError

_MOST_ROWS_AN_ID = 5  # on average; a column that repeats more holds categories
_LEAST_NUMERIC_ID = 100_000  # smaller numbers under an unknown heading are measurements


@dataclass(frozen=True, eq=False)
class Sheet:
    label: str
    names: tuple[str, ...]
    cells: np.ndarray  # rows x columns, of str
    layout: Layout = field(default_factory=Layout)

    @cached_property
    def id_columns(self) -> list[int]:
        """The columns that could hold ids, the likeliest first. Row numbers and measurements never do."""
        if self.layout.id_column is not None:
            return [self.layout.id_column]
        has_named_ids = any(is_like(name, f"{PERSON_ID}|^id$") for name in self.names)
        found: list[int] = []
        for column, (name, cells) in enumerate(zip(self.names, self.cells.T, strict=True)):
            if column == 0 and is_row_numbers(name, cells, has_named_ids):
                continue
            if is_like(name, ANY_ID) or (column <= 1 and not found) or _are_codes(list(set(cells) - {""}), len(cells)):
                found.append(column)
        return sorted(found, key=lambda column: id_rank(self.names[column]))

    def flipped(self) -> "Sheet":
        cells = np.column_stack([np.array(self.names[1:], object), self.cells[:, 1:].T])
        return replace(self, names=(self.names[0] or "sample", *self.cells[:, 0]), cells=cells)


def _are_codes(distinct: Sequence[str], rows: int) -> bool:
    if not distinct or _MOST_ROWS_AN_ID * len(distinct) < rows:
        return False
    numbers, kinds = parse_cells(strings(distinct))
    return bool((kinds == WORD).mean() > 0.5 or (len(distinct) == rows and (numbers >= _LEAST_NUMERIC_ID).all()))


def sheet_of(table: Table, flags: LayoutFlags) -> Sheet:
    """The table with a row for each sample. It is turned if the task's columns stand in its first column."""
    cells = table.block(range(len(table.lines)), range(len(table.header)))
    used = np.flatnonzero((cells != "").any(axis=0) | np.array(table.header, bool))
    sheet = Sheet(table.label, tuple(table.header[column] for column in used), cells[:, used], table.layout)
    if len(used) > 1 and sheet.names[0] and not sheet.names[-1] and (sheet.cells[:, -1] != "").all():
        raise InputError(
            f"The last column of {table.label} has no name, so its header may be shifted to the left.",
            "Give every column its name, or say which line is the header with --clinical-header-row.",
        )
    named = flags.named.union(map(str.casefold, flags.id_column))
    down, across = (bool(named & side) for side in (table.folded_first_column, table.folded_header))
    if table.layout.genes_in == "rows" or (down and not across):
        sheet = sheet.flipped()
    return replace(sheet, layout=replace(table.layout, id_column=position_of(flags.id_column, sheet.names)))
