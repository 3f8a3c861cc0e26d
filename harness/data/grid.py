"""A table turned so that its genes are rows."""

from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from harness.data.ids import is_row_numbers
from harness.data.layout import Layout
from harness.data.table import Table
from harness.errors import InputError


class Grid:
    def __init__(self, table: Table, layout: Layout) -> None:
        self.table, self.turned = table, layout.genes_in == "columns"
        count = len(table.lines)
        self.has_counter = layout.id_column != 0 and is_row_numbers(
            table.header[0], table.column(0), has_named_ids=True
        )
        if layout.id_column is None and not self.has_counter:
            row_names = tuple(f"row{number:0{len(str(count))}}" for number in range(1, count + 1))
        else:
            row_names = table.column(layout.id_column or 0)
        self.features, self.samples = (table.header, row_names) if self.turned else (row_names, table.header)
        self.numbers, self.kinds = (table.numbers.T, table.kinds.T) if self.turned else (table.numbers, table.kinds)
        self.sample_vectors = table.row_vectors if self.turned else table.column_vectors

    def text(self, genes: Sequence[int], samples: Sequence[int]) -> np.ndarray:
        return self.table.block(samples, genes).T if self.turned else self.table.block(genes, samples)

    def describe(self, gene: int, sample: int) -> str:
        return self.table.describe(sample, gene) if self.turned else self.table.describe(gene, sample)

    def refuse(self, gene: int, sample: int, problem: str, remedy: str) -> NoReturn:
        raise InputError(f"{self.describe(gene, sample)}, which is {problem}.", remedy)
