"""Stage one of reading a matrix: telling its genes and samples from whatever else the table holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, pairwise
from os.path import commonprefix

import numpy as np

from harness.data import flagged
from harness.data.cells import DRESSED_NUMBER, MISSING, NUMBER, WORD, matches
from harness.data.grid import Grid
from harness.data.ids import rough_keys
from harness.data.layout import Layout, LayoutFlags
from harness.data.names import ASSAY_LIMIT, GENE_ANNOTATION, MOLECULAR, TALLY, globbed, repeated, sound_clinical
from harness.data.orientation import orient
from harness.data.read_log import ReadLog
from harness.data.table import Table
from harness.errors import listing

_FEW = 20  # more columns than this that look alike are genes after all
_ALL_TEXT, _MOSTLY_TEXT = 0.99, 0.5  # shares of words among the filled cells
_MOST_AMID = 0.1  # the largest share of the genes that can be clinical columns between other such columns
_FEWEST_SAMPLES_FOR_WHOLE = 10  # with fewer, a gene can have only whole numbers by chance
_ROUNDED_FROM = 1000  # values this large are often saved without decimals
_THOUSANDS = r"^-?\d{1,3}([.,'\x{2019}\x{a0}\x{202f} ]\d{3})+([.,]\d+)?$"
_OVERRULE = "; --value-columns overrules this"


def find_layout(table: Table, flags: LayoutFlags, known: set[str], log: ReadLog, seek_clinical: bool) -> Layout:
    """`known` are the sample ids of the task's other files."""
    layout = orient(table, flags, known, log)
    roles = _Roles(table, layout, log)
    roles.apply_flags(flags)
    if not flags.keep_flagged:
        roles.drop_flagged()
    roles.set_text_aside(by_name=not flags.value_columns)
    roles.drop_unlisted_repeats(known)
    if seek_clinical and not flags.value_columns:
        roles.set_clinical_aside()
    roles.drop_blanks_and_tallies(keep_named=not seek_clinical)
    if vectors := roles.sample_vectors:
        log.notice(
            f"The vectors beside {table.label} were taken as clinical columns, paired with its samples by position "
            f"unless they name them: {listing(vectors)}."
        )
    genes, samples, clinical = (
        np.flatnonzero(mask).tolist() for mask in (roles.is_gene, roles.is_sample, roles.is_clinical)
    )
    if roles.turned and layout.id_column is not None and table.header[layout.id_column].casefold() in flags.named:
        clinical.insert(0, layout.id_column)
    return replace(layout, genes=genes, samples=samples, clinical=clinical)


class _Roles(Grid):
    """Masks over the two sides of a table, which narrow down to its genes and samples."""

    def __init__(self, table: Table, layout: Layout, log: ReadLog) -> None:
        super().__init__(table, layout)
        self.log, self.controls = log, layout.controls
        rows, columns = np.ones(len(table.lines), bool), np.arange(len(table.header)) != layout.id_column
        columns[0] &= not self.has_counter
        self.is_gene: np.ndarray = columns if self.turned else rows
        self.is_sample: np.ndarray = rows if self.turned else columns
        self.is_clinical = np.zeros(len(self.features), bool)
        self.declared = np.isin(np.arange(len(table.header)), layout.not_values)
        # Most samples hold nothing but numbers, and need not be searched for anything else.
        irregular = self.kinds.max(axis=0, initial=NUMBER) != NUMBER
        self.irregular = irregular if 8 * irregular.sum() < len(irregular) else slice(None)
        self.irregular_kinds = self.kinds[:, self.irregular]

    def apply_flags(self, flags: LayoutFlags) -> None:
        named = np.array([name.casefold() in flags.named for name in self.features])
        for glob in flags.covariate_globs:
            matched = globbed(self.features, [glob])
            named |= matched & (2 * matched.sum() < len(matched))  # '*' does not make covariates of all the genes
        self._annotate(named, "are annotations that the task names")
        self._drop_genes(globbed(self.features, flags.exclude), "of being excluded by name")
        others = self.declared | (~globbed(self.table.header, flags.value_columns) & bool(flags.value_columns))
        if self.turned:
            self._annotate(others, "are no columns of values")
        else:
            self.is_sample &= ~others
        patterns = [glob for glob in flags.exclude if not globbed(self.features, [glob]).any()]
        self._drop_samples(globbed(self.samples, patterns), "of being excluded by name")

    def drop_flagged(self) -> None:
        marked = [(flagged.CONTROLS, np.isin(np.arange(len(self.features)), self.controls))]
        marked += flagged.flagged_by_name(self.features)
        if not self.turned:
            for column, marker in flagged.marker_columns(self.table.header).items():
                marked.append((marker.what, matches(self.table.column(column), marker.mark)))
        for kind in dict(marked):
            which = np.any([mask for what, mask in marked if what == kind], axis=0)
            self._drop_genes(which, f"of being {kind}; {flagged.OVERRULE}")

    def drop_unlisted_repeats(self, known: set[str]) -> None:
        """Blanks and pooled controls have one name on every plate. If no other file lists it, that is no fault."""
        samples = _where(self.samples, self.is_sample)
        if known and (twice := [name for name in repeated(samples) if name]):
            listed = rough_keys(known)
            if listed & rough_keys(samples):
                unlisted = [name for name in twice if not rough_keys([name]) <= listed]
                self._drop_samples(np.isin(self.samples, unlisted), "the id is repeated, and no other file lists it")

    def set_text_aside(self, by_name: bool) -> None:
        before = self.is_sample.copy()
        if by_name and not self.turned:
            self.is_sample &= ~matches(self.samples, GENE_ANNOTATION)
        if by_name:
            self.is_sample &= ~matches(self.samples, ASSAY_LIMIT)
        # Wholly textual columns go first: beside many of them, every row would seem to be mostly text.
        for per_gene, share in ((self.turned, _ALL_TEXT), (not self.turned, _MOSTLY_TEXT), (self.turned, _MOSTLY_TEXT)):
            words = self._count(WORD, per_gene)
            if not words[self.is_gene if per_gene else self.is_sample].any():
                break
            filled = (self.is_sample if per_gene else self.is_gene).sum() - self._count(MISSING, per_gene)
            text = words > share * filled
            if per_gene:
                self._set_text_genes_aside(text & self.is_gene)
            else:
                self._refuse_thousands(text & self.is_sample)
                self.is_sample &= ~text
        if names := _where(self.samples, before & ~self.is_sample):
            self.log.notice(f"In {self.table.label}, these describe the genes and are no samples: {listing(names)}.")

    def _refuse_thousands(self, text: np.ndarray) -> None:
        """Samples whose numbers have thousands separators must not pass for columns that describe the genes."""
        genes, samples = np.flatnonzero(self.is_gene)[:_FEW].tolist(), np.flatnonzero(text).tolist()
        grouped = matches(self.text(genes, samples).ravel(), _THOUSANDS).reshape(len(genes), len(samples))
        if grouped.any(axis=0).sum() > 2:  # a gene's start and end may have them
            gene, sample = np.argwhere(grouped)[0]
            self.refuse(genes[gene], samples[sample], "not a plain number", "Save it without thousands separators.")

    def _set_text_genes_aside(self, text: np.ndarray) -> None:
        # A gene whose numbers have units or thousands separators must not pass for a text column.
        for gene in np.flatnonzero(text & ~sound_clinical(self.features, loosely=True)).tolist():
            samples = np.flatnonzero((self.kinds[gene] == WORD) & self.is_sample).tolist()
            cells = list(set(self.text([gene], samples).ravel()))
            if 2 * len(cells) > len(samples) and matches(cells, f"{DRESSED_NUMBER}$").all():
                remedy = "Write it without thousands separators, brackets or units, or leave it out with --exclude."
                self.refuse(gene, samples[0], "not a plain number", remedy)
        glob = commonprefix(_where(self.features, text)) + "*"  # noqa: RUF071 (these are no paths)
        glob = "*" if (globbed(self.features, [glob]) & ~text).any() else glob
        self._annotate(text, "hold text", f"; --covariate {glob!r} makes predictors of them")

    def set_clinical_aside(self) -> None:
        """Columns that the task does not name can be clinical too, and must not pass for genes."""
        mixed = bool(self.is_clinical.any())
        candidates = ~matches(self.features, MOLECULAR)
        self._annotate(sound_clinical(self.features, mixed) & candidates, "have clinical names", _OVERRULE)
        if not mixed:
            return
        amid = np.zeros(len(self.features), bool)
        for before, after in pairwise(np.flatnonzero(self.is_clinical)):
            amid[before:after] = after - before <= _FEW
        if (amid & self.is_gene).sum() < _MOST_AMID * self.is_gene.sum():
            self._annotate(amid & candidates, "stand amid the clinical columns", _OVERRULE)
        self._set_whole_numbers_aside(candidates)

    def _set_whole_numbers_aside(self, candidates: np.ndarray) -> None:
        """Among genes with decimals, a few columns of whole numbers are ages, days or codes."""
        whole = self.is_gene.copy()
        for sample in np.flatnonzero(self.is_sample):
            whole[whole] = ~(self.numbers[whole, sample] % 1 > 0)
        if self.is_sample.sum() >= _FEWEST_SAMPLES_FOR_WHOLE and 2 * whole.sum() < self.is_gene.sum():
            # Silent genes and mutations hold 0 and 1, and genes that are large enough to be rounded are whole too.
            values = self.numbers[whole][:, self.is_sample]
            linear = (self.numbers[self.is_gene & ~whole, self.is_sample.argmax()] >= _ROUNDED_FROM).any()
            is_binary = (np.abs(values - 0.5) == 0.5).all(axis=1) & (np.ptp(values, axis=1) > 0)
            if binary := _where(_where(self.features, whole), is_binary):
                self.log.notice(
                    f"These hold only 0 and 1, and stay features unless --exclude names them: {listing(binary)}."
                )
            whole[whole] = (np.abs(values - 0.5) > 1).any(axis=1) & ((values < _ROUNDED_FROM).any(axis=1) | ~linear)
            self._annotate(whole & candidates & (whole.sum() <= _FEW), "alone hold only whole numbers", _OVERRULE)

    def drop_blanks_and_tallies(self, keep_named: bool) -> None:
        """In samples to predict, a blank gene is a gap, such as a protein that one patient does not have."""
        tallies = matches(self.features, TALLY)
        if not self.turned and "" in self.features:  # STAR's tallies have an id, but no symbol
            tallies |= matches(self.table.column(0), TALLY)
        self._drop_genes(tallies, f"the name marks a tally in {self.table.label}, not a gene")
        spacers = (self._count(MISSING, per_gene=False) == self.is_gene.sum()) & ~np.array(self.samples, bool)
        self.is_sample &= ~spacers
        blank = self._count(MISSING, per_gene=True) == self.is_sample.sum()
        if keep_named and blank.any():
            occurrences = Counter(self.features)
            blank &= np.array([not name or occurrences[name] > 1 for name in self.features])
        self._drop_genes(blank, f"of having no values in {self.table.label}")

    def _count(self, kind: int, per_gene: bool) -> np.ndarray:
        """How many cells of a kind each gene has among the samples, or each sample among the genes."""
        found = (self.irregular_kinds == kind) & (self.is_sample[self.irregular] if per_gene else self.is_gene[:, None])
        if per_gene:
            return found.sum(axis=1, dtype=np.int32)
        counts = np.zeros(len(self.samples), np.int32)
        counts[self.irregular] = found.sum(axis=0, dtype=np.int32)
        return counts

    def _annotate(self, which: np.ndarray, why: str, advice: str = "") -> None:
        which = which & self.is_gene
        self.is_clinical |= which
        self.is_gene &= ~which
        if names := sorted(_where(self.features, which)):
            self.log.notice(f"In {self.table.label}, these {why}, so they are not genes: {listing(names)}{advice}.")

    def _drop_genes(self, which: np.ndarray, reason: str) -> None:
        self.log.leave_out("features", reason, filter(None, _where(self.features, which & self.is_gene)))
        self.is_gene &= ~which

    def _drop_samples(self, which: np.ndarray, reason: str) -> None:
        self.log.leave_out("samples", reason, filter(None, _where(self.samples, which & self.is_sample)))
        self.is_sample &= ~which


def _where(names: Sequence[str], which: np.ndarray) -> list[str]:
    return list(compress(names, which.tolist()))
