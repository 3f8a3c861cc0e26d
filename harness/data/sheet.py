"""A table of annotations, as text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from harness.data.cells import WORD, parse_cells, strings
from harness.data.ids import is_row_numbers
from harness.data.names import ANY_ID, PATIENT_ID, SAMPLE_ID, is_like
from harness.data.table import Table
from harness.errors import InputError


@dataclass(frozen=True, eq=False)
class Sheet:
    label: str
    names: tuple[str, ...]
    cells: np.ndarray  # rows x columns, of str
    semicolons: bool = False
    memo: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def id_columns(self) -> list[int]:
        """The columns that could hold ids, the likeliest first. Row numbers and measurements never do."""
        has_named_ids = any(is_like(name, f"{SAMPLE_ID}|{PATIENT_ID}|^id$") for name in self.names)
        found: list[int] = []
        for at, (name, cells) in enumerate(zip(self.names, self.cells.T, strict=True)):
            if at == 0 and is_row_numbers(name, cells, has_named_ids):
                continue
            distinct = set(cells) - {""}
            if is_like(name, ANY_ID) or (at <= 1 and not found) or _are_codes(sorted(distinct), len(cells)):
                found.append(at)
        return sorted(found, key=lambda at: id_rank(self.names[at]))

    @cached_property
    def flipped(self) -> "Sheet":
        cells = np.column_stack([np.array(self.names[1:], object), self.cells[:, 1:].T])
        return Sheet(self.label, ("sample", *self.cells[:, 0]), cells, self.semicolons)


def id_rank(name: str) -> int:
    return next((rank for rank, like in enumerate((SAMPLE_ID, "^(id)?$", PATIENT_ID)) if is_like(name, like)), 3)


def _are_codes(distinct: Sequence[str], rows: int) -> bool:
    if 5 * len(distinct) < rows:
        return False
    numbers, kinds = parse_cells(strings(distinct))
    return bool((kinds == WORD).mean() > 0.5 or (len(distinct) == rows and (numbers >= 100_000).all()))


def sheet_of(table: Table) -> Sheet:
    if "sheet" not in table.memo:
        cells = table.block(np.arange(len(table.lines)), np.arange(len(table.header)))
        used = np.flatnonzero((cells != "").any(axis=0) | np.array(table.header, bool))
        names = tuple(table.header[at] for at in used)
        if len(names) > 1 and names[0] and not names[-1] and (cells[:, used[-1]] != "").all():
            raise InputError(
                f"The last column of {table.label} has no name, so its header may be shifted to the left.",
                "Give every column its name.",
            )
        table.memo["sheet"] = Sheet(table.label, names, cells[:, used], table.semicolons)
    return table.memo["sheet"]
