"""Reading the files of a task, and joining them to a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from harness.data.clinical import Clinical
from harness.data.dataset import TCGA_SAMPLE_TYPE, Dataset, Part
from harness.data.features import IN_MEMORY, STACKED
from harness.data.ids import PATIENT_LENGTH, barcode
from harness.data.join import Joined, in_order, join_matrices, join_sheets, require_ids
from harness.data.layout import LayoutFlags
from harness.data.matrix import Matrix
from harness.data.missing import blank_codes, split_code
from harness.data.names import globbed, id_rank, make_unique, repeated
from harness.data.read_log import ReadLog
from harness.data.readers import gdc, read_inputs
from harness.data.readers.sample_sheet import name_samples
from harness.data.roles import find_layout
from harness.data.sheet import Sheet, sheet_of
from harness.data.table import Contents, Table
from harness.errors import InputError, did_you_mean, listing
from harness.option_types import NamedSource


@dataclass(frozen=True, kw_only=True)
class Sources:
    """A task's files or objects, by their role."""

    data: Sequence[object]
    cohorts: Mapping[str, object]
    clinical: Sequence[object]
    feature_map: object | None


def load_dataset(
    sources: Sources,
    flags: LayoutFlags,
    clinical_flags: LayoutFlags,
    log: ReadLog,
    *,
    log2: bool,
    for_training: bool,
) -> Dataset:
    """A model picks its genes by name, so only in training are unnamed clinical columns sought among them."""
    files = read_inputs(sources.clinical, "clinical", clinical_flags, log.hashes)
    sheets = [_sheet(file, clinical_flags, log) for file in files if not file.by_position]
    sheets = gdc.with_latest_contact(sheets, log)
    if not flags.keep_flagged:
        sheets = [gdc.with_primary_diagnosis(sheet, log) for sheet in sheets]
    cohorts = {name: [NamedSource(STACKED, sources.cohorts[name])] for name in sorted(sources.cohorts)}
    inputs: Mapping[str, Sequence[object]] = cohorts or {"data": sources.data}
    parts = [_part(name, given, flags, sheets, for_training, log) for name, given in inputs.items() if given]
    labels = [_sheet(file, clinical_flags, log) for file in files if file.by_position]
    clinical, annotated = _join(parts, sheets, labels, log, has_cohorts=bool(cohorts))
    if for_training:
        _check_flags_match(flags, parts, clinical)
    feature_map = None
    if sources.feature_map is not None:
        plain = LayoutFlags(clinical=True)
        feature_map = _sheet(read_inputs([sources.feature_map], "feature map", plain, log.hashes)[0], plain, ReadLog())
    return Dataset(clinical=clinical, parts=parts, annotated=annotated, feature_map=feature_map, log2=log2)


def _join(
    parts: Sequence[Part], sheets: Sequence[Sheet], by_position: Sequence[Sheet], log: ReadLog, has_cohorts: bool
) -> tuple[Clinical, np.ndarray]:
    """All clinical columns of the samples, and for each sample whether a --clinical table lists it."""
    samples = tuple(name for part in parts for name in part.samples) if parts else _clinical_samples(sheets)
    if twice := repeated(samples):
        raise InputError(
            f"The same sample id is in more than one cohort: {listing(twice)}.",
            "Remove samples that are there twice, and give different samples different ids.",
        )
    joined = _embedded_annotations(parts, samples, log) + [_by_position(sheet, parts) for sheet in by_position]
    if sheets:
        for part in parts:
            require_ids(part.matrices[0])
    embedded = len(joined)
    spelling = join_sheets(" and ".join(part.label for part in parts) or sheets[0].label, samples, sheets, joined, log)
    listed = [not sheets or any(table.rows[sample] for table in joined[embedded:]) for sample in range(len(samples))]
    types = [(barcode(name) or "")[PATIENT_LENGTH + 1 : PATIENT_LENGTH + 3] for name in samples]
    if any(types):
        joined.append(_derived(TCGA_SAMPLE_TYPE, types))
    if has_cohorts:
        joined = [_rename_cohort(table, log) for table in joined]
        joined.append(_derived("cohort", [part.name for part in parts for _ in part.positions[0]]))
    return Clinical(np.array([spelling.get(name, name) for name in samples], object), joined), np.array(listed)


def _part(
    name: str, inputs: Sequence[object], flags: LayoutFlags, sheets: list[Sheet], for_training: bool, log: ReadLog
) -> Part:
    assay_names, files = zip(*_read_assays(inputs, name, flags, log), strict=True)
    tables = [
        _prepared(file, assay if name == "data" else name, flags, sheets, log)
        for assay, file in zip(assay_names, files, strict=True)
    ]
    known = {cell for sheet in sheets for column in sheet.id_columns for cell in sheet.cells[:, column]} - {""}
    found = {}
    # A table that holds named columns shows its samples, and those show the samples of the others.
    for number, table in sorted(enumerate(tables), key=lambda entry: flags.named.isdisjoint(entry[1].folded_header)):
        log.notice(*table.notices)
        layout = find_layout(table, flags, known, log, seek_clinical=for_training)
        log.layouts[table.label] = layout.as_flags(table.header, flags)
        if others := layout.measures[1:]:
            log.notice(f"In {table.label}, {layout.measures[0]!r} was read; --measure chooses {listing(others)}.")
        found[number] = Matrix(table, layout)
        known = known.union(found[number].samples)
    matrices = [found[number] for number in range(len(tables))]
    annotations = [
        sheet_of(_without_codes(file.annotations, flags, log), LayoutFlags()) for file in files if file.annotations
    ]
    label = " and ".join(table.label for table in tables)
    return Part(
        name=name,
        label=label,
        matrices=matrices,
        assay_names=assay_names,
        positions=join_matrices(matrices, log),
        annotations=annotations,
    )


def _prepared(file: Contents, name: str, flags: LayoutFlags, sheets: Sequence[Sheet], log: ReadLog) -> Table:
    """A file's table, with its samples named and the codes of --missing blank. `name` is its assay's or cohort's."""
    if file.table is None:
        raise InputError("A CLS file holds classes, not expression.", "Give it as --clinical.")
    table = name_samples(file.table, file.sample_files, sheets, log) if file.sample_files else file.table
    # Vectors that lie about in a workspace are paired only by position, so a clinical table knows better.
    listed = {column for sheet in sheets for column in sheet.names}
    by_row, by_column = (
        {heading: cells for heading, cells in vectors.items() if heading not in listed}
        for vectors in (table.row_vectors, table.column_vectors)
    )
    return blank_codes(replace(table, row_vectors=by_row, column_vectors=by_column), flags, assay=name)


def _without_codes(annotations: Table, flags: LayoutFlags, log: ReadLog) -> Table:
    table = blank_codes(annotations, flags, assay=None)
    log.notice(*table.notices)
    return table


def _read_assays(inputs: Sequence[object], role: str, flags: LayoutFlags, log: ReadLog) -> list[tuple[str, Contents]]:
    """Each table with the name of its assay: the one given, or else its file's."""
    read, named = [], [source for source in inputs if isinstance(source, NamedSource)]
    for name in dict.fromkeys(source.name for source in named):
        sources = [source.source for source in named if source.name == name]
        label = name if role == "data" else role
        read += [(name, file) for file in read_inputs(sources, label, flags, log.hashes)]
    # These are read together, as they may be the files of single samples, which make one table.
    unnamed = [source for source in inputs if not isinstance(source, NamedSource)]
    files = read_inputs(unnamed, role, flags, log.hashes) if unnamed else []
    taken = list(dict.fromkeys(name for name, _ in read))
    return [*read, *zip(make_unique([*taken, *map(_stem, files)])[len(taken) :], files, strict=True)]


def _stem(file: Contents) -> str:
    """The name of a table's file, without its endings."""
    if file.sample_files or not file.table:
        return STACKED
    path = Path(file.table.label.removesuffix(".gz"))
    return path.stem if path.is_absolute() else IN_MEMORY


def _sheet(file: Contents, flags: LayoutFlags, log: ReadLog) -> Sheet:
    table = file.annotations or file.table
    assert table is not None
    log.layouts[table.label] = table.layout.as_flags(table.header, flags)
    return sheet_of(_without_codes(table, flags, log), flags)


def _check_flags_match(flags: LayoutFlags, parts: Sequence[Part], clinical: Clinical) -> None:
    """A misspelt name must not pass in silence: a column that was to be excluded would stay a predictor."""
    matrices = [matrix for part in parts for matrix in part.matrices]
    sides = (
        side for matrix in matrices for side in (matrix.grid.table.header, matrix.grid.features, matrix.grid.samples)
    )
    names = [*clinical.names, *chain.from_iterable(sides)]
    names += [matrix.layout.sample_column for matrix in matrices if matrix.layout.sample_column]
    given = {"--exclude": flags.exclude, "--id-column": flags.id_column, "--value-columns": flags.value_columns}
    for flag, globs in given.items():
        for glob in globs:
            if not globbed(names, [glob]).any():
                remedy = f"{did_you_mean(glob, names)}Check its spelling."
                raise InputError(f"No column matches {glob!r} ({flag}).", remedy)
    names += [name for part in parts for name in (*part.assay_names, part.name)]
    for scope, _ in map(split_code, flags.missing):
        if scope and scope.casefold() not in map(str.casefold, names):
            raise InputError(
                f"There is no column or assay {scope!r} (--missing).",
                f"{did_you_mean(scope, names)}Check its spelling.",
            )
    measures = [measure for matrix in matrices for measure in matrix.layout.measures]
    if flags.measure and flags.measure.casefold() not in map(str.casefold, measures):
        found = f"they have {listing(dict.fromkeys(measures))}" if measures else "they have only one"
        raise InputError(
            f"The data have no measure {flags.measure!r} (--measure): {found}.", "Leave it out, or use --value-columns."
        )


def _clinical_samples(sheets: Sequence[Sheet]) -> tuple[str, ...]:
    options = [(sheet.names[column], sheet.cells[:, column]) for sheet in sheets for column in sheet.id_columns[:1]]
    if not options:
        raise InputError("No --clinical table has sample ids.", "Name them with --id-column, or give the --data too.")
    best = min((name for name, _ in options), key=id_rank)
    return tuple(sorted({cell for name, cells in options if name == best for cell in cells} - {""}))


def _embedded_annotations(parts: Sequence[Part], samples: tuple[str, ...], log: ReadLog) -> list[Joined]:
    """The clinical columns that came in one file with the values."""
    joined: list[Joined] = []
    start = 0
    for part in parts:
        for matrix, positions in zip(part.matrices, part.positions, strict=True):
            joined.append(
                in_order(replace(matrix.annotations, cells=matrix.annotations.cells[positions]), start, len(samples))
            )
        join_sheets(part.label, samples, part.annotations, joined, log)
        start += len(part.positions[0])
    return joined


def _by_position(sheet: Sheet, parts: Sequence[Part]) -> Joined:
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


def _rename_cohort(joined: Joined, log: ReadLog) -> Joined:
    sheet = joined.sheet
    if "cohort" in sheet.names:
        log.notice(f"The column 'cohort' of {sheet.label} is called 'cohort#2', since --cohort supplies 'cohort'.")
    names = tuple("cohort#2" if name == "cohort" else name for name in sheet.names)
    return Joined(replace(sheet, names=names), joined.rows)
