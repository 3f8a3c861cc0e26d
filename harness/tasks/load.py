"""From what the user says to a task, or to a cohort to predict."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from harness.data.dataset import DEFAULT_TARGET, TCGA_SAMPLE_TYPE
from harness.data.features import Expression
from harness.data.read_log import ReadLog, counted
from harness.data.selection import Selection
from harness.errors import InputError, listing
from harness.options import TaskSpec
from harness.outcomes import kind_of
from harness.outcomes.base import Outcome
from harness.outcomes.flags import check_outcome_flags, found_outcome_columns, names_outcome, outcome_columns
from harness.tasks.assays import Assay, joined_assays
from harness.tasks.grouping import NO_GROUP, find_groups
from harness.tasks.inputs import covariate_names, dataset_of
from harness.tasks.outcome_copies import without_outcome_copies
from harness.tasks.subgroups import read_subgroups
from harness.tasks.task import Cohort, Task
from harness.tasks.technical import batch_columns


def load_task(spec: TaskSpec) -> Task:
    return make_task(spec, select_samples(spec))


def select_samples(spec: TaskSpec) -> Selection:
    """The samples that have values and annotations, and that --keep keeps."""
    check_outcome_flags(spec)
    log = ReadLog()
    dataset = dataset_of(spec, log)
    selection = Selection(dataset, log)
    selection.retain(~dataset.empty[selection.rows], "of having no expression values")
    if not any(dataset.holds(selection.clinical.find(name) or name) for name in outcome_columns(spec)):
        selection.retain(dataset.annotated[selection.rows], "no clinical table has the id")
    selection.apply_keep(spec.keep)
    return selection


def make_task(spec: TaskSpec, selection: Selection) -> Task:
    log = selection.log
    if not names_outcome(spec, selection):
        raise InputError(
            f"The task has no outcome, and no column is called {DEFAULT_TARGET!r}.",
            f"Name one with --target, or with --time and --event; `harness inspect` suggests some. "
            f"{selection.clinical.overview}",
        )
    spec = replace(spec, covariates=covariate_names(spec, selection, outcome_columns(spec)))
    columns = _check_roles(spec, selection)
    for flag, name in (
        ("--group", _group_column(spec)),
        ("--test-by", spec.test_by),
        ("--batch", spec.aligns_column and spec.batch),
    ):
        if name:
            selection.retain(selection.column(name, flag).present, f"{name!r} is missing")
    outcome = kind_of(spec, selection).read(spec, selection)
    covariates = selection.covariates(spec.covariates, spec.categorical)
    if blank := [name for name in covariates if covariates[name].isna().all()]:
        raise InputError(f"The covariate {blank[0]!r} is missing for every sample.", "Leave it out.")
    if not selection.dataset.parts and not spec.covariates:
        raise InputError("The task has no predictors.", "Give a matrix with --data, or name columns with --covariate.")
    blocks = selection.dataset.assays(selection.rows, log)
    if any(map(selection.dataset.holds, columns)):
        beside = selection.clinical.columns(columns).values()
        for at, block in enumerate(blocks):
            kept = without_outcome_copies(block, outcome, beside, log)
            blocks[at] = replace(block, features=kept.features, values=kept.values)
    cohorts = selection.column(spec.test_by, "--test-by").categories(log) if spec.test_by else None
    stacked = selection.column("cohort", "--cohort").values if spec.cohort else None
    grouping = find_groups(
        selection,
        spec.group,
        assays=[block.values for block in blocks],
        strata=outcome.strata,
        cohorts=cohorts if stacked is None else stacked,
        outcome_columns=columns,
    )
    for flag, name, values in (("--group", spec.group, grouping.labels), ("--test-by", spec.test_by, cohorts)):
        if values is not None and len(set(values)) < 2:
            raise InputError(f"All samples have {values[0]!r} for {flag} {name or ''}.", "A split needs two or more.")
    batch = batch_column(spec)
    batches = selection.column(batch, "--batch").categories(log) if batch else None
    assays, expression = settled_assays(spec, blocks, selection, batches if stacked is None else stacked)
    _tell_of_normal_tissue(selection, outcome)
    return Task(
        name=spec.name,
        samples=tuple(selection.samples),
        assays=assays,
        features=expression.features,
        expression=expression.values,
        covariates=covariates,
        outcome=outcome,
        groups=grouping.labels,
        grouped_by=grouping.sources,
        cohorts=cohorts,
        batches=batches,
        batch_columns=batch_columns(
            selection.clinical,
            expression.values,
            outcome.strata,
            named=[batch, "cohort" if spec.cohort else None],
            taken=[*columns, spec.test_by],
        ),
        subgroups=read_subgroups(spec.subgroups, selection),
        left_out=tuple(log.left_out),
        notices=tuple(log.notices),
        warnings=tuple(log.warnings),
        input_hashes=log.hashes,
    )


def settled_assays(
    spec: TaskSpec, blocks: list[Expression], selection: Selection, cohorts: np.ndarray | None = None
) -> tuple[tuple[Assay, ...], Expression]:
    return joined_assays(
        blocks,
        samples=len(selection.rows),
        normalize=spec.normalize,
        is_logged=spec.log2,
        cohorts=cohorts,
        log=selection.log,
    )


def batch_column(spec: TaskSpec) -> str | None:
    """The column of the batches that may be normalised apart and aligned."""
    return spec.batch if spec.aligns_column else "cohort" if spec.cohort else spec.test_by


def load_cohort(spec: TaskSpec, model_genes: Iterable[str] = ()) -> Cohort:
    """All samples of the data, or those that --keep keeps, with the outcome of those that have one."""
    check_outcome_flags(spec)
    log = ReadLog()
    dataset = dataset_of(spec, log, model_genes)
    everyone = Selection(dataset, log)
    everyone.apply_keep(spec.keep)
    if empty := everyone.samples[dataset.empty[everyone.rows]].tolist():
        log.notice(f"There are no expression values for {counted(len(empty), 'sample')} ({listing(empty, 3)}).")
    covariates = everyone.covariates(spec.covariates, spec.categorical)
    blocks = dataset.assays(everyone.rows, log)
    group = spec.group if spec.group == NO_GROUP or everyone.clinical.find(spec.group or "") else None
    groups = find_groups(everyone, group, assays=[], outcome_columns=outcome_columns(spec)).labels
    outcome, scored = _outcome_of_some(spec, everyone)
    batches = (
        everyone.column(spec.batch, "--batch").categories(log)
        if spec.batch and everyone.clinical.find(spec.batch)
        else None
    )
    assays, expression = settled_assays(spec, blocks, everyone, batches)
    return Cohort(
        samples=tuple(everyone.samples),
        assays=assays,
        features=expression.features,
        expression=expression.values,
        covariates=covariates,
        groups=groups,
        batches=batches,
        outcome=outcome,
        scored=scored,
        subgroups=read_subgroups(spec.subgroups, everyone),
        notices=(*log.notices, *log.warnings),
    )


def _outcome_of_some(spec: TaskSpec, everyone: Selection) -> tuple[Outcome | None, np.ndarray]:
    log, nobody = everyone.log, np.empty(0, int)
    if absent := [name for name in outcome_columns(spec) if not everyone.clinical.find(name)]:
        log.notice(f"There is no column {listing(absent)}, so the predictions cannot be scored.")
        return None, nobody
    outcome, scored = kind_of(spec, everyone).read_known(spec, everyone)
    if not scored.size:
        log.notice("No sample has a known outcome, so the predictions cannot be scored.")
        return None, nobody
    log.notice(f"The outcome is known for {len(scored):,} of {len(everyone.rows):,} samples: {outcome.summary()}.")
    return outcome, scored


def _group_column(spec: TaskSpec) -> str | None:
    return None if spec.group == NO_GROUP else spec.group


def _check_roles(spec: TaskSpec, selection: Selection) -> list[str]:
    """Check that the columns exist, agree between rows and keep the outcome to itself. Returns the outcome's."""
    outcome = found_outcome_columns(spec, selection)
    roles: list[tuple[str, str | None]] = [("--covariate", name) for name in spec.covariates]
    roles += [("--group", _group_column(spec)), ("--test-by", spec.test_by)]
    if spec.aligns_column:
        roles.append(("--batch", spec.batch))
    others = [(flag, selection.name(name, flag)) for flag, name in roles if name]
    for flag, name in others:
        if name in outcome:
            raise InputError(f"{name!r} is the outcome, so it cannot be {flag} too.", f"Leave out {flag} {name}.")
    selection.clinical.columns(outcome + [name for _, name in others])
    return outcome


def _tell_of_normal_tissue(selection: Selection, outcome: Outcome) -> None:
    if not selection.clinical.find(TCGA_SAMPLE_TYPE):
        return
    types = selection.clinical.merge(TCGA_SAMPLE_TYPE)[0].values
    normal = np.array([bool(code) and code.startswith("1") for code in types])
    # Where normal tissue has classes of its own, telling it from tumour is the task.
    if normal.any() and set(outcome.strata[normal]) & set(outcome.strata[~normal]):
        selection.log.notice(
            f"The TCGA barcodes show normal tissue in {counted(int(normal.sum()), 'sample')}; "
            f"--keep {TCGA_SAMPLE_TYPE}=01 keeps primary tumours only."
        )
