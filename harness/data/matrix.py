"""Stage two of reading a matrix: its values, taken by the layout and checked."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from harness.data.cells import COMMA, WORD, check_marks
from harness.data.grid import Grid
from harness.data.layout import Layout
from harness.data.missing import refuse_code, suspected_code
from harness.data.names import repeated
from harness.data.sheet import Sheet
from harness.data.table import Table
from harness.errors import InputError, listing

_BLOCK_SIZE = 48  # rows that are copied at a time, to stay within the processor's cache


class Matrix:
    """The genes and samples of one table, in the file's order. Values are copied only when they are gathered."""

    def __init__(self, table: Table, layout: Layout) -> None:
        grid = Grid(table, layout)
        self.label, self.layout, self.grid = table.label, layout, grid
        self.features = tuple(grid.features[position] for position in layout.genes)  # may repeat
        self.samples = tuple(grid.samples[position] for position in layout.samples)
        self.numbered = grid.turned and layout.id_column is None  # the samples have no ids but their row numbers
        self._rows, self._columns = np.array(layout.genes, int), np.array(layout.samples, int)
        self._check_values()
        self._check_ids()
        names = (*(grid.features[position] for position in layout.clinical), *grid.sample_vectors)
        vectors = (vector[self._columns] for vector in grid.sample_vectors.values())
        cells = np.vstack([grid.text(layout.clinical, layout.samples), *vectors])
        self.annotations = Sheet(table.label, names, cells.T, table.layout)
        self.empty = np.full(len(self.samples), bool(self.features))  # per sample: it has no value at all
        for rows in (self._rows[:_BLOCK_SIZE], self._rows):  # the first few genes settle it for most samples
            self.empty[self.empty] = np.isnan(grid.numbers[np.ix_(rows, self._columns[self.empty])]).all(axis=0)

    def gather(self, samples: np.ndarray, assay: str) -> np.ndarray:
        """Genes x some samples. `assay` is the name by which --missing knows these values."""
        numbers, rows, columns = self.grid.numbers, self._rows, self._columns[samples]
        values = np.empty((len(rows), len(columns)))

        def copy_genes(start: int) -> None:
            numbers[rows[start : start + _BLOCK_SIZE]].take(
                columns, axis=1, out=values[start : start + _BLOCK_SIZE], mode="clip"
            )

        def copy_samples(start: int) -> None:
            values[:, start : start + _BLOCK_SIZE] = (
                numbers.T[columns[start : start + _BLOCK_SIZE]].take(rows, axis=1).T
            )

        copy, count = (copy_genes, len(rows)) if numbers.flags.c_contiguous else (copy_samples, len(columns))
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(copy, range(0, count, _BLOCK_SIZE)))
        if not self.layout.has_no_codes and (code := suspected_code(values)) is not None:
            gene, sample = divmod(int((values == code).argmax()), len(columns))
            refuse_code(code, self.grid.describe(rows[gene], columns[sample]), scope=assay)
        return values

    def _check_values(self) -> None:
        grid, rows, columns = self.grid, self._rows, self._columns
        for bad, problem in ((grid.kinds == WORD, "not a number"), (np.isinf(grid.numbers), "infinite")):
            bad &= np.isin(np.arange(len(grid.samples)), columns)
            bad &= np.isin(np.arange(len(grid.features)), rows)[:, None]
            if bad.any():
                remedy = (
                    "Correct it, or name it with --missing if it means that the value is missing. "
                    "If that is no gene or sample, leave it out with --exclude."
                )
                gene, sample = divmod(int(bad.argmax()), bad.shape[1])
                grid.refuse(gene, sample, problem, remedy)
        if self.layout.separator == "semicolon" or grid.kinds.max() >= COMMA:
            inner = np.ix_(rows, columns)

            def describe(flat: int) -> str:
                return grid.describe(rows[flat // len(columns)], columns[flat % len(columns)])

            check_marks(grid.numbers[inner], grid.kinds[inner], self.layout.separator == "semicolon", describe)

    def _check_ids(self) -> None:
        if not self.samples:
            raise InputError(
                f"{self.label} has no columns of numbers.",
                "Give a table of annotations as --clinical, or check --value-columns, --genes-in and --separator.",
            )
        if "" in self.samples:
            position = self._columns[self.samples.index("")]
            place = f"on line {self.grid.table.lines[position]}" if self.grid.turned else f"in column {position + 1}"
            raise InputError(
                f"{self.label} has values but no sample id {place}.",
                "Name that sample, or remove it. --header-row and --id-column say where the ids are.",
            )
        if (twice := repeated(self.samples)) and self.layout.sample_column is not None:
            raise InputError(
                f"{self.label} has several different values for one feature in the samples {listing(twice)}.",
                "Give replicates and visits their own ids, and keep them together with --group. --id-column names "
                "other columns of samples and features, and --exclude leaves samples out.",
            )
        if twice:
            raise InputError(
                f"{self.label} has the same sample id more than once: {listing(twice)}.",
                "Give each sample its own id and keep replicates together with --group. "
                "If those are no samples, say so with --exclude, --genes-in or --id-column.",
            )
