"""From what the user says to a task, or to a cohort to predict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from harness.data.dataset import DEFAULT_TARGET, TCGA_SAMPLE_TYPE
from harness.data.features import Expression
from harness.data.read_log import ReadLog, counted
from harness.data.selection import Selection
from harness.errors import InputError, listing
from harness.options import NO_BATCH, TaskSpec
from harness.outcomes import kind_of
from harness.outcomes.base import Outcome
from harness.outcomes.flags import OutcomeFlags
from harness.tasks.assays import joined_assays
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
    outcome_flags = OutcomeFlags.of(spec)
    outcome_flags.check()
    log = ReadLog()
    dataset = dataset_of(spec, log)
    selection = Selection(dataset, log)
    selection.retain(~dataset.empty[selection.rows], "of having no expression values")
    if not any(dataset.holds(selection.clinical.find(name) or name) for name in outcome_flags.columns):
        selection.retain(dataset.annotated[selection.rows], "no clinical table has the id")
    selection.apply_keep(spec.keep)
    return selection


def make_task(spec: TaskSpec, selection: Selection) -> Task:
    log, outcome_flags = selection.log, OutcomeFlags.of(spec)
    if not outcome_flags.name_an_outcome(selection):
        raise InputError(
            f"The task has no outcome, and no column is called {DEFAULT_TARGET!r}.",
            f"Name one with --target, or with --time and --event; `harness inspect` suggests some. "
            f"{selection.clinical.overview}",
        )
    spec = replace(spec, covariates=covariate_names(spec, selection, outcome_flags.columns))
    columns = outcome_flags.found_columns(selection)
    design = _design_columns(spec.group, spec.test_by, spec.batch)
    _check_roles(selection, columns, spec.covariates, design)
    for flag, column in design.items():
        selection.retain(selection.column(column, flag).present, f"{column!r} is missing")

    outcome = kind_of(outcome_flags, selection).read(outcome_flags, selection)
    covariates = selection.covariates(spec.covariates, spec.categorical)
    if blank := [name for name in covariates if covariates[name].isna().all()]:
        raise InputError(f"The covariate {blank[0]!r} is missing for every sample.", "Leave it out.")
    if not selection.dataset.parts and not spec.covariates:
        raise InputError("The task has no predictors.", "Give a matrix with --data, or name columns with --covariate.")
    blocks = _predictor_blocks(selection, outcome, columns)

    cohorts = selection.column(spec.test_by, "--test-by").categories(log) if spec.test_by else None
    stacked_cohorts = selection.column("cohort", "--cohort").values if spec.cohort else None
    grouping = find_groups(
        selection,
        spec.group,
        assays=[block.values for block in blocks],
        strata=outcome.strata,
        cohorts=cohorts if stacked_cohorts is None else stacked_cohorts,
        outcome_columns=columns,
    )
    for flag, name, values in (("--group", spec.group, grouping.labels), ("--test-by", spec.test_by, cohorts)):
        if values is not None and len(set(values)) < 2:
            raise InputError(f"All samples have {values[0]!r} for {flag} {name or ''}.", "A split needs two or more.")
    batch = batch_column(spec)
    batches = selection.column(batch, "--batch").categories(log) if batch else None
    assays, expression = joined_assays(
        blocks,
        samples=len(selection.rows),
        normalize=spec.normalize,
        is_logged=spec.log2,
        cohorts=batches if stacked_cohorts is None else stacked_cohorts,
        log=log,
    )
    _notice_normal_tissue(selection, outcome)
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


def batch_column(spec: TaskSpec) -> str | None:
    """The column of the batches that may be normalised apart and aligned."""
    if spec.aligns_column:
        return spec.batch
    return "cohort" if spec.cohort else spec.test_by


def load_cohort(spec: TaskSpec, model_genes: Iterable[str] = ()) -> Cohort:
    """All samples of the data, or those that --keep keeps, with the outcome of those that have one."""
    outcome_flags = OutcomeFlags.of(spec)
    outcome_flags.check()
    log = ReadLog()
    dataset = dataset_of(spec, log, model_genes)
    everyone = Selection(dataset, log)
    everyone.apply_keep(spec.keep)
    if empty := everyone.samples[dataset.empty[everyone.rows]].tolist():
        log.notice(f"There are no expression values for {counted(len(empty), 'sample')} ({listing(empty, 3)}).")
    covariates = everyone.covariates(spec.covariates, spec.categorical)
    blocks = dataset.assays(everyone.rows, log)
    group = spec.group if spec.group == NO_GROUP or everyone.clinical.find(spec.group or "") else None
    groups = find_groups(everyone, group, assays=[], outcome_columns=outcome_flags.columns).labels
    outcome, scored = _known_outcomes(outcome_flags, everyone)
    batches = None
    if spec.batch and everyone.clinical.find(spec.batch):
        batches = everyone.column(spec.batch, "--batch").categories(log)
    assays, expression = joined_assays(
        blocks, samples=len(everyone.rows), normalize=spec.normalize, is_logged=spec.log2, cohorts=batches, log=log
    )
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


def _known_outcomes(flags: OutcomeFlags, everyone: Selection) -> tuple[Outcome | None, np.ndarray]:
    """The outcome of the samples that have one, and their rows."""
    log, nobody = everyone.log, np.empty(0, int)
    if absent := [name for name in flags.columns if not everyone.clinical.find(name)]:
        log.notice(f"There is no column {listing(absent)}, so the predictions cannot be scored.")
        return None, nobody
    outcome, scored = kind_of(flags, everyone).read_known(flags, everyone)
    if not scored.size:
        log.notice("No sample has a known outcome, so the predictions cannot be scored.")
        return None, nobody
    log.notice(f"The outcome is known for {len(scored):,} of {len(everyone.rows):,} samples: {outcome.summary()}.")
    return outcome, scored


def _design_columns(group: str | None, test_by: str | None, batch: str | None) -> dict[str, str]:
    """By flag, the columns that place a sample in the splits or in a batch."""
    named = {
        "--group": None if group == NO_GROUP else group,
        "--test-by": test_by,
        "--batch": None if batch == NO_BATCH else batch,
    }
    return {flag: name for flag, name in named.items() if name}


def _check_roles(
    selection: Selection, outcome_columns: list[str], covariates: Sequence[str], design: Mapping[str, str]
) -> None:
    """Check that the columns exist and agree between rows, and that none of the outcome's has a second role."""
    roles = [*(("--covariate", name) for name in covariates), *design.items()]
    others = [(flag, selection.name(name, flag)) for flag, name in roles if name]
    for flag, name in others:
        if name in outcome_columns:
            raise InputError(f"{name!r} is the outcome, so it cannot be {flag} too.", f"Leave out {flag} {name}.")
    selection.clinical.columns(outcome_columns + [name for _, name in others])


def _predictor_blocks(selection: Selection, outcome: Outcome, outcome_columns: list[str]) -> list[Expression]:
    """Each assay's values. A matrix that holds the outcome loses the features that are copies of it."""
    blocks = selection.dataset.assays(selection.rows, selection.log)
    if any(map(selection.dataset.holds, outcome_columns)):
        columns = selection.clinical.columns(outcome_columns).values()
        for number, block in enumerate(blocks):
            kept = without_outcome_copies(block, outcome, columns, selection.log)
            blocks[number] = replace(block, features=kept.features, values=kept.values)
    return blocks


def _notice_normal_tissue(selection: Selection, outcome: Outcome) -> None:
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
