"""A dataset: the expression files of a task, joined to its annotations."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from harness.data.account import Account
from harness.data.clinical import Clinical
from harness.data.features import Expression, map_features, stack, take_log2, unique_names
from harness.data.ids import PATIENT_LENGTH, barcode
from harness.data.join import Joined, in_order, join_matrices, join_sheets, require_ids
from harness.data.matrix import Matrix, find_matrix
from harness.data.names import repeated
from harness.data.orientation import orient
from harness.data.readers import read_sources
from harness.data.sheet import Sheet, id_rank, sheet_of
from harness.data.table import Contents, Table
from harness.errors import InputError, listing
from harness.option_types import Source
from harness.options import TaskSpec

DEFAULT_TARGET = "Class"
TCGA_SAMPLE_TYPE = "tcga_sample_type"


@dataclass(frozen=True, eq=False)
class _Part:
    """The matrices of one cohort, or of --data, joined by sample."""

    name: str
    matrices: list[Matrix]
    positions: list[np.ndarray]  # of the part's samples in each matrix
    annotations: list[Sheet]  # that came with the matrices

    @property
    def samples(self) -> list[str]:
        return [self.matrices[0].samples[at] for at in self.positions[0]]

    @property
    def label(self) -> str:
        return " and ".join(matrix.label for matrix in self.matrices)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Per-sample fields follow the order of the files. Values are copied out only for the samples that a task keeps."""

    clinical: Clinical
    parts: list[_Part]
    annotated: np.ndarray  # per sample: some --clinical file has it, or none was given
    empty: np.ndarray  # per sample: a file has no value at all for it
    feature_map: Sheet | None
    log2: bool

    def holds(self, column: str) -> bool:
        """Whether a clinical column stands in one table with the genes."""
        return any(column in matrix.annotations.names for part in self.parts for matrix in part.matrices)

    def expression(self, rows: np.ndarray, account: Account) -> Expression:
        if not self.parts:
            return Expression((), np.empty((0, len(rows))))
        starts = np.cumsum([0] + [len(part.positions[0]) for part in self.parts])
        owner = np.searchsorted(starts, rows, side="right") - 1
        found = {
            part.name: self._of_part(part, rows[owner == at], starts[at], account)
            for at, part in enumerate(self.parts)
            if (owner == at).any()
        }
        if self.log2:
            account.tell("Values were replaced by log2(x + 1).")
        if len(found) == 1:
            return found.popitem()[1]
        stacked = stack(found, account)
        return Expression(stacked.features, stacked.values.take(np.argsort(np.argsort(owner, kind="stable")), axis=1))

    def _of_part(self, part: _Part, rows: np.ndarray, start: int, account: Account) -> Expression:
        pieces = [(matrix, at[rows - start]) for matrix, at in zip(part.matrices, part.positions, strict=True)]
        pieces = [piece for piece in pieces if piece[0].features]
        if not pieces:
            raise InputError(
                f"{part.label} holds no numbers that could be genes.",
                "Give annotations as --clinical and name the predictors with --covariate, or check --genes-in.",
            )
        names = tuple(chain.from_iterable(matrix.features for matrix, _ in pieces))
        if self.feature_map is None:
            names, notices = unique_names(names)
            account.tell(*notices)
        blocks = [matrix.gather(at) for matrix, at in pieces]
        expression = Expression(names, np.vstack(blocks) if blocks[1:] else blocks[0])
        if self.log2:
            take_log2(expression, self.clinical.samples[rows].tolist(), part.label)
        return (
            expression if self.feature_map is None else map_features(expression, self.feature_map, part.label, account)
        )


def load_dataset(spec: TaskSpec, account: Account, suspicious: bool = True) -> Dataset:
    """If `suspicious`, columns among the genes that look clinical are kept from them though the task names none."""
    if spec.data and spec.cohort:
        raise InputError("--data and --cohort were both given.", "Give every matrix as --cohort NAME=FILE.")
    if not (spec.data or spec.cohort or spec.clinical):
        raise InputError("The task has no data.", "Give an expression matrix with --data.")
    if spec.genes_in not in (None, "rows", "columns"):
        raise InputError(f"--genes-in cannot be {spec.genes_in!r}.", "Say 'rows' or 'columns'.")
    files = read_sources(spec.clinical, "clinical", None, account.hashes)
    sheets = [_sheet(file, account) for file in files if not file.by_position]
    sources: dict[str, Sequence[Source]] = {name: [spec.cohort[name]] for name in sorted(spec.cohort)}
    sources = sources or {"data": spec.data}
    known = {cell for sheet in sheets for at in sheet.id_columns for cell in sheet.cells[:, at]} - {""}
    parts = [_part(name, found, spec, known, suspicious, account) for name, found in sources.items() if found]
    samples = tuple(name for part in parts for name in part.samples) if parts else _clinical_samples(sheets)
    if twice := repeated(samples):
        raise InputError(
            f"The same sample id is in more than one cohort: {listing(twice)}.",
            "Remove samples that are there twice, and give different samples different ids.",
        )
    label = " and ".join(part.label for part in parts) or sheets[0].label
    joined = _own_annotations(parts, samples, account)
    joined += [_by_position(_sheet(file, account), parts) for file in files if file.by_position]
    for part in parts if sheets else ():
        require_ids(part.matrices[0])
    own = len(joined)
    spelling = join_sheets(label, samples, sheets, joined, account)
    annotated = np.array([not sheets or any(source.rows[at] for source in joined[own:]) for at in range(len(samples))])
    joined += _derived_columns(samples, [part.name for part in parts for _ in part.positions[0] if spec.cohort])
    if spec.cohort:
        joined = [*(_rename_cohort(source, account) for source in joined[:-1]), joined[-1]]
    empty = [np.any([m.empty[at] for m, at in zip(p.matrices, p.positions, strict=True)], axis=0) for p in parts]
    maps = read_sources([] if spec.feature_map is None else [spec.feature_map], "feature map", None, account.hashes)
    return Dataset(
        Clinical(np.array([spelling.get(name, name) for name in samples], object), joined),
        parts,
        annotated,
        np.concatenate(empty) if parts else np.zeros(len(samples), bool),
        _sheet(maps[0], account) if maps else None,
        spec.log2,
    )


def _part(
    name: str, sources: Sequence[Source], spec: TaskSpec, known: set[str], suspicious: bool, account: Account
) -> _Part:
    columns = (DEFAULT_TARGET, spec.target, *spec.time, spec.event, spec.group, spec.test_by, *spec.covariates)
    named = frozenset(column.strip().casefold() for column in (*columns, *spec.keep) if column)
    files = read_sources(sources, name, named, account.hashes)
    tables: list[Table] = []
    for file in files:
        if file.table is None:
            raise InputError("A CLS file holds classes, not expression.", "Give it as --clinical.")
        tables.append(file.table)
    found: dict[int, Matrix] = {}
    # A table that holds named columns shows its samples, and those show the samples of the others.
    for at in sorted(range(len(tables)), key=lambda at: named.isdisjoint(tables[at].folded_header)):
        found[at] = find_matrix(tables[at], orient(tables[at], spec.genes_in, named, known), named, suspicious)
        account.include(found[at].account)
        known = known.union(found[at].samples)
    matrices = [found[at] for at in range(len(tables))]
    annotations = [sheet_of(file.annotations) for file in files if file.annotations]
    return _Part(name, matrices, join_matrices(matrices, account), annotations)


def _sheet(file: Contents, account: Account) -> Sheet:
    table = file.annotations or file.table
    assert table is not None
    account.tell(*table.notices)
    return sheet_of(table).flipped if table.genes_in == "rows" else sheet_of(table)


def _clinical_samples(sheets: Sequence[Sheet]) -> tuple[str, ...]:
    options = [(sheet, at) for sheet in sheets for at in sheet.id_columns[:1]]
    if not options:
        raise InputError("No --clinical table has sample ids.", "Add a column 'sample', or give the --data too.")
    sheet, at = min(options, key=lambda option: id_rank(option[0].names[option[1]]))
    same = [other.cells[:, column] for other, column in options if other.names[column] == sheet.names[at]]
    return tuple(sorted({cell for cells in same for cell in cells} - {""}))


def _own_annotations(parts: Sequence[_Part], samples: tuple[str, ...], account: Account) -> list[Joined]:
    joined: list[Joined] = []
    start = 0
    for part in parts:
        for matrix, at in zip(part.matrices, part.positions, strict=True):
            own = matrix.annotations
            joined.append(in_order(Sheet(own.label, own.names, own.cells[at], own.semicolons), start, len(samples)))
        join_sheets(part.label, samples, part.annotations, joined, account)
        start += len(part.positions[0])
    return joined


def _by_position(sheet: Sheet, parts: Sequence[_Part]) -> Joined:
    if len(parts) != 1 or len(parts[0].matrices) != 1:
        raise InputError(
            f"{sheet.label} has no sample ids, so it can only go with one --data file.",
            "Put the classes in a table with a column of sample ids.",
        )
    count = len(parts[0].positions[0])
    if len(sheet.cells) != count:
        raise InputError(
            f"{sheet.label} has {len(sheet.cells)} labels, but {parts[0].label} has {count} samples.",
            "Check that the two files belong together.",
        )
    return in_order(sheet, 0, count)


def _derived_columns(samples: Sequence[str], cohorts: Sequence[str]) -> list[Joined]:
    """The sample type that TCGA barcodes carry, and then the cohort, where there are any."""
    types = [(barcode(name) or "")[PATIENT_LENGTH + 1 : PATIENT_LENGTH + 3] for name in samples]
    columns = {TCGA_SAMPLE_TYPE: types, "cohort": cohorts}
    sheets = [Sheet("", (name,), np.array(cells, object)[:, None]) for name, cells in columns.items() if any(cells)]
    return [in_order(sheet, 0, len(samples)) for sheet in sheets]


def _rename_cohort(source: Joined, account: Account) -> Joined:
    sheet = source.sheet
    if "cohort" not in sheet.names:
        return source
    account.tell(f"The column 'cohort' of {sheet.label} is called 'cohort#2', since --cohort supplies 'cohort'.")
    names = tuple("cohort#2" if name == "cohort" else name for name in sheet.names)
    return Joined(Sheet(sheet.label, names, sheet.cells, sheet.semicolons), source.rows)
