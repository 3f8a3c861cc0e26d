"""A dataset: the expression files of a task, joined to its annotations."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from harness.data.account import Account
from harness.data.clinical import Clinical
from harness.data.features import IN_MEMORY, STACKED, Expression, map_features, names_any, stack, take_log2, unique_names
from harness.data.genes import without_version
from harness.data.ids import PATIENT_LENGTH, barcode, match_ids
from harness.data.join import Joined, in_order, join_matrices, join_sheets, require_ids
from harness.data.layout import LayoutFlags
from harness.data.matrix import Matrix
from harness.data.names import globbed, id_rank, make_unique, repeated, split_comparison
from harness.data.readers import firehose, gdc, read_inputs
from harness.data.readers.sample_sheet import name_samples
from harness.data.roles import find_layout
from harness.data.sheet import Sheet, sheet_of
from harness.data.table import Contents
from harness.errors import InputError, did_you_mean, listing
from harness.option_types import NamedSource
from harness.options import TaskSpec, flag_name

DEFAULT_TARGET = "Class"
TCGA_SAMPLE_TYPE = "tcga_sample_type"


@dataclass(frozen=True, eq=False)
class _Part:
    """The matrices of one cohort, or of --data, joined by sample."""

    name: str
    label: str
    matrices: list[Matrix]
    assay_names: Sequence[str]  # for each matrix
    positions: list[np.ndarray]  # of the part's samples in each matrix
    annotations: list[Sheet]  # that came with the matrices

    @property
    def samples(self) -> list[str]:
        return [self.matrices[0].samples[at] for at in self.positions[0]]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Per-sample fields follow the order of the files. Values are copied out only for the samples that a task keeps."""

    clinical: Clinical
    parts: list[_Part]
    annotated: np.ndarray  # per sample: some --clinical file has it, or none was given
    feature_map: Sheet | None
    log2: bool

    @property
    def empty(self) -> np.ndarray:
        """For each sample, whether some file has no value at all for it."""
        found = [np.any([m.empty[at] for m, at in zip(p.matrices, p.positions, strict=True)], 0) for p in self.parts]
        return np.concatenate(found) if found else np.zeros(len(self.annotated), bool)

    def holds(self, column: str) -> bool:
        """Whether a clinical column stands in one table with the genes."""
        return any(column in matrix.annotations.names for part in self.parts for matrix in part.matrices)

    def assays(self, rows: np.ndarray, account: Account) -> list[Expression]:
        """The values of some samples. Stacked cohorts make one assay."""
        if not self.parts:
            return []
        starts = np.cumsum([0] + [len(part.positions[0]) for part in self.parts])
        owner = np.searchsorted(starts, rows, side="right") - 1
        found = {
            self.parts[at].name: self._of_part(at, rows[owner == at], starts[at], account) for at in np.unique(owner)
        }
        if self.log2:
            account.tell("Values were replaced by log2(x + 1).")
        if len(found) == 1:
            return found.popitem()[1]
        stacked = stack({cohort: assay for cohort, [assay] in found.items()}, account)
        return [replace(stacked, values=stacked.values.take(np.argsort(np.argsort(owner, kind="stable")), axis=1))]

    def _of_part(self, index: int, rows: np.ndarray, start: int, account: Account) -> list[Expression]:
        part, by_assay = self.parts[index], defaultdict(list)
        for name, matrix, positions in zip(part.assay_names, part.matrices, part.positions, strict=True):
            if matrix.features:
                by_assay[name].append((matrix, positions[rows - start]))
        if not by_assay:
            raise InputError(
                f"{part.label} holds no numbers that could be genes.",
                "Give annotations as --clinical and name the predictors with --covariate, or check --genes-in.",
            )
        assays = [_gathered(name, pieces, part) for name, pieces in by_assay.items()]
        for assay in assays if self.log2 else ():
            take_log2(assay, self.clinical.samples[rows].tolist(), part.label)
        # A map of one assay's probes leaves the other assays as they are.
        mapped = [assay for assay in assays if self.feature_map and names_any(self.feature_map, assay.features)]
        return [
            map_features(assay, self.feature_map, part.label, account)
            if self.feature_map and assay in (mapped or assays)
            else replace(assay, features=unique_names(assay.features, account))
            for assay in assays
        ]


def _gathered(name: str, pieces: list[tuple[Matrix, np.ndarray]], part: _Part) -> Expression:
    """One assay from its matrices, each with the positions of the samples to take."""
    blocks, first = [matrix.gather(positions) for matrix, positions in pieces], pieces[0][0]
    others = [matrix for matrix in part.matrices if matrix is not first]
    everyone = {sample for matrix in others for sample in matrix.samples}
    return Expression(
        features=tuple(chain.from_iterable(matrix.features for matrix, _ in pieces)),
        values=np.vstack(blocks) if blocks[1:] else blocks[0],
        name=name,
        measure=next(iter(first.layout.measures), None),
        lacking=len(everyone) - len(match_ids(sorted(everyone), first.samples).keys) if others else 0,
    )


def load_dataset(spec: TaskSpec, account: Account, model_genes: Iterable[str] | None = None) -> Dataset:
    """A model picks its genes by name, so only in training are unnamed clinical columns sought among them."""
    for_training = model_genes is None
    if spec.data and spec.cohort:
        raise InputError("--data and --cohort were both given.", "Give every matrix as --cohort NAME=FILE.")
    if not (spec.data or spec.cohort or spec.clinical):
        raise InputError("The task has no data.", "Give an expression matrix with --data.")
    flags, clinical_flags = _layout_flags(spec)
    if model_genes is not None and spec.feature_map is None:
        flags = replace(flags, genes=frozenset(map(without_version, model_genes)))
    files = read_inputs(spec.clinical, "clinical", clinical_flags, account.hashes)
    sheets = [_sheet(file, clinical_flags, account) for file in files if not file.by_position]
    sheets = gdc.with_latest_contact(sheets, account)
    cohorts = {name: [NamedSource(STACKED, spec.cohort[name])] for name in sorted(spec.cohort)}
    inputs: Mapping[str, Sequence[object]] = cohorts or {"data": spec.data}
    parts = [_part(name, given, flags, sheets, for_training, account) for name, given in inputs.items() if given]
    samples = tuple(name for part in parts for name in part.samples) if parts else _clinical_samples(sheets)
    if twice := repeated(samples):
        raise InputError(
            f"The same sample id is in more than one cohort: {listing(twice)}.",
            "Remove samples that are there twice, and give different samples different ids.",
        )
    joined = _own_annotations(parts, samples, account)
    joined += [_by_position(_sheet(file, clinical_flags, account), parts) for file in files if file.by_position]
    for part in parts if sheets else ():
        require_ids(part.matrices[0])
    own = len(joined)
    spelling = join_sheets(" and ".join(p.label for p in parts) or sheets[0].label, samples, sheets, joined, account)
    annotated = np.array([not sheets or any(other.rows[at] for other in joined[own:]) for at in range(len(samples))])
    types = [(barcode(name) or "")[PATIENT_LENGTH + 1 : PATIENT_LENGTH + 3] for name in samples]
    joined += [_derived(TCGA_SAMPLE_TYPE, types)] * any(types)
    if spec.cohort:
        joined = [_rename_cohort(other, account) for other in joined]
        joined.append(_derived("cohort", [part.name for part in parts for _ in part.positions[0]]))
    clinical = Clinical(np.array([spelling.get(name, name) for name in samples], object), joined)
    if for_training:
        _check_obeyed(spec, [matrix for part in parts for matrix in part.matrices], clinical)
    plain = LayoutFlags(clinical=True)
    maps = read_inputs([] if spec.feature_map is None else [spec.feature_map], "feature map", plain, account.hashes)
    return Dataset(clinical, parts, annotated, _sheet(maps[0], plain, Account()) if maps else None, spec.log2)


def _layout_flags(spec: TaskSpec) -> tuple[LayoutFlags, LayoutFlags]:
    """The flags for the matrices, and those for the clinical tables."""
    columns = (DEFAULT_TARGET, spec.target, *spec.time, spec.event, spec.group, spec.test_by, *spec.covariates)
    named = frozenset(
        column.strip().casefold() for column in (*columns, *(split_comparison(key)[0] for key in spec.keep)) if column
    )
    common = LayoutFlags(named=named, missing=spec.missing, keep_flagged=spec.keep_flagged)
    of_matrices = replace(
        common,
        separator=spec.separator,
        header_row=spec.header_row,
        genes_in=spec.genes_in,
        id_column=spec.id_column,
        value_columns=spec.value_columns,
        measure=spec.measure,
        exclude=spec.exclude,
        # Beside a clinical table, 'AGE*' must not catch the gene AGER.
        covariate_globs=() if spec.clinical else spec.covariates,
    )
    of_clinical = replace(
        common,
        separator=spec.clinical_separator,
        header_row=spec.clinical_header_row,
        id_column=(*spec.id_column, firehose.PATIENT_ROW),
        clinical=True,
    )
    return of_matrices, of_clinical


def _part(
    name: str, inputs: Sequence[object], flags: LayoutFlags, sheets: list[Sheet], for_training: bool, account: Account
) -> _Part:
    assay_names, files = zip(*_read_assays(inputs, name, flags, account), strict=True)
    if not all(file.table for file in files):
        raise InputError("A CLS file holds classes, not expression.", "Give it as --clinical.")
    tables = [
        name_samples(f.table, f.sample_files, sheets, account) if f.sample_files else f.table for f in files if f.table
    ]
    known = {cell for sheet in sheets for at in sheet.id_columns for cell in sheet.cells[:, at]} - {""}
    found = {}
    # A table that holds named columns shows its samples, and those show the samples of the others.
    for at, table in sorted(enumerate(tables), key=lambda entry: flags.named.isdisjoint(entry[1].folded_header)):
        account.tell(*table.notices)
        layout = find_layout(table, flags, known, account, seek_clinical=for_training)
        account.layouts[table.label] = layout.as_flags(table.header, flags)
        if others := layout.measures[1:]:
            account.tell(f"In {table.label}, {layout.measures[0]!r} was read; --measure chooses {listing(others)}.")
        found[at] = Matrix(table, layout)
        known = known.union(found[at].samples)
    matrices = [found[at] for at in range(len(tables))]
    annotations = [sheet_of(file.annotations, LayoutFlags()) for file in files if file.annotations]
    label = " and ".join(table.label for table in tables)
    return _Part(name, label, matrices, assay_names, join_matrices(matrices, account), annotations)


def _read_assays(
    inputs: Sequence[object], role: str, flags: LayoutFlags, account: Account
) -> list[tuple[str, Contents]]:
    """Each table with the name of its assay: the one given, or else its file's."""
    read, named = [], [source for source in inputs if isinstance(source, NamedSource)]
    for name in dict.fromkeys(source.name for source in named):
        sources = [source.source for source in named if source.name == name]
        label = name if role == "data" else role
        read += [(name, file) for file in read_inputs(sources, label, flags, account.hashes)]
    # These are read together, as they may be the files of single samples, which make one table.
    unnamed = [source for source in inputs if not isinstance(source, NamedSource)]
    files = read_inputs(unnamed, role, flags, account.hashes) if unnamed else []
    taken = list(dict.fromkeys(name for name, _ in read))
    return [*read, *zip(make_unique([*taken, *map(_stem, files)])[len(taken) :], files, strict=True)]


def _stem(file: Contents) -> str:
    """The name of a table's file, without its endings."""
    if file.sample_files or not file.table:
        return STACKED
    path = Path(file.table.label.removesuffix(".gz"))
    return path.stem if path.is_absolute() else IN_MEMORY


def _sheet(file: Contents, flags: LayoutFlags, account: Account) -> Sheet:
    table = file.annotations or file.table
    assert table is not None
    account.tell(*table.notices)
    account.layouts[table.label] = table.layout.as_flags(table.header, flags)
    return sheet_of(table, flags)


def _check_obeyed(spec: TaskSpec, matrices: Sequence[Matrix], clinical: Clinical) -> None:
    """A misspelt name must not pass in silence: a column that was to be excluded would stay a predictor."""
    names = [*clinical.names, *chain.from_iterable(m.grid.table.header + m.grid.features for m in matrices)]
    for flag in ("exclude", "id_column", "value_columns"):
        for glob in (glob for glob in getattr(spec, flag) if not globbed(names, [glob]).any()):
            remedy = f"{did_you_mean(glob, names)}Check its spelling."
            raise InputError(f"No column matches {glob!r} ({flag_name(flag)}).", remedy)
    if spec.measure and not any(matrix.layout.measures for matrix in matrices):
        raise InputError("--measure was given, but the data have only one.", "Leave it out, or use --value-columns.")


def _clinical_samples(sheets: Sequence[Sheet]) -> tuple[str, ...]:
    options = [(sheet.names[at], sheet.cells[:, at]) for sheet in sheets for at in sheet.id_columns[:1]]
    if not options:
        raise InputError("No --clinical table has sample ids.", "Name them with --id-column, or give the --data too.")
    best = min((name for name, _ in options), key=id_rank)
    return tuple(sorted({cell for name, cells in options if name == best for cell in cells} - {""}))


def _own_annotations(parts: Sequence[_Part], samples: tuple[str, ...], account: Account) -> list[Joined]:
    joined: list[Joined] = []
    start = 0
    for part in parts:
        for matrix, at in zip(part.matrices, part.positions, strict=True):
            joined.append(
                in_order(replace(matrix.annotations, cells=matrix.annotations.cells[at]), start, len(samples))
            )
        join_sheets(part.label, samples, part.annotations, joined, account)
        start += len(part.positions[0])
    return joined


def _by_position(sheet: Sheet, parts: Sequence[_Part]) -> Joined:
    counts = [len(matrix.samples) for part in parts for matrix in part.matrices]
    if counts != [len(sheet.cells)]:
        raise InputError(
            f"{sheet.label} has {len(sheet.cells)} labels and no sample ids, so it needs one --data file with as many "
            f"samples; the data have {' and '.join(map(str, counts)) or 'none'}.",
            "Check that the files belong together, or put the classes in a table with a column of sample ids.",
        )
    return in_order(sheet, 0, counts[0])


def _derived(name: str, cells: Sequence[str]) -> Joined:
    return in_order(Sheet("", (name,), np.array(cells, object)[:, None]), 0, len(cells))


def _rename_cohort(joined: Joined, account: Account) -> Joined:
    sheet = joined.sheet
    if "cohort" in sheet.names:
        account.tell(f"The column 'cohort' of {sheet.label} is called 'cohort#2', since --cohort supplies 'cohort'.")
    return Joined(replace(sheet, names=tuple(name + "#2" * (name == "cohort") for name in sheet.names)), joined.rows)
