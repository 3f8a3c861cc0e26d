"""Telling a table's genes and samples from whatever else it holds."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from harness.data.account import Account
from harness.data.cells import COMMA, DRESSED_NUMBER, MISSING, NUMBER, WORD, check_marks, matches, strings
from harness.data.ids import is_row_numbers
from harness.data.names import ANY_ID, GENE_ANNOTATION, TALLY, is_like, repeated, sound_clinical
from harness.data.orientation import Orientation
from harness.data.sheet import Sheet
from harness.data.table import Table
from harness.errors import InputError, listing

_STEP = 48  # rows that are copied at a time, to stay within the processor's cache
_FEW = 20  # more columns than this that look alike are genes after all


@dataclass(frozen=True, eq=False)
class Matrix:
    """The genes and samples of one table, in the file's order, as a view of its numbers."""

    label: str
    samples: tuple[str, ...]
    features: tuple[str, ...]  # may repeat
    grid: np.ndarray  # the whole table, turned so that genes are rows
    feature_at: np.ndarray
    sample_at: np.ndarray
    empty: np.ndarray  # per sample: it has no value at all
    annotations: Sheet  # a row for each sample
    numbered: bool  # the samples have no ids but their row numbers
    account: Account

    def gather(self, samples: np.ndarray) -> np.ndarray:
        rows, columns = self.feature_at, self.sample_at[samples]
        values = np.empty((len(rows), len(columns)))

        def copy_genes(start: int) -> None:
            self.grid[rows[start : start + _STEP]].take(columns, 1, values[start : start + _STEP], "clip")

        def copy_samples(start: int) -> None:
            values[:, start : start + _STEP] = self.grid.T[columns[start : start + _STEP]].take(rows, axis=1).T

        copy, count = (copy_genes, len(rows)) if self.grid.flags.c_contiguous else (copy_samples, len(columns))
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(copy, range(0, count, _STEP)))
        return values


def find_matrix(table: Table, way: Orientation, named: frozenset[str], suspicious: bool) -> Matrix:
    """`named` are the casefolded columns that the task uses. If `suspicious`, unnamed clinical columns are sought."""
    here = named & (table.folded_first_column if way.genes_in == "rows" and way.id_column == 0 else table.folded_header)
    key = (way, here, suspicious)
    if key not in table.memo:
        table.memo[key] = _Layout(table, way).divide(here, suspicious)
    return table.memo[key]


class _Layout:
    """A table turned so that genes are rows, with masks that narrow down to its genes and samples."""

    def __init__(self, table: Table, way: Orientation) -> None:
        self.table, self.way, self.account = table, way, Account()
        self.turned = way.genes_in == "columns"
        count = len(table.lines)
        columns = np.ones(len(table.header), bool)
        counter = way.id_column != 0 and is_row_numbers(table.header[0], table.column(0), True)
        columns[0] = not counter
        if way.id_column is not None:
            columns[way.id_column] = False
        if way.id_column is not None or counter:
            row_names = table.column(way.id_column or 0)
        else:
            row_names = tuple(f"row{number:0{len(str(count))}}" for number in range(1, count + 1))
        rows = np.ones(count, bool)
        self.features, self.samples = (table.header, row_names) if self.turned else (row_names, table.header)
        self.is_gene, self.is_sample = (columns, rows) if self.turned else (rows, columns)
        self.numbers = table.numbers.T if self.turned else table.numbers
        self.kinds = table.kinds.T if self.turned else table.kinds
        # Most samples hold nothing but numbers, and need not be searched for anything else.
        odd = self.kinds.max(axis=0, initial=NUMBER) != NUMBER
        self.odd = odd if 8 * odd.sum() < len(odd) else slice(None)
        self.odd_kinds = self.kinds[:, self.odd]
        self.is_annotation = np.zeros(len(self.features), bool)

    def divide(self, named: frozenset[str], suspicious: bool) -> Matrix:
        label = self.table.label
        self.account.tell(*self.table.notices)
        if self.way.guessed:
            self.account.tell(
                f"The genes of {label} were taken to be its {self.way.genes_in}, the longer side; --genes-in overrides."
            )
        if named:
            used = np.array([name.casefold() in named for name in self.features])
            self._annotate(used, "are annotations that the task names")
        self._set_text_aside()
        if suspicious:
            self._set_clinical_aside(holds_annotations=bool(self.is_annotation.any()))
        tallies = matches(strings(self.features), TALLY) & self.is_gene
        self._drop_genes(tallies, f"the name marks a tally in {label}, not a gene")
        empty = self._drop_blanks()
        feature_at, sample_at = np.flatnonzero(self.is_gene), np.flatnonzero(self.is_sample)
        self._check_values(feature_at, sample_at)
        samples = tuple(self.samples[at] for at in sample_at)
        self._check_ids(samples, sample_at)
        features = tuple(self.features[at] for at in feature_at.tolist())
        numbered = self.turned and self.way.id_column is None
        if self.way.id_column is None:
            self.account.tell(
                f"No column of {label} names its {'samples' if numbered else 'genes'}: they are numbered."
            )
        elif self.turned and not is_like(heading := self.features[self.way.id_column], f"{ANY_ID}|^$"):
            self.account.tell(f"The sample ids of {label} were taken from the column {heading!r}.")
        annotations = self._annotations(sample_at, named)
        return Matrix(
            label, samples, features, self.numbers, feature_at, sample_at, empty, annotations, numbered, self.account
        )

    def _count(self, kind: int, per_gene: bool) -> np.ndarray:
        """How many cells of a kind each gene has among the samples, or each sample among the genes."""
        found = (self.odd_kinds == kind) & (self.is_sample[self.odd] if per_gene else self.is_gene[:, None])
        if per_gene:
            return found.sum(axis=1, dtype=np.int32)
        counts = np.zeros(len(self.samples), np.int32)
        counts[self.odd] = found.sum(axis=0, dtype=np.int32)
        return counts

    def _set_text_aside(self) -> None:
        declared = np.isin(np.arange(len(self.table.header)), self.table.descriptive)
        before = self.is_sample.copy()
        if self.turned:
            self._annotate(declared, "are not numeric")
        else:
            self.is_sample &= ~(declared | matches(strings(self.samples), GENE_ANNOTATION))
        # Wholly textual columns go first: beside many of them, every row would seem to be mostly text.
        for per_gene, share in ((self.turned, 0.99), (not self.turned, 0.5), (self.turned, 0.5)):
            words = self._count(WORD, per_gene)
            if not words[self.is_gene if per_gene else self.is_sample].any():
                break
            filled = (self.is_sample if per_gene else self.is_gene).sum() - self._count(MISSING, per_gene)
            if per_gene:
                self._check_not_misspelled(text := self.is_gene & (words > share * filled))
                self._annotate(text, "hold text")
            else:
                self.is_sample &= words <= share * filled
        if names := _where(self.samples, before & ~self.is_sample):
            self.account.tell(f"In {self.table.label}, these describe the genes and are no samples: {listing(names)}.")

    def _check_not_misspelled(self, text: np.ndarray) -> None:
        """A gene whose numbers have units or thousands separators must not pass for a text column."""
        for gene in np.flatnonzero(text & ~sound_clinical(self.features, loosely=True)).tolist():
            at = np.flatnonzero((self.kinds[gene] == WORD) & self.is_sample)
            cells = set(self._text([gene], at).ravel())
            if 2 * len(cells) > len(at) and matches(strings(list(cells)), f"{DRESSED_NUMBER}$").all():
                remedy = "Write it without thousands separators, brackets or units."
                self._refuse_cell(gene, at[0], "which is not a plain number", remedy)

    def _set_clinical_aside(self, holds_annotations: bool) -> None:
        self._annotate(sound_clinical(self.features, holds_annotations), "have the names of clinical variables")
        if not holds_annotations:
            return
        at = np.flatnonzero(self.is_annotation)
        between = np.zeros(len(self.features), bool)
        for before, after in pairwise(at):
            between[before:after] = after - before <= _FEW
        if (between & self.is_gene).sum() < 0.1 * self.is_gene.sum():
            self._annotate(between, "stand amid the clinical columns")
        whole = self.is_gene.copy()
        for sample in np.flatnonzero(self.is_sample):
            whole[whole] = ~(self.numbers[whole, sample] % 1 > 0)
        if self.is_sample.sum() >= 10 and 2 * whole.sum() < self.is_gene.sum():
            # Silent genes are whole too, and so are those large enough to be rounded, and many estimated counts.
            values = self.numbers[whole][:, self.is_sample]
            linear = (self.numbers[self.is_gene & ~whole, self.is_sample.argmax()] >= 1000).any()
            whole[whole] = (np.abs(values) > 0).any(axis=1) & ((values < 1000).any(axis=1) | ~linear)
            self._annotate(whole & (whole.sum() <= _FEW), "hold only whole numbers, unlike the genes")

    def _annotate(self, which: np.ndarray, why: str) -> None:
        which = which & self.is_gene
        self.is_annotation |= which
        self.is_gene &= ~which
        if names := _where(self.features, which):
            self.account.tell(f"In {self.table.label}, these {why}, so they are not genes: {listing(sorted(names))}.")

    def _drop_genes(self, which: np.ndarray, reason: str) -> None:
        self.account.leave_out("features", reason, filter(None, _where(self.features, which & self.is_gene)))
        self.is_gene &= ~which

    def _drop_blanks(self) -> np.ndarray:
        """Drop spacer rows and columns, and genes without values. Returns which of the samples have no values."""
        empty = self._count(MISSING, per_gene=False) == self.is_gene.sum()
        self.is_sample &= ~(empty & ~np.array(self.samples, bool))
        no_values = self._count(MISSING, per_gene=True) == self.is_sample.sum()
        self._drop_genes(no_values, f"of having no values in {self.table.label}")
        return empty[self.is_sample] & self.is_gene.any()

    def _check_values(self, feature_at: np.ndarray, sample_at: np.ndarray) -> None:
        remedy = "Correct it, or write NA. If that is no gene or sample, move it to a --clinical file."
        for bad, problem in (
            (self.kinds == WORD, "which is not a number"),
            (np.isinf(self.numbers), "which is infinite"),
        ):
            bad &= self.is_sample
            bad &= self.is_gene[:, None]
            if bad.any():
                gene, sample = np.unravel_index(bad.argmax(), bad.shape)
                self._refuse_cell(int(gene), int(sample), problem, remedy)
        if self.table.semicolons or self.kinds.max() >= COMMA:
            inner = np.ix_(feature_at, sample_at)

            def describe(flat: int) -> str:
                return self._describe(feature_at[flat // len(sample_at)], sample_at[flat % len(sample_at)])

            check_marks(self.numbers[inner], self.kinds[inner], self.table.semicolons, describe)

    def _check_ids(self, samples: tuple[str, ...], sample_at: np.ndarray) -> None:
        label = self.table.label
        if not samples:
            raise InputError(f"{label} has no columns of numbers.", "Give a table of annotations as --clinical.")
        if "" in samples:
            at = sample_at[samples.index("")]
            place = f"on line {self.table.lines[at]}" if self.turned else f"in column {at + 1}"
            raise InputError(f"{label} has values but no sample id {place}.", "Name that sample, or remove it.")
        if twice := repeated(samples):
            raise InputError(
                f"{label} has the same sample id more than once: {listing(twice)}.",
                "Give each sample its own id and keep replicates together with --group. "
                "If those are genes, say where they are with --genes-in.",
            )

    def _annotations(self, sample_at: np.ndarray, named: frozenset[str]) -> Sheet:
        at = np.flatnonzero(self.is_annotation).tolist()
        if self.turned and self.way.id_column is not None and self.features[self.way.id_column].casefold() in named:
            at.insert(0, self.way.id_column)
        names = tuple(self.features[gene] for gene in at)
        return Sheet(self.table.label, names, self._text(at, sample_at).T, self.table.semicolons)

    def _text(self, genes: Sequence[int], samples: np.ndarray) -> np.ndarray:
        return self.table.block(samples, genes).T if self.turned else self.table.block(genes, samples)

    def _describe(self, gene: int, sample: int) -> str:
        return self.table.describe(sample, gene) if self.turned else self.table.describe(gene, sample)

    def _refuse_cell(self, gene: int, sample: int, problem: str, remedy: str) -> None:
        raise InputError(f"{self._describe(gene, sample)}, {problem}.", remedy)


def _where(names: Sequence[str], which: np.ndarray) -> list[str]:
    return [names[at] for at in np.flatnonzero(which).tolist()]
