"""From a task's options to its dataset. The readers see only the options that are about files."""

from collections.abc import Iterable
from dataclasses import replace

from harness.data.dataset import DEFAULT_TARGET, Dataset
from harness.data.genes import without_version
from harness.data.layout import LayoutFlags
from harness.data.loading import Sources, load_dataset
from harness.data.names import split_comparison
from harness.data.read_log import ReadLog
from harness.data.readers import firehose
from harness.data.selection import Selection
from harness.errors import InputError
from harness.options import TaskSpec


def dataset_of(spec: TaskSpec, log: ReadLog, model_genes: Iterable[str] | None = None) -> Dataset:
    """`model_genes` are given for a cohort to predict, and show on which side its files have their genes."""
    if spec.data and spec.cohort:
        raise InputError("--data and --cohort were both given.", "Give every matrix as --cohort NAME=FILE.")
    if not (spec.data or spec.cohort or spec.clinical):
        raise InputError("The task has no data.", "Give an expression matrix with --data.")
    flags, clinical_flags = _layout_flags(spec)
    if model_genes is not None and spec.feature_map is None:
        flags = replace(flags, genes=frozenset(map(without_version, model_genes)))
    sources = Sources(data=spec.data, cohorts=spec.cohort, clinical=spec.clinical, feature_map=spec.feature_map)
    return load_dataset(sources, flags, clinical_flags, log, log2=spec.log2, for_training=model_genes is None)


def covariate_names(spec: TaskSpec, selection: Selection, outcome_columns: Iterable[str]) -> tuple[str, ...]:
    other_roles = (*outcome_columns, spec.group, spec.test_by)
    return selection.covariate_names(
        spec.covariates, categorical=spec.categorical, exclude=spec.exclude, other_roles=other_roles
    )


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
